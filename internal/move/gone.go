package move

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/transfer"
)

// goneEntries returns the listed objects that the source no longer has, and whose copies matter to a View.
// After the commit, those are the ones of Clusters that have originals left.
func (m *Move) goneEntries(view *View) []*record.Entry {
	clusters, remaining := m.clusterKeys(), sets.New[object.Key]()
	for _, item := range view.Plan.Items {
		remaining.Insert(item.Cluster)
	}
	return m.Entries(func(entry *record.Entry) bool {
		return view.Plan.Items[entry.Key] == nil && (!m.Committed() || slices.ContainsFunc(m.Record.EssentialTo(entry, clusters), remaining.Has))
	})
}

// sortOutGone decides about the copies whose originals are gone. Before the commit, one that no Cluster needs follows its original.
func (m *Move) sortOutGone(view *View, t *transfer.Transfer, gone []*record.Entry, found map[object.Key]*object.Object) {
	view.Orphans = map[object.Key]*object.Object{}
	clusters := m.clusterKeys()
	for _, entry := range gone {
		current := found[m.Relocation().Key(entry.Key)]
		isOurs := current != nil && m.Created(entry, current)
		switch {
		case isOurs && t.Committed:
			entry.CopyUID = current.Meta.UID
		case m.Committed() || entry.Fate != object.Moved || entry.Cluster.IsZero() || len(m.Record.EssentialTo(entry, clusters)) > 0:
		case isOurs:
			view.Orphans[entry.Key] = current
		default:
			delete(m.Record.Entries, entry.Key)
			delete(m.outcomes, entry.Key)
		}
	}
	// Originals that are gone are still named as owners by those that are not.
	for _, entry := range m.Record.Entries {
		if t.Committed && t.Items[entry.Key] == nil {
			t.Link(entry.UID, entry.CopyUID)
		}
	}
}
