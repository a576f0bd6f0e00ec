package record

import (
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// EssentialEntries returns, for each of the move's Clusters, the entries that it cannot do without.
func (r *Record) EssentialEntries() map[object.Key][]*Entry {
	var clusters []object.Key
	for key := range r.Entries {
		if key.Is(object.Cluster) {
			clusters = append(clusters, key)
		}
	}
	byCluster := make(map[object.Key][]*Entry, len(clusters))
	for _, entry := range r.Entries {
		for _, cluster := range r.EssentialTo(entry, clusters) {
			if r.Entries[cluster] != nil {
				byCluster[cluster] = append(byCluster[cluster], entry)
			}
		}
	}
	return byCluster
}

// EssentialTo returns those of the record's Clusters that cannot do without an entry's object.
func (r *Record) EssentialTo(entry *Entry, clusters []object.Key) []object.Key {
	paused := r.Essentials || r.Mirrored || r.Phase.Reached(plan.Paused)
	switch {
	case !paused || r.Phase == plan.RolledBack:
		// Before the pause and after a rollback, controllers replace Machines as they please.
		if entry.IsLasting() {
			return []object.Key{entry.Cluster}
		}
		return nil
	case r.Essentials && (entry.Essential || entry.Is(object.Cluster)):
		return append([]object.Key{entry.Cluster}, entry.NeededBy...)
	case r.Essentials:
		return entry.NeededBy
	case entry.Fate == object.Moved && !entry.Cluster.IsZero(): // Records of pivot's first version have no Essential marks, so every object counts.
		return []object.Key{entry.Cluster}
	}
	return clusters
}

// MarkEssential notes that a Cluster cannot do without the entry's object.
func (e *Entry) MarkEssential(cluster object.Key) {
	if cluster == e.Cluster {
		e.Essential = true
	} else if !slices.Contains(e.NeededBy, cluster) {
		e.NeededBy = append(e.NeededBy, cluster)
	}
}

// IsLasting reports whether the object lives as long as its Cluster does.
func (e *Entry) IsLasting() bool { return e.Is(object.Cluster) || e.IsCertificateOf(e.Cluster) }
