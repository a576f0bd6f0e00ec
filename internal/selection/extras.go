package selection

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// RuleUnknownObject is the rule that a name given with --include breaks when it matches nothing.
const RuleUnknownObject = "unknown-object"

// takeIncluded adds what --include names. It stays on the source too, unless it cannot be on both sides.
func (s *selector) takeIncluded() {
	if s.scope.Fixed {
		return
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.scope.Objects), object.Key.Compare) {
		matches := slices.DeleteFunc(slices.Clone(s.byName[key.Name]), func(o *object.Object) bool {
			return o.Key() != key && (key.Namespace != "" || !o.Is(key.GroupKind()) || !s.covers(o.Key()))
		})
		if len(matches) == 0 && !s.covers(key) && !s.Absent.Has(key) {
			s.unseen.Objects.Insert(key)
		} else if len(matches) == 0 {
			s.problem(RuleUnknownObject, key.String(), "--include names it, and the source has no such object", "correct the name, or give it as Kind/namespace/name")
		}
		for _, o := range matches {
			s.takeOneIncluded(link{to: o, reason: "named by --include"})
		}
	}
}

func (s *selector) takeOneIncluded(found link) {
	switch o := found.to; {
	case s.taken(o):
	case s.whySkipped(o) != "":
		s.problem(RuleUnsupported, o.Key().String(), s.whySkipped(o), "take it out of --include, or override its kind in a profile")
	case !s.isCommon(o) && !s.isShareable(o):
		s.problem(RuleExclusive, o.Key().String(), "it belongs to "+s.memberOf[o][0].String()+", which stays", "select that Cluster, or take it out of --include")
	case s.isHost(o):
		s.takeCommon([]link{found}, object.Key{})
	default:
		s.take(found, object.Shared, object.Key{})
	}
}

// takeSpares adds to a whole namespace the cluster-scoped roots that it does not need, as clusterctl does, with their own needs.
// It returns what has been left out of those.
func (s *selector) takeSpares() (leftOut sets.Set[*object.Object]) {
	leftOut = sets.New[*object.Object]()
	if s.scope.narrows() || s.scope.Fixed {
		return leftOut
	}
	for _, root := range s.roots {
		isListed := s.scope.Listed[root.Key()].UID == root.Meta.UID
		if root.Meta.Namespace != "" || (s.taken(root) && !isListed) || !s.travels(root) || s.isHost(root) {
			continue
		}
		walk, isWanted := search{index: s.index, login: func(link) {}}, !s.scope.OnlyNeeded && !slices.Contains(s.scope.LeftOut, root.Key())
		if isWanted {
			walk.unmet = s.noteUnmet
		} else if s.scope.OnlyNeeded && !isListed {
			s.warnf("%s is left out: no selected Cluster needs it, and a permission or a provider is missing for such objects", root.Key())
		}
		for _, found := range append([]link{s.asRoot(root)}, walk.needs([]*object.Object{root})...) {
			if !isWanted {
				leftOut.Insert(found.to)
			} else if !s.taken(found.to) {
				s.take(found, object.Shared, object.Key{})
				s.plan.Items[found.to.Key()].SpareWith = root.Key()
			}
		}
		if !isWanted && !isListed {
			s.leave(root, "no selected Cluster needs it, and it cannot be copied")
		}
	}
	return leftOut
}

// takeRest adds the remaining objects of a backup. They were backed up, so something needed them.
func (s *selector) takeRest(leftOut sets.Set[*object.Object]) {
	for _, o := range s.sorted {
		if s.scope.Everything && !s.scope.narrows() && s.isCommon(o) && s.travels(o) && !leftOut.Has(o) {
			s.take(link{to: o, reason: "in the backup"}, object.Shared, object.Key{})
		}
	}
}

// noteSpareCredentials names each credential that travels only for its label.
func (s *selector) noteSpareCredentials() {
	if len(s.scope.Listed) > 0 {
		return
	}
	for _, item := range s.plan.Sorted() {
		forItsLabel := !item.SpareWith.IsZero() || (item.Fate == object.Moved && item.Cluster.IsZero() && s.isRoot(item.Object))
		if forItsLabel && item.Key().IsCredential() && len(item.NeededBy) == 0 && !s.scope.Everything {
			s.warnf("%s is a credential that no selected Cluster needs, and travels all the same (%s); keep it back with --exclude", item.Key(), item.Reason)
		}
	}
}
