package flow

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// ToGoal wires a step that is nothing but its goal. It takes the move there, if it is that step's turn.
func ToGoal(p Parts) Work {
	return func(ctx context.Context) error {
		if proceed, err := Begin(ctx, p); !proceed {
			return err
		}
		_, err := p.Run(ctx, p.goal)
		return err
	}
}

// Begin checks that the steps before this one have finished, and takes the Lease.
// It reports false when the step has nothing to do, because the move is past it or there is nothing to move.
func Begin(ctx context.Context, p Parts) (bool, error) {
	if proceed, err := inOrder(ctx, p); !proceed || err != nil {
		return false, err
	}
	if err := p.Loader.ConnectTarget(ctx); err != nil {
		return false, err
	}
	if _, err := p.Loader.Lock(ctx); err != nil {
		return false, err
	}
	if problems := p.Loader.Uncleared(); len(problems) > 0 {
		return false, fault.Refuse(problems...)
	}
	return inOrder(ctx, p)
}

func inOrder(ctx context.Context, p Parts) (bool, error) {
	needs, until := p.goal.Phases()
	if !p.Attempt.IsOpen() {
		if idle, err := EndIfIdle(ctx, p); idle || err != nil {
			return false, err
		}
		if p.Request.Mode == request.Restore {
			return false, p.Adviser.OutOfOrder("restore")
		}
		return false, p.Adviser.OutOfOrder(plan.Pausing.NextStep())
	}
	switch phase := p.Attempt.Record.Phase; {
	case phase.Reached(until):
		p.Out.Sayf("Move %s is past this step already.", p.Attempt.Move)
		return false, nil
	case !phase.Reached(needs):
		return false, p.Adviser.OutOfOrder(phase.NextStep())
	}
	return true, nil
}

// EndIfIdle reports whether there is nothing to move. If so, it deletes the credential that a killed run of the finished move has left.
func EndIfIdle(ctx context.Context, p Parts) (bool, error) {
	if idle, err := p.Checker.Idle(ctx); !idle || err != nil {
		return false, err
	}
	return true, p.Journal.DropCredential(ctx)
}
