package release

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// isLeft reports whether an item, which may be nil, is an original that release has yet to delete.
func isLeft(item *selection.Item) bool {
	return item != nil && item.Fate == object.Moved && !snapshot.IsRemembered(item.Object)
}

// clustersLeft returns the Clusters that the source still has a member of.
func clustersLeft(s *snapshot.Snapshot) sets.Set[object.Key] {
	left := sets.New[object.Key]()
	for _, item := range s.Plan.Items {
		if isLeft(item) {
			left.Insert(item.Cluster)
		}
	}
	return left
}

// withOriginals narrows each Cluster that has left the source to what it needs of other Clusters' members.
func withOriginals(s *snapshot.Snapshot, clusters []plan.Cluster) []plan.Cluster {
	left := clustersLeft(s)
	for at, cluster := range clusters {
		if left.Has(cluster.Key) {
			continue
		}
		clusters[at].Essentials = slices.DeleteFunc(cluster.Essentials, func(pair plan.Pair) bool {
			item := s.Plan.Items[pair.Key]
			return !isLeft(item) || !item.IsMember()
		})
	}
	return clusters
}

// spareHosts lets the guards judge each host that is in no Cluster, and that nothing would copy again, as a Cluster of its own.
// Its essential objects are itself, and what it refers to or owns.
func (o *originals) spareHosts(s *snapshot.Snapshot) (hosts []plan.Cluster) {
	spare := slices.DeleteFunc(s.Items(), func(item *selection.Item) bool {
		return !isLeft(item) || item.IsMember() || !s.Transfer.Items[item.Key()].Kept
	})
	for _, host := range spare {
		if !s.Transfer.Items[host.Key()].Exclusive {
			continue
		}
		cluster := plan.Cluster{Key: host.Key(), WasLive: true}
		for _, item := range spare {
			if key := item.Key(); item == host || item.OwnedBy(host.Meta.UID) || slices.Contains(host.Referents, key) {
				cluster.Essentials = append(cluster.Essentials, plan.Pair{Key: key, Original: plan.Present, Copy: o.guard.PresenceOf(s.Transfer.Items[key].Copy)})
			}
		}
		hosts = append(hosts, cluster)
	}
	return hosts
}

// givenUpWithHosts returns the spare hosts' objects that may go without a copy, because no guard holds their host back.
func (o *originals) givenUpWithHosts(s *snapshot.Snapshot) sets.Set[object.Key] {
	keys := sets.New[object.Key]()
	for _, host := range o.spareHosts(s) {
		if o.held.stuck[host.Key] != nil {
			continue
		}
		for _, pair := range host.Essentials {
			keys.Insert(pair.Key)
		}
	}
	return keys
}
