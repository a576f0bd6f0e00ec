package release

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/transfer"
)

// mostRounds ends a release whose originals keep changing. Each round that meets no change deletes all that it can.
const mostRounds = 20

// deleteOriginals deletes in rounds, each from a reading that has just been compared: first the Clusters with
// their members, then whatever no Cluster on the source needs any more. It returns the last reading.
func deleteOriginals(ctx context.Context, m *move.Move, view *move.View) (*move.View, error) {
	// stuck holds each Cluster that cannot go on in this run. The zero key stands for what belongs to no Cluster.
	stuck := map[object.Key]error{}
	for round := range mostRounds {
		if view == nil {
			var err error
			if view, err = compared(ctx, m, stuck); err != nil {
				return nil, err
			}
		}
		if round == 0 {
			m.WatchLatecomers(ctx, view)
		}
		doomed, err := nextDoomed(ctx, m, view, stuck)
		if err != nil {
			return nil, err
		}
		if len(doomed) == 0 {
			return view, heldBack(stuck)
		}
		view.Transfer = nil // The copies have served their turn, and would be a third of the peak memory.
		abandoned := func(o *object.Object) bool { return view.Scope.Abandon.Has(o.Kind.GroupKind()) }
		for cluster, err := range m.Delete(ctx, m.Source, view.Survey, doomed, abandoned) {
			if !errors.Is(err, transfer.ErrChanged) {
				stuck[cluster] = err
			}
		}
		view = nil
	}
	return nil, fault.Temporary("the originals keep changing while they are deleted; stop whatever writes to them")
}

// compared reads both sides, brings over what has changed, and holds back each Cluster whose copies still differ.
func compared(ctx context.Context, m *move.Move, stuck map[object.Key]error) (*move.View, error) {
	if m.Record.Taken {
		return unchangedSinceTakeover(ctx, m, stuck)
	}
	view, findings, err := m.Compare(ctx)
	unstuck := func(finding move.Finding) bool { return stuck[finding.Cluster] == nil }
	for tries := 0; err == nil && tries < 3 && slices.ContainsFunc(findings, unstuck); tries++ {
		if err = m.CatchUp(ctx); fault.Code(err) == fault.CodeTemporary {
			return nil, err
		} else if err != nil {
			m.Report.Warn(err.Error())
		}
		view, findings, err = m.Compare(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, finding := range findings {
		if unstuck(finding) {
			stuck[finding.Cluster] = fault.Fail("%s has no equal copy: %s", finding.Key, object.Summarize(finding.Differences))
		}
	}
	for _, problem := range view.Plan.Problems {
		m.Report.Warn(problem.Object + " appeared after the commit and cannot come along; it stays on the source")
	}
	// A latecomer's copy must be in the record before its original is gone.
	return view, m.Save(ctx)
}

// unchangedSinceTakeover stands in for the comparison once the copies are live, and have gone their own way:
// an original may go if it is as it was when its copy was last found equal.
func unchangedSinceTakeover(ctx context.Context, m *move.Move, stuck map[object.Key]error) (*move.View, error) {
	m.Forget()
	view, err := m.Still(ctx)
	if err != nil {
		return nil, err
	}
	for key, item := range view.Plan.Items {
		unchanged := m.Record.Entries[key].Verified == item.Meta.ResourceVersion || pausing.IsDoomed(item.Object, m.Mover())
		if item.Fate == object.Moved && !unchanged && !m.Allows(config.AllowLiveCopy) {
			stuck[item.Cluster] = fault.Fail("%s was written after the target took over; carry the change over by hand, and then give --allow live-copy", key)
		}
	}
	return view, nil
}

func nextDoomed(ctx context.Context, m *move.Move, view *move.View, stuck map[object.Key]error) ([]transfer.Doomed, error) {
	if stuck[object.Key{}] != nil {
		return nil, nil // Any Cluster may need what is stuck.
	}
	var members []*selection.Item
	candidates := sets.New[object.Key]()
	for _, item := range view.Items() {
		equal := view.Transfer == nil || len(view.Transfer.Items[item.Key()].Differences) == 0
		switch isMember := item.Fate == object.Moved && !item.Cluster.IsZero(); {
		case stuck[item.Cluster] != nil:
		case move.IsRemembered(item.Object):
			m.Settled(item.Meta.UID)
		case isMember:
			members = append(members, item)
		case (item.Fate == object.Moved || (item.MayLeave && !m.Record.Taken)) && equal:
			candidates.Insert(item.Key())
		}
	}
	if len(members) > 0 || len(candidates) == 0 {
		return doom(m, view, members, true), nil
	}
	// This is decided only now, with our Clusters gone, so that of two moves at least one sees itself as the last.
	var unneeded sets.Set[object.Key]
	err := view.Survey.Until(ctx, func() (unseen selection.Unseen) {
		unneeded, unseen = selection.Unneeded(view.Survey.Inventory, view.Scope, candidates)
		return unseen
	})
	leaving := slices.DeleteFunc(view.Items(), func(item *selection.Item) bool { return !unneeded.Has(item.Key()) })
	for key := range candidates.Difference(unneeded) {
		if view.Plan.Items[key].Fate == object.Moved && len(stuck) == 0 {
			m.Report.Warn(key.String() + " was copied, and also stays on the source, where something needs it")
		}
	}
	return doom(m, view, leaving, false), err
}

func doom(m *move.Move, view *move.View, items []*selection.Item, byCluster bool) []transfer.Doomed {
	doomed := make([]transfer.Doomed, len(items))
	for i, item := range items {
		m.Settled(item.Meta.UID)
		doomed[i] = m.Doom(item.Object, object.Key{})
		if byCluster {
			doomed[i].Cluster = item.Cluster
		}
		doomed[i].WithStatus = view.Transfer != nil && view.Transfer.Items[item.Key()].KeepStatus
	}
	return doomed
}

func heldBack(stuck map[object.Key]error) error {
	if len(stuck) == 0 {
		return nil
	}
	code := fault.CodeTemporary
	var problems []fault.Problem
	for _, cluster := range object.SortedKeys(stuck) {
		problem := fault.Problem{Rule: "stuck", Cause: stuck[cluster].Error()}
		if !cluster.IsZero() {
			problem.Object = cluster.String()
		}
		if problems = append(problems, problem); fault.Code(stuck[cluster]) != fault.CodeTemporary {
			code = fault.CodeFailed
		}
	}
	return fault.WithProblems(code, "the move is committed, but some originals are still on the source, paused like their copies; "+
		"`pivot unpause` wakes the other Clusters", problems)
}
