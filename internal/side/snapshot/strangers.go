package snapshot

import (
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// IsBare reports whether a member's copy was made anew outside its Cluster, as a GitOps tool does from its manifest.
// One that a person has put back from a backup of the target has an owner among the other copies or, if it is a host, its pause.
func (s Sides) IsBare(a *attempt.Attempt, entry *record.Entry) bool {
	current := s.Copies[entry.Key]
	if !entry.IsMember() || entry.IsInert() || !a.IsReplaced(entry, current) {
		return false
	}
	if traits := a.Selection.Profiles.Of(entry.GroupKind()); traits.Exclusive && traits.Pause.IsOn(current) {
		return false
	}
	return len(s.ownersOf(current)) == 0
}

// ownersOf returns the copies in the reading that own an object.
func (s Sides) ownersOf(o *object.Object) (owners []object.Key) {
	for key, other := range s.Copies {
		if other != nil && o.OwnedBy(other.Meta.UID) {
			owners = append(owners, key)
		}
	}
	return owners
}

// OwnersOfReplaced returns what a later reading must also have, for IsBare to answer as it does for this one.
func (s Sides) OwnersOfReplaced(a *attempt.Attempt) (owners []object.Key) {
	for key, current := range s.Copies {
		if a.IsReplaced(a.Entry(key), current) {
			owners = append(owners, s.ownersOf(current)...)
		}
	}
	return owners
}

// hasStranger reports whether the target has an object under an item's name that must not be listed as its copy.
func (s *Snapshot) hasStranger(a *attempt.Attempt, entry *record.Entry) bool {
	switch item := s.Transfer.Items[entry.Key]; {
	case item.IsNamesake():
		return true
	case entry.CopyUID == "":
		return false
	case item.Ownership == transfer.Foreign:
		return item.Kept || !item.Shared
	case item.Ownership != transfer.Adopted || !item.Kept:
		return false
	case entry.Is(object.Cluster): // Nothing would check that it is whole, or lift its pause.
		return !entry.WasLive || (item.Copy.Paused() && !item.Desired.Paused())
	default: // It is equal, but nothing will give it its owners or its status.
		lacksStatus := item.Status != transfer.DropStatus && item.Desired.CarriedStatus(nil) != nil && item.Copy.CarriedStatus(nil) == nil
		return s.Sides().IsBare(a, entry) || (item.Exclusive && (lacksStatus || !item.Pause.IsOn(item.Copy)))
	}
}

// findNamesakes finds the Clusters and hosts whose places on the target are taken while the copies may be the last. It names them as they are there.
func (s *Snapshot) findNamesakes(a *attempt.Attempt, gone []*record.Entry) {
	if !s.Transfer.Committed || a.Record.Taken {
		return
	}
	note := func(cluster, key object.Key) {
		s.Namesakes = append(s.Namesakes, plan.Cluster{Key: cluster, Namesakes: []object.Key{a.Relocation().Key(key)}})
	}
	for _, entry := range a.Entries(func(entry *record.Entry) bool { return a.IsExclusive(entry.Key) }) {
		if item := s.Transfer.Items[entry.Key]; item != nil && item.IsNamesake() {
			note(entry.Cluster, entry.Key)
		}
	}
	// Members wait for their Cluster's copy. Without an original there is none to wait for, and the namesake would get them.
	for _, entry := range gone {
		if !entry.Is(object.Cluster) || !a.IsReplaced(entry, s.Copies[entry.Key]) {
			continue
		}
		note(entry.Key, entry.Key)
		for key, selected := range s.Plan.Items {
			s.Transfer.Items[key].Kept = s.Transfer.Items[key].Kept || selected.Cluster == entry.Key
		}
	}
}
