// Package move runs every step of a move in one process, or a whole wave of such moves.
//
// Run again, it resumes. If it gives up before the commit, it rolls back.
package move

import (
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/wave"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// Step is the command move.
var Step = flow.Step{
	Name: "move", Group: flow.Moves, Summary: "Run all eight steps, or resume them",
	Examples: []string{
		"pivot move -n fleet --to-kubeconfig target.yaml --dry-run",
		"pivot move -n fleet --to-kubeconfig target.yaml --cluster edge-1",
		"pivot move -n fleet --to-kubeconfig target.yaml --batch 5 --skip-unready --not-after 05:00",
	},
	Shows:     slices.Concat(flow.OfMove, []config.Group{config.Copying, config.Waves, config.WritingBackups, config.ReadingBackups}),
	Flags:     []string{"dry-run", "allow", "suspend-gitops", "no-rollback", "backup", "plan", "save-plan", "approved", "before-hook", "after-hook"},
	OnRestore: true, WholeSelection: true,
	Command: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	if err := p.Request.RequireApproval(); err != nil {
		return err
	}
	switch options := p.Request.Options; {
	case !options.InWaves():
		return flow.Move(ctx, p)
	case options.DryRun:
		return wave.Preview(ctx, p)
	}
	return inBatches(ctx, p)
}

func inBatches(ctx context.Context, p flow.Parts) (err error) {
	// An engine's retry keeps its run's wave plan. A new one would give it all its limits anew.
	var plan *record.Wave
	if p.Request.Options.RunID != "" {
		plan, err = wave.OwnPlan(ctx, p)
	}
	isRetry := plan != nil && !plan.Finished()
	if !isRetry && err == nil {
		plan, err = wave.Plan(ctx, p)
	}
	if err != nil {
		return err
	}
	if err := wave.ReachTarget(ctx, p, plan); err != nil {
		return err
	}
	if !isRetry {
		if err := wave.StoreOf(p).Replace(ctx, plan); err != nil {
			return err
		}
	}
	return wave.RunAll(ctx, p, plan)
}
