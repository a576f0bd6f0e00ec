// Package reown sets the owner references that copy could not: those of cycles, and those on adopted objects.
//
// It expects the copies. It leaves the same graph of owners as the source has, with no UID of the source in it.
package reown

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/replicate"
)

// Step is the command reown.
var Step = flow.Step{
	Name: "reown", Group: flow.Phases, Summary: "Set the copies' remaining owner references",
	Shows: flow.OfMove, Flags: []string{"allow"},
	Needs: plan.Copied, Until: plan.Committed, Records: plan.Reown, OnRestore: true,
	Wire: func(p flow.Parts) flow.Work { return step{p.Gate, p.Copier}.run },
}

type step struct {
	gate   flow.Gate
	copier *replicate.Copier
}

func (s step) run(ctx context.Context) error {
	if proceed, err := s.gate.Begin(ctx); !proceed {
		return err
	}
	paused, err := s.copier.QuiescedSnapshot(ctx)
	if err != nil {
		return err
	}
	if err := paused.Transfer.Reown(ctx); err != nil {
		return err
	}
	return s.gate.Finish(ctx)
}
