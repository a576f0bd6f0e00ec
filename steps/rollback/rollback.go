// Package rollback undoes a move that has not been committed: it deletes the copies, and then lifts the source's pauses.
//
// It leaves both sides as they were found, but for new namespaces and the record. Run again, it sweeps again,
// because a create that was sent before a step died can land after the rollback.
package rollback

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Run undoes the move.
func Run(ctx context.Context, m *move.Move) error {
	if finished, err := clearStranded(ctx, m); finished || err != nil {
		return err
	}
	if proceed, err := applies(m); !proceed {
		return err
	}
	if err := reachTarget(ctx, m); err != nil {
		return err
	}
	if _, err := m.Lock(ctx); err != nil {
		return err
	}
	// The move may have gone on while we waited for the Lease.
	if err := reachTarget(ctx, m); err != nil {
		return err
	}
	if proceed, err := turnBack(ctx, m); !proceed {
		return err
	}
	m.DescribeRecord()
	// Even a record that knows of no copies may only be out of date.
	if m.ReachesTarget() {
		if err := clearTarget(ctx, m); err != nil {
			return err
		}
	}
	var paused sets.Set[object.Key]
	if m.Source != nil {
		var err error
		if paused, err = m.FreeSource(ctx); err != nil {
			return err
		}
	}
	event := protocol.RollBack
	if !m.ReachesTarget() {
		event = protocol.FreeSource
	}
	if err := m.Advance(ctx, event); err != nil {
		return err
	}
	m.Report.Message = outcome(m, len(paused))
	return nil
}

func outcome(m *move.Move, paused int) string {
	switch {
	case m.IsRestore():
		return fmt.Sprintf("Restore %s is rolled back: the target is as it was found.", m.Name)
	case m.Config.SourceLost:
		return fmt.Sprintf("Move %s is cleared from the target. If the source comes back, free it with `%s`.", m.Name, m.Command("rollback"))
	case paused > 0:
		return fmt.Sprintf("Move %s is given up. It has left %s on the source paused, and as broken as the warnings say.", m.Name, report.Count(paused, "Cluster"))
	case m.Record.Uncleared:
		return fmt.Sprintf("Move %s is rolled back on the source. Keep its copies on the lost target paused.", m.Name)
	}
	return fmt.Sprintf("Move %s is rolled back: both sides are as they were found.", m.Name)
}

// clearStranded clears the target of an attempt that the source has left behind. It reports whether that is all there is to do.
func clearStranded(ctx context.Context, m *move.Move) (finished bool, err error) {
	if m.Config.RunID != "" {
		return false, nil
	}
	goesOn := m.Record.IsOpen() && m.ReachesTarget()
	found, err := m.WithStranded(ctx, func() error {
		if err := requireSafe(ctx, m); err != nil {
			return err
		}
		if err := m.Save(ctx); err != nil { // A takeover has to lose from here on.
			return err
		}
		m.DescribeRecord()
		if err := clearTarget(ctx, m); err != nil {
			return err
		}
		return m.Advance(ctx, protocol.RollBack)
	})
	if !found || err != nil {
		return false, err
	}
	m.Report.Message = fmt.Sprintf("The copies that an earlier attempt of move %s had left are cleared from the target.", m.Name)
	if goesOn {
		_, err = m.Refresh(ctx)
	}
	return !goesOn, err
}

func applies(m *move.Move) (bool, error) {
	switch r := m.Record; {
	case r == nil:
		m.Report.Message = fmt.Sprintf("There is no move %s, so there is nothing to roll back.", m.Name)
	case m.Config.RunID != "" && r.Run != m.Config.RunID:
		m.Report.Message = fmt.Sprintf("This run did not open move %s, so it leaves it alone.", m.Name)
	case r.Phase.Reached(protocol.Committed):
		problem := fault.Problem{Rule: "committed", Object: "move " + m.Name, Cause: "it is committed, so it cannot be undone", Remedy: "finish it"}
		if m.Config.SourceLost {
			problem.Remedy += " with `" + m.Command("unpause", m.LostFlags()...) + "`"
		}
		if m.MirrorIsDone() {
			problem.Cause, problem.Remedy = "it is committed: the mirror on the target says that it is done", "keep the source paused, and finish it"
		}
		if r.Phase == protocol.Done {
			problem.Cause, problem.Remedy = "it is done", "to go back, run a move in the other direction"
		}
		return false, fault.Refuse(problem)
	default:
		return true, nil
	}
	return false, nil
}

func reachTarget(ctx context.Context, m *move.Move) error {
	switch {
	case m.Record == nil || m.Config.SourceLost || m.Target != nil:
		return nil
	case m.Config.TargetLost:
		return m.RequireTargetLost(ctx)
	case m.Record.Backup, !m.Record.IsOpen() && !m.Record.Mirrored:
		return nil
	case !m.HasTarget():
		return fault.Usage("the source may be woken only if the target does not drive its Clusters; name the target, as in `%s`", m.Command("rollback"))
	}
	if err := m.ConnectTarget(ctx); fault.Code(err) == fault.CodeTemporary {
		return fmt.Errorf("%w; if it is gone for good, run `%s`", err, m.Command("rollback", "--target-lost"))
	} else if err != nil || !m.Locked() {
		return err
	}
	_, err := m.Refresh(ctx)
	return err
}

// turnBack wins the race with release on the source's record, and then with a takeover on the mirror.
func turnBack(ctx context.Context, m *move.Move) (bool, error) {
	if proceed, err := applies(m); !proceed {
		return false, err
	}
	if err := requireSafe(ctx, m); err != nil {
		return false, err
	}
	var err error
	if m.Record.Phase == protocol.RolledBack {
		err = m.Save(ctx) // A target that was lost has still to hear of it.
	} else {
		err = m.Advance(ctx, protocol.TurnBack)
	}
	if !errors.Is(err, record.ErrRaced) {
		return err == nil, err
	}
	if _, err := m.Refresh(ctx); err != nil {
		return false, err
	}
	return turnBack(ctx, m)
}
