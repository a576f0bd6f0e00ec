package snapshot

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// goneEntries returns the listed objects that the source no longer has, and whose copies matter.
// After the commit, those are the owners of what is left, and the essential objects of Clusters that have originals left.
func (s *Snapshot) goneEntries(a *attempt.Attempt) []*record.Entry {
	clusters, remaining, owners := attempt.Keys(a.Clusters()), sets.New[object.Key](), sets.New[types.UID]()
	for _, item := range s.Plan.Items {
		remaining.Insert(item.Cluster)
		for _, owner := range item.Meta.OwnerReferences {
			owners.Insert(owner.UID)
		}
	}
	return a.Entries(func(entry *record.Entry) bool {
		return s.Plan.Items[entry.Key] == nil &&
			(!a.Committed() || owners.Has(entry.UID) || slices.ContainsFunc(a.Record.EssentialTo(entry, clusters), remaining.Has))
	})
}

// sortOutGone decides about the copies whose originals are gone. Before the commit, one that no Cluster needs follows its original.
func (s *Snapshot) sortOutGone(a *attempt.Attempt, gone []*record.Entry) {
	s.Orphans, s.standIns = map[object.Key]*object.Object{}, map[object.Key]types.UID{}
	clusters := attempt.Keys(a.Clusters())
	for _, entry := range gone {
		current := s.Copies[entry.Key]
		isOurs := current != nil && a.Created(entry, current)
		switch {
		case isOurs && s.Transfer.Committed:
			s.standIns[entry.Key] = current.Meta.UID
		case a.Committed() || !entry.IsMember() || len(a.Record.EssentialTo(entry, clusters)) > 0:
		case isOurs:
			s.Orphans[entry.Key] = current
		default:
			s.vanished = append(s.vanished, entry.Key)
		}
	}
	if s.Transfer.Committed {
		s.linkGoneOwners(a, gone)
	}
}

// linkGoneOwners finds the copies of originals that are gone, but still named as owners.
// One that is lost on the target too gets no dependents, which the garbage collector would take.
func (s *Snapshot) linkGoneOwners(a *attempt.Attempt, gone []*record.Entry) {
	for key, entry := range a.Record.Entries {
		if s.Transfer.Items[key] == nil {
			s.Transfer.Link(entry.UID, entry.CopyUID)
		}
	}
	for _, entry := range gone {
		var uid types.UID
		switch current := s.Copies[entry.Key]; {
		case current == nil || current.Terminating() || slices.Contains(s.vanished, entry.Key):
		case !a.IsReplaced(entry, current):
			uid = cmp.Or(s.standIns[entry.Key], entry.CopyUID)
		case !entry.Is(object.Cluster) && !s.Sides().IsBare(a, entry): // A person has put it back.
			uid = current.Meta.UID
		}
		s.Transfer.Link(entry.UID, uid)
	}
}
