// Package rollback undoes a move that has not been committed: it deletes the copies, and then lifts the source's pauses.
//
// It leaves both sides as they were found, but for new namespaces and the record. Run again, it sweeps again,
// because a create that was sent before a step died can land after the rollback.
package rollback

import (
	"context"
	"errors"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// Run undoes the move.
func Run(ctx context.Context, m *move.Move) error {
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
	if clearsTarget(m) {
		if err := clearTarget(ctx, m); err != nil {
			return err
		}
	}
	if m.Source != nil {
		if err := m.FreeSource(ctx); err != nil {
			return err
		}
	}
	m.Record.Uncleared = m.Record.Mirrored && !clearsTarget(m) && (m.Record.IsOpen() || m.Record.Uncleared)
	switch {
	case m.IsRestore():
		m.Report.Message = fmt.Sprintf("Restore %s is rolled back: the target is as it was found.", m.Name)
	case m.Config.SourceLost:
		m.Report.Message = fmt.Sprintf("Move %s is cleared from the target. If the source comes back, free it with `pivot rollback`.", m.Name)
	case m.Record.Uncleared:
		m.Report.Message = fmt.Sprintf("Move %s is rolled back on the source. Keep its copies on the lost target paused.", m.Name)
	default:
		m.Report.Message = fmt.Sprintf("Move %s is rolled back: both sides are as they were found.", m.Name)
	}
	return m.Advance(ctx, record.RolledBack)
}

func applies(m *move.Move) (bool, error) {
	switch r := m.Record; {
	case r == nil:
		m.Report.Message = fmt.Sprintf("There is no move %s, so there is nothing to roll back.", m.Name)
	case m.Config.RunID != "" && r.Run != m.Config.RunID:
		m.Report.Message = fmt.Sprintf("This run did not open move %s, so it leaves it alone.", m.Name)
	case r.Phase.Reached(record.Committed):
		problem := fault.Problem{Rule: "committed", Object: "move " + m.Name, Cause: "it is committed, so it cannot be undone", Remedy: "finish it"}
		if m.Config.SourceLost {
			problem.Remedy += " with `pivot unpause --source-lost`"
		}
		if r.Phase == record.Done {
			problem.Cause, problem.Remedy = "it is done", "to go back, run a move in the other direction"
		}
		return false, fault.Refuse(problem)
	default:
		return true, nil
	}
	return false, nil
}

func clearsTarget(m *move.Move) bool {
	return m.Record.Mirrored && m.Target != nil && m.Target.ID == m.Record.Target.ID && !m.Config.TargetLost
}

func reachTarget(ctx context.Context, m *move.Move) error {
	switch {
	case m.Record == nil || m.Config.SourceLost || m.Target != nil:
		return nil
	case m.Config.TargetLost:
		return m.RequireTargetLost(ctx)
	case !m.Record.Mirrored:
		return nil
	}
	if err := m.ConnectTarget(ctx); fault.Code(err) == fault.CodeTemporary {
		return fmt.Errorf("%w; if it is gone for good, add --target-lost", err)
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
	if clearsTarget(m) {
		if err := requireNeverLive(ctx, m); err != nil {
			return false, err
		}
	}
	var err error
	if m.Record.Phase == record.RolledBack {
		err = m.Save(ctx) // A target that was lost has still to hear of it.
	} else {
		err = m.Advance(ctx, record.RollingBack)
	}
	if !errors.Is(err, record.ErrRaced) {
		return err == nil, err
	}
	if _, err := m.Refresh(ctx); err != nil {
		return false, err
	}
	return turnBack(ctx, m)
}
