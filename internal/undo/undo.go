// Package undo finds out whether an attempt may be undone, and gives its Clusters back to the source.
//
// The step rollback deletes the copies in between. A pause that is refused and a backup have none, and only call Abandon.
package undo

import (
	"context"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/guard"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/wake"
	"github.com/capi-pivot/capi-pivot/internal/write/handover"
)

// Undoer undoes one move on the source.
type Undoer struct {
	Request   *request.Request
	Attempt   *attempt.Attempt
	Endpoints *endpoint.Endpoints
	Reader    *snapshot.Reader
	Guard     *guard.Guard
	Journal   *journal.Journal
	Waker     *wake.Waker
	GitOps    *handover.GitOps
}

// ReachesTarget reports whether the connected target is the move's own, and is to be read.
func (u *Undoer) ReachesTarget() bool {
	return u.Endpoints.IsTarget(u.Attempt.Record.Target) && u.Request.Mode != request.TargetLost
}

// Abandon closes an attempt that has touched only the source, by lifting its holds.
func (u *Undoer) Abandon(ctx context.Context) error {
	if err := u.Journal.Advance(ctx, plan.TurnBack); err != nil {
		return err
	}
	if _, err := u.FreeSource(ctx); err != nil {
		return err
	}
	return u.Journal.Advance(ctx, plan.RollBack)
}

// FreeSource lifts every hold that this move has on the source, if each Cluster may be woken, and resumes what it has suspended.
// It returns the Clusters that stay paused instead, where that was accepted.
func (u *Undoer) FreeSource(ctx context.Context) (sets.Set[object.Key], error) {
	_, found, err := u.Reader.Touched(ctx, u.Attempt, u.Endpoints.Source)
	if err != nil {
		return nil, err
	}
	objections, err := u.objectionsToWaking(ctx)
	if err != nil {
		return nil, err
	}
	if !u.Guard.MayStayPaused(plan.WakeSource) {
		if err := u.Guard.Halt(objections); err != nil {
			return nil, err
		}
	}
	paused := u.Guard.WarnOfPaused(objections)
	var free, kept []snapshot.Found
	for _, one := range found {
		if paused.Has(one.Key()) || (one.Entry != nil && one.Entry.Fate == object.Moved && paused.Has(one.Entry.Cluster)) {
			kept = append(kept, one)
		} else {
			free = append(free, one)
		}
	}
	if err := u.Waker.HandOver(ctx, u.Endpoints.Source, kept); err != nil {
		return nil, err
	}
	if err := u.Waker.Lift(ctx, u.Endpoints.Source, free); err != nil {
		return nil, err
	}
	return paused, u.GitOps.Resume(ctx, len(paused) > 0)
}
