package object

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// How a field can differ from what was wanted.
const (
	Missing = "is missing"
	Added   = "was added"
	Changed = "differs"
)

// Difference names a field, and never its value: credentials turn up in more kinds than Secret.
type Difference struct {
	Path   string
	Change string
	// Writer says on which side, and by whom, the field was written, where that is known.
	Writer string
}

func (d Difference) String() string {
	if d.Writer != "" {
		return d.Path + " " + d.Change + " (" + d.Writer + ")"
	}
	return d.Path + " " + d.Change
}

// Summarize joins the first few differences into one line.
func Summarize(differences []Difference) string { return JoinFirst(8, differences) }

// JoinFirst joins up to limit items into one line, and counts the rest.
func JoinFirst[T fmt.Stringer](limit int, items []T) string {
	var parts []string
	for _, item := range items[:min(limit, len(items))] {
		parts = append(parts, item.String())
	}
	if len(items) > limit {
		parts = append(parts, fmt.Sprintf("and %d more", len(items)-limit))
	}
	return strings.Join(parts, ", ")
}

// OnlyAdded reports whether nothing is missing or changed.
func OnlyAdded(differences []Difference) bool {
	return !slices.ContainsFunc(differences, func(d Difference) bool { return d.Change != Added })
}

// DiffContent compares labels, annotations, finalizers and the body. It ignores status, and finalizers
// that only got has, because controllers add those even to a paused object.
func DiffContent(want, got *Object) []Difference {
	var d differ
	if want.Meta.GenerateName != got.Meta.GenerateName {
		d.add("metadata.generateName", Changed)
	}
	diffMaps(&d, "metadata.labels", want.Meta.Labels, got.Meta.Labels)
	diffMaps(&d, "metadata.annotations", want.Meta.Annotations, got.Meta.Annotations)
	for _, finalizer := range want.Meta.Finalizers {
		if !slices.Contains(got.Meta.Finalizers, finalizer) {
			d.add("metadata.finalizers["+finalizer+"]", Missing)
		}
	}
	diffMaps(&d, "", without(want.Body, "status"), without(got.Body, "status"))
	return d
}

// DiffOwners compares owner references.
func DiffOwners(want, got *Object) []Difference {
	var d differ
	path := func(owner metav1.OwnerReference) string {
		return "metadata.ownerReferences[" + owner.Kind + "/" + owner.Name + "]"
	}
	for _, owner := range want.Meta.OwnerReferences {
		if !got.OwnedBy(owner.UID) {
			d.add(path(owner), Missing)
		}
	}
	for _, owner := range got.Meta.OwnerReferences {
		same := func(wanted metav1.OwnerReference) bool { return reflect.DeepEqual(wanted, owner) }
		if !want.OwnedBy(owner.UID) {
			d.add(path(owner), Added)
		} else if !slices.ContainsFunc(want.Meta.OwnerReferences, same) {
			d.add(path(owner), Changed)
		}
	}
	return d
}

func without(fields map[string]any, names ...string) map[string]any {
	rest := maps.Clone(fields)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

type differ []Difference

func (d *differ) add(path, change string) { *d = append(*d, Difference{Path: path, Change: change}) }

func (d *differ) values(path string, want, got any) {
	if reflect.DeepEqual(want, got) {
		return
	}
	wantMap, wantIsMap := want.(map[string]any)
	gotMap, gotIsMap := got.(map[string]any)
	wantList, wantIsList := want.([]any)
	gotList, gotIsList := got.([]any)
	switch {
	case wantIsMap && gotIsMap:
		diffMaps(d, path, wantMap, gotMap)
	case wantIsList && gotIsList && len(wantList) == len(gotList):
		for i := range wantList {
			d.values(fmt.Sprintf("%s[%d]", path, i), wantList[i], gotList[i])
		}
	default:
		d.add(path, Changed)
	}
}

func diffMaps[V any](d *differ, path string, want, got map[string]V) {
	child := func(name string) string { return strings.TrimPrefix(path+"."+name, ".") }
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if value, found := got[name]; found {
			d.values(child(name), want[name], value)
		} else {
			d.add(child(name), Missing)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(got)) {
		if _, found := want[name]; !found {
			d.add(child(name), Added)
		}
	}
}
