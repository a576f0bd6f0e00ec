package audit

import (
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

func (a *auditor) checkBothSides() {
	const stopOne = "pause it on one side at once, and delete nothing until you know which side is right"
	for _, cluster := range a.Source.withExcluded() {
		switch twin := a.twinOf(cluster.Key()); {
		case twin == nil:
		case !isPaused(cluster) && !isPaused(twin):
			a.note(RuleBothSides, cluster.Key().String(), "it is live on both sides, so two sets of controllers manage its machines", stopOne)
		case len(object.Holders(cluster)) == 0:
			a.warnings = append(a.warnings, cluster.Key().String()+" is on both sides, and only a pause keeps it from being live on both")
		}
	}
	for _, host := range a.Source.Hosts {
		if twin := a.twinOf(host.Key()); twin != nil && !a.Source.isStopped(host) && !a.Target.isStopped(twin) {
			a.found(RuleBothSides, host.Key(), "this host is live on both sides, so either may provision or wipe it", stopOne)
		}
	}
	for _, pool := range a.Source.Pools {
		twin := a.twinOf(pool.Key())
		if twin == nil || a.Source.isStopped(pool.Object) || a.Target.isStopped(twin) {
			continue
		}
		isUsedThere := slices.ContainsFunc(a.Target.Pools, func(other selection.Pool) bool { return other.Object == twin && other.InUse })
		if (pool.InUse && isUsedThere) || pool.Leaves {
			a.found(RuleBothSides, pool.Key(), "this address pool is live on both sides, so both may hand out the same address", "move all of its Clusters, or give each side a range of its own")
		} else {
			a.warnings = append(a.warnings, pool.Key().String()+" is on both sides; let only one of them draw addresses from it")
		}
	}
}

func (s *Side) isStopped(o *object.Object) bool {
	for name := range o.Meta.Annotations {
		if strings.HasSuffix(name, "/detached") { // Metal3 keeps such a host's record, and leaves the machine alone.
			return true
		}
	}
	if pause := s.Scope.Profiles.Of(o.Kind.GroupKind()).Pause; !pause.IsZero() {
		return pause.IsOn(o)
	}
	return isPaused(o)
}
