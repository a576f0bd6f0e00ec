// Package awaitproviders waits until the target serves every selected kind, and its providers are available.
//
// It changes nothing. It sits between the step that installs the providers and preflight, which does not wait for them.
package awaitproviders

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// Step is the command await-providers.
var Step = flow.Step{
	Name: "await-providers", Group: flow.Engines, Summary: "Wait until the target has the providers that the move needs",
	Examples: []string{"pivot await-providers -n fleet --to-cluster hub"},
	Shows:    []config.Group{config.Sides, config.Selecting, config.Reporting}, Flags: []string{"wait"},
	Follows: "preflight",
	DryRun:  flow.NoDryRun,
	Wire:    flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	if idle, err := p.Checker.Idle(ctx); idle || err != nil {
		return err
	}
	if err := p.Loader.ConnectTarget(ctx); err != nil {
		return err
	}
	selected, err := p.Snapshots.Selected(ctx)
	if err != nil {
		return err
	}
	p.Out.Sayf("The target has every provider that the move needs.")
	return kube.Await(ctx, p.Request.Options.Wait, "the target's providers", func(*kube.Waiter) ([]fault.Problem, error) {
		if err := p.Endpoints.Target.Discover(ctx); err != nil {
			return nil, err
		}
		kube.Agree(p.Endpoints.Source, p.Endpoints.Target)
		missing, err := p.Checker.MissingOnTarget(ctx, selected)
		if len(missing) > 0 {
			p.Out.Doing("waiting: "+missing[0].Cause, 0)
		}
		return missing, err
	})
}
