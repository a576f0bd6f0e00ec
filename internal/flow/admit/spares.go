package admit

import (
	"context"
	"fmt"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// Select returns the snapshot of the source, without the spare objects if one of them may not be read.
func (c *Checker) Select(ctx context.Context) (*snapshot.Snapshot, error) {
	s, err := c.Snapshots.Selected(ctx)
	if fault.IsForbidden(err) && c.leaveOutSpares(nil, []fault.Problem{rules.Denied(err)}) {
		return c.Snapshots.Selected(ctx)
	}
	return s, err
}

// checkWhatIsNeeded is check, but leaves out the spare cluster-scoped objects that would refuse the move. They are other teams'.
func (c *Checker) checkWhatIsNeeded(ctx context.Context, withTarget bool) (*snapshot.Snapshot, []fault.Problem, error) {
	for {
		s, problems, err := c.check(ctx, withTarget)
		if err == nil && c.leaveOutSpares(s, problems) {
			continue
		}
		if s != nil {
			c.warn(s.Exceptions()...)
		}
		return s, problems, err
	}
}

// leaveOutSpares narrows the selection if that may be rid of any of the problems, and reports whether it has. s is nil after a denied read.
func (c *Checker) leaveOutSpares(s *snapshot.Snapshot, problems []fault.Problem) bool {
	spares, asked := &c.Request.Spares, c.Attempt.Selection
	if len(problems) == 0 || c.Attempt.IsOpen() || spares.OnlyNeeded || len(asked.Clusters) > 0 || asked.Selector != "" {
		return false
	}
	before, hasSpares := len(spares.LeftOut), s == nil
	if s != nil {
		for _, item := range s.Items() {
			hasSpares = hasSpares || !item.SpareWith.IsZero()
			at := slices.IndexFunc(problems, func(problem fault.Problem) bool { return problem.Object == item.Key().String() })
			if at >= 0 && !item.SpareWith.IsZero() && !slices.Contains(spares.LeftOut, item.SpareWith) {
				spares.LeftOut = append(spares.LeftOut, item.SpareWith)
				c.Out.Warn(fmt.Sprintf("%s is left out, and no selected Cluster needs it: %s: %s", item.SpareWith, problems[at].Object, problems[at].Cause))
			}
		}
	}
	if len(spares.LeftOut) == before {
		// These two name no object of the selection.
		at := slices.IndexFunc(problems, func(problem fault.Problem) bool {
			return problem.Rule == rules.Permission || problem.Rule == rules.Provider
		})
		if at < 0 || !hasSpares {
			return false
		}
		spares.OnlyNeeded = true
	}
	c.Attempt.Selection.Spares = *spares
	c.Snapshots.Invalidate()
	return true
}
