// Package unpause wakes the copies, and gives the pause fields back to their owners.
//
// It expects the commit, and wakes only a Cluster that is whole, and whose name is gone from the source. With --source-lost
// it takes the mirror in place of that, and in a restore it first compares each Cluster's Machines with its Nodes.
// It leaves a finished move, whose record is a receipt.
package unpause

import (
	"context"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/flow/loop"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// Step is the command unpause.
var Step = flow.Step{
	Name: "unpause", Group: flow.Phases, Summary: "Wake the Clusters on the target",
	Shows: flow.OfMove, Flags: []string{"allow", "close", "source-lost"},
	Goal: plan.ToUnpause, OnRestore: true, WholeSelection: true,
	Wire: func(p flow.Parts) flow.Work {
		return step{p.Request.Mode, p.Gate, p.Attempt, p.Endpoints, p.Loader, p.Checker, p.Loop, p.Outcomes, p.Adviser, p.Out}.run
	},
}

type step struct {
	mode     request.Mode
	gate     flow.Gate
	attempt  *attempt.Attempt
	sides    *endpoint.Endpoints
	loader   *journal.Loader
	checker  *admit.Checker
	loop     *loop.Loop
	outcomes *snapshot.Outcomes
	adviser  *advice.Adviser
	out      *report.Observer
}

func (s step) run(ctx context.Context) error {
	begin := s.gate.Begin
	if !s.mode.HasSource() {
		begin = s.beginWithoutSource
	}
	if proceed, err := begin(ctx); !proceed {
		return err
	}
	s.outcomes.DescribeRecord()
	last, err := s.loop.Run(ctx, plan.ToUnpause)
	if err != nil {
		return err
	}
	return s.conclude(ctx, last)
}

// beginWithoutSource takes the Lease on the target. After the source's loss, and in a restore, a pass is all that has to come first.
func (s step) beginWithoutSource(ctx context.Context) (bool, error) {
	a := s.attempt
	if a.Record == nil {
		return false, s.adviser.OutOfOrder("restore")
	}
	if _, err := s.loader.Lock(ctx); err != nil {
		return false, err
	}
	switch {
	case a.Record == nil || (s.mode == request.Restore && !a.Record.Phase.Reached(plan.Verified)):
		return false, s.adviser.OutOfOrder("restore")
	case a.IsIn(plan.Done):
		s.out.Sayf("Move %s is done already.", a.Move)
		return false, s.checker.RequireArrived(ctx, a.Record)
	case a.Record.Phase.Reached(plan.Verified) && !a.Record.Mending:
		return true, nil
	}
	remedy := "run `" + s.adviser.Command("restore") + "` first"
	if s.mode == request.SourceLost {
		remedy = "restore the source and go on from there; `" + s.adviser.Command("rollback", s.adviser.LostFlags()...) +
			"` deletes the copies, which are the last if the source never comes back"
	}
	return false, fault.Refuse(fault.Problem{
		Rule: plan.Order, Object: "move " + a.Move, Remedy: remedy,
		Cause: fmt.Sprintf("it is %s, and its copies as they are have no pass from the step verify", a.Record.Phase),
	})
}

// conclude words the result. After a bootstrap pivot it also says whether the source has done its job.
func (s step) conclude(ctx context.Context, last plan.Plan) error {
	moved, paused := s.attempt.Record, last.PausedClusters()
	if len(last.StayPaused) > 0 {
		woken := report.Count(moved.ClusterCount-paused, "Cluster")
		s.out.Sayf("Move %s is closed. It has woken %s, and not %s: see the warnings.", moved.Name, woken, report.Count(paused, "Cluster"))
		return nil
	}
	s.out.Sayf("Moved %s (%s) to %s.", report.Count(moved.ClusterCount, "Cluster"), report.Count(moved.ObjectCount, "object"), moved.Target.Server)
	if s.attempt.Selection.ToCluster == "" || !s.mode.HasSource() {
		return nil
	}
	remaining, err := s.sides.Source.ListMetadata(ctx, object.Cluster, "")
	if len(remaining.Objects) == 0 {
		s.out.Report.Message += " The source manages no Cluster now, so the bootstrap cluster can go."
	} else {
		s.out.Report.Message += fmt.Sprintf(" The source still manages %s, so keep it.", report.Count(len(remaining.Objects), "Cluster"))
	}
	return err
}
