// Package quiesce pauses the selected objects on the source, and waits until their controllers have stopped.
package quiesce

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/guard"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// v1beta1Settle is the wait for controllers of the v1beta1 contract, most of which do not acknowledge a pause.
const v1beta1Settle = 5 * time.Second

var errStale = errors.New("it changed since it was read")

// Pauser pauses one move's originals.
type Pauser struct {
	Request   *request.Request
	Attempt   *attempt.Attempt
	Source    *kube.Cluster
	Snapshots *snapshot.Cache
	Guard     *guard.Guard
	Journal   *journal.Journal
	Directory *journal.Directory
	Out       *report.Observer
}

// PauseAndWait pauses whatever is selected and not yet paused, waits for its controllers, and selects again,
// until one snapshot shows that the source has stopped. It returns that snapshot, listed in the record.
func (p *Pauser) PauseAndWait(ctx context.Context) (s *snapshot.Snapshot, err error) {
	if !p.Request.Mode.HasSource() {
		return p.selectAndList(ctx)
	}
	const maxRounds = 10
	nudges := nudger{source: p.Source, mover: p.Attempt.Mover()}
	settled := !p.Attempt.IsIn(plan.Pausing)
	err = kube.Await(ctx, p.Request.Options.Wait, "the source to keep still", func() ([]fault.Problem, error) {
		var unheld []*selection.Item
		for range maxRounds {
			if s, err = p.selectAndList(ctx); err != nil {
				return nil, err
			}
			if err := p.Guard.RequireOriginals(s.Survey.Objects); err != nil {
				return nil, err
			}
			unheld = s.Unheld(p.Attempt)
			// A host is paused last, once its provider has saved its state.
			if others := slices.DeleteFunc(slices.Clone(unheld), (*selection.Item).PausesLast); len(others) > 0 {
				unheld, settled = others, false
			} else if pending, silent := unacknowledged(s, p.Attempt.Mover()); len(pending) > 0 {
				p.Out.Doing("waiting for controllers", 0)
				p.Snapshots.Invalidate()
				return pending, nudges.send(ctx, silent)
			} else if !settled && p.settleTime() > 0 {
				settled = true
				if err := p.settle(ctx); err != nil {
					return nil, err
				}
				continue
			}
			if len(unheld) == 0 {
				return nil, nil
			}
			if err := p.hold(ctx, unheld); err != nil {
				return nil, err
			}
		}
		return []fault.Problem{{Rule: "still", Object: unheld[0].Key().String(), Cause: "something keeps unpausing it", Remedy: "suspend whatever applies it"}}, nil
	})
	return s, err
}

func (p *Pauser) selectAndList(ctx context.Context) (*snapshot.Snapshot, error) {
	s, err := p.Snapshots.Selected(ctx)
	if err == nil {
		s.ListIn(p.Attempt)
	}
	return s, err
}

func (p *Pauser) settleTime() time.Duration {
	if !p.Request.Options.Given("settle") && p.Source.Kinds[object.Cluster].Version == "v1beta1" {
		return v1beta1Settle
	}
	return p.Request.Options.Settle
}

func (p *Pauser) settle(ctx context.Context) error {
	p.Out.Doing(fmt.Sprintf("waiting %s for controllers that give no sign", p.settleTime()), 0)
	p.Snapshots.Invalidate()
	return kube.Sleep(ctx, p.settleTime())
}

// unacknowledged returns the paused objects whose controllers have yet to show that they have stopped.
// silent are those of them that only their Cluster pauses.
func unacknowledged(s *snapshot.Snapshot, mover object.Mover) (pending []fault.Problem, silent []*object.Object) {
	for _, item := range s.Items() {
		isPaused := !item.Pause.IsZero() || item.IsMember()
		if !isPaused || item.Terminating() || snapshot.IsRemembered(item.Object) || pausing.IsMarkedForDeletion(item.Object, mover) {
			continue
		}
		why := pausing.Blocked(item.Object)
		if isYetToBePaused := !item.Pause.IsZero() && !item.Pause.IsOn(item.Object); item.Acknowledges() && !isYetToBePaused {
			why = pausing.Unacknowledged(item.Object)
		}
		if why == "" {
			continue
		}
		pending = append(pending, fault.Problem{Rule: "still", Object: item.Key().String(), Cause: why, Remedy: "check that the controller runs"})
		if item.Pause.IsZero() {
			silent = append(silent, item.Object)
		}
	}
	return pending, silent
}

// hold saves what the pauses displace, and only then sets them.
func (p *Pauser) hold(ctx context.Context, items []*selection.Item) error {
	defer p.Snapshots.Invalidate()
	mover, entries := p.Attempt.Mover(), p.Attempt.Record.Entries
	for _, item := range items {
		entry := entries[item.Key()]
		entry.Displaced = pausing.Displaces(item.Object, item.Pause, mover, entry.Displaced)
	}
	if err := p.Journal.Save(ctx); err != nil {
		return err
	}
	p.Out.Doing("pausing", len(items))
	return kube.Each(ctx, p.Source.Concurrency, items, func(ctx context.Context, item *selection.Item) error {
		defer p.Out.Tick()
		saved := entries[item.Key()].Displaced
		_, err := p.Source.Amend(ctx, item.Object, mover.Holder(), func(current *object.Object) (*object.Object, error) {
			if holder := mover.OtherHolder(current); holder != "" && current.Is(object.Cluster) {
				return nil, fault.Refuse(p.Directory.HeldProblem(ctx, item.Key(), holder))
			}
			if p.Attempt.IsDeletedUnpaused(current) || !equality.Semantic.DeepEqual(saved, pausing.Displaces(current, item.Pause, mover, saved)) {
				return nil, errStale
			}
			return pausing.Held(current, mover, item.Pause), nil
		})
		if err == nil {
			p.Out.Did(item.Key(), "paused")
		} else if errors.Is(err, errStale) || errors.Is(err, kube.ErrGone) {
			return nil // The next snapshot shows what became of it.
		}
		return err
	})
}
