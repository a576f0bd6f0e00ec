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
	"github.com/capi-pivot/capi-pivot/internal/flow/wave"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Step is the command rollback.
var Step = flow.Step{
	Name: "rollback", Group: flow.Moves, Summary: "Undo a move that has not been committed, or a wave's open batches",
	Shows: flow.OfMove, Flags: []string{"allow", "source-lost", "target-lost"},
	Goal: plan.ToRollBack, DryRun: flow.NoDryRun, OnRestore: true, Undoes: true,
	Wire: func(p flow.Parts) flow.Work {
		return step{p.Request, p.Attempt, p.Endpoints, p.Workload, p.Loader, p.Journal, p.Loop, p.Outcomes, p.Adviser, p.Out}.run
	},
	Command: func(p flow.Parts) flow.Work {
		return moveOrBatches{p.Request, p.Attempt, p.Endpoints, p.Loader, p.Directory, p.Runner.Rollback, wave.NewUndoer(p)}.run
	},
}

type step struct {
	request  *request.Request
	attempt  *attempt.Attempt
	sides    *endpoint.Endpoints
	workload *endpoint.Workload
	loader   *journal.Loader
	journal  *journal.Journal
	loop     *loop.Loop
	outcomes *snapshot.Outcomes
	adviser  *advice.Adviser
	out      *report.Observer
}

func (s step) run(ctx context.Context) (err error) {
	if finished, err := s.clearStranded(ctx); finished || err != nil {
		return err
	}
	if proceed, err := s.applies(); !proceed {
		return err
	}
	if err := s.reachTarget(ctx); err != nil {
		return err
	}
	if _, err := s.loader.Lock(ctx); err != nil {
		return err
	}
	// The move may have gone on while we waited for the Lease.
	if err := s.reachTarget(ctx); err != nil {
		return err
	}
	return s.undo(ctx)
}

// undo has to win the race with release on the source's record, and then with a takeover on the mirror.
func (s step) undo(ctx context.Context) error {
	if proceed, err := s.applies(); !proceed {
		return err
	}
	s.outcomes.DescribeRecord()
	last, err := s.loop.Run(ctx, plan.ToRollBack)
	if errors.Is(err, store.ErrRaced) {
		if _, err := s.loader.Refresh(ctx); err != nil {
			return err
		}
		return s.undo(ctx)
	}
	if err == nil {
		s.conclude(last.PausedClusters())
	}
	return err
}

func (s step) conclude(paused int) {
	name := s.attempt.Move
	switch {
	case s.request.Mode == request.Restore:
		s.out.Sayf("Restore %s is rolled back: the target is as it was found.", name)
	case s.request.Mode == request.SourceLost:
		s.out.Sayf("Move %s is cleared from the target. If the source comes back, free it with `%s`.", name, s.adviser.Command("rollback"))
	case paused > 0:
		s.out.Sayf("Move %s is given up. It has left %s on the source paused, and as broken as the warnings say.", name, report.Count(paused, "Cluster"))
	case s.attempt.Record.Uncleared:
		s.out.Sayf("Move %s is rolled back on the source. Keep its copies on the lost target paused.", name)
	default:
		s.out.Sayf("Move %s is rolled back: both sides are as they were found.", name)
	}
}

// clearStranded clears the target of an attempt that the source has left behind. It reports whether that is all there is to do.
func (s step) clearStranded(ctx context.Context) (finished bool, err error) {
	if s.request.Options.RunID != "" {
		return false, nil
	}
	goesOn := s.attempt.IsOpen() && s.loop.ReachesTarget()
	if found, err := s.journal.UseStrandedMirror(ctx); !found || err != nil {
		return false, err
	}
	s.outcomes.DescribeRecord()
	if _, err := s.loop.Run(ctx, plan.ToRollBack); err != nil {
		return false, err
	}
	s.out.Sayf("The copies that an earlier attempt of move %s had left are cleared from the target.", s.attempt.Move)
	if goesOn {
		_, err = s.loader.Refresh(ctx)
	}
	return !goesOn, err
}

func (s step) applies() (bool, error) {
	switch r, run := s.attempt.Record, s.request.Options.RunID; {
	case r == nil:
		s.out.Sayf("There is no move %s, so there is nothing to roll back.", s.attempt.Move)
	case run != "" && r.Run != run:
		s.out.Sayf("This run did not open move %s, so it leaves it alone.", r.Name)
	case r.Phase.Reached(plan.Committed):
		return false, fault.Refuse(s.committed())
	default:
		return true, nil
	}
	return false, nil
}

func (s step) committed() fault.Problem {
	problem := fault.Problem{Rule: "committed", Object: "move " + s.attempt.Move, Cause: "it is committed, so it cannot be undone", Remedy: "finish it"}
	switch mirror := s.loader.Mirror(); {
	case s.attempt.IsIn(plan.Done):
		problem.Cause, problem.Remedy = "it is done", "to go back, run a move in the other direction"
	case s.attempt.Record.Taken && mirror != nil && mirror.Phase == plan.Done:
		problem.Cause, problem.Remedy = "it is committed: the mirror on the target says that it is done", "keep the source paused, and finish it"
	case s.request.Mode == request.SourceLost:
		problem.Remedy += " with `" + s.adviser.Command("unpause", s.adviser.LostFlags()...) + "`"
	}
	return problem
}

func (s step) reachTarget(ctx context.Context) error {
	switch r := s.attempt.Record; {
	case r == nil || s.sides.Target != nil:
		return nil
	case s.request.Mode == request.TargetLost:
		kubeconfig, err := s.workload.TargetConfig(ctx)
		if err != nil {
			return err
		}
		return s.sides.RequireTargetLost(ctx, kubeconfig, r.Target)
	case r.Backup, !r.IsOpen() && !r.Mirrored:
		return nil
	case !s.request.HasTarget(s.attempt.Selection):
		return fault.Usage("the source may be woken only if the target does not drive its Clusters; name the target, as in `%s`", s.adviser.Command("rollback"))
	}
	if err := s.loader.ConnectTarget(ctx); fault.Code(err) == fault.CodeTemporary {
		return fmt.Errorf("%w; if it is gone for good, run `%s`", err, s.adviser.Command("rollback", "--target-lost"))
	} else if err != nil || !s.loader.Locked() {
		return err
	}
	_, err := s.loader.Refresh(ctx)
	return err
}
