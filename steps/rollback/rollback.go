// Package rollback undoes a move that has not been committed: it deletes the copies, and then lifts the source's pauses.
//
// It leaves both sides as they were found, but for new namespaces and the record. Run again, it looks for copies again,
// because a create that was sent before a step died can land after the rollback.
package rollback

import (
	"context"
	"errors"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/loop"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Step is the command rollback.
var Step = flow.Step{
	Name: "rollback", Group: flow.Moves, Summary: "Undo a move that has not been committed, a wave's open batches, or a rebase",
	Shows: flow.OfMove, Flags: []string{"allow", "source-lost", "target-lost", "rebase"},
	Main: []string{"name", "source-lost", "target-lost", "rebase"}, Follows: "preflight",
	Goal: plan.ToRollBack, DryRun: flow.NoDryRun, OnRestore: true, Undoes: true,
	Wire: flow.Bind(run),
	// The command first looks for open batches of this name. Without any, it runs the step above.
	Command: flow.Bind(undoMoveOrBatches),
}

func run(ctx context.Context, p flow.Parts) (err error) {
	if finished, err := clearStranded(ctx, p); finished || err != nil {
		return err
	}
	if proceed, err := applies(p); !proceed {
		return err
	}
	if err := reachTarget(ctx, p); err != nil {
		return err
	}
	if _, err := p.Loader.Lock(ctx); err != nil {
		return err
	}
	// The move may have gone on while we waited for the Lease.
	if err := reachTarget(ctx, p); err != nil {
		return err
	}
	return undo(ctx, p)
}

// undo has to win the race with release on the source's record, and then with a takeover on the mirror.
func undo(ctx context.Context, p flow.Parts) error {
	if proceed, err := applies(p); !proceed {
		return err
	}
	p.Outcomes.DescribeRecord()
	last, err := p.Run(ctx, plan.ToRollBack)
	if errors.Is(err, store.ErrRaced) {
		if _, err := p.Loader.Refresh(ctx); err != nil {
			return err
		}
		return undo(ctx, p)
	}
	if err == nil {
		conclude(p, last)
	}
	return err
}

func conclude(p flow.Parts, last plan.Plan) {
	name := p.Attempt.Move
	switch {
	case p.Request.Mode == request.Restore:
		p.Out.Sayf("Restore %s is rolled back: the target is as it was found.", name)
	case p.Attempt.Record.Standby:
		p.Out.Sayf("Standby %s is dropped: its copies are deleted, and the source was not written.", name)
	case p.Request.Mode == request.SourceLost:
		p.Out.Sayf("Move %s is cleared from the target. If the source comes back, free it with `%s`.", name, p.Adviser.Command("rollback"))
	case len(last.StayPaused) > 0:
		_, paused := loop.LeftPaused(last)
		p.Out.Sayf("Move %s is given up. It has left %s on the source paused, and as broken as the warnings say.", name, paused)
	case p.Attempt.Record.Uncleared:
		p.Out.Sayf("Move %s is rolled back on the source. Keep its copies on the lost target paused.", name)
	default:
		p.Out.Sayf("Move %s is rolled back: both sides are as they were found.", name)
	}
}

// clearStranded clears the target of an attempt that the source has left behind. It reports whether that is all there is to do.
func clearStranded(ctx context.Context, p flow.Parts) (finished bool, err error) {
	if p.Request.Options.RunID != "" {
		return false, nil
	}
	goesOn := p.Attempt.IsOpen() && p.ReachesTarget()
	if found, err := p.Journal.UseStrandedMirror(ctx); !found || err != nil {
		return false, err
	}
	p.Outcomes.DescribeRecord()
	if _, err := p.Run(ctx, plan.ToRollBack); err != nil {
		return false, err
	}
	p.Out.Sayf("The copies that an earlier attempt of move %s had left are cleared from the target.", p.Attempt.Move)
	if goesOn {
		_, err = p.Loader.Refresh(ctx)
	}
	return !goesOn, err
}

func applies(p flow.Parts) (bool, error) {
	switch r, run := p.Attempt.Record, p.Request.Options.RunID; {
	case r == nil:
		p.Out.Sayf("There is no move %s, so there is nothing to roll back.", p.Attempt.Move)
	case run != "" && r.Run != run:
		p.Out.Sayf("This run did not open move %s, so it leaves it alone.", r.Name)
	case r.Phase.Reached(plan.Committed):
		return false, fault.Refuse(committed(p))
	default:
		return true, nil
	}
	return false, nil
}

func committed(p flow.Parts) fault.Problem {
	problem := fault.Problem{Rule: "committed", Object: "move " + p.Attempt.Move, Cause: "it is committed, so it cannot be undone", Remedy: "finish it"}
	switch mirror := p.Loader.Mirror(); {
	case p.Attempt.IsIn(plan.Done):
		problem.Cause, problem.Remedy = "it is done", "to go back, run a move in the other direction"
	case p.Attempt.Record.Taken && mirror != nil && mirror.Phase == plan.Done:
		problem.Cause, problem.Remedy = "it is committed: the mirror on the target says that it is done", "keep the source paused, and finish it"
	case p.Request.Mode == request.SourceLost:
		problem.Remedy += " with `" + p.Adviser.Command("unpause", p.Adviser.LostFlags()...) + "`"
	}
	return problem
}

func reachTarget(ctx context.Context, p flow.Parts) error {
	switch r := p.Attempt.Record; {
	case r == nil || p.Endpoints.Target != nil:
		return nil
	case p.Request.Mode == request.TargetLost:
		kubeconfig, err := p.Workload.TargetConfig(ctx)
		if err != nil {
			return err
		}
		return p.Endpoints.RequireTargetLost(ctx, kubeconfig, r.Target)
	case r.Backup, !r.IsOpen() && !r.Mirrored:
		return nil
	case !p.Request.HasTarget(p.Attempt.Selection):
		return fault.Usage("the source may be woken only if the target does not drive its Clusters; name the target, as in `%s`", p.Adviser.Command("rollback"))
	}
	if err := p.Loader.ConnectTarget(ctx); fault.Code(err) == fault.CodeTemporary {
		return fmt.Errorf("%w; if it is gone for good, run `%s`", err, p.Adviser.Command("rollback", "--target-lost"))
	} else if err != nil || !p.Loader.Locked() {
		return err
	}
	_, err := p.Loader.Refresh(ctx)
	return err
}
