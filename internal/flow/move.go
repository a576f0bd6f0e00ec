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
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Move runs every step of a move, and rolls back by itself if it gives up before the commit.
func Move(ctx context.Context, p Parts) error {
	if p.Request.Mode != request.Restore {
		if err := undoIfGivenUp(ctx, p, forward(ctx, p)); err != nil {
			return err
		}
		return AfterWake(ctx, p)
	}
	if err := Restore(ctx, p); err != nil || !p.Attempt.IsOpen() {
		return err
	}
	return wake(ctx, p) // As clusterctl does.
}

// Restore restores a backup up to verify, and rolls back by itself if it gives up.
func Restore(ctx context.Context, p Parts) error {
	a := p.Attempt
	err := OpenRestore(ctx, p)
	if err == nil && a.IsOpen() {
		err = copyUntilEqual(ctx, p, p.steps.between(plan.ToCopy, plan.ToVerify))
	}
	if err == nil && a.IsIn(plan.Verified) {
		age := time.Since(p.Out.Report.BackupTime).Round(time.Second)
		p.Out.Sayf("Restored %s, which is %s old. Its Clusters are paused.", p.Source.Side().Server, age)
	}
	return undoIfGivenUp(ctx, p, err)
}

func forward(ctx context.Context, p Parts) error {
	p.IsWholeMove = true
	options := p.Request.Options // A refusal must come before a hook.
	p.Checker.TargetDryRuns.WillStage = !p.Attempt.IsOpen() && !p.Attempt.IsStanding() && !options.NoRollback && options.BeforeHook == ""
	for _, step := range p.steps.between(plan.ToCheck, plan.ToPause) {
		if err := runStep(ctx, p, step); err != nil {
			return err
		}
		if !p.Attempt.IsOpen() && !p.Checker.Admitted() && !p.Attempt.CopiesStandIn() { // There is nothing to move.
			return p.Journal.DropCredential(ctx)
		}
	}
	if err := copyUntilEqual(ctx, p, p.steps.between(plan.ToCopy, plan.ToRelease)); err != nil {
		return err
	}
	return wake(ctx, p)
}

// StageAhead checks a move and makes its copies, and leaves its pause to a later Move.
func StageAhead(ctx context.Context, p Parts) error {
	if err := Check(ctx, p); err != nil || !p.Checker.Admitted() {
		return err
	}
	if changed, err := p.Loader.Lock(ctx); changed || err != nil {
		return err
	}
	if err := p.Journal.Stage(ctx); err != nil {
		return err
	}
	_, err := p.Run(ctx, plan.ToStage)
	return err
}

// Wake runs unpause, and then the user's hook.
func Wake(ctx context.Context, p Parts) error {
	if err := wake(ctx, p); err != nil {
		return err
	}
	return AfterWake(ctx, p)
}

func wake(ctx context.Context, p Parts) error {
	return runSteps(ctx, p, p.steps.between(plan.ToUnpause, plan.ToUnpause))
}

// copyUntilEqual repeats the steps if a copy has changed since it was made, because another pass mends that.
func copyUntilEqual(ctx context.Context, p Parts, steps []Step) error {
	const maxPasses = 3
	for pass := 1; ; pass++ {
		err := runSteps(ctx, p, steps)
		differs := slices.ContainsFunc(fault.Problems(err), func(one fault.Problem) bool { return one.Rule == plan.Differs })
		if pass == maxPasses || p.Attempt.Committed() || errors.Is(err, advice.ErrHalted) || (!differs && !errors.Is(err, kube.ErrGone)) {
			return err
		}
		p.Snapshots.Invalidate()
	}
}

// undoIfGivenUp is the policy on rolling back after a failure.
func undoIfGivenUp(ctx context.Context, p Parts, err error) error {
	a := p.Attempt
	switch {
	case err == nil || ctx.Err() != nil || !p.Loader.Locked() || !a.IsOpen():
		return err
	case a.IsIn(plan.Committed) && len(fault.Problems(err)) > 0:
		// Wake the Clusters that release has finished. unpause then fails for the others, which err names already.
		_ = wake(ctx, p)
		return err
	case a.Committed() || a.CopiesStandIn() || p.Request.Options.NoRollback || errors.Is(err, store.ErrRaced) || errors.Is(err, advice.ErrHalted):
		return err
	}
	failed := a.Record.Attempt
	// A write whose reply never came may have landed, and only the servers know.
	_, undoErr := p.Loader.Refresh(ctx)
	if undoErr == nil && a.IsIn(plan.Done) && a.Record.Attempt != failed { // The record was never saved, and this is an earlier move's.
		return err
	}
	if undoErr == nil {
		if a.IsOpen() {
			a.Record.Failure = record.Shortened(err.Error())
		}
		undoErr = Rollback(ctx, p)
	}
	if undoErr == nil {
		return fmt.Errorf("%w\n%s", err, p.Out.Report.Message)
	}
	return NotUndone(err, undoErr)
}

// NotUndone is the error of a move whose rollback has failed too.
func NotUndone(err, undoErr error) error {
	giveUp := fault.Fail // Exit 3 would say that nothing has changed.
	if fault.Code(err) == fault.CodeTemporary && fault.Code(undoErr) == fault.CodeTemporary {
		giveUp = fault.Temporary
	}
	return giveUp("%w\nThe rollback did not finish: %w", err, undoErr)
}
