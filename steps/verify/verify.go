// Package verify reads both sides afresh, and compares content, owners and field owners.
//
// It expects patch-fields to have finished, and copies again an original that has changed since. It leaves a pass
// in the record and its mirror; when it fails, it withdraws an earlier one.
package verify

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/rules"
)

// Run verifies the copies.
func Run(ctx context.Context, m *move.Move) error {
	if proceed, err := m.Begin(ctx, protocol.Patched, protocol.Committed); !proceed {
		return err
	}
	if _, err := m.Prove(ctx, rules.Recheck, fault.CodeFailed); err != nil {
		return err
	}
	return m.Finish(ctx, protocol.Verify)
}
