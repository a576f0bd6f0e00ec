package unpause

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// wakeReading is what a fresh reading of both sides says about waking the copies.
type wakeReading struct {
	copies map[object.Key]*object.Object
	// unreleased are the Clusters and hosts whose originals release has yet to delete.
	unreleased []object.Key
	objections []protocol.Objection
	// blocked are the Clusters that either keeps paused.
	blocked sets.Set[object.Key]
}

// keepsPaused reports whether an object belongs to a blocked Cluster. What that shares with others is freed when the move closes.
func (r *wakeReading) keepsPaused(entry *record.Entry, closes bool) bool {
	return r.blocked.Has(cmp.Or(entry.Cluster, entry.Key)) && (entry.Fate == object.Moved || !closes)
}

func readClusters(ctx context.Context, m *move.Move) (*wakeReading, error) {
	exclusive, wanted := []object.Key{}, sets.New(m.EssentialKeys(func(object.Key) bool { return true })...)
	for key, entry := range m.Record.Entries {
		if move.IsExclusive(key) {
			exclusive = append(exclusive, key)
		}
		// A mirror from before the copies were listed does not know which are held.
		if entry.Held || entry.CopyUID == "" {
			wanted.Insert(key)
		}
	}
	slices.SortFunc(exclusive, object.Key.Compare)
	sides, err := m.ReadSides(ctx, exclusive, wanted.UnsortedList())
	if err != nil {
		return nil, err
	}
	reading, namesakes := &wakeReading{copies: sides.Copies, blocked: sets.New[object.Key]()}, map[object.Key][]object.Key{}
	clusters := m.Clusters(move.Sides{Copies: sides.Copies})
	for _, key := range exclusive {
		switch entry, original := m.Record.Entries[key], sides.Originals[key]; {
		case original == nil || entry.Fate != object.Moved:
		case original.Meta.UID == entry.UID:
			reading.unreleased = append(reading.unreleased, key)
			reading.blocked.Insert(cmp.Or(entry.Cluster, key))
		case entry.Cluster.IsZero(): // A host that no Cluster consumes stands for itself.
			namesakes[key], clusters = []object.Key{key}, append(clusters, protocol.Cluster{Key: key})
		default:
			namesakes[entry.Cluster] = append(namesakes[entry.Cluster], key)
		}
	}
	clusters = slices.DeleteFunc(clusters, func(cluster protocol.Cluster) bool { return reading.blocked.Has(cluster.Key) })
	for i, cluster := range clusters {
		clusters[i].Namesakes = namesakes[cluster.Key]
		// One that is awake already replaces its Machines as it pleases.
		if current := sides.Copies[cluster.Key]; current != nil && (!m.Record.Mover().Holds(current) || !current.Paused()) {
			clusters[i].Essentials = slices.DeleteFunc(cluster.Essentials, func(pair protocol.Pair) bool { return !m.Record.Entries[pair.Key].IsLasting() })
		}
	}
	reading.objections = m.Objections(protocol.WakeTarget, clusters)
	for _, objection := range reading.objections {
		reading.blocked.Insert(objection.Cluster)
	}
	return reading, nil
}
