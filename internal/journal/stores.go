package journal

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Stores are the places of one move's record and mirror, and their Leases. Only Check is safe for concurrent use.
type Stores struct {
	// Mirror is nil while the target is not in reach, and where the record is on the target itself.
	Record, Mirror *store.Store
	// Waiting is told while another step has a Lease.
	Waiting func(string)

	lease, mirrorLease atomic.Pointer[store.Lease]
	relation           plan.Relation
}

// Reading is both records, and what follows from them.
type Reading struct {
	// Record is what holds, or nil if there is no move. Stored and Mirror are as each side has them.
	Record, Stored, Mirror *record.Record
	Relation               plan.Relation
	// Unsaved says that the stored record does not have Record's state yet.
	Unsaved bool
}

// Load reads the record and the mirror side by side, and merges them. It writes nothing.
func (s *Stores) Load(ctx context.Context) (Reading, error) {
	loadMirror := func() (*record.Record, error) { return nil, nil }
	if mirror := s.Mirror; mirror != nil {
		loadMirror = kube.Ahead(func() (*record.Record, error) { return mirror.Load(ctx) })
	}
	stored, err := s.Record.Load(ctx)
	mirror, mirrorErr := loadMirror()
	if err = cmp.Or(err, mirrorErr); err != nil {
		return Reading{}, err
	}
	reading := Merge(stored, mirror)
	s.relation = reading.Relation
	return reading, nil
}

// Merge returns what follows from a record and a mirror. Either may be nil.
func Merge(stored, mirror *record.Record) Reading {
	state, relation := plan.Merge(stored.Current(), mirror.Current())
	reading := Reading{Stored: stored, Mirror: mirror, Relation: relation}
	if state == nil {
		return reading
	}
	lead, other := stored, mirror
	if relation == plan.MirrorLeads || relation == plan.Split || relation == plan.Standing {
		lead, other = mirror, stored
	}
	merged := *lead
	merged.State = *state
	if merged.IsOpen() {
		merged.ClosedAt = time.Time{}
	}
	switch {
	case lead.Standby && stored != nil && stored.Attempt != lead.Attempt: // It will replace the source's receipt.
		merged.Departed = stored.Departures()
	case lead.Phase == plan.Done && merged.IsOpen() && other != nil: // A receipt has only the Clusters.
		merged.Entries, merged.Listed = maps.Clone(other.Entries), other.Listed
		for key, entry := range lead.Entries {
			merged.Entries[key] = cmp.Or(merged.Entries[key], entry)
			merged.Entries[key].CopyUID = entry.CopyUID
		}
	case other != nil && other.Attempt == merged.Attempt:
		keepWasLive(merged.Entries, other.Entries)
	}
	if merged.Taken && mirror != nil && mirror.Phase == plan.Done && mirror.Attempt == merged.Attempt {
		noteWoken(merged.Entries, mirror.Entries)
	}
	reading.Record, reading.Unsaved = &merged, relation != plan.Standing && (lead != stored || !state.Equal(stored.State))
	return reading
}

// keepWasLive keeps that a copy has been live, whichever of the two records noted it.
func keepWasLive(entries, others map[object.Key]*record.Entry) {
	for key, other := range others {
		if entry := entries[key]; other.WasLive && entry != nil && entry.CopyUID == other.CopyUID {
			entry.WasLive = true
		}
	}
}

// noteWoken notes which Clusters a finished takeover has woken.
func noteWoken(entries, receipt map[object.Key]*record.Entry) {
	for key, moved := range receipt {
		if entry := entries[key]; entry != nil && key.Is(object.Cluster) && !moved.LeftPaused {
			entry.WasLive = true
		}
	}
}

// Revision changes whenever the stored record or its mirror does, and is "" while there is neither.
func (s *Stores) Revision() string {
	if s.Mirror == nil {
		return s.Record.Revision()
	}
	return s.Record.Revision() + s.Mirror.Revision()
}

// Lock takes the Lease beside the record. lost is called if it cannot be renewed.
func (s *Stores) Lock(ctx context.Context, duration time.Duration, lost func(error)) error {
	lease, err := s.Record.Lock(ctx, duration, lost, s.Waiting)
	if err == nil {
		s.lease.Store(lease)
	}
	return err
}

// LockMirror takes the Lease beside the mirror, and so waits out a command that works on the target alone.
func (s *Stores) LockMirror(ctx context.Context, duration time.Duration, lost func(error)) error {
	if s.mirrorLease.Load() != nil {
		return nil
	}
	lease, err := s.Mirror.Lock(ctx, duration, lost, s.Waiting)
	s.mirrorLease.Store(lease)
	return err
}

func (s *Stores) leases() []*store.Lease {
	return slices.DeleteFunc([]*store.Lease{s.mirrorLease.Load(), s.lease.Load()}, func(lease *store.Lease) bool { return lease == nil })
}

// Check fails once a Lease that was taken may have run out.
func (s *Stores) Check() (err error) {
	for _, lease := range s.leases() {
		err = cmp.Or(err, lease.Check())
	}
	return err
}

// Release gives the Leases back.
func (s *Stores) Release() {
	for _, lease := range s.leases() {
		lease.Release()
	}
}

// Unlock is Release for a command that goes on, and may lock again.
func (s *Stores) Unlock() {
	s.Release()
	s.lease.Store(nil)
	s.mirrorLease.Store(nil)
}

// own returns the store that has an attempt's record.
func (s *Stores) own(r *record.Record) *store.Store {
	if r.Standby && s.Mirror != nil {
		return s.Mirror
	}
	return s.Record
}

// Apply records an event. r takes the new state once the stored record has it.
func (s *Stores) Apply(ctx context.Context, r *record.Record, event plan.Event) error {
	if r.Standby && event != plan.CutOver {
		return apply(ctx, r, event, s.own(r), nil)
	}
	if s.Mirror == nil || !s.Mirror.IsOn(r.Target.ID) || !plan.MayWriteMirror(r.State, s.relation) {
		return apply(ctx, r, event, s.Record, nil)
	}
	return apply(ctx, r, event, s.Record, s.Mirror)
}

func apply(ctx context.Context, r *record.Record, event plan.Event, own, mirror *store.Store) error {
	writes, err := plan.Writes(r.State, event)
	if err != nil {
		return err
	}
	next := *r
	for _, write := range writes {
		next.Enter(write.State)
		switch toMirror := write.Mirror && mirror != nil; {
		case write.Record && toMirror:
			err = store.SaveBoth(ctx, &next, own, mirror)
		case write.Record:
			err = own.Save(ctx, &next)
		case toMirror:
			err = mirror.Save(ctx, &next)
		}
		if err != nil {
			return err
		}
		if write.Record {
			*r = next
		}
	}
	return nil
}
