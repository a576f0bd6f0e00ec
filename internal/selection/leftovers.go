package selection

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

func (s *selector) noteOwner(item *Item, reference metav1.OwnerReference) {
	kind, owner := object.OwnerKind(reference), s.byUID[reference.UID]
	key := object.KeyOf(kind, item.Meta.Namespace, reference.Name)
	if !s.Kinds[kind].Namespaced {
		key.Namespace = ""
	}
	if owner != nil && owner.Is(object.ClusterClass) && item.Cluster.IsZero() {
		item.OfClass = true
	}
	if owner != nil && s.whySkipped(owner) != "" {
		s.skip(owner, s.whySkipped(owner))
	}
	// A Cluster of the same name on the target is a different one. As an owner, its deletion would garbage-collect the copy.
	isListed := s.scope.Listed[key].UID == reference.UID
	if !isListed && kind != object.Cluster && (owner == nil || (!s.taken(owner) && s.isCommon(owner))) {
		s.plan.OutsideOwners[reference.UID] = key
	}
}

// survives reports whether an object keeps an owner once the deleted ones are gone.
func (x *index) survives(o *object.Object, deleted func(*object.Object) bool) bool {
	return slices.ContainsFunc(o.Meta.OwnerReferences, func(reference metav1.OwnerReference) bool {
		if owner := x.byUID[reference.UID]; owner != nil {
			return !deleted(owner) && !x.scope.Abandon.Has(owner.Kind.GroupKind())
		}
		kind, served := x.Kinds[object.OwnerKind(reference)]
		return served && !kind.Namespaced && !kind.Custom // Such owners, a Node for one, are not listed.
	})
}

// checkDependents refuses to leave an object to the garbage collector, unless the user has said so.
// It gives no advice for a Cluster that is refused anyway: following that would lose data.
func (s *selector) checkDependents(refused sets.Set[object.Key]) {
	seen := sets.New[types.UID]()
	for _, item := range s.plan.Sorted() {
		for _, dependent := range s.dependents[item.Meta.UID] {
			if item.Fate != object.Moved || s.taken(dependent) || seen.Has(dependent.Meta.UID) || refused.Has(item.Cluster) {
				continue
			}
			seen.Insert(dependent.Meta.UID)
			key, kind := dependent.Key(), dependent.Kind.GroupKind()
			remedy := fmt.Sprintf("move it with --include-kind %s, or give it up with --abandon-kind %s", kind, kind)
			switch {
			case s.scope.Abandon.Has(kind):
				s.leave(dependent, "abandoned: the garbage collector deletes it with "+item.Key().String())
				continue
			case s.whySkipped(dependent) != "":
				s.skip(dependent, s.whySkipped(dependent))
				continue
			case s.replacesListed(dependent):
				s.leave(dependent, "it has taken the name of an original during the move")
				continue
			case s.survives(dependent, s.isMoved):
				s.leave(dependent, "owned by "+item.Key().String()+", and by something that stays")
				continue
			case s.scope.Excludes(key):
				remedy = "take it out of --exclude, or remove its owner reference"
			case key.Is(object.Cluster):
				remedy = "select that Cluster too"
			}
			s.problem("lost-dependent", key.String(), "the garbage collector would delete it with its owner "+item.Key().String(), remedy)
		}
	}
}

// noteLeft names the objects that a user might expect to move.
func (s *selector) noteLeft() {
	for _, o := range s.sorted {
		if s.scope.Excludes(o.Key()) && !s.taken(o) {
			s.leave(o, "named by --exclude")
		}
	}
	for _, root := range s.roots {
		if !s.taken(root) && s.isCommon(root) && s.isLocal(root) {
			s.leave(root, cmp.Or(s.whySkipped(root), "no selected Cluster uses it"))
		}
	}
	for _, why := range slices.Sorted(maps.Keys(s.skipped)) {
		if !s.scope.Committed {
			s.warnf("left on the source, because %s: %s", why, List(s.skipped[why]))
		}
	}
}

// skip leaves an object that a profile keeps back, with its dependents.
func (s *selector) skip(o *object.Object, why string) {
	if s.taken(o) || s.left.Has(o.Key()) {
		return
	}
	s.leave(o, why)
	s.skipped[why] = append(s.skipped[why], o.Key())
	for _, dependent := range s.dependents[o.Meta.UID] {
		if !dependent.Is(object.Cluster) && s.isCommon(dependent) {
			s.skip(dependent, why)
		}
	}
}

// leave keeps the first reason that it is given for an object.
func (s *selector) leave(o *object.Object, reason string) {
	if !s.left.Has(o.Key()) {
		s.left.Insert(o.Key())
		s.plan.Left = append(s.plan.Left, Item{Object: o, Fate: object.Left, Reason: reason})
	}
}
