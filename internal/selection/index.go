package selection

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// link is a step from one object to another, and why it was taken.
type link struct {
	to  *object.Object
	via object.Key
	// reason is "" for an owner's dependent: most links are such, and few are ever put into words.
	reason string
	// namesake says that only an equal name speaks for it.
	namesake bool
}

func (l link) why() string {
	if l.reason == "" {
		return "owned by " + l.via.Kind + " " + l.via.Name
	}
	return l.reason
}

// index holds the relations between an inventory's objects.
type index struct {
	*References
	scope                   Scope
	clusters, roots, addons []*object.Object
	// hosts are the objects of exclusive kinds.
	hosts      []*object.Object
	sorted     []*object.Object
	byUID      map[types.UID]*object.Object
	dependents map[types.UID][]*object.Object
	softOwned  map[object.Key][]link
	// poolKinds are those that an address claim names.
	poolKinds sets.Set[schema.GroupKind]
	// unattached are the providers' objects that belong to no Cluster, by name.
	unattached, attached map[string][]*object.Object
	membership
	unseen Unseen
}

func newIndex(inventory *Inventory, scope Scope) *index {
	size, sorted := len(inventory.Objects), make(chan []*object.Object)
	go func() { sorted <- sortedObjects(inventory.Objects) }()
	x := &index{
		References: NewReferences(inventory, scope.Profiles), scope: scope,
		byUID: make(map[types.UID]*object.Object, size), dependents: make(map[types.UID][]*object.Object, size/4),
		softOwned: map[object.Key][]link{}, poolKinds: sets.New[schema.GroupKind](),
		unseen: Unseen{Objects: sets.New[object.Key](), Everywhere: sets.New[schema.GroupKind](), Whole: sets.New[schema.GroupKind]()},
	}
	x.include, x.sorted = scope.Include, <-sorted
	takeOverPointers := x.findAhead(x.sorted)
	for _, o := range x.sorted {
		x.byUID[o.Meta.UID] = o
		for _, owner := range o.Meta.OwnerReferences {
			x.dependents[owner.UID] = append(x.dependents[owner.UID], o)
		}
		if o.Is(object.Cluster) {
			x.clusters = append(x.clusters, o)
		} else if x.isRoot(o) {
			x.roots = append(x.roots, o)
		}
		if x.isHost(o) {
			x.hosts = append(x.hosts, o)
		}
		x.notePool(o)
	}
	x.findMembers()
	takeOverPointers()
	x.findUnattached()
	return x
}

func (x *index) isHost(o *object.Object) bool { return x.traits(o).Exclusive }

// sortedObjects is in the order of the keys. A large namespace is sorted for every reading, and names alone compare much faster.
func sortedObjects(objects map[object.Key]*object.Object) []*object.Object {
	groups := map[object.Key][]*object.Object{}
	for key, o := range objects {
		key.Name = ""
		groups[key] = append(groups[key], o)
	}
	sorted := make([]*object.Object, 0, len(objects))
	for _, group := range object.SortedKeys(groups) {
		slices.SortFunc(groups[group], func(a, b *object.Object) int { return strings.Compare(a.Meta.Name, b.Meta.Name) })
		sorted = append(sorted, groups[group]...)
	}
	return sorted
}

func (x *index) isRoot(o *object.Object) bool {
	return o.Is(object.ClusterClass) || o.Is(object.ResourceSet) || x.moveLabel(o) != "" || x.traits(o).Shared
}

// moveLabel describes the move label on the object or its CRD, or returns "".
func (x *index) moveLabel(o *object.Object) string {
	if label := moveLabelIn(o.Meta.Labels); label != "" {
		return "has the " + label + " label"
	} else if label := x.factsOf(o.Kind.GroupKind()).moveLabel; label != "" {
		return "its CRD has the " + label + " label"
	}
	return ""
}

func isAddon(o *object.Object) bool { return o.Has("spec", "clusterSelector") }

// servesMany reports whether an object is a class, an add-on, an address pool or the like, which many Clusters may use.
func (x *index) servesMany(o *object.Object) bool {
	return o.Is(object.ClusterClass) || isAddon(o) || x.isPool(o.Key()) || x.traits(o).Shared
}

// travels reports whether an object may be selected through another. A Cluster never is: only the user selects those.
func (x *index) travels(o *object.Object) bool {
	kind := o.Kind.GroupKind()
	return kind != object.Cluster && x.travelsByKind(kind) && !x.scope.Abandon.Has(kind) && !x.scope.Excludes(o.Key()) && !x.replacesListed(o) &&
		x.whySkipped(o) == ""
}

// whySkipped returns a profile's reason never to copy an object, or "". What the move has taken on already stays in it.
func (x *index) whySkipped(o *object.Object) string {
	if skip := x.traits(o).Skip; skip.Reason != "" && x.scope.Listed[o.Key()].UID != o.Meta.UID {
		return x.judge(skip, o)
	}
	return ""
}

// judge returns a verdict's reason if it holds, and asks for the body that it takes to tell.
func (x *index) judge(verdict profile.Verdict, o *object.Object) string {
	if verdict.If+verdict.Unless != "" {
		x.read(o)
	}
	return verdict.On(o)
}

// replacesListed reports whether a member was deleted and created anew since the pause. The new object must not overwrite the copy.
//
// Secrets and templates are an exception, because users change them by replacing them. That does not hold if the move itself deleted
// the original, and a controller created it again. A resumed move cannot tell, so it keeps a certificate's copy.
func (x *index) replacesListed(o *object.Object) bool {
	listed := x.scope.Listed[o.Key()]
	if listed.Lost || !x.scope.Fixed {
		return listed.Lost && listed.UID != o.Meta.UID
	}
	cluster := x.Objects[listed.Cluster]
	switch {
	case listed.Fate != object.Moved || listed.Cluster.IsZero() || listed.UID == o.Meta.UID:
		return false
	case x.scope.Resumed && o.Key().IsCertificateOf(listed.Cluster):
		return cluster == nil || cluster.Annotated(clusterctlv1.DeleteForMoveAnnotation)
	}
	return listed.Released || !o.Key().IsInert()
}

// read asks for an object's body.
func (x *index) read(o *object.Object) {
	if o.Body == nil {
		x.unseen.Objects.Insert(o.Key())
	}
}

// descend returns the starting objects and all that they own or soft-own, each once, nearest first.
func (x *index) descend(start []link) []link {
	found, seen := slices.Clone(start), sets.New[*object.Object]()
	for _, first := range start {
		seen.Insert(first.to)
	}
	for i := 0; i < len(found); i++ {
		key := found[i].to.Key()
		for _, next := range slices.Concat(x.owned(key, found[i].to.Meta.UID), x.softOwned[key]) {
			if !seen.Has(next.to) && x.travels(next.to) {
				found = append(found, next)
				seen.Insert(next.to)
			}
		}
	}
	return found
}

// withDependents returns the objects that pass a test, and all that descends from them.
func (x *index) withDependents(objects []*object.Object, counts func(*object.Object) bool) (all []*object.Object) {
	var start []link
	for _, o := range objects {
		if counts(o) {
			start = append(start, link{to: o})
		}
	}
	for _, found := range x.descend(start) {
		all = append(all, found.to)
	}
	return all
}

func (x *index) owned(owner object.Key, uid types.UID) []link {
	dependents := x.dependents[uid]
	links := make([]link, len(dependents))
	for i, dependent := range dependents {
		links[i] = link{to: dependent, via: owner}
	}
	return links
}

// SelectsCluster reports whether an add-on's spec.clusterSelector matches a Cluster: of its namespace, or of any if it is cluster-scoped.
func SelectsCluster(addon, cluster *object.Object) bool {
	isGlobal := addon.Meta.Namespace == ""
	if !isGlobal && addon.Meta.Namespace != cluster.Meta.Namespace {
		return false
	}
	selector := selectorAt(addon, "spec", "clusterSelector")
	if written := addon.Text("spec", "clusterSelector"); written != "" { // As the first version of Sveltos has it.
		selector, _ = labels.Parse(written) // It is nil with an error.
	}
	// The empty selector of a resource set, or of one for all namespaces, matches nothing. That of other add-ons matches all.
	return selector != nil && (!selector.Empty() || (!isGlobal && !addon.Is(object.ResourceSet))) && selector.Matches(labels.Set(cluster.Meta.Labels))
}
