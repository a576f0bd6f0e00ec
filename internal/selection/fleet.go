package selection

import (
	"cmp"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Fleet is the Clusters that a scope picks, in groups that can move without each other.
type Fleet struct {
	Groups   []Group
	Problems []fault.Problem
	// IdleKinds are those of --include-kind that bring nothing along.
	IdleKinds []fault.Problem
	// HasRoots says that a move of the whole scope would take something that belongs to no Cluster.
	HasRoots bool
	Unseen   Unseen
	// Members are those of each picked Cluster, and References answers for the same inventory.
	Members    map[object.Key][]*object.Object
	References *References
}

// Group is Clusters that have to move together, and Bond the first reason for that.
type Group struct {
	Clusters []*object.Object
	Bond     string
	// Unready says what one of the Clusters would keep a move waiting for, or is "".
	Unready string
}

// Split groups the picked Clusters. What they merely share, such as a class, an add-on or a Secret, binds none of them.
// Unlike Select, it does not ask for the data of any Secret.
func Split(inventory *Inventory, scope Scope, splitPools bool) *Fleet {
	s := newSelector(inventory, scope)
	s.pickClusters()
	g := grouping{of: map[object.Key]*Group{}, poolUsers: map[object.Key]object.Key{}}
	picked := s.plan.Sorted()
	for _, cluster := range picked {
		g.of[cluster.Key()] = &Group{Clusters: []*object.Object{cluster.Object}}
	}
	for _, cluster := range picked {
		for _, member := range s.members[cluster.Key()] {
			if why := s.unready(member.to); why != "" {
				g.of[cluster.Key()].Unready = cmp.Or(g.of[cluster.Key()].Unready, member.to.Key().String()+": "+why)
			}
			s.bindThrough(g, cluster.Key(), member.to)
			for _, pool := range s.poolsOf(member.to) {
				g.poolUsers[pool] = cmp.Or(g.poolUsers[pool], cluster.Key())
				if !splitPools {
					g.join(cluster.Key(), g.poolUsers[pool], "they draw addresses from "+pool.String())
				}
			}
		}
	}
	s.takeIncluded()
	fleet := &Fleet{Problems: s.plan.Problems, Unseen: s.unseen, Members: map[object.Key][]*object.Object{}, References: s.References}
	for _, cluster := range picked {
		for _, member := range s.members[cluster.Key()] {
			fleet.Members[cluster.Key()] = append(fleet.Members[cluster.Key()], member.to)
		}
		if group := g.of[cluster.Key()]; group.Clusters[0] == cluster.Object {
			fleet.Groups = append(fleet.Groups, *group)
		}
	}
	fleet.IdleKinds = s.idleKinds(func(o *object.Object) bool { return s.taken(o) || !s.isCommon(o) })
	fleet.HasRoots = !scope.narrows() && (scope.WithNamespace || slices.ContainsFunc(s.roots, func(root *object.Object) bool {
		return s.isLocal(root) && s.travels(root) && s.isCommon(root)
	}))
	return fleet
}

// bindThrough joins a Cluster with those that its member owns, that use it too, or whose own objects it refers to.
func (x *index) bindThrough(g grouping, cluster object.Key, member *object.Object) {
	if !member.Key().IsData() {
		x.read(member)
	}
	for _, other := range x.memberOf[member] {
		if x.isHost(member) {
			g.join(cluster, other, "they both use "+member.Key().String())
		}
	}
	for _, dependent := range x.dependents[member.Meta.UID] {
		if dependent.Is(object.Cluster) {
			g.join(cluster, dependent.Key(), member.Key().String()+" owns "+dependent.Key().String())
		}
	}
	for _, pointer := range slices.Concat(x.references(member), x.ties(member)) {
		if owners := x.memberOf[x.Objects[pointer.to]]; !pointer.to.IsInert() && !slices.Contains(owners, cluster) {
			for _, other := range owners {
				g.join(cluster, other, member.Key().String()+" refers to "+pointer.to.String())
			}
		}
	}
}

func (x *index) poolsOf(o *object.Object) []object.Key {
	var pools []object.Key
	for _, pointer := range x.references(o) {
		if x.isPool(pointer.to) {
			pools = append(pools, pointer.to)
		}
	}
	for _, reference := range o.Meta.OwnerReferences {
		if owner := x.byUID[reference.UID]; owner != nil && x.isPool(owner.Key()) {
			pools = append(pools, owner.Key())
		}
	}
	return pools
}

type grouping struct {
	of map[object.Key]*Group
	// poolUsers holds the first Cluster that was found to draw from each pool.
	poolUsers map[object.Key]object.Key
}

// join merges the second Cluster's group with the first's, if both are picked.
func (g grouping) join(first, second object.Key, bond string) {
	into, from := g.of[second], g.of[first]
	if into == nil || into == from {
		return
	}
	into.Clusters = append(into.Clusters, from.Clusters...)
	into.Bond, into.Unready = cmp.Or(into.Bond, from.Bond, bond), cmp.Or(into.Unready, from.Unready)
	for _, cluster := range from.Clusters {
		g.of[cluster.Key()] = into
	}
}
