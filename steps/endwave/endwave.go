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
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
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
	DryRun: flow.DryRunOfWave,
	Command: func(p flow.Parts) flow.Work {
		return step{p.Request, p.Endpoints.Source, p.Directory, wave.NewStore(p), wave.NewUndoer(p), p.Adviser, p.Out}.run
	},
}

type step struct {
	request   *request.Request
	source    *kube.Cluster
	directory *journal.Directory
	store     wave.Store
	undoer    wave.Undoer
	adviser   *advice.Adviser
	out       *report.Observer
}

func (s step) run(ctx context.Context) error {
	if s.request.Options.DryRun {
		s.out.Sayf(wave.DryRunMessage)
		return nil
	}
	undoErr := s.undoOpen(ctx)
	plan, err := s.store.Own(ctx)
	switch {
	case err != nil:
		return err
	case plan == nil:
		s.out.Sayf("This run has no plan for wave %s.", s.request.Name)
		return undoErr
	}
	if plan, err = s.noteDeadBatches(ctx, plan); err != nil {
		return err
	}
	wave.Describe(s.out.Report, plan)
	return cmp.Or(undoErr, wave.Verdict(s.out.Report, plan.Batches, nil))
}

func (s step) undoOpen(ctx context.Context) error {
	open, err := s.directory.OpenBatches(ctx, s.request.Name)
	if err != nil {
		return err
	}
	return s.undoer.Undo(ctx, slices.DeleteFunc(open, func(r *record.Record) bool { return r.Phase.Reached(plan.Committed) }))
}

// noteDeadBatches notes in the wave plan what became of the batches whose process died.
func (s step) noteDeadBatches(ctx context.Context, stored *record.Wave) (*record.Wave, error) {
	records := map[string]*record.Record{}
	for _, batch := range stored.Batches {
		if batch.State != record.BatchRunning {
			continue
		}
		var err error
		if records[batch.Name], err = store.OnSource(s.source, s.request.Options.RecordNamespace, batch.Name).Load(ctx); err != nil {
			return nil, err
		}
	}
	return s.store.Edit(ctx, stored.Plan, func(stored *record.Wave) {
		for _, batch := range stored.Batches {
			switch r := records[batch.Name]; {
			case batch.State != record.BatchRunning:
			case r != nil && r.Phase == plan.Done:
				batch.State, batch.ObjectCount, batch.PausedSeconds = record.BatchMoved, r.ObjectCount, report.Seconds(r.PausedFor())
			case r.IsOpen():
				batch.State, batch.ExitCode, batch.Message = record.BatchFailed, fault.CodeFailed, "its pod did not finish; "+s.adviser.Next(r)
			default:
				batch.State, batch.ExitCode, batch.Message = record.BatchFailed, fault.CodeFailed, "its pod did not finish, and its Clusters are on the source as they were"
			}
		}
	})
}
