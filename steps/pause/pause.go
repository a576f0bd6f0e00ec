// Package pause opens the move's record, claims and pauses its Clusters, and fixes the list of objects.
//
// It expects nothing: preflight leaves no mark, so the rules run here too. It leaves a source whose controllers have stopped.
// If a rule refuses what is found after the pause, it lifts its pauses before it says so.
package pause

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// Step is the command pause.
var Step = flow.Step{
	Name: "pause", Group: flow.Phases, Summary: "Open the record, and pause the Clusters on the source",
	Shows: slices.Concat(flow.OfMove, []config.Group{config.Copying}), Flags: []string{"allow", "suspend-gitops", "approved", "before-hook", "after-hook"},
	Goal: plan.ToPause,
	Wire: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	if err := cmp.Or(p.Request.RequireApproval(), requireNotUndone(p)); err != nil {
		return err
	}
	for !p.Attempt.IsOpen() || p.Attempt.IsIn(plan.Staged) {
		if idle, err := flow.EndIfIdle(ctx, p); idle || err != nil {
			return err
		}
		if err := open(ctx, p); err != nil && !errors.Is(err, admit.ErrOvertaken) {
			return err
		}
	}
	if proceed, err := flow.Begin(ctx, p); !proceed {
		return err
	}
	if err := suspend(ctx, p); err != nil {
		return err
	}
	_, err := p.Run(ctx, plan.ToPause)
	// A deletion that began just before the pause would never end under it.
	isUnready := slices.ContainsFunc(fault.Problems(err), func(problem fault.Problem) bool { return problem.Rule == config.AllowUnready })
	if (fault.Code(err) == fault.CodeRefused || isUnready) && p.Attempt.IsIn(plan.Pausing) {
		return cmp.Or(p.Abandon(ctx), err)
	}
	return err
}

// requireNotUndone keeps a pod that is tried again from starting anew what somebody has rolled back. A plan is approved for one attempt.
func requireNotUndone(p flow.Parts) error {
	options := p.Request.Options
	if options.Plan != config.RunPlan || !p.Attempt.IsIn(plan.RolledBack) || p.Attempt.Record.Run != options.RunID {
		return nil
	}
	return fault.Refuse(fault.Problem{
		Rule: "approval", Object: "move " + p.Attempt.Move, Cause: "this run has begun it before, and that was rolled back",
		Remedy: "see the log of the run's first try, and submit a new run",
	})
}

// suspend comes before the pause, which a running tool could undo, and after the record is open, so that a rollback resumes the tool.
func suspend(ctx context.Context, p flow.Parts) error {
	if !p.Attempt.Selection.SuspendGitOps || !p.Attempt.IsIn(plan.Pausing) {
		return nil
	}
	selected, err := p.Snapshots.Selected(ctx)
	if err != nil {
		return err
	}
	defer p.Snapshots.Invalidate() // The tool's last run may have changed anything.
	return p.GitOps.Suspend(ctx, selected)
}

// open checks first and locks second, so that a refusal leaves not even a Lease behind.
func open(ctx context.Context, p flow.Parts) error {
	check := p.Checker.Admit
	if p.Attempt.CopiesStandIn() {
		check = p.Checker.AdmitSurvivors
	}
	if !p.Checker.Admitted() {
		if err := check(ctx); err != nil {
			return err
		}
	}
	selected, err := p.Snapshots.Selected(ctx)
	if err == nil {
		err = flow.BeforePause(ctx, p, object.SortedKeys(selected.Plan.Items))
	}
	if err != nil {
		return err
	}
	if changed, err := p.Loader.Lock(ctx); err != nil {
		return err
	} else if changed {
		return admit.ErrOvertaken
	}
	switch {
	case p.Attempt.IsIn(plan.Staged):
	case !p.IsWholeMove:
		return p.Journal.Start(ctx, p.Snapshots.Cached())
	default:
		if err := p.Journal.Stage(ctx); err != nil {
			return err
		}
	}
	return cutOver(ctx, p)
}

// cutOver stages, so that the pause is only as long as what changes from then on. What stops the move meanwhile does so before any pause.
func cutOver(ctx context.Context, p flow.Parts) error {
	err := p.Checker.AwaitReady(ctx, func() error {
		_, err := p.Run(ctx, plan.ToStage)
		return err
	})
	hasSampled := p.Checker.TargetDryRuns.HasSampled()
	p.Checker.TargetDryRuns.WillStage = false
	if hasSampled && err != nil && ctx.Err() == nil && fault.Code(err) != fault.CodeTemporary && !errors.Is(err, advice.ErrHalted) {
		return beginAgain(ctx, p, err)
	}
	if err == nil && p.Attempt.IsOpen() {
		_, err = p.Run(ctx, plan.ToCheck)
	}
	if err != nil {
		return err
	}
	return p.Journal.CutOver(ctx)
}

// beginAgain undoes a stage that has failed, and gives every object its dry run, since that names all causes and their remedies.
func beginAgain(ctx context.Context, p flow.Parts, failure error) error {
	p.Attempt.Record.Failure = record.Shortened(failure.Error())
	if err := p.Abandon(ctx); err != nil {
		return flow.NotUndone(failure, err)
	}
	p.Out.Warn("the staged copies were deleted again, and any new namespace stays: " + failure.Error())
	p.Checker.TargetDryRuns.Forget()
	p.Snapshots.Invalidate()
	return cmp.Or(p.Checker.Admit(ctx), admit.ErrOvertaken)
}
