package undo

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Objections are the guards' reasons against deleting the copies, and against waking the source.
type Objections struct{ ToDeleting, ToWaking []plan.Objection }

// Objections reads both sides afresh, and asks the guards.
func (u *Undoer) Objections(ctx context.Context) (objections Objections, err error) {
	sides, namesakes, err := u.read(ctx)
	if err != nil {
		return objections, err
	}
	clusters := u.Guard.Clusters(sides)
	objections.ToWaking = u.Guard.Objections(plan.WakeSource, u.toWake(clusters, sides.Originals, namesakes))
	clusters = append(clusters, u.Guard.SpareHosts(sides)...)
	for _, key := range u.liveHosts(sides) {
		clusters = append(clusters, plan.Cluster{Key: key, WasLive: true})
	}
	if u.ReachesTarget() {
		objections.ToDeleting, err = u.objectionsToDeleting(ctx, clusters)
	}
	return objections, err
}

// objectionsToWaking is for a target that has been cleared. A live copy of a host that has stayed there is now a namesake.
func (u *Undoer) objectionsToWaking(ctx context.Context) ([]plan.Objection, error) {
	sides, namesakes, err := u.read(ctx)
	if err != nil {
		return nil, err
	}
	for _, key := range u.liveHosts(sides) {
		if !u.Attempt.Selection.Profiles.Of(key.GroupKind()).Pause.IsOn(sides.Copies[key]) {
			namesakes.Insert(key)
		}
	}
	return u.Guard.Objections(plan.WakeSource, u.toWake(u.Guard.Clusters(sides), sides.Originals, namesakes)), nil
}

func (u *Undoer) liveHosts(sides snapshot.Sides) []object.Key {
	return slices.DeleteFunc(object.SortedKeys(sides.Copies), func(key object.Key) bool {
		return !u.Attempt.HostWasLive(u.Attempt.Record.Entries[key], sides.Copies[key])
	})
}

// read returns the essential objects and the hosts. On the target it tells the move's copies from live namesakes.
func (u *Undoer) read(ctx context.Context) (sides snapshot.Sides, namesakes sets.Set[object.Key], err error) {
	a := u.Attempt
	wanted := a.EssentialKeys(func(object.Key) bool { return true })
	var pausedByField []object.Key
	for key := range a.Record.Entries {
		if traits := a.Selection.Profiles.Of(key.GroupKind()); traits.Exclusive {
			wanted.Insert(key)
			if traits.Pause.Field != "" {
				pausedByField = append(pausedByField, key)
			}
		}
	}
	var copies []object.Key
	if u.ReachesTarget() {
		copies = wanted.UnsortedList()
	}
	if sides, err = u.Reader.Sides(ctx, a.Relocation(), wanted.UnsortedList(), copies); err != nil {
		return sides, nil, err
	}
	if u.ReachesTarget() { // The reading above has only the hosts' metadata.
		whole, err := u.Reader.Copies(ctx, a.Relocation(), pausedByField)
		if err != nil {
			return sides, nil, err
		}
		maps.Copy(sides.Copies, whole)
	}
	if u.Endpoints.SourceRebuilt {
		sides.Originals = map[object.Key]*object.Object{}
	}
	namesakes = sets.New[object.Key]()
	for key, o := range sides.Copies {
		if !a.Created(a.Record.Entries[key], o) {
			delete(sides.Copies, key)
			if a.IsExclusive(key) && !a.Selection.Profiles.Of(key.GroupKind()).Pause.IsOn(o) {
				namesakes.Insert(key)
			}
		}
	}
	return sides, namesakes, nil
}

// toWake returns the Clusters on which lifting the move's holds would start controllers, each with its namesakes.
func (u *Undoer) toWake(clusters []plan.Cluster, originals map[object.Key]*object.Object, namesakes sets.Set[object.Key]) []plan.Cluster {
	stored := u.Attempt.Record
	var woken []plan.Cluster
	for _, cluster := range clusters {
		for _, pair := range cluster.Essentials {
			if namesakes.Has(pair.Key) {
				cluster.Namesakes = append(cluster.Namesakes, pair.Key)
			}
		}
		if u.Request.Mode.HasSource() && wouldWake(stored, stored.Entries[cluster.Key], originals[cluster.Key]) {
			woken = append(woken, cluster)
		}
	}
	for _, key := range object.SortedKeys(namesakes) { // A host wakes even if its Cluster stays paused, or it has none.
		isNamed := slices.ContainsFunc(woken, func(cluster plan.Cluster) bool { return slices.Contains(cluster.Namesakes, key) })
		if !isNamed && !key.Is(object.Cluster) && u.wouldWakeHost(stored.Entries[key], originals[key]) {
			woken = append(woken, plan.Cluster{Key: cmp.Or(stored.Entries[key].Cluster, key), Namesakes: []object.Key{key}})
		}
	}
	return woken
}

// wouldWake also holds for a Cluster that is gone, since controllers would start on what is left of it.
func wouldWake(stored *record.Record, entry *record.Entry, original *object.Object) bool {
	if original == nil || original.Meta.UID != entry.UID {
		return stored.IsOpen() && (stored.Essentials || stored.Mirrored)
	}
	return stored.Mover().Holds(original) && !pausing.Lifted(original, stored.Mover(), entry.Displaced).Paused()
}

func (u *Undoer) wouldWakeHost(entry *record.Entry, original *object.Object) bool {
	mover, pause := u.Attempt.Record.Mover(), u.Attempt.Selection.Profiles.Of(entry.GroupKind()).Pause
	switch {
	case original == nil || !mover.Holds(original):
		return false
	case pause.IsZero(): // Only a Cluster's pause stops it.
		return entry.Cluster.IsZero()
	}
	return pause.Field != "" || !pause.IsOn(pausing.Lifted(original, mover, entry.Displaced))
}

// objectionsToDeleting knows that a copy is not the last if a finished move has since taken its original to a third cluster.
func (u *Undoer) objectionsToDeleting(ctx context.Context, clusters []plan.Cluster) ([]plan.Objection, error) {
	objections := u.Guard.Objections(plan.DeleteCopies, clusters)
	if len(objections) == 0 || !u.Request.Mode.HasSource() {
		return objections, nil
	}
	records, err := store.List(ctx, u.Endpoints.Source, u.Request.Options.RecordNamespace)
	for i, cluster := range clusters {
		clusters[i].MovedOn = slices.ContainsFunc(records, func(other store.Listed) bool {
			if other.Err != nil || other.Mirror || other.Phase != plan.Done || u.Endpoints.IsTarget(other.Target) {
				return false
			}
			moved := other.Entries[cluster.Key]
			return moved != nil && !moved.LeftPaused && moved.UID == u.Attempt.Record.Entries[cluster.Key].UID
		})
	}
	return u.Guard.Objections(plan.DeleteCopies, clusters), err
}
