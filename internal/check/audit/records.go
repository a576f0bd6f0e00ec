package audit

import (
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

func (a *auditor) records() (all []store.Listed) {
	for _, side := range []*Side{a.Source, a.Target} {
		if side != nil {
			all = append(all, slices.DeleteFunc(slices.Clone(side.Records), func(listed store.Listed) bool { return listed.Err != nil })...)
		}
	}
	return all
}

func (a *auditor) isOpen(move string) bool {
	return slices.ContainsFunc(a.records(), func(listed store.Listed) bool { return listed.Name == move && listed.IsOpen() })
}

// awaitsWaking reports whether a record is that of a restore which has done its work. An audit belongs before its unpause.
func awaitsWaking(listed store.Listed) bool {
	return listed.Err == nil && request.ModeOfName(listed.Name) == request.Restore && listed.Phase == plan.Verified && !listed.Mending
}

// restoreHolding returns the name of such a restore that has brought this Cluster, or "".
func (a *auditor) restoreHolding(cluster object.Key) string {
	for _, listed := range a.Target.Records {
		if awaitsWaking(listed) && listed.Entries[originalOf(listed, cluster)] != nil {
			return listed.Name
		}
	}
	return ""
}

func originalOf(listed store.Listed, copied object.Key) object.Key {
	if copied.Namespace == listed.Selection.ToNamespace {
		copied.Namespace = listed.Selection.Namespace
	}
	return copied
}

func (a *auditor) checkRecords(side *Side, name string) {
	for _, listed := range side.Records {
		switch {
		case listed.Err != nil:
			a.note(RuleNotAudited, "a record on the "+name, listed.Err.Error(), "")
		case listed.IsOpen() && (a.Source != nil || !awaitsWaking(listed)) && a.concerns(side, listed):
			a.note(RuleOpen, "move "+listed.Name, "it is open, in phase "+string(listed.Phase), "`pivot status` says how to finish or undo it")
		}
	}
}

// concerns reports whether a move has a Cluster that the audit is about.
func (a *auditor) concerns(side *Side, listed store.Listed) bool {
	for key := range listed.Entries {
		if side == a.Target {
			key = attempt.RelocationOf(listed.Selection).Key(key)
		}
		if key.Is(object.Cluster) && side.picks(key) {
			return true
		}
	}
	return a.Users != nil
}

// picks reports whether the options mean a Cluster. Of one that is gone, no label can be matched.
func (s *Side) picks(cluster object.Key) bool {
	namespace, scope := s.References.Namespace, s.Scope
	switch {
	case (namespace != "" && cluster.Namespace != namespace) || scope.Excludes(cluster):
		return false
	case scope.Selector != nil:
		return slices.ContainsFunc(s.Clusters, func(picked *object.Object) bool { return picked.Key() == cluster })
	}
	return len(scope.Clusters) == 0 || slices.Contains(scope.Clusters, cluster.Name) || slices.Contains(scope.Clusters, cluster.Path())
}

// checkArrivals finds the Clusters that should be on the target, and are on neither side.
func (a *auditor) checkArrivals() {
	target, before := a.Target, len(a.result.Findings)
	named := map[object.Key]bool{}
	expect := func(original, key object.Key, why string) {
		if target.find(key) == nil && a.Source.find(original) == nil && !named[key] && !a.hasMovedOn(key) {
			named[key] = true
			a.found(RuleMissing, key, why+", and the target lacks it", "restore it from a backup, or accept that it is gone with --exclude Cluster/"+key.Path())
		}
	}
	for _, listed := range a.records() {
		for _, original := range object.SortedKeys(listed.Entries) {
			key := attempt.RelocationOf(listed.Selection).Key(original)
			if key.Is(object.Cluster) && (listed.Phase == plan.Done || awaitsWaking(listed)) && string(listed.Target.ID) == target.ID && target.picks(key) {
				expect(original, key, "move "+listed.Name+" brought it")
			}
		}
	}
	if a.Plan != nil {
		for _, original := range a.Plan.Clusters() {
			if key := a.Relocation.Key(original); target.Scope.Selector != nil || target.picks(key) {
				expect(original, key, "the plan moves it")
				// With a verdict, it is a leftover.
				if a.Users == nil && target.find(key) == nil && a.Source.find(original) != nil {
					a.found(RuleMissing, key, "the plan moves it, and it is still on the source", "move it")
				}
			}
		}
	}
	for _, name := range target.Scope.Clusters {
		isMeant := func(key object.Key) bool { return key.Name == name || key.Path() == name }
		if !slices.ContainsFunc(target.Clusters, func(cluster *object.Object) bool { return isMeant(cluster.Key()) }) && !slices.ContainsFunc(object.SortedKeys(named), isMeant) {
			a.note(RuleMissing, "Cluster "+name, "--cluster names it, and the target lacks it", "check the name, or move it")
		}
	}
	isAllOnSource := a.Users != nil && len(a.Source.Clusters) > 0
	if len(target.Clusters) == 0 && len(a.result.Findings) == before && !a.MayBeEmpty && !isAllOnSource {
		a.note(RuleMissing, "the target", "it has no Cluster that the options select", "check --to-kubeconfig and --namespace, or accept it with --allow "+config.AllowEmpty)
	}
}

// hasMovedOn reports whether a later move has taken a Cluster from the target.
func (a *auditor) hasMovedOn(cluster object.Key) bool {
	return slices.ContainsFunc(a.Target.Records, func(listed store.Listed) bool {
		return listed.Err == nil && !listed.Mirror && listed.Phase == plan.Done && string(listed.Source.ID) == a.Target.ID &&
			string(listed.Target.ID) != a.Target.ID && listed.Entries[cluster] != nil
	})
}

// placesOf returns the keys that an object of the source may have on the target.
func (a *auditor) placesOf(key object.Key) []object.Key {
	places := []object.Key{a.Relocation.Key(key)}
	for _, listed := range a.Source.Records {
		if listed.Err == nil && listed.Selection.ToNamespace != "" && a.Target != nil && string(listed.Target.ID) == a.Target.ID {
			places = append(places, attempt.RelocationOf(listed.Selection).Key(key))
		}
	}
	return places
}

// twinOf returns the target's object that stands for one of the source, or nil.
func (a *auditor) twinOf(key object.Key) *object.Object {
	for _, place := range a.placesOf(key) {
		if twin := a.Target.find(place); twin != nil {
			return twin
		}
	}
	return nil
}
