// Package reown sets the owner references that copy could not: those of cycles, and those on adopted objects.
//
// It expects the copies. It leaves the same graph of owners as the source has, with no UID of the source in it.
package reown

import (
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// Step is the command reown.
var Step = flow.Step{
	Name: "reown", Group: flow.Phases, Summary: "Set the copies' remaining owner references",
	Shows: flow.OfMove, Flags: []string{"allow"},
	Goal: plan.ToReown, OnRestore: true, Wire: flow.ToGoal,
}
