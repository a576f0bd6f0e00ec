package survey

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// MissedOwners returns the owners that have a dependent which the survey does not show, because a watch was behind.
//
// written are objects that have been changed since the survey. A watch that has delivered such a change has delivered
// all before it. Nothing can prove that of a kind without one, so that is listed.
func (s *Survey) MissedOwners(ctx context.Context, written []object.Key) (sets.Set[types.UID], error) {
	proven := sets.New[object.Key]()
	for _, key := range written {
		proven.Insert(object.KeyOf(key.GroupKind(), key.Namespace, ""), object.KeyOf(key.GroupKind(), "", ""))
	}
	var mutex sync.Mutex
	missed := sets.New[types.UID]()
	err := kube.Each(ctx, s.cluster.Concurrency, s.fed, func(ctx context.Context, place kube.Place) error {
		read := s.cluster.Relist
		if proven.Has(object.KeyOf(place.Kind, place.Namespace, "")) {
			read = s.cluster.Current
		}
		listing, err := read(ctx, place)
		mutex.Lock()
		defer mutex.Unlock()
		for _, o := range listing.Objects {
			for _, owner := range o.Meta.OwnerReferences {
				if known := s.Objects[o.Key()]; known == nil || known.Meta.UID != o.Meta.UID || !known.OwnedBy(owner.UID) {
					missed.Insert(owner.UID)
				}
			}
		}
		return err
	})
	return missed, err
}
