// Package release verifies once more, commits, deletes the originals, and lifts the pauses from what stays.
//
// It expects a pass. An original that has changed since is copied again; a copy that has been tampered with
// stops it before the commit. It leaves the source without the moved objects, and the copies still paused.
// Within `pivot move`, a staged move on a fenced source wakes its Clusters before it deletes.
package release

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// Step is the command release.
var Step = flow.Step{
	Name: "release", Group: flow.Phases, Summary: "Verify once more, commit, and delete the originals",
	Shows: flow.OfMove, Flags: []string{"allow", "ignore-field", "approved", "backup", "recipient", "keep"},
	Goal: plan.ToRelease,
	Wire: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	if proceed, err := flow.Begin(ctx, p); !proceed {
		return err
	}
	if err := p.Request.RequireApproval(); err != nil && !p.Attempt.Committed() {
		return err
	}
	last, err := p.Run(ctx, plan.ToRelease)
	if err == nil && len(last.Actions) == 0 {
		p.Out.Sayf("Move %s is past this step already.", p.Attempt.Move)
	}
	return err
}
