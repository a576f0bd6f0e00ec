// Package unpause wakes the copies, and gives the pause fields back to their owners.
//
// It expects the commit, and wakes only a Cluster that is whole, and whose name is gone from the source. With --source-lost
// it takes the mirror in place of that. It leaves a finished move, whose record is a receipt.
package unpause

import (
	"context"
	"fmt"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Run wakes the target.
func Run(ctx context.Context, m *move.Move) error {
	begin := func() (bool, error) { return m.Begin(ctx, protocol.Committed, protocol.Done) }
	if m.Source == nil {
		begin = func() (bool, error) { return takeOver(ctx, m) }
	}
	if proceed, err := begin(); !proceed {
		return err
	}
	m.DescribeRecord()
	reading, err := readClusters(ctx, m)
	if err != nil {
		return err
	}
	isReleased := m.Record.Phase == protocol.Released && len(reading.unreleased) == 0
	closes := isReleased && (len(reading.objections) == 0 || m.MayStayPaused(protocol.WakeTarget))
	var free, kept []move.Found
	var woken []*record.Entry
	for _, entry := range m.Entries(func(*record.Entry) bool { return true }) {
		isMember, found := !entry.Cluster.IsZero(), move.Found{Object: reading.copies[entry.Key], Entry: entry}
		switch {
		case found.Object == nil:
		case reading.keepsPaused(entry, closes), m.Record.Mover().Marked(found.Object):
			kept = append(kept, found)
		case closes || isMember || entry.Is(object.ClusterClass):
			free = append(free, found)
			if entry.Is(object.Cluster) {
				woken = append(woken, entry)
			}
		}
	}
	if m.Record.Phase == protocol.Committed && len(woken)+len(reading.objections) == 0 {
		return m.OutOfOrder("release")
	}
	if err := wake(ctx, m, woken, free); err != nil {
		return err
	}
	if !closes {
		return unfinished(m, reading)
	}
	paused := m.WarnOfPaused(reading.objections)
	for _, entry := range m.Entries(func(entry *record.Entry) bool { return paused.Has(entry.Key) }) {
		entry.LeftPaused = true
	}
	if err := m.HandOver(ctx, m.Target, kept); err != nil {
		return err
	}
	m.Report.Message = fmt.Sprintf("Moved %s (%s) to %s.", report.Count(m.Record.ClusterCount, "Cluster"),
		report.Count(m.Record.ObjectCount, "object"), m.Record.Target.Server)
	if len(paused) > 0 {
		m.Report.Message = fmt.Sprintf("Move %s is closed. It has woken %s, and not %s: see the warnings.", m.Name,
			report.Count(len(woken), "Cluster"), report.Count(len(paused), "Cluster"))
	} else if err := noteBootstrap(ctx, m); err != nil {
		return err
	}
	return m.Advance(ctx, protocol.Finish)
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
	if m.Record == nil || (m.IsRestore() && !m.Record.Phase.Reached(protocol.Verified)) {
		return false, m.OutOfOrder("restore")
	}
	if m.Record.Phase == protocol.Done {
		m.Report.Message = fmt.Sprintf("Move %s is done already.", m.Name)
		return false, nil
	}
	if !m.Record.Phase.Reached(protocol.Verified) || m.Record.Mending {
		return false, fault.Refuse(fault.Problem{
			Rule: "order", Object: "move " + m.Name, Cause: fmt.Sprintf("it is %s, and its copies as they are have no pass from the step verify", m.Record.Phase),
			Remedy: undoAlone(m),
		})
	}
	// While nothing is claimed, a restore can still be run again, and either can be undone.
	reading, err := readClusters(ctx, m)
	if err != nil {
		return false, err
	}
	if (m.IsRestore() || len(reading.blocked) == m.Record.ClusterCount) && !m.MayStayPaused(protocol.WakeTarget) && !m.Committed() {
		if err := m.Halt(reading.objections); err != nil {
			return false, err
		}
	}
	event := protocol.Deliver
	if !m.IsRestore() {
		event = protocol.TakeOver
		m.Report.Warn(fmt.Sprintf("if the source comes back, keep its Clusters paused, and run `%s` to delete them there", m.Command("move")))
	}
	err = m.Advance(ctx, event)
	return err == nil, err
}

func undoAlone(m *move.Move) string {
	if m.IsRestore() {
		return "run `" + m.Command("restore") + "` first"
	}
	return "restore the source and go on from there; `" + m.Command("rollback", m.LostFlags()...) + "` deletes the copies, which are the last if the source never comes back"
}

func wake(ctx context.Context, m *move.Move, clusters []*record.Entry, objects []move.Found) error {
	var checks, others []move.Found
	for _, found := range objects {
		if !found.Is(object.HealthCheck) {
			others = append(others, found)
		} else if m.Record.Mover().Holds(found.Object) {
			checks = append(checks, found)
		}
	}
	if err := m.Lift(ctx, m.Target, others); err != nil {
		return err
	}
	return awaitRest(ctx, m, slices.Clone(clusters), checks)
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

func unfinished(m *move.Move, reading *wakeReading) error {
	var problems []fault.Problem
	for _, key := range reading.unreleased {
		problems = append(problems, fault.Problem{Rule: protocol.OneDriver, Object: key.String(), Cause: "release has not deleted it from the source"})
	}
	if m.Record.Phase == protocol.Committed {
		problems = append(problems, fault.Problem{Rule: "order", Object: "move " + m.Name, Cause: "the step release has not finished"})
	}
	if len(reading.objections) > 0 {
		return m.Halt(reading.objections, problems...)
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
