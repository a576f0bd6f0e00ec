// Package wave moves a selection in batches, each a move of its own, so that a Cluster is paused only while its batch moves.
//
// A Planner makes a wave plan from what the source holds now. A Runner then works through its parts: the first alone,
// which finishes what an earlier run left open and tries one new batch; the middle ones side by side; and the last alone.
// `pivot move` does all that in one process. On an engine, plan, each move-part and end-wave are pods that share the stored wave plan.
package wave

import (
	"context"
	"errors"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// DryRunMessage is what the steps after plan say in a dry run.
const DryRunMessage = "A dry run has only its plan. Nothing was changed."

// Store is the place of one run's wave plan.
type Store struct {
	store.WaveStore
	run string
}

// NewStore returns the place of the wave that has the move's name.
func NewStore(p flow.Parts) Store {
	return Store{store.WaveOn(p.Endpoints.Source, p.Request.Options.RecordNamespace, p.Request.Name), p.Request.Options.RunID}
}

// Own returns the stored wave plan if this run made it, and otherwise nil.
func (s Store) Own(ctx context.Context) (*record.Wave, error) {
	plan, err := s.Load(ctx)
	if plan == nil || plan.Run != s.run {
		return nil, err
	}
	return plan, nil
}

// batchMove is a batch that has been opened as a move of its own.
type batchMove struct {
	request *request.Request
	attempt *attempt.Attempt
	checker *admit.Checker
	opener  *journal.Opener
	loader  *journal.Loader
	steps   *flow.Runner
	warn    func(string)
}

// forker opens a wave's batches.
type forker struct {
	steps *flow.Runner
	out   *report.Observer
}

// with does some work on a batch, and returns that move's report.
func (f forker) with(ctx context.Context, batch *record.Batch, work func(context.Context, batchMove) error) (*report.Report, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	p, err := f.steps.Fork(ctx, batch, stop)
	if err != nil {
		return report.New(""), err
	}
	err = work(ctx, batchMove{p.Request, p.Attempt, p.Checker, p.Opener, p.Loader, p.Runner, p.Out.Warn})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	p.Runner.Close()
	result := p.Out.Report
	result.Close(err)
	f.out.WarnAll(result.Warnings)
	f.out.Report.NoteUIDs(result.ClusterUIDs...)
	f.out.Report.NoteGitOps(result.GitOps...)
	f.out.Report.NoteFence(result.Fence)
	f.out.Report.NoteBreaks(result.Breaks...)
	f.out.Report.NoteTarget(result.Target)
	if err != nil && result.Next != "" && !errors.Is(err, advice.ErrHalted) {
		err = fmt.Errorf("%w\nIt is %s: %s", err, result.Phase, result.Next)
	}
	return result, err
}
