package flow

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/flow/loop"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Gate keeps one step to the phases of its goal.
type Gate struct {
	goal    plan.Goal
	loop    *loop.Loop
	mode    request.Mode
	attempt *attempt.Attempt
	loader  *journal.Loader
	journal *journal.Journal
	checker *admit.Checker
	adviser *advice.Adviser
	out     *report.Observer
}

// Run takes the move to the step's goal, if it is that step's turn.
func (g Gate) Run(ctx context.Context) error {
	if proceed, err := g.Begin(ctx); !proceed {
		return err
	}
	_, err := g.loop.Run(ctx, g.goal)
	return err
}

// ToGoal wires a step that is nothing but its goal.
func ToGoal(p Parts) Work { return p.Gate.Run }

// Begin checks that the steps before this one have finished, and takes the Lease.
// It reports false when the step has nothing to do, because the move is past it or there is nothing to move.
func (g Gate) Begin(ctx context.Context) (bool, error) {
	if proceed, err := g.inOrder(ctx); !proceed || err != nil {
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
	return g.inOrder(ctx)
}

func (g Gate) inOrder(ctx context.Context) (bool, error) {
	needs, until := g.goal.Phases()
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
