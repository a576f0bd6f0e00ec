package rules

import (
	"context"
)

// heldByOtherMove refuses a Cluster that another move holds. The pause checks it again, in the write that claims the Cluster.
func (s Servers) heldByOtherMove(ctx context.Context, in Input) (result Result, _ error) {
	for _, cluster := range in.Clusters() {
		if holder := in.Mover.OtherHolder(cluster.Object); holder != "" {
			result.refuse(s.Held(ctx, cluster.Key(), holder))
		}
	}
	return result, nil
}
