// Package selection decides each object's fate, and says why. It is pure: it is given an Inventory of a
// cluster, and names in its Plan what more it has to see. The caller reads that, and selects again.
//
// Three ideas carry it. A Cluster's members are what descends from it, or shows that it belongs to it. A root is a class,
// a resource set, or an object with a move label. The needs of some objects are all that they refer to or are
// co-owned by. Members and roots are moved unless something that remains needs them; needs are shared.
package selection

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// Inventory is what has been read of a cluster.
type Inventory struct {
	Kinds   object.Kinds
	Objects map[object.Key]*object.Object
	// Namespace is the one that was listed in full, or "" for all.
	Namespace string
	// Absent are objects elsewhere that were looked for and not found.
	Absent sets.Set[object.Key]
	// Unreadable are the kinds that could not be listed.
	Unreadable sets.Set[schema.GroupKind]
}

// covers reports whether the listing would have shown the object.
func (inv *Inventory) covers(key object.Key) bool {
	return inv.Namespace == "" || key.Namespace == "" || key.Namespace == inv.Namespace
}

// Scope is what the user asked for, and what the move has already taken on.
type Scope struct {
	// Clusters are names, or namespace/name. With a Selector or without either, they pick the Clusters.
	Clusters []string
	Selector labels.Selector
	Include  sets.Set[schema.GroupKind]
	Abandon  sets.Set[schema.GroupKind]
	// Objects and Exclude hold the keys of --include and --exclude. One without a namespace stands for that name in any.
	Objects, Exclude sets.Set[object.Key]
	Profiles         profile.Set
	// WithNamespace also takes what makes a namespace usable. Namespaces are those for which it does so although they have no Cluster left.
	WithNamespace bool
	Namespaces    sets.Set[string]
	// Strict makes a problem of each doubt.
	Strict bool
	// OnlyCopies says that nothing leaves the source, as in a backup or a restore.
	OnlyCopies bool
	// Now tells whether a rollout is due.
	Now time.Time
	// LeftOut are spare roots that are not to be selected, and OnlyNeeded says that none is.
	LeftOut    []object.Key
	OnlyNeeded bool
	// Listed are the objects of an open move. They stay in it.
	Listed map[object.Key]Listed
	// FromBackup says that the inventory is a backup, which may be all that is left.
	FromBackup bool
	// FromDump says that another tool wrote that backup, so nothing shows that it has all that its source had.
	FromDump bool
	// Everything selects each object that belongs to no Cluster, unless the scope picks some Clusters.
	Everything bool
	// Fixed says that the pause is complete, so no more Clusters or roots are selected.
	Fixed bool
	// Committed says that it is too late to refuse.
	Committed bool
	// Resumed says that an earlier process may have deleted originals, which this one cannot know.
	Resumed bool
}

// Listed is what an open move knows of one of its objects.
type Listed struct {
	UID         types.UID
	Fate        object.Fate
	Cluster     object.Key
	MayLeave    bool
	OfNamespace bool
	// Annotated says that it has been given Cluster API's paused annotation, for a reason that may be gone by now.
	Annotated bool
	// Released says that the move has deleted it.
	Released bool
	// Lost says that its copy stands in for it, whatever has its name now.
	Lost bool
}

func (s Scope) narrows() bool { return len(s.Clusters) > 0 || s.Selector != nil }

// Excludes reports whether --exclude names an object.
func (s Scope) Excludes(key object.Key) bool {
	return hasKey(s.Exclude, key)
}

// Includes reports whether --include names an object.
func (s Scope) Includes(key object.Key) bool { return hasKey(s.Objects, key) }

func hasKey(keys sets.Set[object.Key], key object.Key) bool {
	return len(keys) > 0 && (keys.Has(key) || keys.Has(object.KeyOf(key.GroupKind(), "", key.Name)))
}

// Item is one object's fate.
type Item struct {
	*object.Object
	Fate   object.Fate
	Reason string
	// Cluster is the selected Cluster that the object is a member of, and Via the object that led to it.
	Cluster, Via object.Key
	// MayLeave says that a shared object is deleted from the source once nothing there needs it.
	MayLeave bool
	// InUse says that something which stays on the source needs it now.
	InUse bool
	// NeededBy are the selected Clusters that cannot do without the object.
	NeededBy []object.Key
	// OfNamespace says that only --with-namespace has brought it.
	OfNamespace bool
	// OfClass says that the object is a class, or one of a class's templates.
	OfClass bool
	// Traits are what the profiles say of its kind.
	Traits *profile.Traits
	// Pause stops the object's controller. It is zero where its Cluster's pause does that.
	Pause object.Pause
	// Referents are what it refers to.
	Referents []object.Key
	// Dangling are what it refers to, and does not exist.
	Dangling []object.Key
	// Pending says what work of its controller's is half done, or is "".
	Pending string
	// Lacks are the objects that a Cluster in a backup cannot do without, and that the backup does not have.
	Lacks []object.Key
	// SpareWith is the cluster-scoped root with which it comes along, if nothing selected needs it.
	SpareWith object.Key
	// AlsoServes are the remaining Clusters that use this class or add-on.
	AlsoServes []string
}

// IsMember reports whether the object moves with a Cluster.
func (item *Item) IsMember() bool { return item.Fate == object.Moved && !item.Cluster.IsZero() }

// PausesLast reports whether its provider must first see the Cluster's pause, to save the object's state.
func (item *Item) PausesLast() bool { return item.Traits.Exclusive || item.Traits.PauseLast }

// Acknowledges reports whether a Paused condition on it can be waited for. A template's controller may set that once, and never look again.
func (item *Item) Acknowledges() bool {
	return !item.Traits.NeverAcknowledges && (!item.Key().IsInert() || !item.Traits.Pause.IsZero())
}

// Unready says what a move would wait for before it takes the object, or "" if nothing.
func (item *Item) Unready() string { return unready(item.Object, item.Pending) }

// Missing returns those of Dangling that its Clusters cannot do without. An old MachineSet outlives its templates, and a Machine its bootstrap data.
func (item *Item) Missing() []object.Key {
	return slices.DeleteFunc(slices.Clone(item.Dangling), func(key object.Key) bool {
		isEssential := profile.IsClusterAPIs(key.Group) || (key.Is(object.Secret) && !item.Is(object.Machine))
		return !isEssential || len(item.NeededBy) == 0 || item.Terminating() || item.Is(object.MachineSet)
	})
}

// Leaves reports whether release would delete the object, as things are now.
func (item *Item) Leaves() bool { return item.Fate == object.Moved || (item.MayLeave && !item.InUse) }

// Plan is the result of a selection.
type Plan struct {
	// Items are the moved and shared objects.
	Items map[object.Key]*Item
	// Left are the objects that look related and stay.
	Left []Item
	// Namespaces are those that --with-namespace is about, and NamespaceObjects what stays there for want of it.
	Namespaces       sets.Set[string]
	NamespaceObjects []object.Key
	// Newcomers are the Clusters that the options select, and that came after the list was fixed.
	Newcomers []object.Key
	// IdleKinds are those of --include-kind that bring nothing along.
	IdleKinds []fault.Problem
	// Omitted are the essential objects that are missing or kept out, each with a Cluster that needs it.
	Omitted map[object.Key]object.Key
	// Bystanders are the objects that stay, and lose an owner.
	Bystanders []*object.Object
	// OutsideOwners are owners that do not come along, by UID. A copy keeps one that the target has under that name.
	OutsideOwners map[types.UID]object.Key
	Problems      []fault.Problem
	Warnings      []string
	Unseen        Unseen
	// References answers for the same inventory.
	References *References
}

// Sorted returns the items in the order of their keys.
func (p *Plan) Sorted() []*Item {
	items := make([]*Item, 0, len(p.Items))
	for _, key := range object.SortedKeys(p.Items) {
		items = append(items, p.Items[key])
	}
	return items
}

// UnknownClusters returns the problems of the names in the scope that match no Cluster.
func (p *Plan) UnknownClusters() []fault.Problem {
	return slices.DeleteFunc(slices.Clone(p.Problems), func(problem fault.Problem) bool { return problem.Rule != RuleUnknownCluster })
}

// Unseen is what the caller must still read before it selects again. The result is final once there is nothing.
type Unseen struct {
	// Objects are to be read whole.
	Objects sets.Set[object.Key]
	// Everywhere are kinds to be listed in all namespaces.
	Everywhere sets.Set[schema.GroupKind]
	// Whole are kinds to be listed with their bodies.
	Whole sets.Set[schema.GroupKind]
}

// Select decides the fate of every object in the inventory.
func Select(inventory *Inventory, scope Scope) *Plan {
	s := newSelector(inventory, scope)
	s.pickClusters()
	s.takeMembers()
	s.takeRoots()
	s.keepListed()
	s.takeIncluded()
	s.takeNeeds()
	leftOut := s.takeSpares()
	s.takeNamespaces()
	s.takeRest(leftOut)
	s.keepMembers()
	s.shareWithRemaining()
	s.annotate()
	s.findEssentials()
	s.requireSecrets()
	s.noteGaps()
	s.findBystanders()
	s.checkDependents(s.checkSupported())
	s.checkPools()
	s.checkHosts()
	s.checkItems()
	s.checkRelated()
	s.noteSpareCredentials()
	s.noteLeft()
	s.plan.IdleKinds = s.idleKinds(s.taken)
	s.plan.Unseen, s.plan.References = s.unseen, s.References
	s.known = map[*object.Object]*pointers{} // The plan outlives the selection, and a large fleet has many.
	return s.plan
}
