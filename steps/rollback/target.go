package rollback

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/guard"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/journal/recovery"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
	"github.com/capi-pivot/capi-pivot/internal/undo"
	"github.com/capi-pivot/capi-pivot/internal/wake"
	"github.com/capi-pivot/capi-pivot/internal/write/deletion"
)

// copies deletes what a move has created on the target.
type copies struct {
	attempt   *attempt.Attempt
	sides     *endpoint.Endpoints
	reader    *snapshot.Reader
	recoverer *recovery.Recoverer
	undoer    *undo.Undoer
	guard     *guard.Guard
	journal   *journal.Journal
	deleter   *deletion.Deleter
	waker     *wake.Waker
	out       *report.Observer
}

// requireSafe stops a rollback that would delete a last or a live copy, or end by waking what it must not.
func (c copies) requireSafe(ctx context.Context) error {
	objections, err := c.undoer.Objections(ctx)
	if err != nil {
		return err
	}
	if c.guard.MayStayPaused(plan.WakeSource) {
		return c.guard.Halt(objections.ToDeleting)
	}
	return c.guard.Halt(append(objections.ToDeleting, objections.ToWaking...))
}

// clear deletes this move's copies in rounds: the Clusters with their members, then what nothing there has come to use.
func (c copies) clear(ctx context.Context) error {
	const maxRounds = 30
	target := c.sides.Target
	options := deletion.Options{
		// Kubernetes' own controllers know no pause: the ReplicaSets of a copied Deployment must go with it.
		Abandons: func(o *object.Object) bool { return !target.Kinds[o.Kind.GroupKind()].Custom && !o.Key().IsData() },
		Confirm: func(ctx context.Context) (map[object.Key]error, error) {
			objections, err := c.undoer.Objections(ctx)
			return nil, cmp.Or(err, c.guard.Halt(objections.ToDeleting))
		},
	}
	for range maxRounds {
		surveyed, found, err := c.reader.Touched(ctx, c.attempt, target)
		if err != nil {
			return err
		}
		if unlisted := recovery.UnlistedCopies(c.attempt.Record.Mover(), found); unlisted.Held != nil {
			if err := c.list(ctx, unlisted); err != nil {
				return err
			}
			continue
		}
		if c.noteLive(found) {
			if err := c.requireSafe(ctx); err != nil {
				return err
			}
		}
		candidates, err := c.nextCandidates(ctx, surveyed, found)
		if err != nil {
			return err
		}
		if len(candidates) == 0 {
			return c.waker.Lift(ctx, target, found)
		}
		for _, err := range c.deleter.Delete(ctx, target, surveyed, candidates, options) {
			if !errors.Is(err, deletion.ErrChanged) {
				return err
			}
		}
	}
	return fault.Temporary("the copies keep changing while they are deleted; stop whatever writes to them")
}

// list completes a record that is older than the copies.
func (c copies) list(ctx context.Context, unlisted recovery.Unrecorded) error {
	if err := c.recoverer.ListCopies(ctx, c.attempt, unlisted); err != nil || !c.attempt.IsOpen() { // Saving a closed record would shrink it again.
		return err
	}
	return c.journal.Save(ctx)
}

// noteLive notes which of the Clusters and hosts have been live, and reports whether any has.
// It has to come before their deletion marks, which pause them again.
func (c copies) noteLive(found []snapshot.Found) (anyLive bool) {
	for _, one := range found {
		if one.Entry == nil {
			continue
		}
		if c.attempt.HostWasLive(one.Entry, one.Object) || (one.Is(object.Cluster) && c.attempt.WasLive(one.Entry, one.Object)) {
			one.Entry.WasLive, anyLive = true, true
		}
	}
	return anyLive
}

func (c copies) nextCandidates(ctx context.Context, surveyed *survey.Survey, found []snapshot.Found) ([]deletion.Candidate, error) {
	profiles := c.attempt.Selection.Profiles
	mover, membership := c.attempt.Record.Mover(), selection.Membership(surveyed.Inventory, profiles)
	created, common, claimed := sets.New[object.Key](), sets.New[object.Key](), sets.New[object.Key]()
	for _, one := range found {
		if c.attempt.Created(one.Entry, one.Object) {
			created.Insert(one.Key())
		}
	}
	var candidates []deletion.Candidate
	for _, one := range found {
		key := one.Key()
		var cluster object.Key
		if one.Entry != nil && one.Entry.Fate == object.Moved {
			cluster = c.attempt.Relocation().Key(one.Entry.Cluster)
		} else if owners := membership[key]; one.Entry == nil && len(owners) > 0 && created.Has(owners[0]) {
			cluster = owners[0]
		}
		switch holder := mover.OtherHolder(one.Object); {
		case !created.Has(key):
		case holder != "" && key.Is(object.Cluster): // Lifting our hold would leave it to be woken.
			return nil, fault.Fail("%s on the target: %s; finish or undo that one first", key, journal.HeldCause(holder))
		case holder != "":
			claimed.Insert(key)
		case !cluster.IsZero() || one.Terminating():
			candidates = append(candidates, deletion.NewCandidate(one.Object, cluster, mover, profiles))
		default:
			common.Insert(key)
		}
	}
	if len(candidates) > 0 || len(common)+len(claimed) == 0 {
		return candidates, nil
	}
	var unused sets.Set[object.Key]
	err := surveyed.Until(ctx, func() (unseen selection.Unseen) {
		unused, unseen = selection.Unused(surveyed.Inventory, profiles, common, claimed)
		return unseen
	})
	for key := range common.Union(claimed) {
		if !unused.Has(key) {
			c.out.Warn(key.String() + " stays on the target, where other Clusters have come to use it")
			continue
		}
		one := deletion.NewCandidate(surveyed.Objects[key], object.Key{}, mover, profiles)
		one.Exact = true
		candidates = append(candidates, one)
	}
	return candidates, err
}
