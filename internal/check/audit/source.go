package audit

import (
	"maps"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/check/breakage"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// checkSource lists all that is left of Cluster API, and what uses it.
func (a *auditor) checkSource() {
	source, listed := a.Source, map[object.Key]bool{}
	list := func(one report.Leftover) {
		if !listed[one.Key] {
			listed[one.Key] = true
			a.result.Leftovers = append(a.result.Leftovers, one)
		}
	}
	for _, cluster := range source.withExcluded() {
		key, members := cluster.Key(), source.Members[cluster.Key()]
		cause, remedy := "it is still on the source, with "+report.Count(len(members), "object"), "move it"
		if a.twinOf(key) != nil {
			remedy = "the target has one of its name too, so see `pivot status` before you delete either"
		}
		a.note(RuleLeftover, key.String(), cause, remedy)
		list(report.Leftover{Key: key, Blocks: true, Note: cause, Cluster: key})
		for _, member := range members {
			list(report.Leftover{Key: member.Key(), Blocks: true, Note: "part of " + key.String(), Cluster: key})
		}
	}
	blocks := func(key object.Key, cause string) bool {
		switch {
		case listed[key]:
		case a.twinOf(key) != nil:
			list(report.Leftover{Key: key, Note: "the target has one of its name"})
		case a.excludes(key):
			list(report.Leftover{Key: key, Note: "given up by --exclude"})
		default:
			list(report.Leftover{Key: key, Blocks: true, Note: cause})
			return true
		}
		return false
	}
	const orGiveUp = "; or give it up with --exclude"
	for _, o := range source.Needed {
		if cause := "only the source has it, and a Cluster there uses it"; blocks(o.Key(), cause) {
			a.note(RuleLeftover, o.Key().String(), cause, "move that Cluster"+orGiveUp)
		}
	}
	for _, one := range a.departure().Breaks(*a.Users) {
		if blocks(one.Object, one.Cause) {
			a.note(RuleStillUsed, one.Object.String(), one.Cause, one.Remedy+orGiveUp)
		}
	}
	for _, o := range source.Unused {
		if cause := "only the source has it"; blocks(o.Key(), cause) {
			a.note(RuleLeftover, o.Key().String(), cause, "move it with --include"+orGiveUp)
		}
	}
	for _, gap := range slices.Concat(a.Users.Gaps, source.Gaps) {
		a.note(RuleNotAudited, "the source", gap, "")
	}
	if a.Target == nil && slices.ContainsFunc(source.Records, func(one store.Listed) bool { return one.Err == nil && !one.Mirror && one.Phase == plan.Done }) {
		a.note(RuleNotAudited, "the source", "what still uses the Clusters that have left it is found only by way of their copies", "give the target")
	}
	a.checkReadable(source, "source")
	slices.SortFunc(a.result.Leftovers, func(x, y report.Leftover) int { return x.Compare(y.Key) })
}

// departure is that of every Cluster, be it still on the source or on the target already.
func (a *auditor) departure() breakage.Departure {
	inventory := *a.Source.References.Inventory
	inventory.Objects = maps.Clone(inventory.Objects)
	leaving := map[object.Key]object.Key{}
	for _, side := range []*Side{a.Source, a.Target} {
		if side == nil {
			continue
		}
		for _, cluster := range side.Clusters {
			for _, o := range append([]*object.Object{cluster}, side.Members[cluster.Key()]...) {
				for _, key := range append(a.originsOf(o.Key()), o.Key()) {
					leaving[key] = cluster.Key()
				}
				if inventory.Objects[o.Key()] == nil {
					inventory.Objects[o.Key()] = o
				}
			}
		}
	}
	return breakage.Departure{
		References: selection.NewReferences(&inventory, a.Source.Scope.Profiles), Leaving: leaving,
		Taken: func(key object.Key) bool { return !leaving[key].IsZero() },
	}
}

// originsOf returns the keys that an object had on the source, if a move has changed its namespace.
func (a *auditor) originsOf(key object.Key) (origins []object.Key) {
	for _, listed := range a.Source.Records {
		if listed.Err == nil && key.Namespace != "" && listed.Selection.ToNamespace == key.Namespace {
			origins = append(origins, object.KeyOf(key.GroupKind(), listed.Selection.Namespace, key.Name))
		}
	}
	return origins
}
