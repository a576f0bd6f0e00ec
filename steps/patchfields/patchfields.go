// Package patchfields gives each copy's fields back to the managers that own them on the source,
// and copies its status.
//
// It expects the owners to be set, since managedFields name them. It leaves nothing of the mover's but its pauses.
package patchfields

import (
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// Step is the command patch-fields.
var Step = flow.Step{
	Name: "patch-fields", Group: flow.Phases, Summary: "Put the copies' status and managedFields back",
	Shows: flow.OfMove, Flags: []string{"allow", "keep-status", "drop-manager"},
	Goal: plan.ToPatchFields, OnRestore: true, Wire: flow.ToGoal,
}
