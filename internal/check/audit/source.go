package audit

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/check/breakage"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

const orGiveUp = "; or give it up with --exclude"

// leftovers are what the source still has, each object once.
type leftovers struct {
	*auditor
	listed sets.Set[object.Key]
}

func (l leftovers) list(one report.Leftover) {
	if !l.listed.Has(one.Key) {
		l.listed.Insert(one.Key)
		l.result.Leftovers = append(l.result.Leftovers, one)
	}
}

// needEqual makes a finding of an object unless one of the targets has its equal, or the user has given it up.
func (l leftovers) needEqual(targets []*Side, key object.Key, rule, cause, remedy string) {
	if l.listed.Has(key) {
		return
	}
	switch rule, cause = l.shortfall(targets, key, rule, cause); {
	case cause == "":
		l.list(report.Leftover{Key: key, Note: report.NoteEqual})
	case l.excludes(key) || l.Source.Scope.Abandon.Has(key.GroupKind()):
		l.list(report.Leftover{Key: key, Note: "given up by --exclude"})
	case rule == RuleNamesake:
		l.list(report.Leftover{Key: key, Blocks: true, Note: cause})
		l.note(RuleNamesake, key.String(), cause, "make them equal"+orGiveUp)
	default:
		l.list(report.Leftover{Key: key, Blocks: true, Note: cause})
		l.note(rule, key.String(), cause, remedy+orGiveUp)
	}
}

// needOnEach is needEqual for an object that each of the hosts needs. Without hosts, any target will do.
func (l leftovers) needOnEach(hosts []*Side, key object.Key, rule, cause, remedy string) {
	targets := l.Targets
	for _, host := range hosts { // The first that falls short speaks for all.
		targets = []*Side{host}
		if _, why := l.shortfall(targets, key, rule, cause); why != "" {
			if len(l.Targets) > 1 {
				cause = l.nameOf(host) + " lacks it"
			}
			break
		}
	}
	l.needEqual(targets, key, rule, cause, remedy)
}

// checkSource lists all that is left of Cluster API, what uses it, and what its tenants have.
func (a *auditor) checkSource() {
	source, l := a.Source, leftovers{a, sets.New[object.Key]()}
	l.clusters()
	for _, target := range a.Targets {
		for _, key := range a.otherNeeds(target) {
			l.needEqual([]*Side{target}, key, RuleLeftover, "the target's is being deleted", "put it back there")
		}
	}
	for _, o := range source.Needed {
		l.needEqual(a.Targets, o.Key(), RuleLeftover, "only the source has it, and a Cluster there uses it", "move that Cluster")
	}
	breaks, hosts := a.departure().Breaks(*a.Users), map[object.Key][]*Side{}
	for _, one := range breaks {
		for _, target := range a.Targets {
			if target.find(one.Cluster) != nil && !slices.Contains(hosts[one.Object], target) {
				hosts[one.Object] = append(hosts[one.Object], target)
			}
		}
	}
	for _, one := range breaks {
		l.needOnEach(hosts[one.Object], one.Object, RuleStillUsed, one.Cause, one.Remedy)
	}
	tenants, used := a.tenantsOn(source).Union(source.namespacesThatGrant()), source.usedKinds()
	for key := range a.Source.departures() {
		tenants.Insert(key.Namespace)
	}
	for _, target := range a.Targets {
		tenants, used = tenants.Union(a.tenantsOn(target)), used.Union(target.usedKinds())
	}
	maps.DeleteFunc(tenants, func(name string, _ sets.Empty) bool { return selection.IsSystemNamespace(name) })
	for _, o := range source.Unused {
		l.needEqual(a.Targets, o.Key(), RuleLeftover, "only the source has it", "move it with --include")
	}
	l.namespaces(tenants)
	for _, o := range source.Related(tenants, used) {
		l.needEqual(a.Targets, o.Key(), RuleLeftover, "only the source has it", "create it on the target, or move it with --include")
	}
	a.noteGaps()
	slices.SortFunc(a.result.Leftovers, func(x, y report.Leftover) int { return x.Compare(y.Key) })
}

func (l leftovers) clusters() {
	for _, cluster := range l.Source.withExcluded() {
		key, members := cluster.Key(), l.Source.Members[cluster.Key()]
		cause, remedy := "it is still on the source, with "+report.Count(len(members), "object"), "move it"
		for _, target := range l.Targets {
			if twin, _ := l.twinOn(target, key); twin != nil {
				remedy = "the target has one of its name too, so see `pivot status` before you delete either"
			}
		}
		l.note(RuleLeftover, key.String(), cause, remedy)
		l.list(report.Leftover{Key: key, Blocks: true, Note: cause, Cluster: key})
		for _, member := range members {
			l.list(report.Leftover{Key: member.Key(), Blocks: true, Note: "part of " + key.String(), Cluster: key})
		}
	}
}

// otherNeeds returns the source's objects of which a target's Clusters use a namesake that differs.
func (a *auditor) otherNeeds(target *Side) (keys []object.Key) {
	for _, o := range target.Needed {
		for _, origin := range a.originsOf(target, o.Key()) {
			if a.Source.find(origin) == nil {
				continue
			}
			if _, differences := a.compare(target, origin); len(differences) > 0 {
				keys = append(keys, origin)
			}
		}
	}
	return keys
}

func (a *auditor) noteGaps() {
	for _, gap := range a.Users.Gaps {
		a.note(RuleNotAudited, "the source", gap, "mend that, or go without a kind by --abandon-kind")
	}
	for _, side := range a.sides() {
		for _, gap := range side.Gaps {
			a.note(RuleNotAudited, side.Server, gap, "")
		}
	}
	if len(a.Targets) == 0 {
		a.note(RuleNotAudited, "the source", "only a target shows that its Clusters have arrived whole, and what still uses them", "give the target")
	}
	a.checkReadable(a.Source, "source")
}

// departure is that of every Cluster, be it still on the source or on a target already.
func (a *auditor) departure() breakage.Departure {
	inventory := *a.Source.References.Inventory
	inventory.Objects = maps.Clone(inventory.Objects)
	leaving := map[object.Key]object.Key{}
	for _, side := range a.sides() {
		for _, cluster := range side.Clusters {
			for _, o := range append([]*object.Object{cluster}, side.Members[cluster.Key()]...) {
				leaving[o.Key()] = cluster.Key()
				if inventory.Objects[o.Key()] == nil {
					inventory.Objects[o.Key()] = o
				}
				if side == a.Source {
					continue
				}
				for _, key := range a.originsOf(side, o.Key()) {
					leaving[key] = cluster.Key()
				}
			}
		}
	}
	return breakage.Departure{
		References: selection.NewReferences(&inventory, a.Source.Scope.Profiles), Leaving: leaving,
		Taken: func(key object.Key) bool { return !leaving[key].IsZero() },
	}
}

// warnOfSource names, in an audit without a verdict, what the target's Clusters and their tenants had on the source and do not have now.
func (a *auditor) warnOfSource() {
	for _, target := range a.Targets {
		for _, key := range a.otherNeeds(target) {
			a.warnings = append(a.warnings, key.String()+": the Clusters on "+a.nameOf(target)+" use one that differs from the source's")
		}
		var lacking []object.Key
		for _, o := range a.Source.OfNamespaces(a.tenantsOn(target)) {
			if twin, _ := a.twinOn(target, o.Key()); twin == nil && !a.excludes(o.Key()) {
				lacking = append(lacking, o.Key())
			}
		}
		// What grants access matters most, and the list is cut.
		slices.SortStableFunc(lacking, func(x, y object.Key) int {
			return slices.Index(selection.NamespaceKinds, x.GroupKind()) - slices.Index(selection.NamespaceKinds, y.GroupKind())
		})
		if len(lacking) > 0 {
			a.warnings = append(a.warnings, a.nameOf(target)+" lacks what --with-namespace would carry: "+selection.List(lacking))
		}
	}
}
