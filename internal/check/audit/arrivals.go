package audit

import (
	"slices"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// expect names a Cluster that should have been on a target since some time, and is on neither side.
func (a *auditor) expect(target *Side, original, key object.Key, since time.Time, why string) {
	if target.find(key) != nil || a.Source.find(original) != nil || a.missing.Has(key) {
		return
	}
	onward, wentOn := target.departures()[key]
	switch isSeen := slices.ContainsFunc(a.sides(), func(side *Side) bool { return side.ID == string(onward.To) }); {
	case !wentOn || onward.At.Before(since):
		a.missing.Insert(key)
		a.found(RuleMissing, key, why+", and the target lacks it", "restore it from a backup, or accept that it is gone with --exclude Cluster/"+key.Path())
	case a.Users != nil && !isSeen:
		a.notLookedAt(key, onward)
	}
}

func (a *auditor) notLookedAt(cluster object.Key, d record.Departure) {
	a.found(RuleNotAudited, cluster, "it went to "+d.Server+", which was not looked at", "give that target with another --to-kubeconfig, or go without it by --exclude")
}

// checkArrivals looks for the Clusters that the last move of each name, or the plan, brings to the target.
func (a *auditor) checkArrivals() {
	target := a.Target
	for _, listed := range a.records() {
		for _, original := range object.SortedKeys(listed.Entries) {
			key := attempt.RelocationOf(listed.Selection).Key(original)
			if key.Is(object.Cluster) && (listed.Phase == plan.Done || awaitsWaking(listed)) && string(listed.Target.ID) == target.ID && target.picks(key) {
				a.expect(target, original, key, listed.CommittedAt, "move "+listed.Name+" brought it")
			}
		}
	}
	if a.Plan == nil || a.Plan.Target.ID != target.ID {
		return
	}
	for _, original := range a.Plan.Clusters() {
		if key := a.Relocation.Key(original); target.Scope.Selector != nil || target.picks(key) {
			a.expect(target, original, key, time.Time{}, "the plan moves it")
			// With a verdict, it is a leftover.
			if a.Users == nil && target.find(key) == nil && a.Source.find(original) != nil {
				a.missing.Insert(key)
				a.found(RuleMissing, key, "the plan moves it, and it is still on the source", "move it")
			}
		}
	}
}

// checkSelected does not let options that match nothing pass.
func (a *auditor) checkSelected() {
	known := a.missing.UnsortedList()
	for _, target := range a.Targets {
		for _, cluster := range target.Clusters {
			known = append(known, cluster.Key())
		}
	}
	names := a.Targets[0].Scope.Clusters
	for _, name := range names {
		if !slices.ContainsFunc(known, func(key object.Key) bool { return key.Name == name || key.Path() == name }) {
			a.note(RuleMissing, "Cluster "+name, "--cluster names it, and the target lacks it", "check the name, or move it")
		}
	}
	isAllOnSource := a.Users != nil && len(a.Source.Clusters) > 0
	if len(known)+len(names) == 0 && !a.MayBeEmpty && !isAllOnSource {
		a.note(RuleMissing, "the target", "it has no Cluster that the options select", "check --to-kubeconfig and --namespace, or accept it with --allow "+config.AllowEmpty)
	}
}

// lastDepartures returns the latest that pass the test, one for each key that by gives.
func lastDepartures(records []store.Listed, concerns func(record.Departure) bool, by func(record.Departure) object.Key) map[object.Key]record.Departure {
	last := map[object.Key]record.Departure{}
	for _, listed := range records {
		for _, d := range listed.Departures() {
			if concerns(d) && !d.At.Before(last[by(d)].At) {
				last[by(d)] = d
			}
		}
	}
	return last
}

// checkDepartures holds each Cluster that a move has brought to a target to the keys that it had, and names those that went elsewhere.
func (a *auditor) checkDepartures() {
	for _, target := range a.Targets {
		arrivals := lastDepartures(a.records(), func(d record.Departure) bool { return string(d.To) == target.ID }, record.Departure.Place)
		for _, key := range object.SortedKeys(arrivals) {
			if target.picks(key) && target.find(key) != nil {
				a.checkKeys(target, arrivals[key])
			}
		}
		var unrecorded []object.Key
		for _, cluster := range target.Clusters {
			if _, has := arrivals[cluster.Key()]; !has && a.Users != nil {
				unrecorded = append(unrecorded, cluster.Key())
			}
		}
		if len(unrecorded) > 0 {
			a.warnings = append(a.warnings, "no record shows a move of these, so their keys were not compared, and Clusters that went elsewhere may be unknown; "+
				"check --record-namespace: "+selection.List(unrecorded))
		}
	}
	if a.Source == nil || a.EndsRun {
		return
	}
	departures, elsewhere := a.Source.departures(), map[string][]object.Key{}
	for _, key := range object.SortedKeys(departures) {
		d := departures[key]
		at := slices.IndexFunc(a.Targets, func(target *Side) bool { return target.ID == string(d.To) })
		hasIt := func(target *Side) bool {
			return len(d.Keys) > 0 && target.find(d.Place()) != nil && len(target.otherKeys(d)) == 0
		}
		switch {
		case at >= 0 && a.Users != nil:
			a.expect(a.Targets[at], key, d.Place(), d.At, "an earlier move brought it")
		case at >= 0, a.Source.find(key) != nil, !a.Source.picks(key), slices.ContainsFunc(a.Targets, hasIt):
		case a.Users != nil:
			a.notLookedAt(key, d)
		default:
			elsewhere[d.Server] = append(elsewhere[d.Server], key)
		}
	}
	for server, keys := range elsewhere {
		a.warnings = append(a.warnings, "not checked, since they went to "+server+": "+selection.List(keys))
	}
}

// departures returns where each Cluster that has left this side last went.
func (s *Side) departures() map[object.Key]record.Departure {
	if s.departed == nil {
		own := slices.DeleteFunc(slices.Clone(s.Records), func(listed store.Listed) bool { return listed.Err != nil || listed.Mirror })
		s.departed = lastDepartures(own, func(d record.Departure) bool { return string(d.To) != s.ID }, record.Departure.Key)
	}
	return s.departed
}

func (a *auditor) checkKeys(target *Side, d record.Departure) {
	key := d.Place()
	for _, secret := range target.otherKeys(d) {
		if target.find(secret) == nil {
			a.found(RuleEssential, secret, "the target lacks it, and "+key.String()+" cannot do without it", restoreIt)
		} else {
			a.found(RuleNamesake, secret, "it is not the one that was moved with "+key.String(), "restore it from a backup; if it was rotated on purpose, accept it with --exclude")
		}
	}
	switch {
	case len(d.Keys) > 0:
	case target.find(key).Meta.UID != d.CopyUID:
		a.found(RuleNamesake, key, "it is not the copy that was moved, and the record has no CA to compare", "make sure that it has the same machines, and accept it with --exclude")
	case target.find(key.SecretNamed("ca")) != nil:
		a.warnings = append(a.warnings, "the CA of "+key.String()+" was not compared, since the record of its move has no checksum")
	}
}

// otherKeys returns those of a Cluster's authorities that are not here as they were moved.
func (s *Side) otherKeys(d record.Departure) (secrets []object.Key) {
	for ending, sum := range d.Keys {
		key := d.Place().SecretNamed(ending)
		if secret := s.whole(key); secret == nil || record.SumOf(secret, d.UID) != sum {
			secrets = append(secrets, key)
		}
	}
	return secrets
}
