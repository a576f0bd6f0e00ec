package move

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// Begin checks that the steps before this one have finished, and takes the Lease.
// It reports false when the step has nothing to do, because the move is past it or there is nothing to move.
func (m *Move) Begin(ctx context.Context, needs, pointless protocol.Phase) (bool, error) {
	if proceed, err := m.inOrder(ctx, needs, pointless); !proceed || err != nil {
		return false, err
	}
	if err := m.ConnectTarget(ctx); err != nil {
		return false, err
	}
	if _, err := m.Lock(ctx); err != nil {
		return false, err
	}
	if m.Uncleared() {
		return false, fault.Refuse(m.UnclearedProblem())
	}
	return m.inOrder(ctx, needs, pointless)
}

func (m *Move) inOrder(ctx context.Context, needs, pointless protocol.Phase) (bool, error) {
	missing := "pause"
	if m.IsRestore() {
		missing = "restore"
	}
	if m.Record.IsOpen() {
		switch phase := m.Record.Phase; {
		case phase.Reached(pointless):
			m.Report.Message = fmt.Sprintf("Move %s is past this step already.", m.Name)
			return false, nil
		case phase.Reached(needs):
			return true, nil
		default:
			missing = phase.NextStep()
		}
	} else if idle, err := m.Idle(ctx); idle || err != nil {
		return false, err
	}
	return false, m.OutOfOrder(missing)
}

// OutOfOrder is the refusal of a step that came before another had finished.
func (m *Move) OutOfOrder(missing string) error {
	return fault.Refuse(fault.Problem{
		Rule: "order", Object: "move " + m.Name, Cause: fmt.Sprintf("the step %s has not finished", missing),
		Remedy: fmt.Sprintf("run `%s` first", m.Command(missing)),
	})
}

// Idle reports whether no move is open and none is called for: the last one finished, or --allow empty was given,
// and nothing is selected that would leave the source.
func (m *Move) Idle(ctx context.Context) (bool, error) {
	if m.Record.IsOpen() || m.Source == nil {
		return false, nil
	}
	finished, err := m.IsDone(ctx, m.Record)
	if finished { // The steps after the first need not repeat --to-namespace.
		asked := m.Selection
		asked.ToNamespace = cmp.Or(asked.ToNamespace, m.Record.Selection.ToNamespace)
		finished = IsSameSelection(m.Record.Selection, asked)
	}
	if err != nil || (!finished && !m.Allows(config.AllowEmpty)) {
		return false, err
	}
	if err := m.dropCredential(ctx); err != nil {
		return false, err
	}
	if !finished {
		if err := m.RequireNamespace(ctx); err != nil {
			return false, err
		}
	}
	view, err := m.Selected(ctx)
	if err == nil && !finished && slices.ContainsFunc(view.Plan.Problems, isUnknownCluster) {
		return false, nil // A name that matches nothing is a mistake, not an empty selection.
	}
	if err == nil && view.MovesAny() && len(view.Clusters()) == 0 && m.HasTarget() {
		// A class that the target has in another version stays here, and only the target can tell.
		if err = m.ConnectTarget(ctx); err == nil {
			view, err = m.Paired(ctx)
		}
	}
	if err != nil || view.MovesAny() {
		return false, asRefusal(err)
	}
	if finished {
		if finished, err = m.targetConfirms(ctx); err != nil || (!finished && !m.Allows(config.AllowEmpty)) {
			return false, err
		}
	}
	clear(m.outcomes)
	if m.Report.Message = "There is nothing to move."; finished {
		m.Report.Message = fmt.Sprintf("Move %s is done, and there is nothing new to move.", m.Name)
	}
	return true, nil
}

// IsSameSelection reports whether two selections take the same Clusters to the same place.
func IsSameSelection(a, b record.Selection) bool {
	return a.Namespace == b.Namespace && a.Selector == b.Selector && a.ToNamespace == b.ToNamespace && slices.Equal(a.Clusters, b.Clusters)
}

// IsDone reports whether a record, which may be nil, is that of a finished move to the target that is named, if one is.
func (m *Move) IsDone(ctx context.Context, r *record.Record) (bool, error) {
	if r == nil || r.Phase != protocol.Done {
		return false, nil
	}
	// The kubeconfig of --to-cluster has left the source with its Cluster.
	if m.Target == nil && (!m.Config.HasTarget() || m.Config.WritesBackup() || (m.Selection.ToCluster != "" && m.Selection.ToCluster == r.Selection.ToCluster)) {
		return true, nil
	}
	if err := m.ConnectTarget(ctx); err != nil {
		return false, err
	}
	if r.Target.ID != m.Target.ID {
		m.Report.Warn(fmt.Sprintf("move %s went to the cluster at %s, which is not this target", r.Name, r.Target.Server))
	}
	return r.Target.ID == m.Target.ID, nil
}

// targetConfirms reports whether the target knows of the finished move: it has the mirror, or any of the Clusters.
func (m *Move) targetConfirms(ctx context.Context) (bool, error) {
	clusters := object.SortedKeys(m.Record.Entries)
	if m.Target == nil || len(clusters) == 0 {
		return true, nil
	}
	asked := m.Selection
	m.Selection = m.Record.Selection
	sides, err := m.ReadSides(ctx, nil, clusters)
	m.Selection = asked
	for _, key := range clusters {
		if sides.Copies[key] == nil && err == nil {
			m.Report.Warn(fmt.Sprintf("move %s brought %s to the target, which no longer has it", m.Name, key))
		}
	}
	return len(sides.Copies) > 0 || m.reading.Mirror != nil, err
}
