// Package verify reads both sides afresh, and compares content, owners and field owners.
//
// It expects patch-fields to have finished, and changes no object. It leaves a pass in the record and
// its mirror; when it fails, it withdraws an earlier one.
package verify

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/rules"
)

// Run verifies the copies.
func Run(ctx context.Context, m *move.Move) error {
	if proceed, err := m.Begin(ctx, record.Patched, record.Committed); !proceed {
		return err
	}
	view, findings, err := m.Compare(ctx)
	if err != nil {
		return err
	}
	problems, err := rules.Recheck(ctx, m, view)
	if err != nil {
		return err
	}
	if problems = append(problems, findings.Problems()...); len(problems) > 0 {
		return m.Withdraw(ctx, problems)
	}
	m.Pass(view)
	return m.Finish(ctx, record.Verified)
}
