package rules

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
)

// unclearedTarget refuses a new attempt while the target still holds the copies of one that was undone without it.
func unclearedTarget(_ context.Context, m *move.Move, _ *move.View) ([]fault.Problem, error) {
	if !m.Uncleared() {
		return nil, nil
	}
	return []fault.Problem{m.UnclearedProblem()}, nil
}
