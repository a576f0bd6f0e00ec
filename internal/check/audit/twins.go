package audit

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// twinOn returns the target's object that stands for one of the source, or nil, and how it has come there.
func (a *auditor) twinOn(target *Side, key object.Key) (*object.Object, selection.Relocation) {
	return target.findBy(a.homesOn(target, key.Namespace), key)
}

func (s *Side) findBy(ways []selection.Relocation, key object.Key) (*object.Object, selection.Relocation) {
	for _, way := range ways {
		if twin := s.find(way.Key(key)); twin != nil {
			return twin, way
		}
	}
	return nil, selection.Relocation{}
}

// homesOn returns the ways that a namespace's Clusters have taken to a target. Where they went to another namespace, its namesake is a stranger's.
func (a *auditor) homesOn(target *Side, namespace string) []selection.Relocation {
	if target.homes == nil {
		target.homes = map[string][]selection.Relocation{}
		departures := a.Source.departures()
		for _, key := range object.SortedKeys(departures) {
			d := departures[key]
			if way := (selection.Relocation{From: key.Namespace, To: d.ToNamespace}); string(d.To) == target.ID && !slices.Contains(target.homes[key.Namespace], way) {
				target.homes[key.Namespace] = append(target.homes[key.Namespace], way)
			}
		}
	}
	if homes := target.homes[namespace]; len(homes) > 0 && a.Relocation.To == "" {
		return homes
	}
	return a.waysTo(target)
}

// waysTo returns the changes of namespace that the options or the source's records know for a target.
func (a *auditor) waysTo(target *Side) []selection.Relocation {
	if target.ways == nil {
		target.ways = []selection.Relocation{a.Relocation}
		for _, listed := range a.Source.Records {
			if listed.Err != nil || listed.Selection.ToNamespace == "" || string(listed.Target.ID) != target.ID {
				continue
			}
			if way := attempt.RelocationOf(listed.Selection); !slices.Contains(target.ways, way) {
				target.ways = append(target.ways, way)
			}
		}
	}
	return target.ways
}

// twinOf returns whatever may stand for an object on the target that is being checked.
func (a *auditor) twinOf(key object.Key) *object.Object {
	twin, _ := a.Target.findBy(a.waysTo(a.Target), key)
	return twin
}

// stopped are the fields by which a user stops the source's object, or which its control plane fills in.
var stopped = []string{"spec.replicas", "spec.suspend", "spec.paused", "secrets"}

// compare says whether a target has an object of the source, and what that lacks of its content.
// What the target adds is taken for a default, but not where it may change who gets in.
func (a *auditor) compare(target *Side, key object.Key) (isThere bool, differences []object.Difference) {
	twin, way := a.twinOn(target, key)
	if twin == nil || twin.Terminating() {
		return false, nil
	}
	ours, theirs := a.Source.whole(key), target.whole(twin.Key())
	if ours == nil || theirs == nil {
		return true, nil
	}
	differences = transfer.ContentDifferences(target.References.Kinds, nil, way.Apply(ours, a.Source.References), theirs)
	isExact := key.IsData() || key.IsCredential() || slices.Contains(selection.NamespaceKinds, key.GroupKind())
	if isIdle(theirs) && !isIdle(ours) {
		return true, differences
	}
	return true, slices.DeleteFunc(differences, func(d object.Difference) bool {
		return strings.HasPrefix(d.Path, "metadata.") || slices.Contains(stopped, d.Path) || (d.Change == object.Added && !isExact)
	})
}

func isIdle(o *object.Object) bool {
	replicas, isScaled := object.Field[int64](o, "spec", "replicas")
	return (isScaled && replicas == 0) || o.True("spec", "suspend") || o.True("spec", "paused")
}

// shortfall says why none of the targets stands in for an object of the source, and under which code. It is "" if one does.
func (a *auditor) shortfall(targets []*Side, key object.Key, rule, lacking string) (_, cause string) {
	for _, target := range targets {
		if isThere, differences := a.compare(target, key); isThere && len(differences) == 0 {
			return "", ""
		} else if isThere {
			rule, lacking = RuleNamesake, a.nameOf(target)+" has another of its name ("+object.Summarize(differences)+")"
		}
	}
	return rule, lacking
}

func (a *auditor) nameOf(target *Side) string {
	if len(a.Targets) > 1 {
		return "the target at " + target.Server
	}
	return "the target"
}

// originsOf returns the keys that an object of a target may have had on the source.
func (a *auditor) originsOf(target *Side, key object.Key) (origins []object.Key) {
	for _, way := range a.waysTo(target) {
		if origin := way.Back().Key(key); !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	return origins
}

// tenantsOn returns the source's namespaces whose Clusters or classes are on a side.
func (a *auditor) tenantsOn(side *Side) sets.Set[string] {
	namespaces := sets.New[string]()
	for _, o := range slices.Concat(side.Clusters, side.Needed, side.Unused) {
		isTenants := o.Is(object.Cluster) || (o.Is(object.ClusterClass) && a.Users != nil)
		if !isTenants || selection.IsSystemNamespace(o.Meta.Namespace) {
			continue
		}
		if side == a.Source {
			namespaces.Insert(o.Meta.Namespace)
			continue
		}
		for _, origin := range a.originsOf(side, o.Key()) {
			namespaces.Insert(origin.Namespace)
		}
	}
	return namespaces
}
