// Package reown sets the owner references that copy could not: those of cycles, and those on adopted objects.
//
// It expects the copies. It leaves the same graph of owners as the source has, with no UID of the source in it.
package reown

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
)

// Run completes the copies' owners.
func Run(ctx context.Context, m *move.Move) error {
	if proceed, err := m.Begin(ctx, protocol.Copied, protocol.Committed); !proceed {
		return err
	}
	view, err := m.Steady(ctx)
	if err != nil {
		return err
	}
	if err := view.Transfer.Reown(ctx); err != nil {
		return err
	}
	return m.Finish(ctx, protocol.Reown)
}
