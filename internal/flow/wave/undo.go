package wave

import (
	"context"
	"errors"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Undo rolls back these batches of a wave. In a workflow it leaves those alone that another run has opened.
func Undo(ctx context.Context, p flow.Parts, batches []*record.Record) error {
	var failures []error
	run, undone := p.Request.Options.RunID, 0
	for _, r := range batches {
		if run != "" && r.Run != run {
			continue
		}
		_, err := withBatch(ctx, p, resumed(r), func(ctx context.Context, move flow.Parts) error {
			move.Request.Undoing = true
			return flow.Rollback(ctx, move)
		})
		if err != nil {
			failures = append(failures, fmt.Errorf("batch %s: %w", r.Name, err))
		} else {
			undone++
		}
	}
	p.Out.Sayf("Rolled back %s of wave %s. Batches that had moved stay moved.", report.Count(undone, "open batch"), p.Request.Name)
	err := errors.Join(failures...)
	if undone > 0 && fault.Code(err) == fault.CodeRefused {
		return fault.Fail("%s\n%w", p.Out.Report.Message, err) // Exit 3 would say that nothing has changed.
	}
	return err
}
