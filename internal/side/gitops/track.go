package gitops

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// State is what is known of a tool. The user's word can stand in for proof in the states before Busy.
type State int

// The states.
const (
	Stopped State = iota
	// Unproven says that nothing which pivot can see settles it.
	Unproven
	// Silent says that it is suspended, and that its controller has yet to confirm that.
	Silent
	// Busy says that it is suspended, and that a run which began before goes on.
	Busy
	Running
)

// Link is something that has to be stopped: a tracker, or what would start that again.
type Link struct {
	Name string
	// Tool is nil if there is nothing that pivot could suspend.
	Tool  *object.Object
	State State
	Why   string
}

// CanSuspend reports whether a write to the tool would stop it.
func (l Link) CanSuspend() bool { return l.State != Stopped && l.Tool != nil && !isSuspended(l.Tool) }

// Tracked are the selected objects that one tracker applies.
type Tracked struct {
	// Links begin with the tracker. Each further one would undo the suspension of an earlier one.
	Links []Link
	// Leaving would be deleted from the source, and Staying would not.
	Leaving, Staying []*selection.Item
}

// Name is the tracker's.
func (t *Tracked) Name() string { return t.Links[0].Name }

// Obstacles returns the links that keep the move from deleting. vouched says that the user has given their word.
// That does not count against a tool which is seen to run, if it would bring back part of a Cluster.
func (t *Tracked) Obstacles(vouched bool) []Link {
	isHarmful := slices.ContainsFunc(t.Leaving, func(item *selection.Item) bool { return item.IsMember() || item.Traits.Exclusive })
	return slices.DeleteFunc(slices.Clone(t.Links), func(link Link) bool {
		return len(t.Leaving) == 0 || link.State == Stopped || (vouched && (link.State < Busy || !isHarmful))
	})
}

// ByUnit splits what leaves by its Cluster. An object in no Cluster stands for itself.
func (t *Tracked) ByUnit() map[object.Key]*Tracked {
	units := map[object.Key]*Tracked{}
	for _, item := range t.Leaving {
		unit := cmp.Or(item.Cluster, item.Key())
		units[unit] = cmp.Or(units[unit], &Tracked{Links: t.Links})
		units[unit].Leaving = append(units[unit].Leaving, item)
	}
	return units
}

// IsStopped reports whether the tracker and all that would start it again have stopped.
func (t *Tracked) IsStopped() bool {
	return !slices.ContainsFunc(t.Links, func(link Link) bool { return link.State != Stopped })
}

// Track returns the trackers of a plan's objects, in order. objects are those that the plan was made from.
// Once the Clusters are paused, a shared object counts as staying: it is kept if its tracker has not stopped.
func (t *Tools) Track(plan *selection.Plan, objects map[object.Key]*object.Object, isPaused bool) []*Tracked {
	byTracker := map[tracker]*Tracked{}
	for _, item := range plan.Sorted() {
		for _, one := range t.trackersOf(item.Object, objects) {
			if byTracker[one] == nil {
				byTracker[one] = &Tracked{Links: t.chain(one, sets.New[*object.Object]())}
			}
			tracked := byTracker[one]
			if item.Fate == object.Moved || (item.Leaves() && !isPaused) {
				tracked.Leaving = append(tracked.Leaving, item)
			} else {
				tracked.Staying = append(tracked.Staying, item)
			}
		}
	}
	return slices.SortedFunc(maps.Values(byTracker), func(a, b *Tracked) int {
		return strings.Compare(a.Name()+a.Links[0].Why, b.Name()+b.Links[0].Why)
	})
}

// chain returns a tracker's link, and those of whatever would start it again. A Kustomization may well apply itself.
func (t *Tools) chain(one tracker, seen sets.Set[*object.Object]) []Link {
	link := Link{Name: one.name, Tool: one.tool, State: Unproven, Why: one.doubt}
	if one.tool == nil {
		return []Link{link}
	} else if seen.Has(one.tool) {
		return nil
	}
	seen.Insert(one.tool)
	if one.doubt == "" {
		link.State, link.Why = stateOf(one.tool)
	}
	return slices.Concat([]Link{link}, t.setsOf(one.tool, seen), t.parentsOf(one.tool, seen))
}

func stateOf(tool *object.Object) (State, string) {
	if isFlux(tool.Key()) {
		return fluxState(tool)
	}
	return applicationState(tool)
}

func (t *Tools) setsOf(application *object.Object, seen sets.Set[*object.Object]) (links []Link) {
	for _, owner := range application.Meta.OwnerReferences {
		key := object.KeyOf(object.OwnerKind(owner), application.Meta.Namespace, owner.Name)
		set := t.Objects[key]
		switch {
		case !key.Is(ApplicationSet):
		case set == nil:
			links = append(links, Link{Name: Describe(key), State: Unproven, Why: unseen})
		default:
			link := Link{Name: Describe(key), Tool: set}
			if link.State, link.Why = setState(set, application.Meta.Name); link.State == Unproven {
				link.Tool = nil
			}
			links = append(append(links, link), t.parentsOf(set, seen)...)
		}
	}
	return links
}

func (t *Tools) parentsOf(child *object.Object, seen sets.Set[*object.Object]) (links []Link) {
	for _, parent := range t.trackersOf(child, t.Objects) {
		undoes, isCertain := wouldUndo(parent, child)
		if !undoes {
			continue
		}
		above := t.chain(parent, seen)
		if len(above) > 0 && above[0].State == Running {
			above[0].Why = "it applies " + child.Key().String() + ", and would undo its suspension"
			if !isCertain {
				above[0].State, above[0].Why = Unproven, "it applies "+child.Key().String()+", and undoes its suspension if Git sets that field"
			}
		}
		links = append(links, above...)
	}
	return links
}

// wouldUndo says whether a parent that runs may take back the suspension of a child. Git cannot be seen, but the child shows much of it.
func wouldUndo(parent tracker, child *object.Object) (undoes, isCertain bool) {
	owners := object.Writers(child.Meta.ManagedFields, strings.Join(switchOf(child), "."))
	byKustomize := parent.tool != nil && parent.tool.Is(Kustomization)
	bySet := parent.tool != nil && parent.tool.Is(ResourceSet)
	applied, isKnown := lastApplied(child)
	showsGit := isKnown && parent.tool != nil && parent.tool.Is(Application)
	replaced, isOurs := replacedValue(child)
	switch {
	case byKustomize && optsOut(child), isOurs && replaced == nil, isSuspended(child) && anyOf(owners, appliers...):
		return false, false
	case showsGit:
		return switchValue(applied) != nil && !isSuspended(applied), !parent.tool.Has("spec", "ignoreDifferences")
	case (byKustomize || bySet) && isSuspended(child) && anyOf(owners, "kubectl"): // Flux takes kubectl's fields over, and then removes them.
		return true, true
	case child.Is(ApplicationSet):
		return len(owners) > 0, false
	}
	return true, !isSuspended(child) && anyOf(owners, appliers...)
}
