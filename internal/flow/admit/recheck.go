package admit

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// Recheck runs the rules that can turn against a move when objects change or appear after the first check.
func (c *Checker) Recheck(ctx context.Context, s *snapshot.Snapshot) error {
	return c.require(ctx, s, rules.OfSource, rules.OfBothSides)
}

func (c *Checker) require(ctx context.Context, s *snapshot.Snapshot, stages ...rules.Stage) error {
	c.Out.WarnAll(s.Exceptions())
	problems, err := c.run(ctx, c.Rules.In(stages...), s)
	if err == nil && len(problems) > 0 {
		return fault.Refuse(problems...)
	}
	c.narrow(slices.Collect(maps.Keys(c.accepted))...) // For a risk that was first given to this step.
	return cmp.Or(err, c.unapproved(s))
}

// AfterPause runs the rules on what the pause has fixed. It does not wait for what is being deleted: paused, that never goes.
func (c *Checker) AfterPause(ctx context.Context, s *snapshot.Snapshot) error {
	if err := c.require(ctx, s, rules.OfSource, rules.OfBothSides, rules.OfEachObject); err != nil {
		return err
	}
	if pending := rules.BeingDeleted(s); len(pending) > 0 {
		return fault.WithProblems(fault.CodeTemporary, "a deletion began just before the pause", pending)
	}
	return nil
}

// BeforeCommit begins the last check before the commit, that the source will let the originals go, and returns the way to finish it.
func (c *Checker) BeforeCommit(ctx context.Context) func(*snapshot.Snapshot) error {
	finish := c.SourceDryRuns.Final(ctx)
	return func(s *snapshot.Snapshot) error {
		result, err := finish(c.input(s))
		c.Out.WarnAll(result.Warnings)
		if err != nil || len(result.Problems) == 0 {
			return err
		}
		return fault.WithProblems(fault.CodeFailed, "the source would not let the originals go; nothing was committed or deleted", result.Problems)
	}
}

// MissingOnTarget returns what the target still lacks before it could take the selected objects.
func (c *Checker) MissingOnTarget(ctx context.Context, s *snapshot.Snapshot) ([]fault.Problem, error) {
	return c.run(ctx, c.Rules.Named(rules.Kind, rules.Provider), s)
}
