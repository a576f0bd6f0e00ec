package rules

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
)

// unclearedTarget refuses a new attempt while the target still holds the copies of one that was undone without it.
func unclearedTarget(_ context.Context, m *move.Move, _ *move.View) ([]fault.Problem, error) {
	if r := m.Record; r == nil || !r.Uncleared || r.Target.ID != m.Target.ID {
		return nil, nil
	}
	return []fault.Problem{{
		Rule: "uncleared", Object: "move " + m.Name, Cause: "it was rolled back while the target was lost, and its copies are still there",
		Remedy: "clear them with `pivot rollback` first",
	}}, nil
}
