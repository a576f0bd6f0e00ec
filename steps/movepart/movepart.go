// Package movepart moves the batches of one part of this run's stored wave plan, and fails for those alone.
package movepart

import (
	"cmp"
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/wave"
)

// Step is the command move-part.
var Step = flow.Step{
	Name: "move-part", Group: flow.Engines, Summary: "Move one part of a wave's stored plan",
	Examples: []string{"pivot move-part -n fleet --to-kubeconfig target.yaml --part first"},
	Shows:    flow.OfMove, Flags: []string{"part", "approved", "run-id", "backup", "recipient", "keep", "before-hook", "after-hook"},
	Main: []string{"part"}, Follows: "plan",
	DryRun:  flow.DryRunOfWave,
	Command: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	options := p.Request.Options
	part, err := wave.ParsePart(options.Part)
	if err = cmp.Or(err, p.Request.RequireApproval()); err != nil {
		return err
	}
	if options.DryRun {
		p.Out.Sayf(wave.DryRunMessage)
		return nil
	}
	plan, err := wave.OwnPlan(ctx, p)
	if err != nil {
		return err
	} else if plan == nil {
		return fault.Refuse(fault.Problem{
			Rule: "order", Object: "wave " + p.Request.Name, Cause: "this run has no stored plan, or another run has replaced it",
			Remedy: "run `" + p.Adviser.Command("plan", append(options.Arguments("run-id"), "--save")...) + "` first",
		})
	}
	if err := wave.ReachTarget(ctx, p, plan); err != nil {
		return err
	}
	return wave.RunPart(ctx, p, plan, part)
}
