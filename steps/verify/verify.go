// Package verify reads both sides afresh, and compares content, owners and field owners.
//
// It expects patch-fields to have finished, and copies again an original that has changed since. It leaves a pass
// in the record and its mirror; when it fails, it withdraws an earlier one.
package verify

import (
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// Step is the command verify.
var Step = flow.Step{
	Name: "verify", Group: flow.Phases, Summary: "Compare both sides afresh",
	Shows: flow.OfMove, Flags: []string{"allow", "ignore-field"},
	Goal: plan.ToVerify, OnRestore: true, Wire: flow.ToGoal,
}
