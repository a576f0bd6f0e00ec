package rules

import (
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
)

// whole refuses options that keep an essential object out of the move, unless the target has one in its place.
func whole(ctx context.Context, m *move.Move, view *move.View) ([]fault.Problem, error) {
	// A Cluster may get another class, which the rule on classes checks.
	withheld := slices.DeleteFunc(object.SortedKeys(view.Plan.Withheld), func(key object.Key) bool { return key.Is(object.ClusterClass) })
	if len(withheld) == 0 {
		return nil, nil
	}
	sides, err := m.ReadSides(ctx, nil, withheld)
	var problems []fault.Problem
	for _, key := range withheld {
		if theirs := sides.Copies[key]; err == nil && (theirs == nil || theirs.Terminating()) {
			problems = append(problems, fault.Problem{
				Rule: protocol.Incomplete, Object: key.String(), Cause: view.Plan.Withheld[key].String() + " cannot do without it, and would arrive without it",
				Remedy: "take it out of --exclude or --abandon-kind, or create it on the target first",
			})
		}
	}
	return problems, err
}
