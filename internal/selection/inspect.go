package selection

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Inspection is the Clusters of one side as they stand, for an audit. Unlike a Plan, it gives no object a fate.
type Inspection struct {
	// Clusters are those that the scope picks, and Members their own objects.
	Clusters []*object.Object
	Members  map[object.Key][]*object.Object
	// Needed is what they use besides, and Unused what else there is of Cluster API, if the scope picks all.
	Needed, Unused []*object.Object
	// Dangling are the references of Members and Needed, and Orphaned the owner references of all, that lead nowhere.
	Dangling, Orphaned []Loose
	// Hosts and Pools are all that are in view.
	Hosts      []*object.Object
	Pools      []Pool
	References *References
	// Unready says what work on an object is half done, or "" if none is.
	Unready func(*object.Object) string
	// OfNamespaces returns what --with-namespace would carry of them.
	OfNamespaces func(namespaces sets.Set[string]) []*object.Object
	// Related returns what else may matter to Clusters, given their namespaces and the kinds that they use.
	Related func(namespaces sets.Set[string], used sets.Set[schema.GroupKind]) []*object.Object
	Unseen  Unseen
}

// Loose is a reference to an object that does not exist. Its Key is zero where only the field is known.
type Loose struct {
	From *object.Object
	Use
}

// Pool is an address pool.
type Pool struct {
	*object.Object
	// InUse says that something draws from it, and Leaves that a move takes it off the source once nothing does.
	InUse, Leaves bool
}

// Inspect asks for no Secret's data in the namespaces that were listed.
func Inspect(inventory *Inventory, scope Scope) *Inspection {
	s := newSelector(inventory, scope)
	s.pickClusters()
	in := &Inspection{Members: map[object.Key][]*object.Object{}, Hosts: s.hosts, References: s.References, Unready: s.unready}
	var own []*object.Object
	for _, cluster := range s.plan.Sorted() {
		key := cluster.Key()
		in.Clusters, own = append(in.Clusters, cluster.Object), append(own, cluster.Object)
		for _, member := range s.members[key] {
			if member.to != cluster.Object {
				in.Members[key], own = append(in.Members[key], member.to), append(own, member.to)
			}
		}
	}
	walk := search{index: s.index, bySelector: true}
	for _, need := range walk.needs(own) {
		in.Needed = append(in.Needed, need.to)
	}
	seen := sets.New[*object.Object]()
	for _, o := range slices.Concat(own, in.Needed) {
		if !seen.Has(o) {
			in.Dangling = append(in.Dangling, s.danglingOf(o)...)
			in.Orphaned = append(in.Orphaned, s.missingOwnersOf(o)...)
		}
		seen.Insert(o)
	}
	rest := slices.DeleteFunc(slices.Clone(s.sorted), func(o *object.Object) bool { return seen.Has(o) || !s.isUnused(o) })
	for _, need := range walk.needs(rest) {
		if !seen.Has(need.to) {
			rest = append(rest, need.to)
		}
	}
	for _, o := range rest {
		in.Unused, in.Orphaned = append(in.Unused, o), append(in.Orphaned, s.missingOwnersOf(o)...)
	}
	in.Pools, in.Unseen, in.OfNamespaces, in.Related = s.pools(), s.unseen, s.namespaceObjects, s.related
	return in
}

// isUnused reports whether an object that no picked Cluster reaches is still in the scope, and of Cluster API.
func (s *selector) isUnused(o *object.Object) bool {
	kind := o.Kind.GroupKind()
	switch {
	case !s.isCommon(o) || o.Is(object.Cluster) || s.isInstallation(o):
		return false
	case s.scope.narrows():
		return s.plan.Items[clusterNamedBy(o)] != nil && (s.isProviders(kind) || o.Key().IsData())
	case !s.isLocal(o) && s.Namespace != "":
		return false
	}
	return s.isProviders(kind) || s.isRoot(o) || (o.Key().IsData() && o.ClusterName() != "")
}

// related returns the objects of any group that have a Cluster's name, and the custom ones that are in one of the namespaces,
// of one of the kinds, or of a provider's group. Of one that has an owner, that owner is the one to ask about.
func (x *index) related(namespaces sets.Set[string], used sets.Set[schema.GroupKind]) (found []*object.Object) {
	groups := sets.New[string]()
	for kind := range x.Kinds {
		if x.isProviders(kind) {
			groups.Insert(kind.Group)
		}
	}
	for _, o := range x.sorted {
		kind := o.Kind.GroupKind()
		isNear := x.Kinds[kind].Custom && (namespaces.Has(o.Meta.Namespace) || used.Has(kind) || groups.Has(kind.Group)) && !strings.HasSuffix(kind.Kind, "Report")
		if (!isNear && o.ClusterName() == "") || !x.isCommon(o) {
			continue
		}
		if top := x.topOwner(o); x.isCommon(top) && !top.Is(object.Cluster) && !x.isMadeHere(top) {
			found = append(found, top)
		}
	}
	return found
}

// topOwner follows the owners that are in view, and returns the object itself if it has none.
func (x *index) topOwner(o *object.Object) *object.Object {
	for seen := sets.New(o); ; seen.Insert(o) {
		at := slices.IndexFunc(o.Meta.OwnerReferences, func(owner metav1.OwnerReference) bool {
			return x.byUID[owner.UID] != nil && !seen.Has(x.byUID[owner.UID])
		})
		if at < 0 {
			return o
		}
		o = x.byUID[o.Meta.OwnerReferences[at].UID]
	}
}

// isInstallation reports whether an object came with a provider, or with cert-manager, and so is made anew on the target.
func (x *index) isInstallation(o *object.Object) bool {
	_, isProviders := o.Meta.Labels[clusterv1.ProviderNameLabel]
	_, isCore := o.Meta.Labels[clusterctlv1.ClusterctlCoreLabel]
	group, _ := strings.CutSuffix(o.Kind.Group, "."+object.Cluster.Group)
	return (isProviders || isCore || group == "clusterctl" || group == "operator") && moveLabelIn(o.Meta.Labels) == ""
}

// isMissing asks for an object that has not been looked for.
func (x *index) isMissing(key object.Key) bool {
	if x.Objects[key] != nil || x.Unreadable.Has(key.GroupKind()) {
		return false
	} else if !x.covers(key) && !x.Absent.Has(key) {
		x.unseen.Objects.Insert(key)
		return false
	}
	return true
}

func (x *index) danglingOf(o *object.Object) (loose []Loose) {
	if o.Meta.Namespace == "" { // An identity names a Secret in its provider's namespace.
		x.unseen.Everywhere.Insert(object.Secret)
	}
	found := x.pointersOf(o)
	for _, pointer := range found.references {
		if x.isMissing(pointer.to) && !pointer.optional {
			loose = append(loose, Loose{o, Use{pointer.to, pointer.path}})
		}
	}
	for _, path := range found.dangling {
		loose = append(loose, Loose{o, Use{Path: path}})
	}
	return loose
}

func (x *index) missingOwnersOf(o *object.Object) (loose []Loose) {
	for _, reference := range o.Meta.OwnerReferences {
		kind, served := x.Kinds[object.OwnerKind(reference)]
		key := object.KeyOf(object.OwnerKind(reference), o.Meta.Namespace, reference.Name)
		if served && !kind.Namespaced {
			key.Namespace = ""
		}
		isListed := kind.Custom || kind.Namespaced
		if x.byUID[reference.UID] == nil && (!served || (isListed && (x.Objects[key] != nil || x.isMissing(key)))) {
			loose = append(loose, Loose{o, Use{Key: key}})
		}
	}
	cluster := clusterNamedBy(o)
	isOwn := o.ClusterName() != "" && strings.HasSuffix(o.Kind.Group, object.Cluster.Group) && !o.Key().IsInert() && !x.servesMany(o)
	if len(loose) == 0 && isOwn && x.isCommon(o) && x.isLocal(o) && x.Objects[cluster] == nil {
		loose = append(loose, Loose{o, Use{Key: cluster}})
	}
	return loose
}

func (x *index) pools() (pools []Pool) {
	var used sets.Set[object.Key]
	for _, o := range x.sorted {
		if !x.isPool(o.Key()) {
			continue
		}
		if used == nil {
			used = sets.New[object.Key]()
			for _, user := range x.sorted {
				if isAddress(user) || !x.isCommon(user) {
					used.Insert(x.poolsOf(user)...)
				}
			}
		}
		pools = append(pools, Pool{o, used.Has(o.Key()), o.Meta.Namespace != "" && x.isRoot(o)})
	}
	return pools
}
