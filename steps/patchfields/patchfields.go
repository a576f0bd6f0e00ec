// Package patchfields gives each copy's fields back to the managers that own them on the source,
// and copies the status of the kinds that keep theirs.
//
// It expects the owners to be set, since managedFields name them. It leaves nothing of the mover's but its pauses.
package patchfields

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
)

// Run restores the copies' managedFields.
func Run(ctx context.Context, m *move.Move) error {
	if proceed, err := m.Begin(ctx, protocol.Reowned, protocol.Committed); !proceed {
		return err
	}
	view, err := m.Steady(ctx)
	if err != nil {
		return err
	}
	if err := m.RestoreFields(ctx, view); err != nil {
		return err
	}
	return m.Finish(ctx, protocol.PatchFields)
}
