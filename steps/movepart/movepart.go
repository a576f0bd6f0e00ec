// Package movepart moves the batches of one part of this run's stored wave plan, and fails for those alone.
package movepart

import (
	"cmp"
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/wave"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Step is the command move-part.
var Step = flow.Step{
	Name: "move-part", Group: flow.Engines, Summary: "Move one part of a wave's stored plan",
	Examples: []string{"pivot move-part -n fleet --to-kubeconfig target.yaml --part first"},
	Shows:    flow.OfMove, Flags: []string{"part", "approved", "run-id", "backup", "recipient"},
	DryRun: flow.DryRunOfWave,
	Command: func(p flow.Parts) flow.Work {
		return step{p.Request, wave.NewStore(p), wave.NewRunner(p), p.Adviser, p.Out}.run
	},
}

type step struct {
	request *request.Request
	store   wave.Store
	runner  *wave.Runner
	adviser *advice.Adviser
	out     *report.Observer
}

func (s step) run(ctx context.Context) error {
	options := s.request.Options
	part, err := wave.ParsePart(options.Part)
	if err = cmp.Or(err, s.request.RequireApproval()); err != nil {
		return err
	}
	if options.DryRun {
		s.out.Sayf(wave.DryRunMessage)
		return nil
	}
	plan, err := s.store.Own(ctx)
	if err != nil {
		return err
	} else if plan == nil {
		return fault.Refuse(fault.Problem{
			Rule: "order", Object: "wave " + s.request.Name, Cause: "this run has no stored plan, or another run has replaced it",
			Remedy: "run `" + s.adviser.Command("plan", append(options.Arguments("run-id"), "--save")...) + "` first",
		})
	}
	if err := s.runner.ReachTarget(ctx, plan); err != nil {
		return err
	}
	return s.runner.RunPart(ctx, plan, part)
}
