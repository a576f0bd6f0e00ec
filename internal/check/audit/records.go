package audit

import (
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

func (a *auditor) records() (all []store.Listed) {
	for _, side := range a.sides() {
		all = append(all, slices.DeleteFunc(slices.Clone(side.Records), func(listed store.Listed) bool { return listed.Err != nil })...)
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
		if side != a.Source {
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
