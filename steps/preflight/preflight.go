// Package preflight selects a move's objects and checks them against the real target.
//
// It expects nothing, reports every problem at once, and leaves both sides unchanged.
package preflight

import (
	"context"
	"errors"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/rules"
)

// Run checks the move.
func Run(ctx context.Context, m *move.Move) error {
	if m.Committed() || (m.Salvages() && !m.Record.Phase.Undoing()) {
		m.Report.Message = fmt.Sprintf("Move %s is past this step already.", m.Name)
		return nil
	}
	if m.Record.IsOpen() && m.Record.Phase == protocol.RollingBack {
		return m.OutOfOrder("rollback")
	}
	if idle, err := m.Idle(ctx); idle || err != nil {
		return err
	}
	err := rules.Admit(ctx, m)
	if errors.Is(err, rules.ErrOvertaken) {
		return Run(ctx, m)
	}
	if m.Report.Message = "No rule refuses the move. Nothing was changed."; m.Target == nil {
		m.Report.Message = "No target was given, so only the source was checked. Nothing was changed."
	}
	return err
}
