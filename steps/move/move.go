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
	Flags:     []string{"dry-run", "allow", "suspend-gitops", "no-rollback", "backup", "plan", "save-plan"},
	OnRestore: true, WholeSelection: true,
	Command: func(p flow.Parts) flow.Work {
		switch options := p.Request.Options; {
		case !options.InWaves():
			return p.Runner.Move
		case options.DryRun:
			return wave.NewPreviewer(p).Preview
		default:
			return inBatches{options.RunID != "", wave.NewStore(p), wave.NewPlanner(p), wave.NewRunner(p)}.run
		}
	},
}

type inBatches struct {
	onEngine bool
	store    wave.Store
	planner  wave.Planner
	runner   *wave.Runner
}

func (b inBatches) run(ctx context.Context) (err error) {
	// An engine's retry keeps its run's wave plan. A new one would give it all its limits anew.
	var plan *record.Wave
	if b.onEngine {
		plan, err = b.store.Own(ctx)
	}
	isRetry := plan != nil && !plan.Finished()
	if !isRetry && err == nil {
		plan, err = b.planner.Plan(ctx)
	}
	if err != nil {
		return err
	}
	if err := b.runner.ReachTarget(ctx, plan); err != nil {
		return err
	}
	if !isRetry {
		if err := b.store.Replace(ctx, plan); err != nil {
			return err
		}
	}
	return b.runner.RunAll(ctx, plan)
}
