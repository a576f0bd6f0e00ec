package selection

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// membership says which objects belong to which Clusters.
type membership struct {
	members  map[object.Key][]link
	memberOf map[*object.Object][]object.Key
	// claimed are the members that their Cluster does not own, and that another may use as well.
	claimed sets.Set[*object.Object]
	// namedSecrets are those that a Cluster's controllers find by name.
	namedSecrets map[object.Key][]*object.Object
	// kept holds why a member is only copied, and not deleted.
	kept map[*object.Object]string
	// undecided are the dependents of members that other Clusters may share. Ownership alone does not say whose they are.
	undecided []claim
}

// claim is a reason to make an object a member of a Cluster.
type claim struct {
	link
	cluster object.Key
}

// jointClaim is a claim of one or more Clusters, as when an object points at a member of several.
type jointClaim struct {
	link
	clusters []object.Key
}

// isCommon reports whether an object is a member of no Cluster.
func (x *index) isCommon(o *object.Object) bool { return len(x.memberOf[o]) == 0 }

// isShareable reports whether a member can be copied for another Cluster that refers to it.
func (x *index) isShareable(o *object.Object) bool {
	return o.Key().IsInert() || (x.claimed.Has(o) && o.Kind.Group != object.Cluster.Group)
}

// findMembers goes from the strongest evidence to the weakest: owners, then names, then what an object points at.
func (x *index) findMembers() {
	x.membership = membership{
		members: map[object.Key][]link{}, memberOf: make(map[*object.Object][]object.Key, len(x.sorted)/2),
		claimed: sets.New[*object.Object](), namedSecrets: map[object.Key][]*object.Object{}, kept: map[*object.Object]string{},
	}
	x.findSoftOwners()
	for _, cluster := range x.clusters {
		x.join(claim{link{to: cluster}, cluster.Key()})
	}
	x.settle()
	for claims := x.claims(); len(claims) > 0; claims = x.claims() {
		for _, one := range claims {
			if !x.isCommon(one.to) {
				continue
			}
			x.claimed.Insert(one.to)
			for _, cluster := range one.clusters {
				x.join(claim{one.link, cluster})
			}
		}
		x.settle()
	}
	for _, cluster := range x.clusters {
		x.joinNamedSecrets(cluster.Key())
	}
	x.joinLabelledSecrets()
	x.settle()
}

// join makes an object a member, with all that it owns or soft-owns.
func (x *index) join(first claim) {
	cluster, members := first.cluster, x.members[first.cluster]
	for open := []link{first.link}; len(open) > 0; open = open[1:] {
		o := open[0].to
		clusters := x.memberOf[o]
		if slices.Contains(clusters, cluster) {
			continue
		}
		members, x.memberOf[o] = append(members, open[0]), append(clusters, cluster)
		for _, next := range append(x.owned(o.Key(), o.Meta.UID), x.softOwned[o.Key()]...) {
			switch {
			case !x.travels(next.to) || x.traits(next.to).Shared:
			case x.isShareable(o) && !x.isHost(next.to):
				x.undecided = append(x.undecided, claim{next, cluster})
			default:
				open = append(open, next)
			}
		}
	}
	x.members[cluster] = members
}

// settle gives a shareable member's dependents to its Cluster, unless they are another's. One without a controller can be both's.
func (x *index) settle() {
	for len(x.undecided) > 0 {
		round := slices.DeleteFunc(x.undecided, func(one claim) bool {
			isAnothers := !x.isCommon(one.to) || (!x.servesMany(one.to) && x.pointsOnlyAtOthers(one.to, one.cluster))
			return x.namesAnother(one.to, one.cluster) || (isAnothers && !one.to.Key().IsInert())
		})
		x.undecided = nil
		for _, one := range round {
			x.join(one)
		}
	}
}

func (x *index) namesAnother(o *object.Object, cluster object.Key) bool {
	named := clusterNamedBy(o)
	return named != cluster && x.Objects[named] != nil
}

// pointsOnlyAtOthers reports whether an object refers to another Cluster's own objects, and to none of this one's.
func (x *index) pointsOnlyAtOthers(o *object.Object, cluster object.Key) bool {
	clusters := x.clustersPointedAt(o)
	return len(clusters) > 0 && !slices.Contains(clusters, cluster) && clusterNamedBy(o) != cluster
}

func (x *index) clustersPointedAt(o *object.Object) (clusters []object.Key) {
	for _, pointer := range x.references(o) {
		if target := x.Objects[pointer.to]; target != nil && !pointer.to.IsInert() && !x.servesMany(target) && !pointer.selected {
			clusters = append(clusters, x.memberOf[target]...)
		}
	}
	return clusters
}

func clusterNamedBy(o *object.Object) object.Key {
	return object.KeyOf(object.Cluster, o.Meta.Namespace, o.ClusterName())
}

func (x *index) softOwn(owner object.Key, o *object.Object, reason string) {
	x.softOwned[owner] = append(x.softOwned[owner], link{to: o, via: owner, reason: reason})
}

func (x *index) findSoftOwners() {
	x.findHostsUsers()
	for _, o := range x.sorted {
		if o.Is(object.Binding) {
			x.softOwn(object.KeyOf(object.Cluster, o.Meta.Namespace, o.Text("spec", "clusterName")), o, "binds the Cluster to its resource sets")
		}
	}
	for _, root := range x.roots {
		if !root.Key().IsData() {
			x.read(root)
		}
		if isAddon(root) {
			x.addons = append(x.addons, root)
		}
	}
	for _, o := range x.withDependents(x.roots, func(*object.Object) bool { return true }) {
		if o.ClusterName() != "" && !x.servesMany(o) && !x.isHost(o) {
			x.softOwn(clusterNamedBy(o), o, "carries the Cluster's name")
		}
	}
}

// claims finds the objects in Cluster API's groups that nothing of a Cluster owns, but that have its name or point at one of its members.
func (x *index) claims() (claims []jointClaim) {
	for _, o := range x.sorted {
		if !profile.IsClusterAPIs(o.Kind.Group) || !x.isCommon(o) || !x.isLocal(o) || x.servesMany(o) || x.isHost(o) {
			continue
		}
		one := jointClaim{link{to: o, via: clusterNamedBy(o), reason: "carries the Cluster's name"}, []object.Key{clusterNamedBy(o)}}
		if o.ClusterName() == "" {
			one = x.claimByReference(o)
		}
		if len(one.clusters) == 0 || x.Objects[one.clusters[0]] == nil || !x.travels(o) || x.isOfClass(o) {
			continue
		}
		if o.Key().IsCredential() {
			x.kept[o] = "it is a credential, which others may use"
		}
		claims = append(claims, one)
	}
	return claims
}

func (x *index) claimByReference(o *object.Object) jointClaim {
	if o.Key().IsCredential() || x.isRoot(o) {
		return jointClaim{}
	}
	for _, pointer := range x.references(o) {
		target := x.Objects[pointer.to]
		if target != nil && !x.isCommon(target) && !pointer.to.IsInert() && !x.servesMany(target) && !pointer.selected {
			return jointClaim{link{to: o, via: pointer.to, reason: "refers in " + pointer.path + " to " + pointer.to.String()}, x.memberOf[target]}
		}
	}
	return jointClaim{}
}

func (x *index) isOfClass(o *object.Object) bool {
	return o.Key().IsInert() && slices.ContainsFunc(x.roots, func(root *object.Object) bool {
		return root.Is(object.ClusterClass) && slices.ContainsFunc(x.references(root), func(pointer reference) bool { return pointer.to == o.Key() })
	})
}

// membersOf returns the members of the Clusters that pass the test, the Clusters included.
func (x *index) membersOf(counts func(cluster *object.Object) bool) []*object.Object {
	var objects []*object.Object
	for _, cluster := range x.clusters {
		if !counts(cluster) {
			continue
		}
		for _, member := range x.members[cluster.Key()] {
			objects = append(objects, member.to)
		}
	}
	return objects
}
