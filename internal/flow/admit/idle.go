package admit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
)

// Idle reports whether no move is open and none is called for: the last one finished, or --allow empty was given,
// and nothing is selected that would leave the source. If so, it says that in the report.
func (c *Checker) Idle(ctx context.Context) (bool, error) {
	a := c.Attempt
	if a.IsOpen() || !c.Request.Mode.HasSource() {
		return false, nil
	}
	mayBeEmpty := func() bool { return a.Selection.Allows(config.AllowEmpty) }
	finished, err := c.isFinished(ctx)
	if err != nil || (!finished && !mayBeEmpty()) {
		return false, err
	}
	if empty, err := c.selectsNothing(ctx, finished); !empty || err != nil {
		return false, err
	}
	if finished {
		if finished, err = c.targetConfirms(ctx); err != nil || (!finished && !mayBeEmpty()) {
			return false, err
		}
	}
	if err := c.RequireNoneLost(ctx); err != nil {
		return false, err
	}
	c.Outcomes.Clear()
	if finished {
		c.Out.Sayf("Move %s is done, and there is nothing new to move.", a.Move)
	} else {
		c.Out.Sayf("There is nothing to move.")
	}
	return true, nil
}

// isFinished reports whether the record is the receipt of this selection and this target.
func (c *Checker) isFinished(ctx context.Context) (bool, error) {
	if done, err := c.Loader.IsDoneHere(ctx, c.Attempt.Record); !done || err != nil {
		return false, err
	}
	asked, recorded := c.Attempt.Selection, c.Attempt.Record.Selection
	asked.ToNamespace = cmp.Or(asked.ToNamespace, recorded.ToNamespace) // The steps after the first need not repeat --to-namespace.
	return recorded.SameMove(asked), nil
}

func (c *Checker) selectsNothing(ctx context.Context, finished bool) (bool, error) {
	if !finished {
		if err := c.Source.RequireNamespace(ctx, c.Attempt.Selection.Namespace); err != nil {
			return false, err
		}
	}
	s, err := c.Select(ctx)
	if err == nil && !finished && len(s.Plan.UnknownClusters()) > 0 {
		return false, nil // A name that matches nothing is a mistake, not an empty selection.
	}
	if err == nil && s.MovesAny() && len(s.Clusters()) == 0 && c.Request.HasTarget(c.Attempt.Selection) {
		// A class that the target has in another version stays here, and only the target can tell.
		if err = c.Loader.ConnectTarget(ctx); err == nil {
			s, err = c.Snapshots.Paired(ctx)
		}
	}
	return err == nil && !s.MovesAny(), fault.RefuseDenial(err)
}

// targetConfirms reports whether the target knows of the finished move: it has the mirror, or any of the Clusters.
func (c *Checker) targetConfirms(ctx context.Context) (bool, error) {
	receipt := c.Attempt.Record
	clusters := slices.DeleteFunc(object.SortedKeys(receipt.Entries), func(key object.Key) bool { return !key.Is(object.Cluster) })
	if c.Endpoints.Target == nil || len(clusters) == 0 {
		return true, nil
	}
	sides, err := c.Reader.Sides(ctx, attempt.RelocationOf(receipt.Selection), nil, clusters)
	if err != nil {
		return false, err
	}
	for _, key := range clusters {
		if sides.Copies[key] == nil {
			c.Out.Warn(fmt.Sprintf("move %s brought %s to the target, which no longer has it", receipt.Name, key))
		}
	}
	return len(sides.Copies) > 0 || c.Loader.Mirror() != nil, nil
}
