// Package pause opens the move's record, claims and pauses its Clusters, and fixes the list of objects.
//
// It expects nothing: preflight leaves no mark, so the rules run here too. It leaves the source still.
// If a rule refuses what is found after the pause, it lifts its pauses before it says so.
package pause

import (
	"cmp"
	"context"
	"errors"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/rules"
)

// Run pauses the source.
func Run(ctx context.Context, m *move.Move) error {
	for !m.Record.IsOpen() {
		if idle, err := m.Idle(ctx); idle || err != nil {
			return err
		}
		if err := open(ctx, m); err != nil && !errors.Is(err, rules.ErrOvertaken) {
			return err
		}
	}
	if proceed, err := m.Begin(ctx, protocol.Pausing, protocol.Committed); !proceed {
		return err
	}
	view, err := m.Steady(ctx)
	refused := fault.Code(err) == fault.CodeRefused
	if err == nil && !m.Salvages() {
		err = rules.AfterPause(ctx, m, view)
		refused = len(fault.Problems(err)) > 0
	}
	if refused && m.Record.Phase == protocol.Pausing {
		return cmp.Or(m.Unhold(ctx), err)
	} else if err != nil {
		return err
	}
	m.Record.Essentials = m.Record.Essentials || m.Record.Phase == protocol.Pausing
	return m.Finish(ctx, protocol.Pause)
}

// open checks first and locks second, so that a refusal leaves not even a Lease behind.
func open(ctx context.Context, m *move.Move) error {
	if !m.Checked {
		if err := rules.Admit(ctx, m); err != nil {
			return err
		}
	}
	if changed, err := m.Lock(ctx); err != nil {
		return err
	} else if changed {
		return rules.ErrOvertaken
	}
	return m.Start(ctx)
}
