package release

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/write/deletion"
)

// findProtected asks whether the shared objects may be deleted. Whether one leaves with this move is known only now.
func (o *originals) findProtected(ctx context.Context, s *snapshot.Snapshot, candidates []deletion.Candidate) error {
	var shared []object.Key
	for _, one := range candidates {
		if key := one.Object.Key(); s.Plan.Items[key].Fate == object.Shared {
			shared = append(shared, key)
		}
	}
	var mutex sync.Mutex
	return kube.Each(ctx, o.source.Concurrency, shared, func(ctx context.Context, key object.Key) error {
		denial, err := rules.DeniesDeleting(ctx, o.source, key)
		if denial == nil {
			return err
		}
		o.out.Warn(fmt.Sprintf("%s was copied, and also stays on the source, which does not let it go: %v", key, denial))
		mutex.Lock()
		defer mutex.Unlock()
		o.held.protected.Insert(key)
		return deletion.ErrChanged
	})
}

// confirmCopies returns the last look at the target before originals go. It finds the copies that were compared,
// or sends their Cluster into another round, which mends or reports what has become of them.
func (o *originals) confirmCopies(s *snapshot.Snapshot, candidates []deletion.Candidate) func(context.Context) (map[object.Key]error, error) {
	compared, clusters := map[object.Key]types.UID{}, sets.New[object.Key]()
	for _, one := range candidates {
		clusters.Insert(one.Cluster)
		if item := s.Transfer.Items[one.Object.Key()]; item.Copy != nil && (!item.Kept || !o.guard.PresenceOf(item.Copy).IsLost()) {
			compared[one.Object.Key()] = item.Copy.Meta.UID
		}
	}
	keys := sets.KeySet(compared).Union(o.attempt.EssentialKeys(clusters.Has)).Insert(s.Sides().OwnersOfReplaced(o.attempt)...).UnsortedList()
	changed := func(key object.Key) error { return fmt.Errorf("the copy of %s: %w", key, deletion.ErrChanged) }
	return func(ctx context.Context) (map[object.Key]error, error) {
		sides, err := o.reader.Sides(ctx, o.attempt.Relocation(), nil, keys)
		if err = cmp.Or(err, o.late.RequireWatches()); err != nil {
			return nil, err
		}
		byObject, byCluster := map[object.Key]error{}, map[object.Key]error{}
		for key, uid := range compared {
			if current := sides.Copies[key]; o.guard.PresenceOf(current).IsLost() || current.Meta.UID != uid {
				byObject[key] = changed(key)
			}
		}
		sides.Originals = s.Survey.Objects
		for _, objection := range o.guard.Objections(plan.DeleteOriginals, o.guard.Clusters(sides)) {
			byCluster[objection.Cluster] = changed(objection.Object)
		}
		for _, one := range candidates {
			if why := byCluster[one.Cluster]; why != nil {
				byObject[one.Object.Key()] = why
			}
		}
		return byObject, nil
	}
}
