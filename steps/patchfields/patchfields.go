// Package patchfields gives each copy's fields back to the managers that own them on the source,
// and copies its status.
//
// It expects the owners to be set, since managedFields name them. It leaves nothing of the mover's but its pauses.
package patchfields

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/replicate"
)

// Step is the command patch-fields.
var Step = flow.Step{
	Name: "patch-fields", Group: flow.Phases, Summary: "Put the copies' status and managedFields back",
	Shows: flow.OfMove, Flags: []string{"allow", "keep-status", "drop-manager"},
	Needs: plan.Reowned, Until: plan.Committed, Records: plan.PatchFields, OnRestore: true,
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
	if err := s.copier.RestoreFields(ctx, paused); err != nil {
		return err
	}
	return s.gate.Finish(ctx)
}
