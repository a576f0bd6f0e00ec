package snapshot

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/attempt"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// goneEntries returns the listed objects that the source no longer has, and whose copies matter.
// After the commit, those are the ones of Clusters that have originals left.
func (s *Snapshot) goneEntries(a *attempt.Attempt) []*record.Entry {
	clusters, remaining := attempt.Keys(a.Clusters()), sets.New[object.Key]()
	for _, item := range s.Plan.Items {
		remaining.Insert(item.Cluster)
	}
	return a.Entries(func(entry *record.Entry) bool {
		return s.Plan.Items[entry.Key] == nil && (!a.Committed() || slices.ContainsFunc(a.Record.EssentialTo(entry, clusters), remaining.Has))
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
	if !s.Transfer.Committed {
		return
	}
	// Originals that are gone are still named as owners by those that are not. Under an owner whose copy is gone too, a copy would be collected.
	lost := sets.New(s.vanished...)
	for _, entry := range gone {
		if current := s.Copies[entry.Key]; current == nil || a.IsReplaced(entry, current) {
			lost.Insert(entry.Key)
		}
	}
	for key, entry := range a.Record.Entries {
		if s.Transfer.Items[key] == nil && !lost.Has(key) {
			s.Transfer.Link(entry.UID, cmp.Or(s.standIns[key], entry.CopyUID))
		}
	}
}
