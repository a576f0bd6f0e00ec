package flow

import (
	"cmp"
	"context"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// The steps that have a role in every flow.
const (
	preflightStep = "preflight"
	rollbackStep  = "rollback"
	backupStep    = "backup"
	restoreStep   = "restore"
)

// runStep runs a step, shows its progress and notes its time.
func runStep(ctx context.Context, p Parts, step Step) error {
	p.goal = step.Goal
	end := p.Out.Step(step.Name)
	err := step.Wire(p)(ctx)
	if lost := p.Loader.Stores.Check(); err != nil && lost != nil {
		p.Loader.Stop(lost) // Whatever went wrong may be a successor's doing, and is not ours to undo.
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	end(err)
	return err
}

func runSteps(ctx context.Context, p Parts, steps []Step) error {
	for _, step := range steps {
		if err := runStep(ctx, p, step); err != nil {
			return err
		}
	}
	return nil
}

// Check runs preflight.
func Check(ctx context.Context, p Parts) error { return runStep(ctx, p, p.steps.Named(preflightStep)) }

// OpenRestore runs the step that opens a restore, which in a dry run only judges it.
func OpenRestore(ctx context.Context, p Parts) error {
	return runStep(ctx, p, p.steps.Named(restoreStep))
}

// Rollback runs the step of that name.
func Rollback(ctx context.Context, p Parts) error {
	return runStep(ctx, p, p.steps.Named(rollbackStep))
}

// Fork opens one batch of a wave as a move of its own, on the same connections. stop cancels that move alone.
// It is safe for concurrent use. The caller calls Close on the batch's parts.
func Fork(ctx context.Context, wave Parts, batch *record.Batch, stop func(error)) (Parts, error) {
	process := Process{
		Out: &report.Observer{Report: report.New(wave.Out.Report.Command), Progress: wave.Out.Progress.Nested(batch.Name, wave.Request.Options.V > 0)},
		Log: wave.Log.With("batch", batch.Name), Stop: stop, plan: wave.Checker.Plan, scanner: wave.Checker.Scanner,
	}
	process.Out.Report.Version = wave.Out.Report.Version
	stores := newStores(process)
	sides := newEndpoints(wave.Request.ForBatch(batch, wave.Attempt.Selection), stores, process)
	if err := wave.Endpoints.ShareWith(ctx, sides); err != nil {
		return Parts{}, err
	}
	fork := assemble(wave.steps, process, sides, stores, source.Live{Cluster: sides.Source})
	return fork, fork.Loader.OpenBatch(ctx, wave.Loader, batch)
}

// Close gives the Lease back, and puts the move's state and objects into the report.
func Close(p Parts) {
	result := p.Out.Report
	p.Loader.Stores.Release()
	p.Journal.AwaitEvents()
	result.Move = p.Attempt.Move
	result.Source, result.Target = cmp.Or(endpoint.Describe(p.Endpoints.Source), result.Source), cmp.Or(endpoint.Describe(p.Endpoints.Target), result.Target)
	if p.Loader.HasRecord() && result.Wave == nil {
		current := p.Attempt.Record
		result.Phase, result.Attempt, result.Next = string(current.Phase), current.Attempt, p.Adviser.Conclusion()
		if p.Loader.Locked() || current.IsOpen() {
			result.Reason, result.Plan = cmp.Or(result.Reason, current.Reason()), cmp.Or(result.Plan, current.Plan)
			result.PausedSeconds = report.Seconds(current.PausedFor())
		}
		for key, entry := range current.Entries {
			if key.Is(object.Cluster) && entry.CopyUID != "" {
				result.NoteUIDs(report.ClusterUID{Cluster: key.Path(), Old: entry.UID, New: entry.CopyUID})
			}
		}
		if current.IsOpen() {
			p.Outcomes.DescribeRecord()
		} else if current.Backup {
			result.Phase = "" // Every backup ends as rolled-back, which would read like a failure.
		}
	}
	result.NoteNamespaceObjects(p.Outcomes.NamespaceObjects...)
	result.Objects = append(result.Objects, p.Outcomes.List()...)
}
