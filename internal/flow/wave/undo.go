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

// Undoer rolls back a wave's batches.
type Undoer struct {
	name, run string
	forker    forker
	out       *report.Observer
}

// NewUndoer wires an Undoer.
func NewUndoer(p flow.Parts) Undoer {
	return Undoer{p.Request.Name, p.Request.Options.RunID, forker{p.Runner, p.Out}, p.Out}
}

// Undo rolls back these batches. In a workflow it leaves those alone that another run has opened.
func (u Undoer) Undo(ctx context.Context, batches []*record.Record) error {
	var failures []error
	undone := 0
	for _, r := range batches {
		if u.run != "" && r.Run != u.run {
			continue
		}
		_, err := u.forker.with(ctx, resumed(r), func(ctx context.Context, move batchMove) error {
			move.request.Undoing = true
			return move.steps.Rollback(ctx)
		})
		if err != nil {
			failures = append(failures, fmt.Errorf("batch %s: %w", r.Name, err))
		} else {
			undone++
		}
	}
	u.out.Sayf("Rolled back %s of wave %s. Batches that had moved stay moved.", report.Count(undone, "open batch"), u.name)
	err := errors.Join(failures...)
	if undone > 0 && fault.Code(err) == fault.CodeRefused {
		return fault.Fail("%s\n%w", u.out.Report.Message, err) // Exit 3 would say that nothing has changed.
	}
	return err
}
