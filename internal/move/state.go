package move

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// Reload reads the record again, and reports whether another process has changed it.
func (m *Move) Reload(ctx context.Context) (changed bool, err error) {
	before := m.store.Revision()
	if m.Record, err = m.store.Load(ctx); err != nil {
		return false, asRefusal(err)
	}
	if changed = m.store.Revision() != before; changed {
		m.Checked = false
	}
	if changed || m.Record.IsOpen() {
		m.view = nil // Its entries were in the record that has just been replaced.
	}
	if err := m.settleSelection(); err != nil {
		return changed, err
	}
	return changed, m.checkTarget()
}

// Lock takes the Lease and then reads both records again. It reports whether the record changed meanwhile.
func (m *Move) Lock(ctx context.Context) (changed bool, err error) {
	if m.Locked() {
		return false, nil
	}
	lease, err := m.store.Lock(ctx, m.Config.Lease, m.Stop)
	if err != nil {
		return false, asRefusal(err)
	}
	m.lease.Store(lease)
	return m.Refresh(ctx)
}

// Refresh reads both records, and takes over what was decided on the target while the source was lost.
func (m *Move) Refresh(ctx context.Context) (changed bool, err error) {
	if changed, err = m.Reload(ctx); err != nil || m.mirror == nil {
		return changed, err
	}
	mirror, err := m.mirror.Load(ctx)
	r := m.Record
	if err != nil || mirror == nil || r == nil || mirror.Attempt != r.Attempt {
		return changed, err
	}
	switch {
	case mirror.Taken && r.Phase == record.RolledBack:
		return changed, fault.Fail("move %s was rolled back on the source and taken over on the target, so both drive its Clusters; pause them on one side now", m.Name)
	case mirror.Taken && !r.Taken:
		if r.Taken = true; !r.Phase.Reached(record.Committed) {
			r.Phase = record.Committed
		}
	case mirror.Phase.Undoing() && m.Committed():
		return changed, fault.Fail("move %s was committed on the source and rolled back on the target; the originals are paused: see docs/runbook.md", m.Name)
	case mirror.Phase.Undoing() && !r.Phase.Undoing():
		r.Phase = record.RollingBack
	default:
		return changed, nil
	}
	m.view = nil
	return true, m.store.Save(ctx, r)
}

// Save writes the record and its mirror.
func (m *Move) Save(ctx context.Context) error {
	m.Record.Selection = m.Selection
	// No decision rests on which of the two hears first of these phases.
	if slices.Contains([]record.Phase{record.Copied, record.Reowned, record.Patched, record.Released}, m.Record.Phase) && m.isMirrored() {
		return record.SaveBoth(ctx, m.Record, m.store, m.mirror)
	}
	if err := m.store.Save(ctx, m.Record); err != nil {
		return err
	}
	return m.saveMirror(ctx)
}

func (m *Move) isMirrored() bool { return m.mirror != nil && m.Record.Mirrored && !m.Record.Taken }

func (m *Move) saveMirror(ctx context.Context) error {
	if !m.isMirrored() {
		return nil
	}
	return m.mirror.Save(ctx, m.Record)
}

// Start opens a new attempt. Nothing is saved until the first pause is about to be set.
func (m *Move) Start(ctx context.Context) error {
	if strings.HasSuffix(m.Name, backupSuffix) && !m.Config.WritesBackup() {
		return fault.Usage("--name: a name that ends in %s is kept for backups; choose another", backupSuffix)
	}
	m.Record = record.Open(m.Name, m.Record)
	m.Record.Run, m.Record.Wave = m.Config.RunID, m.Wave
	switch {
	case m.Origin != nil:
		// A backup keeps still by itself.
		m.Record.Source, m.Record.Target, m.Record.Phase = m.originSide(), sideOf(m.Target), record.Paused
	case m.Config.WritesBackup():
		m.Record.Source, m.Record.Backup = sideOf(m.Source), true
	default:
		m.Record.Source, m.Record.Target = sideOf(m.Source), sideOf(m.Target)
	}
	if m.view != nil {
		m.view.Transfer = nil // It was paired for no attempt.
		m.list(m.view)
	}
	return m.Save(ctx)
}

// Finish records that a step is complete. Run again later, it sets the move back only if it had to mend something.
func (m *Move) Finish(ctx context.Context, phase record.Phase) error {
	m.Report.Message = fmt.Sprintf("Move %s is %s.", m.Name, phase)
	if m.Record.Phase.Reached(phase) && m.writes.Load() == 0 {
		return m.Save(ctx)
	}
	return m.Advance(ctx, phase)
}

// Advance saves a new phase, and announces it on each Cluster.
func (m *Move) Advance(ctx context.Context, phase record.Phase) error {
	clusters, before := m.Entries(isCluster), *m.Record
	if m.Record.Phase = phase; !m.Record.IsOpen() {
		m.Record.Close(phase)
	}
	if m.Record.Phase.Undoing() {
		m.view = nil
	}
	var err error
	if phase == record.Done {
		err = m.saveMirror(ctx) // First, because nothing comes back to a move that the source calls done.
	}
	if err == nil {
		err = m.Save(ctx)
	}
	if err != nil {
		m.Record.Phase, m.Record.ClosedAt = before.Phase, before.ClosedAt
		return err
	}
	m.announce(ctx, clusters)
	return m.dropCredential(ctx)
}

// Commit passes the point of no return. The mirror goes first: a rollback that cannot see the source must
// already find itself refused when the first original is deleted. The source's compare-and-swap then decides.
func (m *Move) Commit(ctx context.Context) error {
	if err := m.keepCredential(ctx); err != nil {
		return err
	}
	committed := *m.Record
	committed.Phase = record.Committed
	if err := m.mirror.Save(ctx, &committed); err != nil {
		return err
	}
	return m.Advance(ctx, record.Committed)
}
