package wave

import (
	"context"
	"encoding/json"
	"os"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Previewer shows a wave plan, and moves nothing.
type Previewer struct {
	request *request.Request
	planner Planner
	store   Store
	runner  *Runner
	out     *report.Observer
}

// NewPreviewer wires a Previewer.
func NewPreviewer(p flow.Parts) Previewer {
	return Previewer{p.Request, NewPlanner(p), NewStore(p), NewRunner(p), p.Out}
}

// Preview shows the batches. With --save it stores them for the parts of a run, and with --dry-run it checks each.
func (p Previewer) Preview(ctx context.Context) error {
	options := p.request.Options
	plan, err := p.planner.Plan(ctx)
	if err != nil {
		return err
	}
	describePlan(p.out.Report, plan)
	if options.DryRun {
		plan, err = &record.Wave{}, p.check(ctx, plan)
	} else if options.Save {
		err = p.store.Replace(ctx, plan)
	}
	if err != nil || options.PartsFile == "" {
		return err
	}
	parts, _ := json.Marshal(middleParts(plan, options)) // Strings always encode.
	return os.WriteFile(options.PartsFile, parts, 0o644)
}

// check runs preflight on each batch, as the source is now. What the last takes besides its Clusters
// cannot be judged before the others have gone.
func (p Previewer) check(ctx context.Context, plan *record.Wave) error {
	conclusion := " No target was given, so only the source was checked."
	if p.request.HasTarget(plan.Selection) {
		conclusion = " No rule refuses a batch."
		if err := p.runner.ReachTarget(ctx, plan); err != nil {
			return err
		}
	}
	var problems []fault.Problem
	for _, planned := range plan.Batches {
		batch := *planned
		batch.Whole = batch.Whole && len(plan.Batches)+len(plan.Skipped)+len(plan.Deferred) == 1
		if !batch.Whole && len(batch.Groups) == 0 {
			continue
		}
		_, err := p.runner.forker.with(ctx, &batch, func(ctx context.Context, move batchMove) error { return move.steps.Check(ctx) })
		if fault.Code(err) != fault.CodeRefused && err != nil {
			return err
		}
		for _, problem := range fault.Problems(err) {
			if !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
	}
	if len(problems) > 0 {
		return fault.Refuse(problems...)
	}
	p.out.Report.Message += conclusion
	return nil
}
