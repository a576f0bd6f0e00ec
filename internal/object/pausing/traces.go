package pausing

import (
	"bytes"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// A hold notes the value that it has overwritten by owning an annotation that is never set. So whichever move
// lifts its hold last can put the value back, with or without a record.
const notePrefix = object.Manager + "/was/"

func noteName(pause object.Pause) string { return notePrefix + pause.Annotation + pause.Field + "=" }

// traces returns what a hold must own so that lifting it undoes a pause: the pause itself, the maps that are made for it,
// and a note of the value in its place.
func traces(o *object.Object, pause object.Pause) *fieldpath.Set {
	path, names := pause.Path(), strings.Split(pause.Field, ".")
	fields := fieldpath.NewSet(path)
	if isClusters(o, pause) {
		return fields
	}
	earlier := fieldpath.NewSet()
	for _, entry := range owners(o, path) {
		if object.IsHold(entry) {
			earlier = earlier.Union(object.FieldsOf(entry))
		}
	}
	for depth := 1; depth < len(names); depth++ {
		if !o.Has(names[:depth]...) || earlier.Has(path[:depth]) {
			fields.Insert(path[:depth])
		}
	}
	value, isNoted := noted(earlier, pause)
	if pause.IsSet(o) && !pause.IsOn(o) {
		value, isNoted = o.Meta.Annotations[pause.Annotation], true
	}
	if isNoted {
		fields.Insert(object.AnnotationPath(noteName(pause) + value))
	}
	return fields
}

func noted(held *fieldpath.Set, pause object.Pause) (value string, found bool) {
	for _, one := range pausesIn(held) {
		if value, found = strings.CutPrefix(one.Annotation, noteName(pause)); found {
			return value, true
		}
	}
	return "", false
}

// pausesIn returns each annotation, and each field of spec, that holds own.
func pausesIn(held *fieldpath.Set) (pauses []object.Pause) {
	held.Leaves().Iterate(func(path fieldpath.Path) {
		var names []string
		for _, element := range path {
			if element.FieldName == nil {
				return
			}
			names = append(names, *element.FieldName)
		}
		if names[0] == "spec" {
			pauses = append(pauses, object.Pause{Field: strings.Join(names, ".")})
		} else if len(names) == 3 && names[1] == "annotations" {
			pauses = append(pauses, object.Pause{Annotation: names[2]})
		}
	})
	return pauses
}

// Lifting returns the next write towards Lifted. The server gives a value that is put back to its writer, the hold,
// so that keeps its note until the second write: without it, the value would pass for a pause.
func Lifting(o *object.Object, mover object.Mover, displaced *object.Displaced) *object.Object {
	lifted := Lifted(o, mover, displaced)
	hasNote := slices.ContainsFunc(o.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return mover.IsHold(entry) && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(notePrefix))
	})
	if hasNote && len(object.DiffContent(o, lifted)) > 0 {
		lifted.Meta.ManagedFields = o.Meta.ManagedFields
	}
	return lifted
}

// HoldsField reports whether the move has paused the object by a field, so that lifting the hold needs its body.
func HoldsField(o *object.Object, mover object.Mover) bool {
	return slices.ContainsFunc(o.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return mover.IsHold(entry) && slices.ContainsFunc(pausesIn(object.FieldsOf(entry)), func(pause object.Pause) bool { return pause.Field != "" })
	})
}

// turnOff undoes a pause on a Clone. held is what the lifted holds owned.
func turnOff(o *object.Object, pause object.Pause, held *fieldpath.Set, displaced *object.Displaced) {
	value, isNoted := noted(held, pause)
	if !pause.IsOn(o) && (!isNoted || !pause.IsSet(o)) {
		return
	}
	path, names := pause.Path(), strings.Split(pause.Field, ".")
	switch {
	case isNoted && pause.Field != "":
		o.SetField(false, names...)
	case isNoted:
		o.Meta.Annotations[pause.Annotation] = value
	case pause.Field == "":
		delete(o.Meta.Annotations, pause.Annotation)
	default:
		o.SetField(nil, names...)
	}
	for depth := len(names) - 1; depth > 0; depth-- {
		if fields, isMap := object.Field[map[string]any](o, names[:depth]...); isMap && len(fields) == 0 && held.Has(path[:depth]) {
			o.SetField(nil, names[:depth]...)
		}
	}
	if isNoted && displaced != nil {
		grant(o, pause, displaced)
	}
}
