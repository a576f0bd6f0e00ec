package move

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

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
// Of a kind that cannot be listed, it reads by name what the record has.
func (m *Move) Sweep(ctx context.Context, side *kube.Cluster) (*survey.Survey, []Found, error) {
	place := func(key object.Key) object.Key { return key }
	if side == m.Target {
		place = m.Relocation().Key
	}
	namespace := place(object.Key{Namespace: m.Selection.Namespace}).Namespace
	listed := m.listedKinds()
	surveyed, err := survey.TakeAfresh(ctx, side, namespace, survey.Tolerance{Awaited: sets.New(object.Cluster), Skips: func(kind schema.GroupKind, err error) bool {
		return !listed.Has(kind) || (kube.IsConversionFailure(err) && kind != object.Cluster)
	}})
	if err != nil {
		return nil, nil, err
	}
	entries := make(map[object.Key]*record.Entry, len(m.Record.Entries))
	var unread, unlisted []object.Key
	for key, entry := range m.Record.Entries {
		key = place(key)
		entries[key] = entry
		if surveyed.Unreadable.Has(key.GroupKind()) {
			unlisted = append(unlisted, key)
		} else if namespace != "" && key.Namespace != "" && key.Namespace != namespace {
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
	for _, key := range unlisted {
		if err := surveyed.Read(kube.WithoutAwaitingConversion(ctx), []object.Key{key}); kube.IsConversionFailure(err) {
			m.Report.Warn(fmt.Sprintf("%s cannot be read on the %s, and was left as it is; once it can, run the same command again", key, side.Side))
		} else if err != nil {
			return nil, nil, err
		}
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
