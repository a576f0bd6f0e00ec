package selection

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// selector builds one Plan.
type selector struct {
	*index
	plan *Plan
	// itemOf is the plan's Items again, by a key that is quicker to look up.
	itemOf map[*object.Object]*Item
	// left holds the keys of the plan's Left, and skipped the objects that a profile keeps back, by its reason.
	left    sets.Set[object.Key]
	skipped map[string][]object.Key
	// neededByRemaining are the objects that something which stays on the source needs.
	neededByRemaining sets.Set[*object.Object]
}

func newSelector(inventory *Inventory, scope Scope) *selector {
	return &selector{
		index: newIndex(inventory, scope), itemOf: map[*object.Object]*Item{}, left: sets.New[object.Key](), skipped: map[string][]object.Key{},
		neededByRemaining: sets.New[*object.Object](),
		plan:              &Plan{Items: map[object.Key]*Item{}, OutsideOwners: map[types.UID]object.Key{}, Omitted: map[object.Key]object.Key{}},
	}
}

func (s *selector) take(found link, fate object.Fate, cluster object.Key) {
	if o := found.to; !s.taken(o) {
		s.itemOf[o] = &Item{Object: o, Fate: fate, Reason: found.why(), Via: found.via, Cluster: cluster, Traits: s.traits(o)}
		s.plan.Items[o.Key()] = s.itemOf[o]
	}
}

func (s *selector) taken(o *object.Object) bool { return s.itemOf[o] != nil }

func (s *selector) isMoved(o *object.Object) bool {
	return s.taken(o) && s.itemOf[o].Fate == object.Moved
}

func (s *selector) isRemaining(cluster *object.Object) bool { return !s.taken(cluster) }

// isLocal reports whether an object is in a namespace that the move takes from.
func (x *index) isLocal(o *object.Object) bool { return o.Meta.Namespace != "" && x.covers(o.Key()) }

func (s *selector) pickClusters() {
	var names []string
	unmatched := sets.New(s.scope.Clusters...)
	for _, cluster := range s.clusters {
		key := cluster.Key()
		if !s.isLocal(cluster) {
			continue
		}
		names = append(names, key.Path())
		unmatched.Delete(key.Name, key.Path())
		listed, isListed := s.scope.Listed[key]
		reason := s.whyPicked(cluster)
		switch {
		case isListed && listed.UID == cluster.Meta.UID:
			s.take(link{to: cluster, reason: "selected when the move began"}, object.Moved, key)
		case isListed || reason == "":
		case s.scope.Fixed:
			s.plan.Newcomers = append(s.plan.Newcomers, key)
		case len(s.scope.Listed) > 0 && cluster.Unprovisioned() != "":
			s.plan.Warnings = append(s.plan.Warnings, key.String()+" appeared during the pause and is not provisioned, so it stays on the source")
		default:
			s.take(link{to: cluster, reason: reason}, object.Moved, key)
		}
	}
	if len(s.scope.Listed) > 0 {
		return
	}
	remedy := "there is no Cluster there"
	if len(names) > 0 {
		remedy = "the Clusters there are " + strings.Join(names, ", ")
	}
	for _, name := range sets.List(unmatched) {
		s.problem(RuleUnknownCluster, "Cluster "+name, "the source has no Cluster of that name", remedy)
	}
}

// RuleUnknownCluster is the rule that a name given with --cluster breaks when it matches nothing.
const RuleUnknownCluster = "unknown-cluster"

func (s *selector) whyPicked(cluster *object.Object) string {
	switch key := cluster.Key(); {
	case s.scope.Excludes(key):
		return ""
	case !s.scope.narrows():
		return "in the namespace"
	case slices.Contains(s.scope.Clusters, key.Name) || slices.Contains(s.scope.Clusters, key.Path()):
		return "named by --cluster"
	case s.scope.Selector != nil && s.scope.Selector.Matches(labels.Set(cluster.Meta.Labels)):
		return "matches --selector"
	}
	return ""
}

func (s *selector) takeMembers() {
	for _, cluster := range s.plan.Sorted() {
		for _, member := range s.members[cluster.Cluster] {
			s.take(member, object.Moved, cluster.Cluster)
		}
	}
}

// takeRoots adds what a whole namespace has besides its Clusters.
func (s *selector) takeRoots() {
	if s.scope.narrows() || s.scope.Fixed {
		return
	}
	var local []link
	for _, root := range s.roots {
		if s.isLocal(root) {
			local = append(local, s.asRoot(root))
		}
	}
	s.takeCommon(local, object.Key{})
}

func (x *index) asRoot(root *object.Object) link {
	return link{to: root, reason: cmp.Or(x.moveLabel(root), "every "+root.Kind.Kind+" moves with its namespace")}
}

// takeCommon moves the objects and their dependents, except those that are members of a Cluster.
func (s *selector) takeCommon(start []link, cluster object.Key) {
	start = slices.DeleteFunc(start, func(found link) bool { return !s.isCommon(found.to) || !s.travels(found.to) })
	for _, found := range s.descend(start) {
		if s.isCommon(found.to) {
			s.take(found, object.Moved, cluster)
		}
	}
}

// keepListed keeps an open move's objects in it, and adds their new dependents, also where the owner is deleted already.
func (s *selector) keepListed() {
	for _, key := range object.SortedKeys(s.scope.Listed) {
		listed, o := s.scope.Listed[key], s.Objects[key]
		if o == nil && !s.covers(key) && !s.Absent.Has(key) {
			s.unseen.Objects.Insert(key)
		}
		if o != nil && o.Meta.UID == listed.UID && !s.scope.Excludes(key) {
			s.take(link{to: o, reason: "selected when the move began"}, listed.Fate, listed.Cluster)
			// It stays shared even if another move has since removed the other owning Cluster: the copy may still serve that Cluster.
			if listed.Fate == object.Shared {
				item := s.plan.Items[key]
				item.Fate, item.MayLeave, item.OfNamespace = object.Shared, listed.MayLeave, listed.OfNamespace
			}
		}
		if listed.Fate == object.Moved {
			s.takeCommon(slices.DeleteFunc(s.owned(key, listed.UID), func(found link) bool { return s.taken(found.to) }), listed.Cluster)
		}
	}
}

func (s *selector) takeNeeds() {
	var given []*object.Object
	for _, item := range s.plan.Sorted() {
		// A need that is listed is found again, and only the way to it tells whether it is a secret store.
		if s.scope.Listed[item.Key()].Fate != object.Shared || !s.isCommon(item.Object) || s.scope.Includes(item.Key()) {
			given = append(given, item.Object)
		}
	}
	underRoot := sets.New(s.withDependents(s.roots, s.isLocal)...)
	var logins []link
	walk := search{index: s.index, bySelector: true, unmet: s.noteUnmet, login: func(login link) { logins = append(logins, login) }}
	for _, found := range walk.needs(given) {
		if !s.taken(found.to) {
			s.take(found, object.Shared, object.Key{})
			// A root or its dependent is deleted with the last Cluster that needs it, as in a move of the whole namespace.
			s.plan.Items[found.to.Key()].MayLeave = underRoot.Has(found.to) && !found.namesake
		}
	}
	for _, login := range logins {
		if !s.taken(login.to) && !s.scope.Committed {
			s.leave(login.to, "the login of "+login.via.String()+", which belongs to the management cluster")
			s.warnf("%s is the login of %s, and stays on the source; give the target its own", login.to.Key(), login.via)
		}
	}
}

// shareWithRemaining keeps on the source whatever the remaining Clusters, roots and hosts own or need.
func (s *selector) shareWithRemaining() {
	remaining := s.membersOf(s.isRemaining)
	for _, root := range s.roots {
		if !s.taken(root) && s.isCommon(root) {
			remaining = append(remaining, root)
		}
	}
	if !s.scope.Fixed { // After the pause, shared objects stay shared, so the costly reading of other namespaces is skipped.
		remaining = append(remaining, s.foreignUsers()...)
	}
	share := func(o *object.Object, why string) {
		item := s.itemOf[o]
		if item == nil || item.Traits.Exclusive {
			return
		}
		item.InUse = true
		if item.Fate == object.Moved {
			item.Fate, item.MayLeave, item.Reason = object.Shared, true, item.Reason+"; "+why
		}
	}
	for _, o := range remaining {
		share(o, "a Cluster that stays owns it too")
	}
	ofSpareHosts := s.withDependents(s.hosts, func(host *object.Object) bool { return !s.taken(host) && s.isCommon(host) })
	for _, o := range ofSpareHosts {
		share(o, "a host that stays owns it too")
	}
	for _, found := range (search{index: s.index, bySelector: true}).needs(slices.Concat(remaining, ofSpareHosts)) {
		s.neededByRemaining.Insert(found.to)
		share(found.to, found.via.String()+" stays and needs it")
	}
}

// annotate adds to each item what the steps must know of it, and asks for all that is to be copied.
func (s *selector) annotate() {
	for _, item := range s.plan.Sorted() {
		s.read(item.Object)
		key, via := item.Key(), s.plan.Items[item.Via]
		if key.Namespace == "" {
			s.unseen.Everywhere.Insert(object.Secret) // An identity owns its Secret in its provider's namespace.
		}
		item.Pause, item.Pending = s.pauseOf(item), s.pending(item.Object)
		item.OfClass = key.Is(object.ClusterClass) || (via != nil && via.Is(object.ClusterClass) && item.Cluster.IsZero())
		for _, pointer := range s.needsOf(item.Object) {
			item.Referents = append(item.Referents, pointer.to)
		}
		for _, reference := range item.Meta.OwnerReferences {
			s.noteOwner(item, reference)
		}
		if item.Pause.IsZero() || !s.servesMany(item.Object) {
			continue
		}
		for _, cluster := range s.clusters {
			if s.isRemaining(cluster) && (cluster.Class() == key || (isAddon(item.Object) && SelectsCluster(item.Object, cluster))) {
				item.AlsoServes = append(item.AlsoServes, cluster.Key().Path())
			}
		}
	}
}

// pauseOf returns the pause of an object that its Cluster's does not stop. Without a profile, that is Cluster API's annotation.
func (s *selector) pauseOf(item *Item) object.Pause {
	key := item.Key()
	// A controller looks for the one Cluster that a template names, which need not be on the same side.
	isSharedTemplate := item.Fate == object.Shared && strings.HasSuffix(key.Kind, "Template") && profile.IsClusterAPIs(key.Group) &&
		(len(item.Meta.Finalizers) > 0 || item.Has("spec", "clusterName"))
	isRelease := !item.Cluster.IsZero() && !key.IsData() && slices.ContainsFunc(item.Meta.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return s.byUID[owner.UID] != nil && isAddon(s.byUID[owner.UID])
	})
	switch {
	case !item.Traits.Pause.IsZero():
		return item.Traits.Pause
	case s.scope.Listed[key].Annotated, isAddon(item.Object), isRelease, isSharedTemplate, s.isPool(key):
		return object.AnnotationPause
	}
	return object.Pause{}
}

func (s *selector) problem(rule, subject, cause, remedy string) {
	s.plan.Problems = append(s.plan.Problems, fault.Problem{Rule: rule, Object: subject, Cause: cause, Remedy: remedy})
}
