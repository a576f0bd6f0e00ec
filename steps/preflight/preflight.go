// Package preflight selects a move's objects and checks them against the real target.
//
// It expects nothing, reports every problem at once, and leaves both sides unchanged.
package preflight

import (
	"context"
	"errors"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/flow/loop"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
)

// Step is the command preflight.
var Step = flow.Step{
	Name: "preflight", Group: flow.Phases, Summary: "Select the objects and check them against the target",
	Shows: slices.Concat(flow.OfMove, []config.Group{config.Copying}), Flags: []string{"dry-run", "allow", "suspend-gitops", "plan", "save-plan", "backup", "recipient"},
	Goal: plan.ToCheck, WholeSelection: true,
	Wire: func(p flow.Parts) flow.Work {
		return step{p.Attempt, p.Checker, p.Loop, p.Endpoints, p.Adviser, p.Out}.run
	},
}

type step struct {
	attempt *attempt.Attempt
	checker *admit.Checker
	loop    *loop.Loop
	sides   *endpoint.Endpoints
	adviser *advice.Adviser
	out     *report.Observer
}

func (s step) run(ctx context.Context) error {
	if s.attempt.IsIn(plan.RollingBack) {
		return s.adviser.OutOfOrder("rollback")
	}
	if s.attempt.Committed() || s.attempt.CopiesStandIn() {
		s.out.Sayf("Move %s is past this step already.", s.attempt.Move)
		return nil
	}
	if idle, err := s.checker.Idle(ctx); idle || err != nil {
		return err
	}
	if s.attempt.IsOpen() {
		if _, err := s.loop.Run(ctx, plan.ToCheck); err != nil && !fault.IsForbidden(err) { // The rule on permissions names a denial.
			return err
		}
	}
	err := s.checker.Admit(ctx)
	if errors.Is(err, admit.ErrOvertaken) {
		return s.run(ctx)
	}
	if s.sides.Target == nil {
		s.out.Sayf("No target was given, so only the source was checked. Nothing was changed.")
	} else {
		s.out.Sayf("No rule refuses the move. Nothing was changed.")
	}
	return err
}
