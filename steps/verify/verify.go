// Package verify reads both sides afresh, and compares content, owners and field owners.
//
// It expects patch-fields to have finished, and copies again an original that has changed since. It leaves a pass
// in the record and its mirror; when it fails, it withdraws an earlier one.
package verify

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/replicate"
)

// Step is the command verify.
var Step = flow.Step{
	Name: "verify", Group: flow.Phases, Summary: "Compare both sides afresh",
	Shows: flow.OfMove, Flags: []string{"allow", "ignore-field"},
	Needs: plan.Patched, Until: plan.Committed, Records: plan.Verify, OnRestore: true,
	Wire: func(p flow.Parts) flow.Work { return step{p.Gate, p.Verifier}.run },
}

type step struct {
	gate     flow.Gate
	verifier *replicate.Verifier
}

func (s step) run(ctx context.Context) error {
	if proceed, err := s.gate.Begin(ctx); !proceed {
		return err
	}
	if _, err := s.verifier.Prove(ctx, fault.CodeFailed); err != nil {
		return err
	}
	return s.gate.Finish(ctx)
}
