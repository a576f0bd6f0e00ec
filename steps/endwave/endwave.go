// Package endwave undoes the batches that this run has left open, and reports on its whole wave.
//
// A batch that is committed cannot be undone, and waits for the next run to finish it.
package endwave

import (
	"cmp"
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/wave"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Step is the command end-wave.
var Step = flow.Step{
	Name: "end-wave", Group: flow.Engines, Summary: "Undo the batches that a run has left open, and report on its wave",
	Examples: []string{"pivot end-wave -n fleet --to-kubeconfig target.yaml"},
	Shows:    flow.OfMove, Flags: []string{"run-id"},
	Follows: "plan",
	DryRun:  flow.DryRunOfWave, EndsRun: true,
	Command: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	if p.Request.Options.DryRun {
		p.Out.Sayf(wave.DryRunMessage)
		return nil
	}
	undoErr := undoOpen(ctx, p)
	plan, err := wave.OwnPlan(ctx, p)
	switch {
	case err != nil:
		return err
	case plan == nil:
		p.Out.Sayf("This run has no plan for wave %s.", p.Request.Name)
		return undoErr
	}
	if plan, err = noteDeadBatches(ctx, p, plan); err != nil {
		return err
	}
	wave.Describe(p.Out.Report, plan)
	return cmp.Or(undoErr, wave.Verdict(p.Out.Report, plan.Batches, nil))
}

func undoOpen(ctx context.Context, p flow.Parts) error {
	open, err := p.Directory.OpenBatches(ctx, p.Request.Name)
	if err != nil {
		return err
	}
	return wave.Undo(ctx, p, slices.DeleteFunc(open, func(r *record.Record) bool { return r.Phase.Reached(plan.Committed) }))
}

// noteDeadBatches notes in the wave plan what became of the batches whose process died.
func noteDeadBatches(ctx context.Context, p flow.Parts, stored *record.Wave) (*record.Wave, error) {
	source, namespace := p.Endpoints.Source, p.Request.Options.RecordNamespace
	records := map[string]*record.Record{}
	for _, batch := range stored.Batches {
		if batch.State != record.BatchRunning {
			continue
		}
		var err error
		if records[batch.Name], err = store.OnSource(source, namespace, batch.Name).Load(ctx); err != nil {
			return nil, err
		}
	}
	return wave.StoreOf(p).Edit(ctx, stored.Plan, func(stored *record.Wave) {
		for _, batch := range stored.Batches {
			switch r := records[batch.Name]; {
			case batch.State != record.BatchRunning:
			case r != nil && r.Phase == plan.Done:
				batch.State, batch.ObjectCount, batch.PausedSeconds = record.BatchMoved, r.ObjectCount, report.Seconds(r.PausedFor())
			case r.IsOpen():
				batch.State, batch.ExitCode, batch.Message = record.BatchFailed, fault.CodeFailed, "its pod did not finish; "+p.Adviser.Next(r)
			default:
				batch.State, batch.ExitCode, batch.Message = record.BatchFailed, fault.CodeFailed, "its pod did not finish, and its Clusters are on the source as they were"
			}
		}
	})
}
