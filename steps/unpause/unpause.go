// Package unpause wakes the copies, and gives the pause fields back to their owners.
//
// It expects the commit, and wakes only a Cluster whose name is gone from the source. With --source-lost it takes
// the mirror in place of that. It leaves a finished move, whose record is a receipt.
package unpause

import (
	"context"
	"fmt"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// Run wakes the target.
func Run(ctx context.Context, m *move.Move) error {
	begin := func() (bool, error) { return m.Begin(ctx, record.Committed, record.Done) }
	if m.Source == nil {
		begin = func() (bool, error) { return takeOver(ctx, m) }
	}
	if proceed, err := begin(); !proceed {
		return err
	}
	m.DescribeRecord()
	stillThere, err := onSource(ctx, m)
	if err != nil {
		return err
	}
	complete := len(stillThere) == 0 && m.Record.Phase == record.Released
	free := m.Entries(func(entry *record.Entry) bool {
		isMember := !entry.Cluster.IsZero() && stillThere[entry.Cluster] == nil && stillThere[entry.Key] == nil
		return entry.Held && (complete || isMember || entry.Is(object.ClusterClass))
	})
	if m.Record.Phase == record.Committed && !slices.ContainsFunc(free, func(entry *record.Entry) bool { return entry.Is(object.Cluster) }) {
		return m.OutOfOrder("release")
	}
	if err := wake(ctx, m, free); err != nil {
		return err
	}
	if !complete {
		return unfinished(m, stillThere)
	}
	m.Report.Message = fmt.Sprintf("Moved %s (%s) to %s.", report.Count(m.Record.ClusterCount, "Cluster"),
		report.Count(m.Record.ObjectCount, "object"), m.Record.Target.Server)
	if err := noteBootstrap(ctx, m); err != nil {
		return err
	}
	return m.Advance(ctx, record.Done)
}

// takeOver claims the mirror, in a compare-and-swap that a rollback from the source has to lose, or win.
// A restore has no source either, and this is its commit.
func takeOver(ctx context.Context, m *move.Move) (bool, error) {
	if m.Record == nil {
		return false, m.OutOfOrder("restore")
	}
	if _, err := m.Lock(ctx); err != nil {
		return false, err
	}
	if m.IsRestore() && !m.Record.Phase.Reached(record.Verified) {
		return false, m.OutOfOrder("restore")
	}
	if m.Record.Phase == record.Done {
		m.Report.Message = fmt.Sprintf("Move %s is done already.", m.Name)
		return false, nil
	}
	if !m.Record.Phase.Reached(record.Verified) || m.Record.Mending {
		return false, fault.Refuse(fault.Problem{
			Rule: "order", Object: "move " + m.Name, Cause: fmt.Sprintf("it is %s, and its copies as they are have no pass from the step verify", m.Record.Phase),
			Remedy: "clear them with `pivot rollback --source-lost`, and restore the source",
		})
	}
	if m.Record.Taken = !m.IsRestore(); m.Record.Taken {
		m.Report.Warn("if the source comes back, keep its Clusters paused, and run `pivot release` to delete them there")
	}
	err := m.Advance(ctx, record.Released)
	return err == nil, err
}

// onSource returns the Clusters and hosts whose names the source still has, or has again.
func onSource(ctx context.Context, m *move.Move) (map[object.Key]*object.Object, error) {
	if m.Source == nil {
		return nil, nil
	}
	var keys []object.Key
	for key := range m.Record.Entries {
		if key.Is(object.Cluster) || selection.TraitsOf(key.GroupKind()).Host {
			keys = append(keys, key)
		}
	}
	return m.Source.GetAll(ctx, keys)
}

func wake(ctx context.Context, m *move.Move, entries []*record.Entry) error {
	copies, err := copiesOf(ctx, m, entries)
	if err != nil {
		return err
	}
	var checks, others []move.Found
	for _, entry := range entries {
		found := move.Found{Object: copies[entry.Key], Entry: entry}
		switch {
		case found.Object == nil && entry.Is(object.Cluster) && !m.Record.Taken:
			m.Report.Warn(entry.String() + " is no longer on the target, so it was not woken")
		case found.Object == nil:
		case entry.Is(object.HealthCheck):
			checks = append(checks, found)
		default:
			others = append(others, found)
		}
	}
	if err := m.Lift(ctx, m.Target, others); err != nil {
		return err
	}
	clusters := slices.DeleteFunc(entries, func(entry *record.Entry) bool { return !entry.Is(object.Cluster) })
	return awaitRest(ctx, m, clusters, checks)
}

// copiesOf reads the entries' objects on the target, and returns them by their keys on the source.
func copiesOf(ctx context.Context, m *move.Move, entries []*record.Entry) (map[object.Key]*object.Object, error) {
	keys := make([]object.Key, len(entries))
	for i, entry := range entries {
		keys[i] = m.Relocation().Key(entry.Key)
	}
	found, err := m.Target.GetAll(ctx, keys)
	copies := make(map[object.Key]*object.Object, len(found))
	for i, entry := range entries {
		copies[entry.Key] = found[keys[i]]
	}
	return copies, err
}

func unfinished(m *move.Move, stillThere map[object.Key]*object.Object) error {
	var problems []fault.Problem
	for _, key := range object.SortedKeys(stillThere) {
		problem := fault.Problem{Rule: "one-driver", Object: key.String(), Cause: "release has not deleted it from the source"}
		if stillThere[key].Meta.UID != m.Record.Entries[key].UID {
			problem.Cause = "it was recreated on the source"
			problem.Remedy = "stop whatever recreated it, and remove it there as \"A Cluster came back\" in docs/runbook.md shows"
		}
		problems = append(problems, problem)
	}
	if m.Record.Phase == record.Committed {
		problems = append(problems, fault.Problem{Rule: "order", Object: "move " + m.Name, Cause: "the step release has not finished"})
	}
	return fault.WithProblems(fault.CodeFailed, "some copies stay paused on the target; the other Clusters are awake there", problems)
}

// noteBootstrap tells the user of a bootstrap pivot whether the source has done its job.
func noteBootstrap(ctx context.Context, m *move.Move) error {
	if m.Selection.ToCluster == "" || m.Source == nil {
		return nil
	}
	remaining, err := m.Source.ListMetadata(ctx, object.Cluster, "")
	if len(remaining.Objects) == 0 {
		m.Report.Message += " The source manages no Cluster now, so the bootstrap cluster can go."
	} else {
		m.Report.Message += fmt.Sprintf(" The source still manages %s, so keep it.", report.Count(len(remaining.Objects), "Cluster"))
	}
	return err
}
