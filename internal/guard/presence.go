package guard

import (
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// Clusters turns a reading into what the guards judge.
func (g *Guard) Clusters(sides snapshot.Sides) []plan.Cluster {
	stored := g.Attempt.Record
	essentials := stored.EssentialEntries()
	clusters := make([]plan.Cluster, 0, len(essentials))
	for _, key := range object.SortedKeys(essentials) {
		cluster := plan.Cluster{Key: key, WasLive: stored.Taken || g.Attempt.WasLive(stored.Entries[key], sides.Copies[key])}
		for _, entry := range essentials[key] {
			cluster.Essentials = append(cluster.Essentials, plan.Pair{Key: entry.Key, Original: g.originalOf(entry, sides), Copy: g.copyOf(entry, sides)})
		}
		clusters = append(clusters, cluster)
	}
	return clusters
}

// SpareHosts does the same for each host of an open move that is in no Cluster, and so stands for itself.
func (g *Guard) SpareHosts(sides snapshot.Sides) (hosts []plan.Cluster) {
	isSpare := func(entry *record.Entry) bool {
		return entry.Fate == object.Moved && !entry.IsMember() && g.Attempt.IsExclusive(entry.Key)
	}
	for _, entry := range g.Attempt.Entries(isSpare) {
		pair := plan.Pair{Key: entry.Key, Original: g.originalOf(entry, sides), Copy: g.copyOf(entry, sides)}
		hosts = append(hosts, plan.Cluster{Key: entry.Key, Essentials: []plan.Pair{pair}})
	}
	return hosts
}

func (g *Guard) originalOf(entry *record.Entry, sides snapshot.Sides) plan.Presence {
	original := sides.Originals[entry.Key]
	switch {
	case sides.Originals == nil:
		return plan.Unread
	case original != nil && original.Meta.UID != entry.UID && (entry.IsMember() || g.Attempt.IsExclusive(entry.Key)) && !entry.IsInert():
		return plan.Replaced
	}
	return g.PresenceOf(original)
}

func (g *Guard) copyOf(entry *record.Entry, sides snapshot.Sides) plan.Presence {
	current, mover := sides.Copies[entry.Key], g.Attempt.Record.Mover()
	switch presence := g.PresenceOf(current); {
	case sides.Copies == nil:
		return plan.Unread
	case presence == plan.Present && sides.IsBare(g.Attempt, entry):
		return plan.Replaced
	case presence != plan.Present || !entry.Is(object.Cluster):
		return presence
	case current.Meta.UID != entry.CopyUID && !mover.Created(current):
		return plan.Replaced
	case mover.Marked(current):
		return plan.Unfinished
	}
	return plan.Present
}

// PresenceOf says whether an object, which may be nil, can be relied on to stay.
func (g *Guard) PresenceOf(o *object.Object) plan.Presence {
	switch {
	case o == nil:
		return plan.Absent
	case o.Terminating():
		return plan.Terminating
	case pausing.IsMarkedByOtherMove(o, g.Attempt.Record.Mover()):
		return plan.Leaving
	}
	return plan.Present
}
