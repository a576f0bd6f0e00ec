package write

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// nudgeDelay is how long controllers get to acknowledge a pause by themselves.
const nudgeDelay = 300 * time.Millisecond

var errStale = errors.New("it changed since it was read")

// Pauser pauses one move's originals.
type Pauser struct {
	Attempt   *attempt.Attempt
	Source    *kube.Cluster
	Journal   *journal.Journal
	Directory *journal.Directory
	Out       *report.Observer

	// silent is how many objects had not answered at the last look, and since when that has been so.
	silent int
	since  time.Time
	nudges int
}

// Hold saves what the pauses displace, and only then sets them.
func (p *Pauser) Hold(ctx context.Context, items []*selection.Item) error {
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

// Nudge wakes the controllers that notice their Cluster's pause only when their own object is written, by putting on or taking off
// a hold that owns no field. It writes if none has answered for a while, and then ever more rarely.
func (p *Pauser) Nudge(ctx context.Context, silent []*object.Object) error {
	if len(silent) != p.silent {
		p.silent, p.since = len(silent), time.Now()
	}
	if len(silent) == 0 || time.Since(p.since) < nudgeDelay<<p.nudges {
		return nil
	}
	p.since, p.nudges = time.Now(), p.nudges+1
	return kube.Each(ctx, p.Source.Concurrency, silent, func(ctx context.Context, o *object.Object) error {
		mover := p.Attempt.Mover()
		_, err := setEmptyHold(ctx, p.Source, o, mover, !mover.Holds(o))
		return err
	})
}
