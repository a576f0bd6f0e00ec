package wave

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Runner starts the batches that the stored wave plan admits, and notes there what became of them.
type Runner struct {
	options *config.Config
	attempt *attempt.Attempt
	checker *admit.Checker
	store   Store
	forker  forker
	out     *report.Observer

	mutex sync.Mutex
	// plan is the wave plan as this process last saw it.
	plan *record.Wave
	// errors are the failures that this process has met, by batch. The wave plan keeps only how they begin.
	errors map[string]error
}

// NewRunner wires a Runner.
func NewRunner(p flow.Parts) *Runner {
	return &Runner{
		options: p.Request.Options, attempt: p.Attempt, checker: p.Checker, store: NewStore(p), forker: forker{p.Runner, p.Out}, out: p.Out, errors: map[string]error{},
	}
}

// ReachTarget connects once for all batches. Those of --to-cluster connect by themselves, with the credential that each has kept.
func (r *Runner) ReachTarget(ctx context.Context, plan *record.Wave) error {
	if r.attempt.Selection.ToCluster != "" || len(plan.Batches) == 0 {
		return nil
	}
	return r.checker.ReachTarget(ctx)
}

// RunAll runs a whole stored wave plan, and fails if any batch has.
func (r *Runner) RunAll(ctx context.Context, plan *record.Wave) error {
	if err := r.run(ctx, plan, allParts...); err != nil {
		return err
	}
	return Verdict(r.out.Report, r.plan.Batches, r.errors)
}

// RunPart runs one part of a stored wave plan, and fails for the batches of that part alone.
func (r *Runner) RunPart(ctx context.Context, plan *record.Wave, part Part) error {
	if err := r.run(ctx, plan, part); err != nil {
		return err
	}
	return Verdict(r.out.Report, part.answersFor(r.plan), r.errors)
}

// run works through parts, and reports. Its error is never a batch's failure, only what keeps the wave itself from going on.
func (r *Runner) run(ctx context.Context, plan *record.Wave, parts ...Part) (err error) {
	started := time.Now()
	r.plan, r.attempt.Selection = plan, plan.Selection
	r.out.Progress.Start("wave")
	r.out.Doing("batches", len(plan.Batches))
	for _, part := range parts {
		if err == nil {
			err = r.runBatchesOf(ctx, part)
		}
	}
	r.out.Progress.End(time.Since(started), err)
	Describe(r.out.Report, r.plan)
	return err
}

func (r *Runner) runBatchesOf(ctx context.Context, part Part) error {
	var sideBySide []int
	for at := range r.plan.Batches {
		switch {
		case !part.has(r.plan, at):
		case part.stage == middle:
			sideBySide = append(sideBySide, at)
		default:
			if err := r.runBatch(ctx, at); err != nil {
				return err
			}
		}
	}
	return kube.Each(ctx, r.options.Parallel, sideBySide, r.runBatch)
}

func (r *Runner) runBatch(ctx context.Context, at int) error {
	defer r.out.Tick()
	var started *record.Batch
	plan, err := r.edit(ctx, func(plan *record.Wave) {
		started = nil
		if batch := plan.Batches[at]; isDue(batch, r.options.Retries()) && plan.BlockedReason(batch, time.Now()) == "" {
			batch.State, started = record.BatchRunning, batch
		}
	})
	if started == nil || err != nil {
		return err
	}
	note := func(o outcome) error {
		_, err := r.edit(ctx, func(plan *record.Wave) {
			plan.Batches[at] = &o.Batch
			maps.Copy(plan.Skipped, o.skipped)
			if o.err != nil {
				r.errors[o.Name] = o.err
			}
		})
		return err
	}
	o := moveBatch(ctx, r.forker, plan, *started, note)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	_, _ = fmt.Fprintf(r.out.Progress, "batch %d of %d: %s (%s)\n", at+1, len(plan.Batches), o.State, report.Count(len(o.Clusters()), "Cluster"))
	return note(o)
}

// isDue keeps an engine that retries any failure from pausing Clusters again for one that will not pass.
func isDue(batch *record.Batch, retries int) bool {
	if batch.State == record.BatchFailed {
		return batch.ExitCode == fault.CodeTemporary || retries == 0
	}
	return batch.State == record.BatchWaiting || batch.State == record.BatchRunning
}

func (r *Runner) edit(ctx context.Context, edit func(*record.Wave)) (*record.Wave, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	plan, err := r.store.Edit(ctx, r.plan.Plan, edit)
	if err == nil {
		r.plan = plan
	}
	return plan, err
}
