// Package copy creates the move's namespaces and objects on the target: owners first, and born paused.
//
// It expects a paused source. It leaves copies that have every owner that could be resolved yet,
// and whose fields still belong to the mover.
package copy

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/rules"
)

// Run copies the objects, and mends copies that differ.
func Run(ctx context.Context, m *move.Move) error {
	if proceed, err := m.Begin(ctx, protocol.Paused, protocol.Committed); !proceed {
		return err
	}
	view, err := m.Steady(ctx)
	if err != nil {
		return err
	}
	if problems, err := rules.Recheck(ctx, m, view); err != nil {
		return err
	} else if len(problems) > 0 {
		return fault.Refuse(problems...)
	}
	if err := m.Copy(ctx, view); err != nil {
		return err
	}
	return m.Finish(ctx, protocol.Copy)
}
