// Package status shows each move that a cluster has a record or a mirror of, its phase, and what to run next.
package status

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Run lists the moves. It fails for a record that cannot be read, and for a pause that has lasted too long.
func Run(ctx context.Context, m *move.Move) error {
	if m.Config.HasTarget() && m.Config.ToCluster == "" {
		if err := m.ConnectTarget(ctx); err != nil {
			m.Report.Warn("the mirrors on the target were not read: " + err.Error())
		}
	}
	records, err := m.Records(ctx)
	if err != nil {
		return err
	}
	var problems []fault.Problem
	for _, listed := range records {
		if listed.Err != nil {
			problems = append(problems, fault.Problem{Rule: "record", Cause: listed.Err.Error()})
			continue
		}
		if m.Config.Name != "" && listed.Name != m.Config.Name {
			continue
		}
		next := m.Next(listed.Record)
		if listed.Mirror && next != "" {
			next = fmt.Sprintf("see `%s` for the source at %s", m.StatusOnSource(listed.Name), listed.Source.Server)
		}
		m.Report.Moves = append(m.Report.Moves, report.MoveStatus{
			Name: listed.Name, Phase: string(listed.Phase), Open: listed.IsOpen(), Mirror: listed.Mirror, OpenedAt: listed.OpenedAt,
			ClusterCount: listed.ClusterCount, ObjectCount: listed.ObjectCount, PausedSeconds: report.Seconds(listed.PausedFor()), Next: next,
		})
		if m.Config.Given("fail-if-paused-over") && listed.IsOpen() && listed.PausedFor() > m.Config.FailIfPausedOver {
			problems = append(problems, fault.Problem{
				Rule: "paused-too-long", Object: "move " + listed.Name, Remedy: next,
				Cause: fmt.Sprintf("it has kept its Clusters paused for %s", listed.PausedFor().Round(time.Second)),
			})
		}
	}
	if err := warnOfLostRecords(ctx, m); err != nil {
		return err
	}
	if len(problems) > 0 {
		return fault.WithProblems(fault.CodeFailed, "a move needs attention", problems)
	}
	open := 0
	for _, status := range m.Report.Moves {
		if status.Open {
			open++
		}
	}
	m.Report.Message = fmt.Sprintf("%s in namespace %s, %d open.", report.Count(len(m.Report.Moves), "move"), m.Config.RecordNamespace, open)
	return nil
}

// warnOfLostRecords names the moves that hold Clusters on either side, and that no record shows.
func warnOfLostRecords(ctx context.Context, m *move.Move) error {
	for _, side := range []*kube.Cluster{m.Source, m.Target} {
		lost, err := move.FindUnrecorded(ctx, side, m.Config.RecordNamespace, func(name string) bool {
			isShown := slices.ContainsFunc(m.Report.Moves, func(status report.MoveStatus) bool { return status.Name == name && status.Open && !status.Mirror })
			return !isShown && (m.Config.Name == "" || name == m.Config.Name)
		})
		if err != nil {
			return err
		}
		for _, attempt := range lost {
			name, isHere := attempt.Mover.Move, side == m.Source
			next, isRestore := m.NextByName(name), strings.HasPrefix(name, config.RestorePrefix)
			if !isHere && (isRestore || !attempt.AreCopies()) {
				continue
			} else if isHere && attempt.AreCopies() && !isRestore {
				next = "it was arriving here: see `" + m.StatusOnSource(name) + "`"
			}
			m.Report.Warn(fmt.Sprintf("move %s holds %s on the %s, which has no record of it; %s", name, attempt.Held[0].Key(), side.Side, next))
		}
	}
	return nil
}
