// Package stage makes exact, paused copies while the source runs, and writes nothing there.
//
// Run again, it brings them up to date. A move that stays staged is a standby: move switches over to it, unpause --source-lost
// fails over, and rollback drops it.
package stage

import (
	"context"
	"errors"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/loop"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Step is the command stage.
var Step = flow.Step{
	Name: "stage", Group: flow.Moves, Summary: "Make paused copies while the source runs, or bring such a standby up to date",
	Examples: []string{"pivot stage -n fleet --to-kubeconfig standby.yaml", "pivot stage -n fleet --to-kubeconfig standby.yaml --follow"},
	Shows:    append([]config.Group{config.Copying}, flow.OfMove...), Flags: []string{"dry-run", "allow", "follow"},
	Main: []string{"follow"}, Follows: "preflight",
	Goal: plan.ToStage,
	Wire: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	if err := p.Checker.ReachTarget(ctx); err != nil {
		return err
	}
	if p.Request.Options.Follow {
		return follow(ctx, p)
	}
	began := time.Now()
	if proceed, err := begin(ctx, p); !proceed {
		return err
	}
	return bringUpToDate(ctx, p, began)
}

// begin takes the mirror's Lease, and opens the standby if there is none. It checks first, so that a refusal leaves nothing behind.
func begin(ctx context.Context, p flow.Parts) (bool, error) {
	a := p.Attempt
	for {
		if a.IsOpen() {
			return false, fault.Refuse(fault.Problem{
				Rule: plan.Order, Object: "move " + a.Move, Cause: "it is " + string(a.Record.Phase) + ", and no standby", Remedy: p.Adviser.Next(a.Record),
			})
		}
		if !a.IsStanding() {
			if idle, err := p.Checker.Idle(ctx); idle || err != nil {
				return false, err
			}
			if err := p.Checker.AdmitStandby(ctx); err != nil {
				return false, err
			}
		}
		switch changed, err := p.Loader.Lock(ctx); {
		case err != nil || a.IsStanding():
			return err == nil, err
		case !changed:
			err := p.Journal.Stage(ctx)
			return err == nil, err
		}
	}
}

// bringUpToDate also writes the heartbeat if some units are behind, since the record names those.
func bringUpToDate(ctx context.Context, p flow.Parts, began time.Time) error {
	_, err := p.Run(ctx, plan.ToStage)
	if err != nil && !errors.Is(err, loop.ErrBehind) {
		return err
	}
	standby := p.Attempt.Record
	if err := p.Loader.Stores.Mirror.Beat(ctx, standby.Attempt, began); err != nil {
		return err
	}
	p.Out.Sayf("Standby %s is up to date: %s (%s), paused on %s.", standby.Name,
		report.Count(standby.ClusterCount, "Cluster"), report.Count(standby.ObjectCount, "object"), standby.Target.Server)
	return err
}
