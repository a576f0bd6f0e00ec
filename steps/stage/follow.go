package stage

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/loop"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

const (
	// gathering lets the writes of one reconcile, or of one accident, come into the same round.
	gathering = 300 * time.Millisecond
	// heartbeat also paces the mending of copies that something on the target keeps rewriting.
	heartbeat = 10 * time.Second
	// behindRetry is how often what is behind is tried again, since its cause may go without a change to any object.
	behindRetry = time.Minute
)

// follower keeps a standby up to date. It has the mirror's Lease only during a round, so that any other command can have its turn.
type follower struct {
	flow.Parts
	watches *watches
	// said is what the last round has logged, and behindAt when that round ended if it left anything behind.
	said     sets.Set[string]
	behindAt time.Time
}

// follow returns nil once the standby has been dropped or has taken over. Any failure is temporary after the first round.
func follow(ctx context.Context, p flow.Parts) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	p.Settled = &snapshot.Settled{}
	f := &follower{Parts: p, watches: newWatches(p)}
	for isFirst := true; ; isFirst = false {
		goesOn, err := f.round(ctx, isFirst)
		if goesOn && err == nil {
			err = f.awaitChange(ctx)
		}
		switch {
		case err != nil && (goesOn || !isFirst):
			return fault.Temporary("%v", err)
		case !goesOn:
			return err
		}
	}
}

func (f *follower) round(ctx context.Context, isFirst bool) (goesOn bool, err error) {
	defer f.Loader.Stores.Unlock()
	began := time.Now()
	if !isFirst {
		f.Snapshots.Invalidate()
		f.Out.Report.Forget()
		if _, err := f.Loader.Lock(ctx); err != nil {
			return false, err
		}
	}
	if ended := f.Attempt.Record; ended != nil && !ended.IsStanding() && ended.OpenedAt.After(f.Out.Report.StartedAt) {
		f.Out.Sayf("Move %s is %s, so there is no standby to follow.", ended.Name, ended.Phase)
		return false, nil
	}
	if proceed, err := begin(ctx, f.Parts); !proceed {
		return false, err
	}
	selected, err := f.Snapshots.Selected(ctx)
	if err != nil {
		return false, err
	}
	f.watches.cover(ctx, selected)
	if err = bringUpToDate(ctx, f.Parts, began); err != nil && !errors.Is(err, loop.ErrBehind) {
		return false, err
	}
	f.log(ctx, err)
	return true, nil
}

// log says each thing once, for as long as it holds.
func (f *follower) log(ctx context.Context, behind error) {
	said, outcome := sets.New(f.Out.Report.Warned()...), f.Out.Report.Message
	if f.behindAt = (time.Time{}); behind != nil {
		f.behindAt = time.Now()
		said.Insert(behind.Error())
	}
	for _, text := range sets.List(said.Difference(f.said)) {
		f.Log.WarnContext(ctx, text)
	}
	if behind == nil {
		if said.Insert(outcome); !f.said.Has(outcome) {
			f.Log.InfoContext(ctx, outcome)
		}
	}
	f.said = said
}

// awaitChange sends nothing but the heartbeat, and that only while every watch stands.
func (f *follower) awaitChange(ctx context.Context) error {
	beats := time.NewTicker(heartbeat)
	defer beats.Stop()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case err := <-f.watches.broken:
			return err
		case <-f.watches.changed:
			err := kube.Sleep(ctx, gathering)
			f.watches.drain()
			return err
		case now := <-beats.C:
			if f.Settled.IsDisturbed() || (!f.behindAt.IsZero() && now.Sub(f.behindAt) >= behindRetry) {
				return nil
			}
			if err := f.Loader.Stores.Mirror.Beat(ctx, f.Attempt.Record.Attempt, now); err != nil {
				return err
			}
		}
	}
}
