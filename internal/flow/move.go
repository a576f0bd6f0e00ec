package flow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Move runs every step of a move, and rolls back by itself if it gives up before the commit.
func (r *Runner) Move(ctx context.Context) error {
	if r.parts.Request.Mode != request.Restore {
		return r.undoIfGivenUp(ctx, r.forward(ctx))
	}
	if err := r.Restore(ctx); err != nil || !r.parts.Attempt.IsOpen() {
		return err
	}
	return r.wake(ctx) // As clusterctl does.
}

// Restore restores a backup up to verify, and rolls back by itself if it gives up.
func (r *Runner) Restore(ctx context.Context) error {
	a := r.parts.Attempt
	err := r.OpenRestore(ctx)
	if err == nil && a.IsOpen() {
		err = r.copyUntilEqual(ctx, r.steps.between(plan.ToCopy, plan.ToVerify))
	}
	if err == nil && a.IsIn(plan.Verified) {
		age := time.Since(r.parts.Out.Report.BackupTime).Round(time.Second)
		r.parts.Out.Sayf("Restored %s, which is %s old. Its Clusters are paused.", r.parts.Source.Side().Server, age)
	}
	return r.undoIfGivenUp(ctx, err)
}

func (r *Runner) forward(ctx context.Context) error {
	p := r.parts
	for _, step := range r.steps.between(plan.ToCheck, plan.ToPause) {
		if err := r.Do(ctx, step); err != nil {
			return err
		}
		if !p.Attempt.IsOpen() && !p.Checker.Admitted() { // There is nothing to move.
			return p.Journal.DropCredential(ctx)
		}
	}
	if err := r.copyUntilEqual(ctx, r.steps.between(plan.ToCopy, plan.ToRelease)); err != nil {
		return err
	}
	return r.wake(ctx)
}

func (r *Runner) wake(ctx context.Context) error {
	return r.doAll(ctx, r.steps.between(plan.ToUnpause, plan.ToUnpause))
}

// copyUntilEqual repeats the steps if a copy has changed since it was made, because another pass mends that.
func (r *Runner) copyUntilEqual(ctx context.Context, steps []Step) error {
	const maxPasses = 3
	for pass := 1; ; pass++ {
		err := r.doAll(ctx, steps)
		differs := slices.ContainsFunc(fault.Problems(err), func(p fault.Problem) bool { return p.Rule == plan.Differs })
		if pass == maxPasses || r.parts.Attempt.Committed() || errors.Is(err, advice.ErrHalted) || (!differs && !errors.Is(err, kube.ErrGone)) {
			return err
		}
		r.parts.Snapshots.Invalidate()
	}
}

// undoIfGivenUp is the policy on rolling back after a failure.
func (r *Runner) undoIfGivenUp(ctx context.Context, err error) error {
	p, a := r.parts, r.parts.Attempt
	switch {
	case err == nil || ctx.Err() != nil || !p.Loader.Locked() || !a.IsOpen():
		return err
	case a.IsIn(plan.Committed) && len(fault.Problems(err)) > 0:
		// Wake the Clusters that release has finished. unpause then fails for the others, which err names already.
		_ = r.wake(ctx)
		return err
	case a.Committed() || a.CopiesStandIn() || p.Request.Options.NoRollback || errors.Is(err, store.ErrRaced) || errors.Is(err, advice.ErrHalted):
		return err
	}
	// A write whose reply never came may have landed, and only the servers know.
	_, undoErr := p.Loader.Refresh(ctx)
	if undoErr == nil {
		undoErr = r.Rollback(ctx)
	}
	if undoErr == nil {
		return fmt.Errorf("%w\n%s", err, p.Out.Report.Message)
	}
	giveUp := fault.Fail // Exit 3 would say that nothing has changed.
	if fault.Code(err) == fault.CodeTemporary && fault.Code(undoErr) == fault.CodeTemporary {
		giveUp = fault.Temporary
	}
	return giveUp("%w\nThe rollback did not finish: %w", err, undoErr)
}
