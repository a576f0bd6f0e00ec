package rules

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// heldByOtherMove refuses a Cluster that another move holds. The pause checks it again, in the write that claims the Cluster.
type heldByOtherMove struct {
	problem func(ctx context.Context, cluster object.Key, holder string) fault.Problem
}

func (h heldByOtherMove) check(ctx context.Context, in Input) (result Result, _ error) {
	for _, cluster := range in.Clusters() {
		if holder := in.Mover.OtherHolder(cluster.Object); holder != "" {
			result.refuse(h.problem(ctx, cluster.Key(), holder))
		}
	}
	return result, nil
}
