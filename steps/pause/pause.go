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
	"github.com/capi-pivot/capi-pivot/internal/flow/loop"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/write/handover"
)

// Step is the command pause.
var Step = flow.Step{
	Name: "pause", Group: flow.Phases, Summary: "Open the record, and pause the Clusters on the source",
	Shows: slices.Concat(flow.OfMove, []config.Group{config.Copying}), Flags: []string{"allow", "suspend-gitops", "approved"},
	Goal: plan.ToPause,
	Wire: func(p flow.Parts) flow.Work {
		return step{p.Request, p.Gate, p.Attempt, p.Checker, p.Loader, p.Journal, p.Snapshots, p.Loop, p.GitOps}.run
	},
}

type step struct {
	request   *request.Request
	gate      flow.Gate
	attempt   *attempt.Attempt
	checker   *admit.Checker
	loader    *journal.Loader
	journal   *journal.Journal
	snapshots *snapshot.Cache
	loop      *loop.Loop
	gitOps    *handover.GitOps
}

func (s step) run(ctx context.Context) error {
	if err := cmp.Or(s.request.RequireApproval(), s.requireNotUndone()); err != nil {
		return err
	}
	for !s.attempt.IsOpen() {
		if idle, err := s.gate.EndIfIdle(ctx); idle || err != nil {
			return err
		}
		if err := s.open(ctx); err != nil && !errors.Is(err, admit.ErrOvertaken) {
			return err
		}
	}
	if proceed, err := s.gate.Begin(ctx); !proceed {
		return err
	}
	if err := s.suspend(ctx); err != nil {
		return err
	}
	_, err := s.loop.Run(ctx, plan.ToPause)
	// A deletion that began just before the pause would never end under it.
	isUnready := slices.ContainsFunc(fault.Problems(err), func(problem fault.Problem) bool { return problem.Rule == config.AllowUnready })
	if (fault.Code(err) == fault.CodeRefused || isUnready) && s.attempt.IsIn(plan.Pausing) {
		return cmp.Or(s.loop.Abandon(ctx), err)
	}
	return err
}

// requireNotUndone keeps a pod that is tried again from starting anew what somebody has rolled back. A plan is approved for one attempt.
func (s step) requireNotUndone() error {
	options := s.request.Options
	if options.Plan != config.RunPlan || !s.attempt.IsIn(plan.RolledBack) || s.attempt.Record.Run != options.RunID {
		return nil
	}
	return fault.Refuse(fault.Problem{
		Rule: "approval", Object: "move " + s.attempt.Move, Cause: "this run has begun it before, and that was rolled back",
		Remedy: "see the log of the run's first try, and submit a new run",
	})
}

// suspend comes before the pause, which a running tool could undo, and after the record is open, so that a rollback resumes the tool.
func (s step) suspend(ctx context.Context) error {
	if !s.attempt.Selection.SuspendGitOps || !s.attempt.IsIn(plan.Pausing) {
		return nil
	}
	selected, err := s.snapshots.Selected(ctx)
	if err != nil {
		return err
	}
	defer s.snapshots.Invalidate() // The tool's last run may have changed anything.
	return s.gitOps.Suspend(ctx, selected)
}

// open checks first and locks second, so that a refusal leaves not even a Lease behind.
func (s step) open(ctx context.Context) error {
	if !s.checker.Admitted() {
		if err := s.checker.Admit(ctx); err != nil {
			return err
		}
	}
	if changed, err := s.loader.Lock(ctx); err != nil {
		return err
	} else if changed {
		return admit.ErrOvertaken
	}
	return s.journal.Start(ctx, s.snapshots.Cached())
}
