// Package endrun is the last step of a run that has a plan of its own, however that run has gone.
//
// It leaves a move that the run opened done, rolled back, or committed with a message that says how to finish it.
package endrun

import (
	"context"
	"errors"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// Step is the command end-run.
var Step = flow.Step{
	Name: "end-run", Group: flow.Engines, Summary: "Roll back what a run has left uncommitted, and delete its plan",
	Examples: []string{"pivot end-run --run-id 42 -n fleet --cluster edge-1 --to-kubeconfig target.yaml"},
	Shows:    flow.OfMove, Flags: []string{"run-id"},
	Follows: "preflight",
	DryRun:  flow.NoDryRun, Undoes: true, EndsRun: true,
	Command: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	plans := flow.RunStore(p.Endpoints)
	if plans.RunID == "" || plans.Source == nil {
		return fault.Usage("end-run ends one workflow run of a move; give --run-id, or use the command rollback")
	}
	// The plan goes first: a pod of this run that is still alive then starts no further step.
	dropErr := plans.Drop(ctx)
	if !p.Attempt.IsIn(plan.Done) {
		return errors.Join(flow.Rollback(ctx, p), dropErr)
	}
	p.Out.Sayf("Move %s is done.", p.Attempt.Move)
	return errors.Join(p.Journal.DropCredential(ctx), dropErr)
}
