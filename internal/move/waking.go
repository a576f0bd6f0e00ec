package move

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// ReachesTarget reports whether the connected target is the move's own, and is to be read.
func (m *Move) ReachesTarget() bool {
	return m.Target != nil && m.Target.ID == m.Record.Target.ID && !m.Config.TargetLost
}

// ReadForRollback reads both sides afresh, and returns the objections to deleting the copies and to waking the source.
func (m *Move) ReadForRollback(ctx context.Context) (deleting, waking []protocol.Objection, err error) {
	keys := m.EssentialKeys(func(object.Key) bool { return true })
	for key := range m.Record.Entries {
		if IsExclusive(key) && !key.Is(object.Cluster) && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	var copyKeys []object.Key
	if m.ReachesTarget() {
		copyKeys = keys
	}
	sides, err := m.ReadSides(ctx, keys, copyKeys)
	if err != nil {
		return nil, nil, err
	}
	if m.sourceRebuilt {
		sides.Originals = map[object.Key]*object.Object{}
	}
	strangers := sets.New[object.Key]()
	for key, o := range sides.Copies {
		if !m.Created(m.Record.Entries[key], o) {
			delete(sides.Copies, key)
			if IsExclusive(key) && !isPaused(o) {
				strangers.Insert(key)
			}
		}
	}
	var toWake []protocol.Cluster
	clusters := m.Clusters(sides)
	for _, cluster := range clusters {
		for _, pair := range cluster.Essentials {
			if strangers.Has(pair.Key) {
				cluster.Namesakes = append(cluster.Namesakes, pair.Key)
			}
		}
		if m.Source != nil && m.wouldWake(m.Record.Entries[cluster.Key], sides.Originals[cluster.Key]) {
			toWake = append(toWake, cluster)
		}
	}
	for key := range strangers { // A host that no Cluster consumes stands for itself.
		if original := sides.Originals[key]; m.Record.Entries[key].Cluster.IsZero() && original != nil && m.Record.Mover().Holds(original) {
			toWake = append(toWake, protocol.Cluster{Key: key, Namesakes: []object.Key{key}})
		}
	}
	if m.ReachesTarget() {
		deleting, err = m.objectionsToClearing(ctx, clusters)
	}
	return deleting, m.Objections(protocol.WakeSource, toWake), err
}

func isPaused(o *object.Object) bool {
	if o.Is(object.Cluster) {
		return o.Paused()
	}
	return o.Annotated(selection.TraitsOf(o.Kind.GroupKind()).Pause)
}

// wouldWake reports whether lifting the move's holds would start controllers on a Cluster, or on what is left of it.
func (m *Move) wouldWake(entry *record.Entry, original *object.Object) bool {
	if original == nil || original.Meta.UID != entry.UID {
		return m.Record.IsOpen() && (m.Record.Essentials || m.Record.Mirrored)
	}
	mover := m.Record.Mover()
	return mover.Holds(original) && !pausing.Lifted(original, mover, entry.Displaced).Paused()
}

func (m *Move) objectionsToClearing(ctx context.Context, clusters []protocol.Cluster) ([]protocol.Objection, error) {
	objections := m.Objections(protocol.DeleteCopies, clusters)
	if len(objections) == 0 || m.Source == nil {
		return objections, nil
	}
	records, err := record.List(ctx, m.Source, m.Config.RecordNamespace)
	for i, cluster := range clusters {
		clusters[i].MovedOn = slices.ContainsFunc(records, func(other record.Listed) bool {
			if other.Err != nil || other.Mirror || other.Phase != protocol.Done || other.Target.ID == m.Target.ID {
				return false
			}
			moved := other.Entries[cluster.Key]
			return moved != nil && !moved.LeftPaused && moved.UID == m.Record.Entries[cluster.Key].UID
		})
	}
	return m.Objections(protocol.DeleteCopies, clusters), err
}

// Unhold closes an attempt that has touched only the source, by lifting its holds.
func (m *Move) Unhold(ctx context.Context) error {
	if err := m.Advance(ctx, protocol.TurnBack); err != nil {
		return err
	}
	if _, err := m.FreeSource(ctx); err != nil {
		return err
	}
	return m.Advance(ctx, protocol.RollBack)
}

// FreeSource lifts every hold that this move has on the source, if each Cluster may be woken.
// It returns the Clusters that stay paused instead, where that was accepted.
func (m *Move) FreeSource(ctx context.Context) (sets.Set[object.Key], error) {
	_, found, err := m.Sweep(ctx, m.Source)
	if err != nil {
		return nil, err
	}
	_, objections, err := m.ReadForRollback(ctx)
	if err != nil {
		return nil, err
	}
	if !m.MayStayPaused(protocol.WakeSource) {
		if err := m.Halt(objections); err != nil {
			return nil, err
		}
	}
	paused := m.WarnOfPaused(objections)
	var free, kept []Found
	for _, one := range found {
		if paused.Has(one.Key()) || (one.Entry != nil && one.Entry.Fate == object.Moved && paused.Has(one.Entry.Cluster)) {
			kept = append(kept, one)
		} else {
			free = append(free, one)
		}
	}
	if err := m.HandOver(ctx, m.Source, kept); err != nil {
		return nil, err
	}
	return paused, m.Lift(ctx, m.Source, free)
}
