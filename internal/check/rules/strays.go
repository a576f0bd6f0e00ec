package rules

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// strays stops a move whose copies have gained a member. A controller on the target has then ignored the pause.
func (s Servers) strays(ctx context.Context, in Input) (result Result, _ error) {
	if !in.Open {
		return result, nil
	}
	found, err := s.Strays(ctx, in.Copies)
	for _, cluster := range object.SortedKeys(found) {
		for _, key := range found[cluster] {
			result.doubt(in, fault.Problem{
				Rule: plan.Stray, Object: key.String(), Cause: plan.StrayCause,
				Remedy: "stop the controller that made it, destroy any machine behind it, delete it and take its finalizers off",
			})
		}
	}
	return result, err
}
