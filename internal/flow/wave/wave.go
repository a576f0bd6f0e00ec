// Package wave moves a selection in batches, each a move of its own, so that a Cluster is paused only while its batch moves.
//
// Plan makes a wave plan from what the source holds now. RunAll then works through its parts: the first alone,
// which finishes what an earlier run left open and tries one new batch; the middle ones side by side; and the last alone.
// `pivot move` does all that in one process. On an engine, plan, each move-part and end-wave are pods that share the stored wave plan.
package wave

import (
	"context"
	"errors"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// DryRunMessage is what the steps after plan say in a dry run.
const DryRunMessage = "A dry run has only its plan. Nothing was changed."

// StoreOf returns the place of the wave that has the move's name.
func StoreOf(p flow.Parts) store.WaveStore {
	return store.WaveOn(p.Endpoints.Source, p.Request.Options.RecordNamespace, p.Request.Name)
}

// OwnPlan returns the stored wave plan if this run made it, and otherwise nil.
func OwnPlan(ctx context.Context, p flow.Parts) (*record.Wave, error) {
	plan, err := StoreOf(p).Load(ctx)
	if plan == nil || plan.Run != p.Request.Options.RunID {
		return nil, err
	}
	return plan, nil
}

// batchWork is given the parts of a batch that has been opened as a move of its own.
type batchWork func(ctx context.Context, move flow.Parts) error

// inBatch does some work on a batch, and returns that move's report.
func inBatch(ctx context.Context, p flow.Parts, batch *record.Batch, work batchWork) (*report.Report, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	move, err := flow.Fork(ctx, p, batch, stop)
	if err != nil {
		return report.New(""), err
	}
	err = work(ctx, move)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	flow.Close(move)
	move.Out.Report.Close(err)
	return move.Out.Report, err
}

// withBatch is inBatch, and also adds the move's report to the wave's.
func withBatch(ctx context.Context, p flow.Parts, batch *record.Batch, work batchWork) (*report.Report, error) {
	result, err := inBatch(ctx, p, batch, work)
	p.Out.WarnAll(result.Warnings)
	p.Out.Report.NoteUIDs(result.ClusterUIDs...)
	p.Out.Report.NoteGitOps(result.GitOps...)
	p.Out.Report.NoteFence(result.Fence)
	p.Out.Report.NoteBreaks(result.Breaks...)
	p.Out.Report.NoteNamespaceObjects(result.NamespaceObjects...)
	p.Out.Report.NoteTarget(result.Target)
	if err != nil && result.Next != "" && !errors.Is(err, advice.ErrHalted) {
		err = fmt.Errorf("%w\nIt is %s: %s", err, result.Phase, result.Next)
	}
	return result, err
}
