package journal

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/journal/recovery"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Loader reads a move's record and mirror, or failing both its holds, and keeps the Attempt at what follows from them.
type Loader struct {
	Request   *request.Request
	Attempt   *attempt.Attempt
	Stores    *Stores
	Endpoints *endpoint.Endpoints
	Workload  *endpoint.Workload
	Source    source.Source
	Reader    *snapshot.Reader
	Recoverer *recovery.Recoverer
	Adviser   *advice.Adviser
	Warn      func(string)
	// Stop cancels the command, when its Lease is lost.
	Stop func(error)

	// reading is both records as they were last loaded.
	reading Reading
	// seeksHolds says that the clusters have yet to be searched for an attempt that has lost its record.
	seeksHolds bool
	// sawBatch says that this search has met a hold of a batch of the wave of this name.
	sawBatch atomic.Bool
	// targetErr is why the target was not reached. It fails only a step that needs the target.
	targetErr error
}

// Reload reads both records again, and reports whether another process has changed them.
func (l *Loader) Reload(ctx context.Context) (changed bool, err error) {
	before := l.Stores.Revision()
	if err := l.load(ctx); err != nil {
		return false, err
	}
	changed = l.Stores.Revision() != before
	if changed || l.Attempt.IsOpen() {
		l.Attempt.Generation++
	}
	if err := l.joinSelection(); err != nil {
		return changed, err
	}
	if err := l.noteTaken(ctx); err != nil {
		return changed, err
	}
	return changed, l.checkTarget()
}

// Lock takes the Lease and then reads both records again. It reports whether they changed meanwhile.
func (l *Loader) Lock(ctx context.Context) (changed bool, err error) {
	if l.Locked() {
		return false, nil
	}
	lock := l.Stores.Lock
	if l.Request.Stages {
		lock = l.Stores.LockMirror
	}
	if err := lock(ctx, l.Request.Options.Lease, l.Stop); err != nil {
		return false, fault.RefuseDenial(err)
	}
	return l.Refresh(ctx)
}

// Locked reports whether this process has taken the move's Lease.
func (l *Loader) Locked() bool { return len(l.Stores.leases()) > 0 }

// Refresh is Reload under the Lease. It saves on the source what only the mirror or the holds knew.
func (l *Loader) Refresh(ctx context.Context) (changed bool, err error) {
	if changed, err = l.Reload(ctx); err != nil || l.Request.Stages {
		return changed, err
	}
	if plan.NeedsMirrorLease(l.Attempt.Record.Current(), l.reading.Mirror.Current()) {
		if err := l.Stores.LockMirror(ctx, l.Request.Options.Lease, l.Stop); err != nil {
			return changed, err
		}
		hasChanged, err := l.Reload(ctx)
		if changed = changed || hasChanged; err != nil {
			return changed, err
		}
	}
	if !l.reading.Unsaved {
		return changed, nil
	}
	l.reading.Unsaved = false
	return true, l.Stores.Record.Save(ctx, l.Attempt.Record) // The mirror follows with the next event.
}

// Mirror returns the mirror as it was last read, or nil.
func (l *Loader) Mirror() *record.Record { return l.reading.Mirror }

// HasRecord reports whether the Attempt's record is stored anywhere, or was recovered. One whose first save failed is not.
func (l *Loader) HasRecord() bool {
	return l.Attempt.Record != nil && (l.Stores.Revision() != "" || l.reading.Unsaved)
}

// SawBatch reports whether a batch of the wave of this name holds anything.
func (l *Loader) SawBatch() bool { return l.sawBatch.Load() }

func (l *Loader) joinSelection() (err error) {
	l.Attempt.Selection, err = l.Request.Join(l.Attempt.Record)
	l.Attempt.Accepted = l.Request.Accepted(l.Attempt.Record)
	return err
}

func (l *Loader) load(ctx context.Context) (err error) {
	var awaitHolds func() (recovery.Holds, error)
	if l.seeksHolds {
		awaitHolds = l.searchHolds(ctx)
	}
	if l.reading, err = l.Stores.Load(ctx); err != nil {
		return fault.RefuseDenial(err)
	}
	l.Attempt.Record = l.reading.Record
	l.seeksHolds = l.seeksHolds && !l.Attempt.Record.IsOpen()
	if l.seeksHolds {
		holds, err := awaitHolds()
		if err != nil {
			return err
		}
		if err := l.recoverFrom(ctx, holds.Lost(l.Attempt.Record.Current())); err != nil {
			return err
		}
	}
	if l.reading.Relation == plan.Split {
		return l.resolveSplit(ctx)
	}
	return nil
}

func (l *Loader) searchHolds(ctx context.Context) func() (recovery.Holds, error) {
	name := l.Request.Name
	return recovery.Search(ctx, l.Endpoints, l.Request.Options.RecordNamespace, func(move string) bool {
		if request.IsBatchOf(name, move) {
			l.sawBatch.Store(true)
		}
		return move == name
	})
}

// recoverFrom makes a record for an attempt of this name that has lost both its record and its mirror.
func (l *Loader) recoverFrom(ctx context.Context, lost recovery.Lost) error {
	if lost.IsZero() {
		l.seeksHolds = l.Endpoints.Target == nil
		return nil
	}
	if err := l.Endpoints.RequireTwoClusters(); err != nil { // Each original would pass for its own copy.
		return err
	}
	receipt, rebuilt := l.Attempt.Record, l.newRecord()
	if err := l.Recoverer.Rebuild(ctx, rebuilt, lost, l.reading.Mirror); err != nil {
		return err
	}
	l.Warn(fmt.Sprintf("move %s has lost its record, and was recovered from its holds; it has only the options given now, "+
		"and a spec.paused that was false comes back unset", l.Request.Name))
	l.Attempt.Selection = rebuilt.Selection
	if lost.Originals.Held == nil && slices.Contains(receipt.Current().Undone(), rebuilt.Attempt) && !l.Endpoints.IsTarget(receipt.Target) {
		rebuilt.Phase, receipt = plan.RollingBack, nil // The Clusters have gone elsewhere since.
	}
	// The holds are older than a receipt of their attempt, on whichever side that is.
	for _, later := range []*record.Record{receipt, l.reading.Mirror} {
		if merged := Merge(rebuilt, later); later != nil && (merged.Relation == plan.MirrorLeads || merged.Record.Taken) {
			rebuilt = merged.Record
		}
	}
	l.Attempt.Record, l.reading.Record, l.reading.Unsaved = rebuilt, rebuilt, true
	l.Attempt.Generation++
	return nil
}

// resolveSplit lets only a person choose the target over a source that was rolled back, unless the target has no Cluster left.
func (l *Loader) resolveSplit(ctx context.Context) error {
	a := l.Attempt
	a.Selection = a.Record.Selection
	sides, err := l.Reader.Sides(ctx, a.Relocation(), nil, attempt.Keys(a.Clusters()))
	switch {
	case err != nil:
		return err
	case len(sides.Copies) == 0:
		a.Record, l.reading.Relation, l.reading.Unsaved = l.reading.Stored, plan.RecordLeads, false
		return nil
	}
	// No record can hold this stop, since either side's is wrong. So the bare risk covers the Clusters that are on both.
	given, isAccepted := record.Selection{Allow: l.Request.Options.Allow}, !l.Request.Undoing
	var flags []string
	for _, key := range object.SortedKeys(sides.Copies) {
		isAccepted = isAccepted && given.Allows(plan.LiveCopy, key)
		flags = append(flags, "--allow", string(plan.Allow(plan.LiveCopy, key)))
	}
	if isAccepted {
		for key := range sides.Copies {
			a.Record.Entries[key].Accept(plan.LiveCopy)
		}
		return nil
	}
	return l.Adviser.Halt(fault.Fail("move %s was rolled back on the source and woken on the target, so both drive its Clusters; pause them on one side now", a.Move),
		fmt.Sprintf("keep the target with `%s`, which gives up what the source has done since", l.Adviser.Command("move", flags...)),
		"keep the source by removing the Clusters from the target, as \"A Cluster came back\" in docs/runbook.md shows")
}

// newRecord returns the first record of the attempt after the current one.
func (l *Loader) newRecord() *record.Record {
	fresh := record.Open(l.Request.Name, l.Attempt.Record)
	if l.reading.Relation == plan.Standing { // The source's own attempts may have left marks too.
		fresh.Earlier = append(l.reading.Stored.Current().Undone(), fresh.Earlier...)
	}
	fresh.Wave, fresh.Backup, fresh.Source = l.Request.Wave, l.Request.IsOfBackup(), l.Source.Side()
	if l.Endpoints.Target != nil && !fresh.Backup {
		fresh.Target = endpoint.SideOf(l.Endpoints.Target)
	}
	return fresh
}
