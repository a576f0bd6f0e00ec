package unpause

import (
	"context"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/guard"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// takeover begins the step where there is no source: after its loss, and in a restore, whose commit this is.
type takeover struct {
	mode      request.Mode
	attempt   *attempt.Attempt
	inspector inspector
	guard     *guard.Guard
	loader    *journal.Loader
	journal   *journal.Journal
	adviser   *advice.Adviser
	out       *report.Observer
}

// claim takes the mirror, in a compare-and-swap that a rollback from the source has to lose, or win.
func (t takeover) claim(ctx context.Context) (bool, error) {
	a, isRestore := t.attempt, t.mode == request.Restore
	if a.Record == nil {
		return false, t.adviser.OutOfOrder("restore")
	}
	if _, err := t.loader.Lock(ctx); err != nil {
		return false, err
	}
	switch {
	case a.Record == nil || (isRestore && !a.Record.Phase.Reached(plan.Verified)):
		return false, t.adviser.OutOfOrder("restore")
	case a.IsIn(plan.Done):
		t.out.Sayf("Move %s is done already.", a.Move)
		return false, nil
	case !a.Record.Phase.Reached(plan.Verified) || a.Record.Mending:
		return false, t.unverified()
	}
	// While nothing is claimed, a restore can still be run again, and either can be undone.
	found, err := t.inspector.inspect(ctx)
	if err != nil {
		return false, err
	}
	if (isRestore || len(found.blocked) == a.Record.ClusterCount) && !t.guard.MayStayPaused(plan.WakeTarget) && !a.Committed() {
		if err := t.guard.Halt(found.objections); err != nil {
			return false, err
		}
		if len(found.outdated) > 0 && len(found.blocked) == a.Record.ClusterCount {
			return false, found.holdBack(a, t.adviser)
		}
	}
	event := plan.Deliver
	if !isRestore {
		event = plan.TakeOver
		t.out.Warn(fmt.Sprintf("if the source comes back, keep its Clusters paused, and run `%s` to delete them there", t.adviser.Command("move")))
	}
	err = t.journal.Advance(ctx, event)
	return err == nil, err
}

func (t takeover) unverified() error {
	remedy := "run `" + t.adviser.Command("restore") + "` first"
	if t.mode == request.SourceLost {
		remedy = "restore the source and go on from there; `" + t.adviser.Command("rollback", t.adviser.LostFlags()...) +
			"` deletes the copies, which are the last if the source never comes back"
	}
	return fault.Refuse(fault.Problem{
		Rule: "order", Object: "move " + t.attempt.Move, Remedy: remedy,
		Cause: fmt.Sprintf("it is %s, and its copies as they are have no pass from the step verify", t.attempt.Record.Phase),
	})
}
