// Package endrun is the last step of a run that has a plan of its own, however that run has gone.
//
// It leaves a move that the run opened done, rolled back, or committed with a message that says how to finish it.
package endrun

import (
	"context"
	"errors"

	"github.com/capi-pivot/capi-pivot/internal/check/approval"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Step is the command end-run.
var Step = flow.Step{
	Name: "end-run", Group: flow.Engines, Summary: "Roll back what a run has left uncommitted, and delete its plan",
	Examples: []string{"pivot end-run --run-id 42 -n fleet --cluster edge-1 --to-kubeconfig target.yaml"},
	Shows:    flow.OfMove, Flags: []string{"run-id"},
	DryRun: flow.NoDryRun, Undoes: true,
	Command: func(p flow.Parts) flow.Work {
		return step{p.Attempt, flow.RunStore(p.Endpoints), p.Journal, p.Runner.Rollback, p.Out}.run
	},
}

type step struct {
	attempt  *attempt.Attempt
	plans    approval.RunStore
	journal  *journal.Journal
	rollBack flow.Work
	out      *report.Observer
}

func (s step) run(ctx context.Context) error {
	if s.plans.RunID == "" || s.plans.Source == nil {
		return fault.Usage("end-run ends one workflow run of a move; give --run-id, or use the command rollback")
	}
	// The plan goes first: a pod of this run that is still alive then starts no further step.
	dropErr := s.plans.Drop(ctx)
	if !s.attempt.IsIn(plan.Done) {
		return errors.Join(s.rollBack(ctx), dropErr)
	}
	s.out.Sayf("Move %s is done.", s.attempt.Move)
	return errors.Join(s.journal.DropCredential(ctx), dropErr)
}
