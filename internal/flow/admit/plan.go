package admit

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/check/approval"
	"github.com/capi-pivot/capi-pivot/internal/check/breakage"
	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// beginScan starts the search for what the move breaks, and returns the way to put that into the report.
func (c *Checker) beginScan(ctx context.Context) func(breakage.Departure) []report.Break {
	if !c.Request.Mode.HasSource() {
		return func(breakage.Departure) []report.Break { return nil }
	}
	wait := c.Scanner.Begin(ctx, c.Endpoints.Source, c.Attempt.Selection.Namespace)
	return func(departure breakage.Departure) []report.Break {
		candidates := wait()
		breaks := departure.Breaks(candidates)
		c.Out.WarnAll(candidates.Gaps)
		c.Out.Report.NoteBreaks(breaks...)
		return breaks
	}
}

// NoteBreaks puts what a departure breaks into the report.
func (c *Checker) NoteBreaks(ctx context.Context, departure breakage.Departure) {
	c.beginScan(ctx)(departure)
}

// ReviewWave looks at a wave's whole selection as one move, to show it, save it, or compare it with the approved plan.
// What the rules refuse is left to each batch.
func (c *Checker) ReviewWave(ctx context.Context) error {
	noteBreaks := c.beginScan(ctx)
	if c.Request.HasTarget(c.Attempt.Selection) {
		if err := c.ReachTarget(ctx); err != nil {
			return err
		}
	}
	s, problems, err := c.checkWhatIsNeeded(ctx, true)
	if err != nil {
		return err
	} else if s == nil {
		return fault.Refuse(problems...)
	}
	c.narrow(ofUnits...)
	return c.bind(ctx, s, extent{isWhole: true, isReady: len(rules.Unready(c.input(s))) == 0}, noteBreaks(breakage.Of(s.Plan)))
}

// extent says how much of a plan a snapshot can be held to.
type extent struct {
	// isWhole is false for a batch. isReady is false while Machines come or go, which draws warnings that pass.
	isWhole, isReady bool
}

// bind puts a snapshot into the plan that is being saved, or refuses one that is not the approved plan.
func (c *Checker) bind(ctx context.Context, s *snapshot.Snapshot, is extent, breaks []report.Break) error {
	if draft := c.Plan.Draft; draft != nil && is.isWhole {
		draft.Objects, draft.Source, draft.Target = objectsOf(s), *endpoint.Describe(c.Endpoints.Source), *endpoint.Describe(c.Endpoints.Target)
	}
	approved := c.Plan.Approved
	if approved == nil || (c.Attempt.IsOpen() && !c.Attempt.IsIn(plan.Staged) && c.Attempt.Record.Plan == approved.Digest) {
		return nil
	}
	objects := objectsOf(s)
	differences := slices.Concat(approved.Unapproved(objects), approved.NewBreaks(breaks))
	if is.isWhole {
		arrived, err := c.arrived(ctx, slices.DeleteFunc(approved.Clusters(), func(key object.Key) bool { return s.Survey.Objects[key] != nil }))
		if err != nil {
			return err
		}
		differences = append(differences, approved.Missing(objects, arrived)...)
	}
	if is.isReady {
		differences = append(differences, approved.NewWarnings(slices.Sorted(maps.Keys(c.warnings)), objects)...)
	}
	return approval.Refusal(differences)
}

// arrived returns those of these Clusters that a move has brought to the target, as a wave's earlier run has. A namesake there is none.
func (c *Checker) arrived(ctx context.Context, gone []object.Key) ([]object.Key, error) {
	if len(gone) == 0 || c.Endpoints.Target == nil {
		return nil, nil
	}
	sides, err := c.Reader.Sides(ctx, c.Attempt.Relocation(), nil, gone)
	arrivals, listErr := store.Departures(ctx, c.Endpoints.Target, c.Request.Options.RecordNamespace)
	return slices.DeleteFunc(object.SortedKeys(sides.Copies), func(key object.Key) bool {
		return !slices.ContainsFunc(arrivals, func(d record.Departure) bool { return d.Key() == key && d.CopyUID == sides.Copies[key].Meta.UID })
	}), cmp.Or(err, listErr)
}

// RequireNoneLost is for a command that finds nothing to move. Each approved Cluster must then be on the target.
func (c *Checker) RequireNoneLost(ctx context.Context) error {
	if c.Plan.Approved == nil || len(c.Plan.Approved.Clusters()) == 0 {
		return nil
	}
	if err := c.ReachTarget(ctx); err != nil {
		return err
	}
	arrived, err := c.arrived(ctx, c.Plan.Approved.Clusters())
	return cmp.Or(err, approval.Refusal(c.Plan.Approved.Missing(nil, arrived)))
}

// unapproved is the check from the pause until the commit. What is deleted was settled before.
func (c *Checker) unapproved(s *snapshot.Snapshot) error {
	if c.Plan.Approved == nil {
		return nil
	}
	objects := objectsOf(s)
	for i := range objects {
		objects[i].Leaves = false
	}
	return approval.Refusal(c.Plan.Approved.Unapproved(objects))
}

func objectsOf(s *snapshot.Snapshot) []approval.Object {
	return approval.ObjectsOf(s.Plan, func(key object.Key) bool {
		return s.Transfer != nil && s.Transfer.Items[key].Ownership >= transfer.Adopted
	})
}

// warn is for the warnings that a plan binds: those about the selection, and not about a server's state.
func (c *Checker) warn(texts ...string) {
	if c.warnings == nil {
		c.warnings = map[string]bool{}
	}
	for _, text := range texts {
		c.warnings[text] = true
	}
	c.Out.WarnAll(texts)
}

// RequireRoom refuses a whole wave whose copies the target's quotas would not take. All other rules are left to each batch.
func (c *Checker) RequireRoom(ctx context.Context) error {
	if err := c.Loader.ConnectTarget(ctx); err != nil {
		return err
	}
	quotas, err := rules.QuotasOn(ctx, c.Endpoints.Target, c.Attempt.Selection)
	namespace := cmp.Or(c.Attempt.Selection.ToNamespace, c.Attempt.Selection.Namespace)
	mayCount := slices.ContainsFunc(quotas, func(quota *object.Object) bool { return namespace == "" || quota.Meta.Namespace == namespace })
	if err != nil || (!mayCount && !c.Attempt.Selection.WithNamespace) {
		return err
	}
	s, err := c.Snapshots.Paired(ctx)
	if err != nil {
		return err
	}
	problems, err := c.run(ctx, c.Rules.Named(rules.Quota), s)
	if len(problems) > 0 {
		return fault.Refuse(problems...)
	}
	return err
}
