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
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// Step is the command preflight.
var Step = flow.Step{
	Name: "preflight", Group: flow.Phases, Summary: "Select the objects and check them against the target",
	Shows: slices.Concat(flow.OfMove, []config.Group{config.Copying}), Flags: []string{"dry-run", "allow", "suspend-gitops", "plan", "save-plan", "backup", "recipient", "keep", "before-hook", "after-hook"},
	Goal: plan.ToCheck, WholeSelection: true,
	Wire: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	if p.Attempt.IsIn(plan.RollingBack) {
		return p.Adviser.OutOfOrder("rollback")
	}
	if err := flow.CheckHooks(ctx, p); err != nil {
		return err
	}
	if p.Attempt.IsStanding() && p.Attempt.CopiesStandIn() {
		p.Out.Sayf("Only the rules that the lost originals do not concern were checked. Nothing was changed.")
		return p.Checker.AdmitSurvivors(ctx)
	}
	if p.Attempt.Committed() || p.Attempt.CopiesStandIn() {
		p.Out.Sayf("Move %s is past this step already.", p.Attempt.Move)
		return nil
	}
	if idle, err := p.Checker.Idle(ctx); idle || err != nil {
		return err
	}
	if p.Attempt.IsOpen() {
		if _, err := p.Run(ctx, plan.ToCheck); err != nil && !fault.IsForbidden(err) { // The rule on permissions names a denial.
			return err
		}
	}
	err := p.Checker.Admit(ctx)
	if errors.Is(err, admit.ErrOvertaken) {
		return run(ctx, p)
	}
	if p.Endpoints.Target == nil {
		p.Out.Sayf("No target was given, so only the source was checked. Nothing was changed.")
	} else {
		p.Out.Sayf("No rule refuses the move. Nothing was changed.")
	}
	return err
}
