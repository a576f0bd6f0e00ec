package flow

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Gate keeps one step to the phases that it has declared.
type Gate struct {
	step    Step
	mode    request.Mode
	attempt *attempt.Attempt
	loader  *journal.Loader
	journal *journal.Journal
	checker *admit.Checker
	adviser *advice.Adviser
	out     *report.Observer
}

// Begin checks that the steps before this one have finished, and takes the Lease.
// It reports false when the step has nothing to do, because the move is past it or there is nothing to move.
func (g Gate) Begin(ctx context.Context) (bool, error) {
	return g.BeginBetween(ctx, g.step.Needs, g.step.Until)
}

// BeginBetween is Begin for other phases than the step's own.
func (g Gate) BeginBetween(ctx context.Context, needs, until plan.Phase) (bool, error) {
	if proceed, err := g.inOrder(ctx, needs, until); !proceed || err != nil {
		return false, err
	}
	if err := g.loader.ConnectTarget(ctx); err != nil {
		return false, err
	}
	if _, err := g.loader.Lock(ctx); err != nil {
		return false, err
	}
	if problems := g.loader.Uncleared(); len(problems) > 0 {
		return false, fault.Refuse(problems...)
	}
	return g.inOrder(ctx, needs, until)
}

func (g Gate) inOrder(ctx context.Context, needs, until plan.Phase) (bool, error) {
	if !g.attempt.IsOpen() {
		if idle, err := g.EndIfIdle(ctx); idle || err != nil {
			return false, err
		}
		if g.mode == request.Restore {
			return false, g.adviser.OutOfOrder("restore")
		}
		return false, g.adviser.OutOfOrder(plan.Pausing.NextStep())
	}
	switch phase := g.attempt.Record.Phase; {
	case phase.Reached(until):
		g.out.Sayf("Move %s is past this step already.", g.attempt.Move)
		return false, nil
	case !phase.Reached(needs):
		return false, g.adviser.OutOfOrder(phase.NextStep())
	}
	return true, nil
}

// EndIfIdle reports whether there is nothing to move. If so, it deletes the credential that a killed run of the finished move has left.
func (g Gate) EndIfIdle(ctx context.Context) (bool, error) {
	if idle, err := g.checker.Idle(ctx); !idle || err != nil {
		return false, err
	}
	return true, g.journal.DropCredential(ctx)
}

// Advance records the step's event, for a step that words its own result.
func (g Gate) Advance(ctx context.Context) error { return g.journal.Advance(ctx, g.step.Records) }

// Finish records that the step is complete. Run again later, a step sets the move back only if it had to mend something.
func (g Gate) Finish(ctx context.Context) error {
	event, phase := g.step.Records, g.attempt.Record.Phase
	g.out.Sayf("Move %s is %s.", g.attempt.Move, event.Leaves())
	switch {
	case !phase.Reached(event.Leaves()) || g.out.Wrote():
		return g.journal.Advance(ctx, event)
	case phase == event.Leaves() && event == plan.Verify:
		return g.journal.Apply(ctx, event) // The pass is a new one.
	}
	return g.journal.Save(ctx)
}
