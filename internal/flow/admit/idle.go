package admit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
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
	if empty, err := c.SelectsNothing(ctx, finished); !empty || err != nil {
		return false, err
	}
	if err := cmp.Or(c.RequireNoneLost(ctx), c.RequireNoOtherOpen(ctx)); err != nil {
		return false, err
	}
	c.Outcomes.Clear()
	c.Out.Sayf("There is nothing to move.")
	switch {
	case !finished || c.Request.Mode == request.Backup:
	case c.Endpoints.Target == nil:
		c.Out.Sayf("Move %s is done by its record, and there is nothing new to move. The target was not checked.", a.Move)
	default:
		c.Out.Sayf("Move %s is done, and there is nothing new to move.", a.Move)
		return true, c.RequireArrived(ctx, a.Record)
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

// SelectsNothing reports whether the source has nothing for the move to do. finished says that an earlier run has taken its Clusters.
func (c *Checker) SelectsNothing(ctx context.Context, finished bool) (bool, error) {
	if !finished {
		if err := c.Source.RequireNamespace(ctx, c.Attempt.Selection.Namespace); err != nil {
			return false, err
		}
	}
	s, err := c.Select(ctx)
	if err == nil && !finished && len(s.Plan.UnknownClusters()) > 0 {
		return false, nil // A name that matches nothing is a mistake, not an empty selection.
	}
	// Only the target can tell whether it has an included object, or has a class in another version, which then stays here.
	if err == nil && s.HasWork() && len(s.Clusters()) == 0 && c.Request.HasTarget(c.Attempt.Selection) {
		if err = c.Loader.ConnectTarget(ctx); err == nil {
			s, err = c.Snapshots.Paired(ctx)
		}
	}
	return err == nil && !s.HasWork(), fault.RefuseDenial(err)
}

// RequireArrived fails unless the target still has each Cluster that these finished moves have brought there, or knows where it went.
// With --allow empty that is a warning, for a schedule whose Clusters come and go.
func (c *Checker) RequireArrived(ctx context.Context, receipts ...*record.Record) error {
	var problems []fault.Problem
	readOnward := sync.OnceValues(func() ([]record.Departure, error) {
		return store.Departures(ctx, c.Endpoints.Target, c.Request.Options.RecordNamespace)
	})
	for _, receipt := range receipts {
		// A move that only brought what --include names has its Clusters from the receipt before.
		arrivals := receipt.Departures()
		arrivals = slices.DeleteFunc(slices.Clone(arrivals), func(d record.Departure) bool {
			return !d.At.Equal(arrivals[len(arrivals)-1].At) || d.To != receipt.Target.ID
		})
		var clusters []object.Key
		for _, arrival := range arrivals {
			clusters = append(clusters, arrival.Key())
		}
		sides, err := c.Reader.Sides(ctx, attempt.RelocationOf(receipt.Selection), nil, clusters)
		if err != nil {
			return err
		}
		for _, arrival := range arrivals {
			if arrival.LeftPaused {
				c.Out.Warn(fmt.Sprintf("move %s was closed without waking %s", receipt.Name, arrival.Key()))
			}
			if there := sides.Copies[arrival.Key()]; arrival.LeftPaused || (there != nil && there.Meta.UID == arrival.CopyUID) {
				continue
			}
			if onward, err := readOnward(); err != nil {
				return err
			} else if !slices.ContainsFunc(onward, func(d record.Departure) bool { return d.UID == arrival.CopyUID }) {
				problems = append(problems, fault.Problem{
					Rule: plan.Incomplete, Object: arrival.Key().String(), Cause: "move " + receipt.Name + " brought it to the target, which no longer has it",
					Remedy: "restore it there from a backup; if it was deleted on purpose, give --allow empty",
				})
			}
		}
	}
	if len(problems) == 0 {
		return nil
	} else if !c.Attempt.Selection.Allows(config.AllowEmpty) {
		return fault.WithProblems(fault.CodeRefused, "there is nothing to move, and the target has lost what was moved", problems)
	}
	for _, problem := range problems {
		c.Out.Warn(problem.Object + ": " + problem.Cause)
	}
	c.Out.Sayf("There is nothing to move.")
	return nil
}

// RequireNoOtherOpen is for a command that finds nothing to do. It refuses if a move of another name has left Clusters of its selection paused.
func (c *Checker) RequireNoOtherOpen(ctx context.Context) error {
	if c.Request.Wave != "" || c.Request.Mode == request.Backup {
		return nil
	}
	return c.Directory.RequireNoneOpenIn(ctx, c.Attempt.Selection, c.Attempt.Move)
}
