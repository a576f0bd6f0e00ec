// Package copy creates the move's namespaces and objects on the target: owners first, and paused from the start.
//
// It expects a paused source. It leaves copies that have every owner that could be resolved yet,
// and whose fields still belong to the mover.
package copy

import (
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// Step is the command copy.
var Step = flow.Step{
	Name: "copy", Group: flow.Phases, Summary: "Create paused copies on the target",
	Shows: flow.OfMove, Flags: []string{"allow", "ignore-field"},
	Goal: plan.ToCopy, OnRestore: true, Wire: flow.ToGoal,
}
