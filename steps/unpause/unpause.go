// Package unpause wakes the copies, and gives the pause fields back to their owners.
//
// It expects the commit, and wakes only a Cluster that is whole, and whose name is gone from the source. With --source-lost
// it takes the mirror in place of that, and in a restore or a failover it first compares each Cluster's Machines with its Nodes.
// It leaves a finished move, whose record is a receipt.
package unpause

import (
	"context"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/loop"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Step is the command unpause.
var Step = flow.Step{
	Name: "unpause", Group: flow.Phases, Summary: "Wake the Clusters on the target",
	Shows: flow.OfMove, Flags: []string{"allow", "close", "source-lost", "after-hook"},
	Main: []string{"name", "close", "source-lost"},
	Goal: plan.ToUnpause, OnRestore: true, WholeSelection: true,
	Wire: flow.Bind(run), Command: flow.Bind(flow.Wake),
}

func run(ctx context.Context, p flow.Parts) error {
	begin := flow.Begin
	if !p.Request.Mode.HasSource() {
		begin = beginWithoutSource
	}
	if proceed, err := begin(ctx, p); !proceed {
		return err
	}
	p.Outcomes.DescribeRecord()
	last, err := p.Run(ctx, plan.ToUnpause)
	if err != nil {
		return err
	}
	return conclude(ctx, p, last)
}

// beginWithoutSource takes the Lease on the target. After the source's loss, and in a restore, a pass is all that has to come first.
func beginWithoutSource(ctx context.Context, p flow.Parts) (bool, error) {
	a := p.Attempt
	if a.Record == nil {
		return false, p.Adviser.OutOfOrder("restore")
	}
	if _, err := p.Loader.Lock(ctx); err != nil {
		return false, err
	}
	switch {
	case a.Record == nil || (p.Request.Mode == request.Restore && !a.Record.Phase.Reached(plan.Verified)):
		return false, p.Adviser.OutOfOrder("restore")
	case a.IsIn(plan.Done):
		p.Out.Sayf("Move %s is done already.", a.Move)
		return false, p.Checker.RequireArrived(ctx, a.Record)
	case a.Record.MayTakeOver():
		return true, nil
	}
	remedy := "run `" + p.Adviser.Command("restore") + "` first"
	if p.Request.Mode == request.SourceLost {
		remedy = "restore the source and go on from there; `" + p.Adviser.Command("rollback", p.Adviser.LostFlags()...) +
			"` deletes the copies, which are the last if the source never comes back"
	}
	return false, fault.Refuse(fault.Problem{
		Rule: plan.Order, Object: "move " + a.Move, Remedy: remedy,
		Cause: fmt.Sprintf("it is %s, and its copies as they are have no pass from the step verify", a.Record.Phase),
	})
}

// conclude words the result. After a bootstrap pivot it also says whether the source has done its job.
func conclude(ctx context.Context, p flow.Parts, last plan.Plan) error {
	moved := p.Attempt.Record
	if len(last.StayPaused) > 0 {
		clusters, paused := loop.LeftPaused(last)
		p.Out.Sayf("Move %s is closed. It has woken %s, and not %s: see the warnings.", moved.Name, report.Count(moved.ClusterCount-clusters, "Cluster"), paused)
		return nil
	}
	p.Out.Sayf("Moved %s (%s) to %s.", report.Count(moved.ClusterCount, "Cluster"), report.Count(moved.ObjectCount, "object"), moved.Target.Server)
	if p.Attempt.Selection.ToCluster == "" || !p.Request.Mode.HasSource() {
		return nil
	}
	remaining, err := p.Endpoints.Source.ListMetadata(ctx, object.Cluster, "")
	if len(remaining.Objects) == 0 {
		p.Out.Report.Message += " The source manages no Cluster now, so the bootstrap cluster can go."
	} else {
		p.Out.Report.Message += fmt.Sprintf(" The source still manages %s, so keep it.", report.Count(len(remaining.Objects), "Cluster"))
	}
	return err
}
