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
// After the commit, those are the owners of what is left, and the objects of units that have originals left.
func (s *Snapshot) goneEntries(a *attempt.Attempt) []*record.Entry {
	remaining, owners := sets.New[object.Key](), sets.New[types.UID]()
	for _, item := range s.Plan.Items {
		remaining.Insert(cmp.Or(item.Cluster, item.Key()))
		for _, owner := range item.Meta.OwnerReferences {
			owners.Insert(owner.UID)
		}
	}
	return a.Entries(func(entry *record.Entry) bool {
		return s.Plan.Items[entry.Key] == nil &&
			(!a.Committed() || owners.Has(entry.UID) || slices.ContainsFunc(entry.Units(), remaining.Has))
	})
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
		if current := s.Copies[entry.Key]; current != nil && !current.Terminating() && !s.judge(a).isStranger(entry) {
			uid = current.Meta.UID
		}
		s.Transfer.Link(entry.UID, uid)
	}
}
