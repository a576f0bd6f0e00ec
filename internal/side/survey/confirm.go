package survey

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// confirmShared reads again the shared objects that came from a watch. A stale moved object shows as a
// conflict when it is marked for deletion, but shared ones are never marked.
func (s *Survey) confirmShared(ctx context.Context, plan *selection.Plan) (changed bool, err error) {
	var keys []object.Key
	for key, item := range plan.Items {
		isRemembered := item.Meta.ResourceVersion == ""
		if item.Fate == object.Shared && !isRemembered && slices.ContainsFunc(s.watched, func(place kube.Place) bool { return key.Is(place.Kind) }) {
			keys = append(keys, key)
		}
	}
	err = s.Read(ctx, keys)
	return slices.ContainsFunc(keys, func(key object.Key) bool {
		return s.Objects[key] == nil || s.Objects[key].Meta.ResourceVersion != plan.Items[key].Meta.ResourceVersion
	}), err
}

// StaleDecisions returns the objects that must not be deleted, because the survey read them from a watch that
// was behind: they have gained a dependent or a referrer, or have been unpaused.
//
// written are objects that have been changed since the survey. Watch events come in order, so a watch that has
// delivered such a change is up to date. A kind without such a change is listed again.
func (s *Survey) StaleDecisions(ctx context.Context, profiles profile.Set, written []object.Key) (sets.Set[types.UID], error) {
	proven := sets.New[object.Key]()
	for _, key := range written {
		proven.Insert(object.KeyOf(key.GroupKind(), key.Namespace, ""), object.KeyOf(key.GroupKind(), "", ""))
	}
	current, err := kube.Collect(ctx, s.cluster.Concurrency, s.watched, func(ctx context.Context, place kube.Place) ([]*object.Object, error) {
		read := s.cluster.Relist
		if proven.Has(object.KeyOf(place.Kind, place.Namespace, "")) {
			read = s.cluster.Current
		}
		listing, err := read(ctx, place)
		return listing.Objects, err
	})
	stale := sets.New[types.UID]()
	referents := selection.NewReferences(s.Inventory, profiles).Of
	for _, o := range current {
		known := s.Objects[o.Key()]
		if known == nil || known.Meta.UID != o.Meta.UID {
			known = &object.Object{}
		}
		for _, owner := range o.Meta.OwnerReferences {
			if !known.OwnedBy(owner.UID) {
				stale.Insert(owner.UID)
			}
		}
		if o.Is(object.Cluster) && known.Paused() && !o.Paused() {
			stale.Insert(o.Meta.UID)
		}
		if o.Meta.Generation == known.Meta.Generation {
			continue
		}
		for _, key := range referents(o) {
			if referent := s.Objects[key]; referent != nil && (known.Body == nil || !slices.Contains(referents(known), key)) {
				stale.Insert(referent.Meta.UID)
			}
		}
	}
	return stale, err
}
