package move

import (
	"context"
	"errors"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/survey"
)

// Found is an object on either side, with its entry in the record, if it has one.
type Found struct {
	*object.Object
	Entry *record.Entry
}

// Sweep surveys one side for all that this move may have touched there, listed in the record or not.
func (m *Move) Sweep(ctx context.Context, side *kube.Cluster) (*survey.Survey, []Found, error) {
	place := func(key object.Key) object.Key { return key }
	if side == m.Target {
		place = m.Relocation().Key
	}
	namespace := place(object.Key{Namespace: m.Selection.Namespace}).Namespace
	surveyed, err := survey.TakeAfresh(ctx, side, namespace)
	if err != nil {
		return nil, nil, err
	}
	entries := make(map[object.Key]*record.Entry, len(m.Record.Entries))
	var unread []object.Key
	for key, entry := range m.Record.Entries {
		key = place(key)
		if entries[key] = entry; namespace != "" && key.Namespace != "" && key.Namespace != namespace {
			unread = append(unread, key)
		}
	}
	touched := func(o *object.Object) bool {
		return slices.ContainsFunc(o.Meta.ManagedFields, m.Record.Mover().Wrote) || (side == m.Target && m.Created(entries[o.Key()], o))
	}
	for key, o := range surveyed.Objects {
		if o.Body == nil && touched(o) {
			unread = append(unread, key)
		}
	}
	if err := surveyed.Read(ctx, unread); err != nil {
		return nil, nil, err
	}
	var found []Found
	for _, key := range object.SortedKeys(surveyed.Objects) {
		if o := surveyed.Objects[key]; touched(o) {
			found = append(found, Found{Object: o, Entry: entries[key]})
		}
	}
	return surveyed, found, nil
}

// Lift takes this move's holds off objects: classes, which Clusters need, then Clusters, then the rest.
// Lifting a Machine's hold after its Cluster's is what wakes its controller.
func (m *Move) Lift(ctx context.Context, side *kube.Cluster, objects []Found) error {
	mover := m.Record.Mover()
	var stages [3][]Found
	for _, found := range objects {
		stage := 2
		if found.Is(object.ClusterClass) {
			stage = 0
		} else if found.Is(object.Cluster) {
			stage = 1
		}
		if mover.Holds(found.Object) {
			stages[stage] = append(stages[stage], found)
		}
	}
	if total := len(stages[0]) + len(stages[1]) + len(stages[2]); total > 0 {
		m.Doing("unpausing", total)
	}
	for _, stage := range stages {
		err := kube.Each(ctx, m.Config.Concurrency, stage, func(ctx context.Context, found Found) error {
			defer m.Tick()
			entry := found.Entry
			if entry == nil {
				entry = &record.Entry{Key: found.Key()}
			}
			_, err := side.Amend(ctx, found.Object, mover.Holder(), func(current *object.Object) (*object.Object, error) {
				return pausing.Lifted(current, mover, entry.Displaced), nil
			})
			if errors.Is(err, kube.ErrGone) {
				return nil
			} else if err == nil {
				m.Did(entry.Key, "unpaused on the "+side.Side)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Unhold closes an attempt that has touched only the source, by lifting its holds.
func (m *Move) Unhold(ctx context.Context) error {
	if err := m.Advance(ctx, record.RollingBack); err != nil {
		return err
	}
	if err := m.FreeSource(ctx); err != nil {
		return err
	}
	return m.Advance(ctx, record.RolledBack)
}

// FreeSource lifts every hold that this move has on the source.
func (m *Move) FreeSource(ctx context.Context) error {
	_, found, err := m.Sweep(ctx, m.Source)
	if err != nil {
		return err
	}
	return m.Lift(ctx, m.Source, found)
}
