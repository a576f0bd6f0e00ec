package wave

import (
	"context"
	"encoding/json"
	"os"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// Preview shows the batches. With --save it stores them for the parts of a run, and with --dry-run it checks each.
func Preview(ctx context.Context, p flow.Parts) error {
	options := p.Request.Options
	plan, err := Plan(ctx, p)
	if err != nil {
		return err
	}
	describePlan(p.Out.Report, plan)
	if options.DryRun {
		plan, err = &record.Wave{}, check(ctx, p, plan)
	} else if options.Save {
		err = StoreOf(p).Replace(ctx, plan)
	}
	if err != nil || options.PartsFile == "" {
		return err
	}
	parts, _ := json.Marshal(middleParts(plan, options)) // Strings always encode.
	return os.WriteFile(options.PartsFile, parts, 0o644)
}

// check runs preflight on each batch, as the source is now. What the last takes besides its Clusters
// cannot be judged before the others have gone.
func check(ctx context.Context, p flow.Parts, plan *record.Wave) error {
	conclusion := " No target was given, so only the source was checked."
	if p.Request.HasTarget(plan.Selection) {
		conclusion = " No rule refuses a batch."
		if err := ReachTarget(ctx, p, plan); err != nil {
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
		_, err := withBatch(ctx, p, &batch, flow.Check)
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
	p.Out.Report.Message += conclusion
	return nil
}
