package admit

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// A standby pauses and deletes nothing, so only the rules about what arrives concern it. Its creates are real, and need no dry run.
var (
	ofArrivals = []string{"to-namespace", config.AllowOtherNamespace, rules.Unheld, "class"}
	ofTargets  = []string{"include-kind", "namespace", "uncleared", rules.Provider, rules.Quota, "role", "extension"}
)

// AdmitStandby refuses a new standby that could not take the Clusters.
func (c *Checker) AdmitStandby(ctx context.Context) error {
	if err := c.RequireSelection(ctx); err != nil {
		return err
	}
	s, err := c.Snapshots.Paired(ctx)
	if err != nil {
		return fault.RefuseDenial(err)
	}
	problems, doubts, err := c.CheckStandby(ctx, s)
	if len(problems)+len(doubts) > 0 {
		return fault.Refuse(append(doubts, problems...)...)
	}
	return err
}

// CheckStandby returns the problems that keep objects from being staged, and the doubts that the selection is all a Cluster needs.
// It asks the target about itself once in a process.
func (c *Checker) CheckStandby(ctx context.Context, s *snapshot.Snapshot) (problems, doubts []fault.Problem, _ error) {
	table := append(c.Rules.In(rules.OfBothSides), c.Rules.Named(ofArrivals...)...)
	if !c.hasAskedTarget && !c.Admitted() {
		table = append(table, c.Rules.Named(ofTargets...)...)
	}
	c.Out.WarnAll(s.Exceptions())
	problems, err := c.run(ctx, table, s)
	if err != nil {
		return nil, nil, err
	}
	c.narrow(ofUnits...)
	c.hasAskedTarget = c.hasAskedTarget || len(problems) == 0
	doubts, err = c.run(ctx, c.Rules.Named(rules.Selected), s)
	return problems, slices.DeleteFunc(doubts, func(problem fault.Problem) bool {
		refuses := slices.Contains(refuseBackups, problem.Rule)
		if !refuses {
			c.Out.Warn("the standby may not be enough for " + problem.Object + ", of which a move would say: " + problem.Cause)
		}
		return !refuses
	}), err
}

// AdmitSurvivors stands in for Admit where a standby's copies stand in for lost originals. It leaves out the rules that such a loss would trip.
func (c *Checker) AdmitSurvivors(ctx context.Context) error {
	if !c.Attempt.IsStanding() { // A move was admitted before it had any copy.
		return nil
	}
	s, err := c.Snapshots.Paired(ctx)
	if err != nil {
		return fault.RefuseDenial(err)
	}
	problems, err := c.run(ctx, c.Rules.Named(rules.Held, config.AllowGitOps, "fenced", "short-credential", rules.Permission, "extension-hook"), s)
	struck := sets.New[object.Key]()
	for key := range c.Attempt.Accepted[plan.LostOriginal] {
		struck.Insert(c.Attempt.Entry(key).Units()...)
	}
	for _, problem := range rules.Unready(c.input(s)) {
		if !slices.ContainsFunc(s.Items(), func(item *selection.Item) bool {
			return item.Key().String() == problem.Object && struck.Has(item.Cluster)
		}) {
			problems = append(problems, problem)
		}
	}
	return cmp.Or(err, refusal(problems))
}

// AfterFailover refuses to delete what a GitOps tool would put back, unpaused. No preflight has seen this source.
func (c *Checker) AfterFailover(ctx context.Context, s *snapshot.Snapshot) error {
	problems, err := c.run(ctx, c.Rules.Named(config.AllowGitOps), s)
	return cmp.Or(err, refusal(problems))
}

func refusal(problems []fault.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	return fault.Refuse(problems...)
}
