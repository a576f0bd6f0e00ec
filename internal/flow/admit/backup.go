package admit

import (
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/check/breakage"
	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

var refuseBackups = []string{selection.RuleUnknownCluster, selection.RuleUnknownObject, selection.RuleStrict, config.AllowEmpty, rules.Permission, rules.LostField}

// AdmitBackup runs the few rules that concern a backup. It deletes nothing, so most of a move's refusals are warnings here.
func (c *Checker) AdmitBackup(ctx context.Context) error {
	options := c.Request.Options
	if err := c.RequireSelection(ctx); err != nil {
		return err
	}
	noteBreaks := c.beginScan(ctx)
	return kube.Await(ctx, options.Wait, "the Clusters to be ready", func(*kube.Waiter) ([]fault.Problem, error) {
		s, err := c.Select(ctx)
		if err != nil {
			return nil, err
		}
		c.Out.WarnAll(s.Exceptions())
		noteBreaks(breakage.Of(s.Plan))
		problems, err := c.run(ctx, c.Rules.Named(rules.Selected, rules.Held, rules.Unheld), s)
		if err != nil {
			return nil, err
		}
		problems = slices.DeleteFunc(problems, func(problem fault.Problem) bool {
			refuses := slices.Contains(refuseBackups, problem.Rule) || (problem.Rule == plan.Held && !options.NoPause)
			if !refuses && problem.Rule != selection.RuleSplitPool {
				c.Out.Warn("the backup may not be enough for " + problem.Object + ", of which a move would say: " + problem.Cause)
			}
			return !refuses
		})
		if len(problems) > 0 {
			return nil, fault.Refuse(withoutPausing(problems)...)
		}
		pending := rules.Unready(c.input(s))
		if options.NoPause || options.DryRun || len(pending) == 0 {
			return nil, nil
		}
		c.Snapshots.Invalidate()
		return withoutPausing(pending), nil
	})
}

// withoutPausing gives a backup's own remedy for a Cluster that cannot be paused now. It must not keep the others from their backup.
func withoutPausing(problems []fault.Problem) []fault.Problem {
	for i, problem := range problems {
		switch problem.Rule {
		case config.AllowUnready:
			problems[i].Remedy = "back it up as it is with --no-pause"
		case plan.Held:
			problems[i].Remedy += "; or back it up as it is with --no-pause"
		}
	}
	return problems
}
