package selection

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// Unneeded returns the candidates that can leave the source: no Cluster, root or host that stays needs them,
// and the garbage collector would take nothing with them.
func Unneeded(inventory *Inventory, scope Scope, candidates sets.Set[object.Key]) (sets.Set[object.Key], Unseen) {
	x := newIndex(inventory, scope)
	free := candidates.Clone()
	isFree := func(o *object.Object) bool { return free.Has(o.Key()) }
	stays := slices.Concat(x.membersOf(func(*object.Object) bool { return true }), x.foreignUsers(), slices.DeleteFunc(slices.Clone(x.roots), isFree),
		x.withDependents(x.hosts, func(host *object.Object) bool { return !isFree(host) }))
	for settled := false; !settled; {
		x.subtractNeeds(free, stays, true)
		settled = true
		for key := range free {
			o := x.Objects[key]
			if slices.ContainsFunc(x.dependents[o.Meta.UID], func(dependent *object.Object) bool {
				_, copied := scope.Listed[dependent.Key()]
				return !isFree(dependent) && !copied && x.whySkipped(dependent) == "" && !scope.Abandon.Has(dependent.Kind.GroupKind()) && !x.survives(dependent, isFree)
			}) {
				stays, settled = append(stays, o), false
			}
		}
	}
	return free, x.unseen
}

// Unused returns the candidates that no Cluster of the target has come to use. An add-on that merely matches
// one does not count: left there, it would start to change a Cluster that never had it. Nor does it count
// that a candidate is itself a member of a staged Cluster.
func Unused(inventory *Inventory, profiles profile.Set, candidates, claimed, staged sets.Set[object.Key]) (sets.Set[object.Key], Unseen) {
	x := newIndex(inventory, Scope{Profiles: profiles})
	free := candidates.Clone()
	ofStaged := x.membersOf(func(cluster *object.Object) bool { return staged.Has(cluster.Key()) })
	ofStaged = slices.DeleteFunc(ofStaged, func(o *object.Object) bool { return candidates.Has(o.Key()) })
	stays := slices.Concat(ofStaged, x.membersOf(func(cluster *object.Object) bool { return !staged.Has(cluster.Key()) }), x.foreignUsers())
	for key := range claimed {
		stays = append(stays, x.Objects[key])
	}
	for key := range candidates {
		if key.Namespace != "" {
			continue
		}
		// The Clusters of other namespaces are not surveyed, but a global pool owns the addresses that they hold.
		x.unseen.Everywhere.Insert(object.IPAddress)
		if o := x.Objects[key]; slices.ContainsFunc(x.dependents[o.Meta.UID], func(dependent *object.Object) bool {
			return dependent.Is(object.IPAddress) && !candidates.Has(dependent.Key())
		}) {
			stays = append(stays, o)
		}
	}
	x.subtractNeeds(free, stays, false)
	return free, x.unseen
}

func (x *index) subtractNeeds(free sets.Set[object.Key], stays []*object.Object, bySelector bool) {
	for _, o := range stays {
		free.Delete(o.Key())
	}
	for _, found := range (search{index: x, bySelector: bySelector}).needs(stays) {
		free.Delete(found.to.Key())
	}
}

// Membership maps each member of a Cluster to the Clusters that it is a member of.
func Membership(inventory *Inventory, profiles profile.Set) map[object.Key][]object.Key {
	clustersOf := map[object.Key][]object.Key{}
	for member, clusters := range newIndex(inventory, Scope{Profiles: profiles}).memberOf {
		clustersOf[member.Key()] = clusters
	}
	return clustersOf
}
