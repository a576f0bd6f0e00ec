// Package awaitproviders waits until the target serves every selected kind, and its providers are available.
//
// It changes nothing. It sits between the step that installs the providers and preflight, which does not wait for them.
package awaitproviders

import (
	"context"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// Step is the command await-providers.
var Step = flow.Step{
	Name: "await-providers", Group: flow.Engines, Summary: "Wait until the target has the providers that the move needs",
	Examples: []string{"pivot await-providers -n fleet --to-cluster hub"},
	Shows:    []config.Group{config.Sides, config.Selecting, config.Reporting}, Flags: []string{"wait"},
	DryRun: flow.NoDryRun,
	Wire: func(p flow.Parts) flow.Work {
		return step{p.Request.Options.Wait, p.Endpoints, p.Loader, p.Snapshots, p.Checker, p.Out}.run
	},
}

type step struct {
	wait      time.Duration
	sides     *endpoint.Endpoints
	loader    *journal.Loader
	snapshots *snapshot.Cache
	checker   *admit.Checker
	out       *report.Observer
}

func (s step) run(ctx context.Context) error {
	if idle, err := s.checker.Idle(ctx); idle || err != nil {
		return err
	}
	if err := s.loader.ConnectTarget(ctx); err != nil {
		return err
	}
	selected, err := s.snapshots.Selected(ctx)
	if err != nil {
		return err
	}
	s.out.Sayf("The target has every provider that the move needs.")
	return kube.Await(ctx, s.wait, "the target's providers", func(*kube.Waiter) ([]fault.Problem, error) {
		if err := s.sides.Target.Discover(ctx); err != nil {
			return nil, err
		}
		kube.Agree(s.sides.Source, s.sides.Target)
		missing, err := s.checker.MissingOnTarget(ctx, selected)
		if len(missing) > 0 {
			s.out.Doing("waiting: "+missing[0].Cause, 0)
		}
		return missing, err
	})
}
