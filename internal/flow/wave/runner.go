package wave

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// runner starts the batches that the stored wave plan admits, and notes there what became of them.
type runner struct {
	parts flow.Parts
	store store.WaveStore
	// work gives a batch its turn. It calls note before a batch begins with fewer Clusters than were planned.
	work func(ctx context.Context, p flow.Parts, plan *record.Wave, batch record.Batch, note func(outcome) error) outcome

	mutex sync.Mutex
	// plan is the wave plan as this process last saw it.
	plan *record.Wave
	// errors are the failures that this process has met, by batch. The wave plan keeps only how they begin.
	errors map[string]error
}

// ReachTarget connects once for all batches. Those of --to-cluster connect by themselves, with the credential that each has kept.
func ReachTarget(ctx context.Context, p flow.Parts, plan *record.Wave) error {
	if p.Attempt.Selection.ToCluster != "" || len(plan.Batches) == 0 {
		return nil
	}
	return p.Checker.ReachTarget(ctx)
}

// RunAll runs a whole stored wave plan, and fails if any batch has.
func RunAll(ctx context.Context, p flow.Parts, plan *record.Wave) error {
	return (&runner{parts: p, plan: plan, store: StoreOf(p), work: moveBatch}).runAll(ctx)
}

// RunEach is RunAll for a wave whose batches are no moves.
func RunEach(ctx context.Context, p flow.Parts, stored store.WaveStore, plan *record.Wave, work func(context.Context, record.Batch) error) error {
	r := &runner{parts: p, plan: plan, store: stored}
	r.work = func(ctx context.Context, _ flow.Parts, _ *record.Wave, batch record.Batch, _ func(outcome) error) outcome {
		o := outcome{Batch: batch, err: work(ctx, batch)}
		if o.State, o.ExitCode, o.Message = record.BatchMoved, fault.Code(o.err), ""; o.err != nil {
			o.State, o.Message = record.BatchFailed, record.Shortened(o.err.Error())
		}
		return o
	}
	return r.runAll(ctx)
}

func (r *runner) runAll(ctx context.Context) error {
	if err := r.run(ctx, allParts...); err != nil {
		return err
	}
	return Verdict(r.parts.Out.Report, r.plan.Batches, r.errors)
}

// RunPart runs one part of a stored wave plan, and fails for the batches of that part alone.
func RunPart(ctx context.Context, p flow.Parts, plan *record.Wave, part Part) error {
	r := &runner{parts: p, plan: plan, store: StoreOf(p), work: moveBatch}
	if err := r.run(ctx, part); err != nil {
		return err
	}
	return Verdict(p.Out.Report, part.answersFor(r.plan), r.errors)
}

// run works through parts, and reports. Its error is never a batch's failure, only what keeps the wave itself from going on.
func (r *runner) run(ctx context.Context, parts ...Part) (err error) {
	p, started := r.parts, time.Now()
	r.errors, p.Attempt.Selection = map[string]error{}, r.plan.Selection
	p.Out.Progress.Start("wave")
	p.Out.Doing("batches", len(r.plan.Batches))
	for _, part := range parts {
		if err == nil {
			err = r.runBatchesOf(ctx, part)
		}
	}
	p.Out.Progress.End(time.Since(started), err)
	Describe(p.Out.Report, r.plan)
	return err
}

func (r *runner) runBatchesOf(ctx context.Context, part Part) error {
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
	parallel := r.parts.Request.Options.Parallel
	if parallel == 1 && part.step == 1 && len(sideBySide) > 1 && r.plan.Rebase == nil { // Batches side by side overlap by themselves.
		return r.runStagingAhead(ctx, sideBySide)
	}
	return kube.Each(ctx, parallel, sideBySide, r.runBatch)
}

func (r *runner) runBatch(ctx context.Context, at int) error {
	out, retries := r.parts.Out, r.parts.Request.Options.Retries()
	defer out.Tick()
	var started *record.Batch
	plan, err := r.edit(ctx, func(plan *record.Wave) {
		started = nil
		if batch := plan.Batches[at]; isDue(batch, retries) && plan.BlockedReason(batch, time.Now()) == "" {
			batch.State, started = record.BatchRunning, batch
		}
	})
	if started == nil || err != nil {
		return err
	}
	note := func(o outcome) error { return r.note(ctx, at, o) }
	o := r.work(ctx, r.parts, plan, *started, note)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	_, _ = fmt.Fprintf(out.Progress, "batch %d of %d: %s (%s)\n", at+1, len(plan.Batches), stateOf(plan, &o.Batch), report.Count(len(o.Clusters()), "Cluster"))
	return note(o)
}

func (r *runner) note(ctx context.Context, at int, o outcome) error {
	_, err := r.edit(ctx, func(plan *record.Wave) {
		plan.Batches[at], plan.Target = &o.Batch, cmp.Or(o.target, plan.Target)
		maps.Copy(plan.Skipped, o.skipped)
		if o.err != nil {
			r.errors[o.Name] = o.err
		}
	})
	return err
}

// isDue keeps an engine that retries any failure from pausing Clusters again for one that will not pass.
func isDue(batch *record.Batch, retries int) bool {
	if batch.State == record.BatchFailed {
		return batch.ExitCode == fault.CodeTemporary || retries == 0
	}
	return batch.State == record.BatchWaiting || batch.State == record.BatchRunning
}

func (r *runner) edit(ctx context.Context, edit func(*record.Wave)) (*record.Wave, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	plan, err := r.store.Edit(ctx, r.plan.Plan, edit)
	if err == nil {
		r.plan = plan
	}
	return plan, err
}
