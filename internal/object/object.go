package object

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Object is an object of any kind: typed metadata, and a body whose schema only the server knows.
type Object struct {
	Kind schema.GroupVersionKind
	Meta metav1.ObjectMeta
	// Body holds every top-level field but apiVersion, kind and metadata. It is nil while only metadata has been read.
	Body map[string]any
}

// Key returns the object's identity.
func (o *Object) Key() Key { return KeyOf(o.Kind.GroupKind(), o.Meta.Namespace, o.Meta.Name) }

// Is reports whether the object is of the kind.
func (o *Object) Is(kind schema.GroupKind) bool { return o.Kind.GroupKind() == kind }

// Terminating reports whether the object has been deleted, and only finalizers keep it.
func (o *Object) Terminating() bool { return o.Meta.DeletionTimestamp != nil }

// Clone returns a copy whose metadata and top-level fields can be changed. Deeper values are still shared.
func (o *Object) Clone() *Object {
	meta := o.Meta
	meta.Labels, meta.Annotations = maps.Clone(meta.Labels), maps.Clone(meta.Annotations)
	meta.Finalizers, meta.OwnerReferences = slices.Clone(meta.Finalizers), slices.Clone(meta.OwnerReferences)
	meta.ManagedFields = slices.Clone(meta.ManagedFields)
	return &Object{Kind: o.Kind, Meta: meta, Body: maps.Clone(o.Body)}
}

// Annotated reports whether the annotation is there, whatever its value.
func (o *Object) Annotated(name string) bool { return metav1.HasAnnotation(o.Meta, name) }

// Field returns the body's value at path, and whether one of that type is there.
func Field[T any](o *Object, path ...string) (T, bool) {
	found, _, _ := unstructured.NestedFieldNoCopy(o.Body, path...)
	value, ok := found.(T)
	return value, ok
}

// Text returns the string at path, or "".
func (o *Object) Text(path ...string) string {
	text, _ := Field[string](o, path...)
	return text
}

// True reports whether the value at path is true.
func (o *Object) True(path ...string) bool {
	value, _ := Field[bool](o, path...)
	return value
}

// Has reports whether any value is at path.
func (o *Object) Has(path ...string) bool {
	_, found := Field[any](o, path...)
	return found
}

// Elements returns the maps in the list at path, each as an object without metadata.
func (o *Object) Elements(path ...string) []*Object {
	list, _ := Field[[]any](o, path...)
	found := make([]*Object, len(list))
	for i, element := range list {
		fields, _ := element.(map[string]any)
		found[i] = &Object{Body: fields}
	}
	return found
}

// MarshalJSON writes the object as the API server takes it.
func (o *Object) MarshalJSON() ([]byte, error) {
	fields := map[string]any{"apiVersion": o.Kind.GroupVersion().String(), "kind": o.Kind.Kind, "metadata": &o.Meta}
	maps.Copy(fields, o.Body)
	return json.Marshal(fields)
}

// UnmarshalJSON reads an object, keeping integers exact.
func (o *Object) UnmarshalJSON(data []byte) error {
	var fields Encoded
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	return o.Decode(fields)
}

// Encoded is an object's top-level fields, as JSON. Reading a list's items into this spares two passes over each.
type Encoded map[string]json.RawMessage

// Decode is UnmarshalJSON for an object that has been split into its fields.
func (o *Object) Decode(fields Encoded) error {
	var typeMeta metav1.TypeMeta
	*o = Object{Body: map[string]any{}}
	known := map[string]any{"apiVersion": &typeMeta.APIVersion, "kind": &typeMeta.Kind, "metadata": &o.Meta}
	for name, raw := range fields {
		var value any
		into, isKnown := known[name]
		if !isKnown {
			into = &value
		}
		if err := kjson.Unmarshal(raw, into); err != nil {
			return fmt.Errorf("field %s: %w", name, err)
		}
		if !isKnown {
			o.Body[name] = value
		}
	}
	o.Kind = typeMeta.GroupVersionKind()
	return nil
}

// From converts a typed API object, such as a ConfigMap.
func From(kind schema.GroupVersionKind, typed any) (*Object, error) {
	converted := &Object{}
	if err := recode(typed, converted); err != nil {
		return nil, err
	}
	converted.Kind = kind
	return converted, nil
}

// Into fills a typed API object.
func (o *Object) Into(typed any) error { return recode(o, typed) }

func recode(from, into any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
