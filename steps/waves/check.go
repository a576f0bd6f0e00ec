package waves

import (
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// check runs preflight on each batch, as the source is now. What the last takes besides its Clusters
// cannot be judged before the others have gone.
func (s Steps) check(ctx context.Context, m *move.Move, wave *record.Wave) error {
	if m.HasTarget() {
		if err := reachTarget(ctx, m, wave); err != nil {
			return err
		}
	}
	var problems []fault.Problem
	for _, planned := range wave.Batches {
		batch := *planned
		if batch.Whole = batch.Whole && len(wave.Batches)+len(wave.Skipped)+len(wave.Deferred) == 1; !batch.Whole && len(batch.Groups) == 0 {
			continue
		}
		_, err := inFork(ctx, m, &batch, s.Check)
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
	if m.HasTarget() {
		m.Report.Message += " No rule refuses a batch."
	} else {
		m.Report.Message += " No target was given, so only the source was checked."
	}
	return nil
}
