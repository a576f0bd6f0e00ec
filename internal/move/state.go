package move

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// load reads the record and its mirror, or failing both the holds, and takes what follows from them as the Record.
func (m *Move) load(ctx context.Context) (err error) {
	var findHolds func() (holds, error)
	if m.seeksHolds {
		findHolds = m.findHolds(ctx)
	}
	if m.reading, err = m.journal.Load(ctx); err != nil {
		return asRefusal(err)
	}
	m.Record = m.reading.Record
	if m.seeksHolds && !m.Record.IsOpen() {
		found, err := findHolds()
		if err == nil {
			err = m.recoverFromHolds(ctx, found)
		}
		if err != nil {
			return err
		}
	} else {
		m.seeksHolds = false
	}
	if m.reading.Verdict == protocol.Split {
		return m.resolveSplit(ctx)
	}
	return nil
}

// resolveSplit lets only a person choose the target over a source that was rolled back, unless the target has no Cluster left.
func (m *Move) resolveSplit(ctx context.Context) error {
	m.Selection = m.Record.Selection
	sides, err := m.ReadSides(ctx, nil, m.clusterKeys())
	switch {
	case err != nil:
		return err
	case len(sides.Copies) == 0:
		m.Record, m.reading.Verdict, m.reading.Unsaved = m.reading.Stored, protocol.RecordLeads, false
		return nil
	case !m.Undoing && slices.Contains(m.Config.Allow, protocol.LiveCopy):
		return nil
	}
	return m.halt(fault.Fail("move %s was rolled back on the source and woken on the target, so both drive its Clusters; pause them on one side now", m.Name),
		fmt.Sprintf("keep the target with `%s`, which gives up what the source has done since", m.Command("move", "--allow", protocol.LiveCopy)),
		"keep the source by removing the Clusters from the target, as \"A Cluster came back\" in docs/runbook.md shows")
}

// Reload reads both records again, and reports whether another process has changed them.
func (m *Move) Reload(ctx context.Context) (changed bool, err error) {
	before := m.journal.Revision()
	if err := m.load(ctx); err != nil {
		return false, err
	}
	changed = m.journal.Revision() != before
	if changed {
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

// Lock takes the Lease and then reads both records again. It reports whether they changed meanwhile.
func (m *Move) Lock(ctx context.Context) (changed bool, err error) {
	if m.Locked() {
		return false, nil
	}
	if err := m.journal.Lock(ctx, m.Config.Lease, m.Stop); err != nil {
		return false, asRefusal(err)
	}
	return m.Refresh(ctx)
}

// Refresh is Reload under the Lease. It saves on the source what only the mirror or the holds knew.
func (m *Move) Refresh(ctx context.Context) (changed bool, err error) {
	if changed, err = m.Reload(ctx); err != nil {
		return changed, err
	}
	if protocol.NeedsMirrorLease(m.Record.Current(), m.reading.Mirror.Current()) {
		if err := m.journal.LockMirror(ctx, m.Config.Lease, m.Stop); err != nil {
			return changed, err
		}
		if _, err := m.Reload(ctx); err != nil {
			return changed, err
		}
	}
	if !m.reading.Unsaved {
		return changed, nil
	}
	m.reading.Unsaved = false
	return true, m.journal.Settle(ctx, m.Record)
}

// Start opens a new attempt.
func (m *Move) Start(ctx context.Context) error {
	if strings.HasSuffix(m.Name, config.BackupSuffix) && !m.Config.WritesBackup() {
		return fault.Usage("--name: a name that ends in %s is kept for backups; choose another", config.BackupSuffix)
	}
	m.Record = m.newRecord(m.Record)
	m.Record.Run = m.Config.RunID
	if m.view != nil {
		m.view.Transfer = nil // It was paired for no attempt.
		m.list(m.view)
	}
	if m.Origin != nil { // A backup keeps still by itself.
		m.Record.Essentials = true
		return m.Apply(ctx, protocol.Pause)
	}
	for _, entry := range m.Entries(isCluster) { // The pause then has nothing new to save first.
		entry.Displaced = pausing.Displaces(m.view.Plan.Items[entry.Key].Object, m.Mover(), nil)
	}
	return m.Save(ctx)
}

func (m *Move) newRecord(previous *record.Record) *record.Record {
	r := record.Open(m.Name, previous)
	r.Wave, r.Backup = m.Wave, strings.HasSuffix(m.Name, config.BackupSuffix)
	if m.Origin != nil {
		r.Source = m.originSide()
	} else if m.Source != nil {
		r.Source = sideOf(m.Source)
	}
	if m.Target != nil && !r.Backup {
		r.Target = sideOf(m.Target)
	}
	return r
}

// Apply records an event.
func (m *Move) Apply(ctx context.Context, event protocol.Event) error {
	m.Record.Selection = m.Selection
	if m.Record == m.stranded {
		return m.journal.ApplyToMirror(ctx, m.Record, event)
	}
	return m.journal.Apply(ctx, m.Record, event)
}

// Save records the list of objects.
func (m *Move) Save(ctx context.Context) error { return m.Apply(ctx, protocol.Update) }

// Finish records that a step is complete. Run again later, it sets the move back only if it had to mend something.
func (m *Move) Finish(ctx context.Context, event protocol.Event) error {
	m.Report.Message = fmt.Sprintf("Move %s is %s.", m.Name, event.Leaves())
	switch {
	case !m.Record.Phase.Reached(event.Leaves()) || m.writes.Load() > 0:
		return m.Advance(ctx, event)
	case m.Record.Phase == event.Leaves() && event == protocol.Verify:
		return m.Apply(ctx, event) // The pass is a new one.
	}
	return m.Save(ctx)
}

// Advance records an event that leads to a new phase, and announces that on each Cluster.
func (m *Move) Advance(ctx context.Context, event protocol.Event) error {
	clusters := m.Entries(isCluster)
	if event.Leaves().Undoing() {
		m.view = nil
	}
	if err := m.Apply(ctx, event); err != nil {
		return err
	}
	m.announce(ctx, clusters)
	return m.dropCredential(ctx)
}

// Commit passes the point of no return.
func (m *Move) Commit(ctx context.Context) error {
	if err := m.keepCredential(ctx); err != nil {
		return err
	}
	m.committedHere = true
	return m.Advance(ctx, protocol.Commit)
}

// MirrorIsDone reports whether the target says that a move has finished which the source still has as open.
func (m *Move) MirrorIsDone() bool {
	return m.Record.IsOpen() && m.Record.Taken && m.reading.Mirror != nil && m.reading.Mirror.Phase == protocol.Done
}
