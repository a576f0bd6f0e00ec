package selection

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Relocation puts the objects of one namespace into another. Its zero value changes nothing.
type Relocation struct{ From, To string }

func (r Relocation) changes() bool { return r.To != "" && r.To != r.From }

// Key returns where an object goes.
func (r Relocation) Key(key object.Key) object.Key {
	if r.changes() && key.Namespace == r.From {
		key.Namespace = r.To
	}
	return key
}

// Apply returns the object in its new place, with the namespace rewritten in its references and in no other text.
func (r Relocation) Apply(o *object.Object) *object.Object {
	if !r.changes() {
		return o
	}
	moved := o.Clone()
	moved.Meta.Namespace = r.Key(o.Key()).Namespace
	if spec, has := moved.Body["spec"]; has {
		moved.Body["spec"] = runtime.DeepCopyJSONValue(spec)
		eachShape(moved.Body["spec"], "spec", "spec", func(found shape) {
			if found.namespace == r.From {
				found.holder[found.namespaceField] = r.To
			}
		})
	}
	for annotation := range referenceAnnotations {
		if namespace, name := splitPath(moved.Meta.Annotations[annotation]); namespace == r.From {
			moved.Meta.Annotations[annotation] = r.To + "/" + name
		}
	}
	return moved
}

// Breaks returns a provider ID of the object's that holds the old namespace, or "". A Node keeps its provider ID
// for life, so such a machine would no longer be matched to its Node.
func (r Relocation) Breaks(o *object.Object) string {
	ids, _ := object.Field[[]any](o, "spec", "providerIDList")
	for _, value := range slices.Concat(ids, []any{o.Text("spec", "providerID")}) {
		id, _ := value.(string)
		_, path, _ := strings.Cut(id, "://")
		if r.changes() && slices.Contains(strings.Split(path, "/"), r.From) {
			return id
		}
	}
	return ""
}
