// Package copy creates the move's namespaces and objects on the target: owners first, and paused from the start.
//
// It expects a paused source. It leaves copies that have every owner that could be resolved yet,
// and whose fields still belong to the mover.
package copy

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/replicate"
)

// Step is the command copy.
var Step = flow.Step{
	Name: "copy", Group: flow.Phases, Summary: "Create paused copies on the target",
	Shows: flow.OfMove, Flags: []string{"allow", "ignore-field"},
	Needs: plan.Paused, Until: plan.Committed, Records: plan.Copy, OnRestore: true,
	Wire: func(p flow.Parts) flow.Work { return step{p.Gate, p.Copier, p.Checker}.run },
}

type step struct {
	gate    flow.Gate
	copier  *replicate.Copier
	checker *admit.Checker
}

func (s step) run(ctx context.Context) error {
	if proceed, err := s.gate.Begin(ctx); !proceed {
		return err
	}
	paused, err := s.copier.QuiescedSnapshot(ctx)
	if err != nil {
		return err
	}
	if problems, err := s.checker.Recheck(ctx, paused); err != nil {
		return err
	} else if len(problems) > 0 {
		return fault.Refuse(problems...)
	}
	if err := s.copier.Copy(ctx, paused); err != nil {
		return err
	}
	return s.gate.Finish(ctx)
}
