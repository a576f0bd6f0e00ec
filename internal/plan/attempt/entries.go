package attempt

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// Entry returns the open move's entry for an object, or an empty one.
func (a *Attempt) Entry(key object.Key) *record.Entry {
	if a.Record.IsOpen() && a.Record.Entries[key] != nil {
		return a.Record.Entries[key]
	}
	return &record.Entry{Key: key}
}

// Entries returns, in order, the open move's entries that pass the test.
func (a *Attempt) Entries(test func(*record.Entry) bool) []*record.Entry {
	if !a.Record.IsOpen() {
		return nil
	}
	var entries []*record.Entry
	for _, entry := range a.Record.Entries {
		if test(entry) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(x, y *record.Entry) int { return x.Compare(y.Key) })
	return entries
}

// Clusters returns the entries of the open move's Clusters.
func (a *Attempt) Clusters() []*record.Entry {
	return a.Entries(func(entry *record.Entry) bool { return entry.Is(object.Cluster) })
}

// Count brings the record's two totals up to date with its entries.
func (a *Attempt) Count() {
	a.Record.ClusterCount, a.Record.ObjectCount = len(a.Clusters()), len(a.Record.Entries)
}

// Keys returns the entries' keys.
func Keys(entries []*record.Entry) []object.Key {
	keys := make([]object.Key, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	return keys
}

// ListedKinds returns the kinds that the record has objects of, and Cluster.
func (a *Attempt) ListedKinds() sets.Set[schema.GroupKind] {
	kinds := sets.New(object.Cluster)
	if a.Record != nil {
		for key := range a.Record.Entries {
			kinds.Insert(key.GroupKind())
		}
	}
	return kinds
}

// AllEntries returns the record's entries in order, also if it is closed.
func (a *Attempt) AllEntries() []*record.Entry {
	return slices.SortedFunc(maps.Values(a.Record.Entries), func(x, y *record.Entry) int { return x.Compare(y.Key) })
}
