package rules

import (
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
)

// sameCluster compares identities, because one cluster can have many addresses.
func sameCluster(m *move.Move) []fault.Problem {
	if m.Source == nil || m.Source.ID != m.Target.ID {
		return nil
	}
	return []fault.Problem{{
		Rule:   "same-cluster",
		Cause:  fmt.Sprintf("the source at %s and the target at %s are the same cluster", m.Source.Config.Host, m.Target.Config.Host),
		Remedy: "check both kubeconfigs and their contexts",
	}}
}
