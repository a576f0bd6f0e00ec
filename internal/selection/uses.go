package selection

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Use is an object that another one names or selects, and the field that does so.
type Use struct {
	Key  object.Key
	Path string
}

// Uses is Of with the fields, and with the Clusters that the object names.
func (r *References) Uses(o *object.Object) (uses []Use) {
	found := r.pointersOf(o)
	for _, pointer := range slices.Concat(found.references, found.clusters) {
		uses = append(uses, Use{pointer.to, pointer.path})
	}
	return uses
}

// Selects reports whether the label selector in a field matches. A selector that is not there matches all.
func Selects(holder map[string]any, field string, o *object.Object) bool {
	if holder[field] == nil {
		return true
	}
	selector := selectorAt(&object.Object{Body: holder}, field)
	return selector != nil && selector.Matches(labels.Set(o.Meta.Labels))
}
