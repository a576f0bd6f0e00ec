package guard

import (
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/snapshot"
)

// Clusters turns a reading into what the guards judge.
func (g *Guard) Clusters(sides snapshot.Sides) []protocol.Cluster {
	stored := g.Attempt.Record
	essentials := stored.EssentialEntries()
	clusters := make([]protocol.Cluster, 0, len(essentials))
	for _, key := range object.SortedKeys(essentials) {
		cluster := protocol.Cluster{Key: key, WasLive: stored.Taken || g.Attempt.WasLive(stored.Entries[key], sides.Copies[key])}
		for _, entry := range essentials[key] {
			cluster.Essentials = append(cluster.Essentials, protocol.Pair{Key: entry.Key, Original: g.originalOf(entry, sides), Copy: g.copyOf(entry, sides)})
		}
		clusters = append(clusters, cluster)
	}
	return clusters
}

// SpareHosts does the same for each host of an open move that is in no Cluster, and so stands for itself.
func (g *Guard) SpareHosts(sides snapshot.Sides) (hosts []protocol.Cluster) {
	isSpare := func(entry *record.Entry) bool {
		return entry.Fate == object.Moved && !entry.IsMember() && g.Attempt.IsExclusive(entry.Key)
	}
	for _, entry := range g.Attempt.Entries(isSpare) {
		pair := protocol.Pair{Key: entry.Key, Original: g.originalOf(entry, sides), Copy: g.copyOf(entry, sides)}
		hosts = append(hosts, protocol.Cluster{Key: entry.Key, Essentials: []protocol.Pair{pair}})
	}
	return hosts
}

func (g *Guard) originalOf(entry *record.Entry, sides snapshot.Sides) protocol.Presence {
	original := sides.Originals[entry.Key]
	switch {
	case sides.Originals == nil:
		return protocol.Unread
	case original != nil && original.Meta.UID != entry.UID && (entry.IsMember() || g.Attempt.IsExclusive(entry.Key)) && !entry.IsInert():
		return protocol.Replaced
	}
	return g.PresenceOf(original)
}

func (g *Guard) copyOf(entry *record.Entry, sides snapshot.Sides) protocol.Presence {
	current, mover := sides.Copies[entry.Key], g.Attempt.Record.Mover()
	switch presence := g.PresenceOf(current); {
	case sides.Copies == nil:
		return protocol.Unread
	case presence == protocol.Present && sides.IsBare(g.Attempt, entry):
		return protocol.Replaced
	case presence != protocol.Present || !entry.Is(object.Cluster):
		return presence
	case current.Meta.UID != entry.CopyUID && !mover.Created(current):
		return protocol.Replaced
	case mover.Marked(current):
		return protocol.Unfinished
	}
	return protocol.Present
}

// PresenceOf says whether an object, which may be nil, can be relied on to stay.
func (g *Guard) PresenceOf(o *object.Object) protocol.Presence {
	switch {
	case o == nil:
		return protocol.Absent
	case o.Terminating():
		return protocol.Terminating
	case pausing.IsMarkedByOtherMove(o, g.Attempt.Record.Mover()):
		return protocol.Leaving
	}
	return protocol.Present
}
