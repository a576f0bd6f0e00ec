package rules

import (
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
)

// sameCluster compares identities, because one cluster can have many addresses.
func sameCluster(m *move.Move) []fault.Problem {
	if m.Source == nil || m.Source.ID != m.Target.ID {
		return nil
	}
	return []fault.Problem{m.SameClusterProblem()}
}
