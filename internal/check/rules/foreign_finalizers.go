package rules

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// foreignFinalizers warns of a third party's finalizer on one of Cluster API's own objects, which no pause is known to stop.
func foreignFinalizers(in Input) (result Result) {
	named := sets.New[string]()
	for _, item := range in.Items() {
		for _, finalizer := range item.Meta.Finalizers {
			isForeign := item.Kind.Group == object.Cluster.Group && !item.IsOwnFinalizer(finalizer) && !object.IsGarbageCollectorFinalizer(finalizer)
			if isForeign && item.Leaves() && !in.Scope.OnlyCopies && !named.Has(finalizer) {
				named.Insert(finalizer)
				result.warnf("%s has the finalizer %s, which is removed before the deletion; if its controller keeps putting it back, release fails until you stop that",
					item.Key(), finalizer)
			}
		}
	}
	return result
}
