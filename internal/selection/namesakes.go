package selection

import (
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// findUnattached notes by name the providers' objects that belong to no Cluster. Something is meant to name each of them,
// in whatever field. Cluster API's own kinds, add-ons and templates are named only by a reference with a kind, or not at all.
func (x *index) findUnattached() {
	x.unattached = map[string][]*object.Object{}
	for _, o := range x.sorted {
		isCore := o.Kind.Group == object.Cluster.Group || o.Kind.Group == object.AddonsGroup || o.Kind.Group == "runtime."+object.Cluster.Group
		if x.isCommon(o) && !isCore && x.isProviders(o.Kind.GroupKind()) && !isAddon(o) && !o.Has("spec", "template", "spec") && !x.isInstallation(o) {
			x.unattached[o.Meta.Name] = append(x.unattached[o.Meta.Name], o)
		}
	}
}

// namesakes returns the unattached objects whose names are in the fields that nothing else explains, as the value or as one segment of it.
func (x *index) namesakes(o *object.Object) (found []unclearName) {
	if len(x.unattached) == 0 {
		return nil
	}
	from, explained := x.referrer(o), x.pointersOf(o)
	eachMention(o, func(m mention) {
		if m.kind != "" || !from.guesses(m) || strings.ContainsAny(m.name, " \n") || strings.HasSuffix(m.field, "lusterName") {
			return
		}
		for segment := range strings.FieldsFuncSeq(m.name, func(char rune) bool { return char == '/' || char == ':' }) {
			var candidates []object.Key
			for _, other := range x.unattached[segment] {
				key := other.Key()
				if other != o && key == from.keyOf(x.Kinds[key.GroupKind()], m.withNamespace().namespace, segment) && x.travels(other) {
					candidates = append(candidates, key)
				}
			}
			isIt := func(pointer reference) bool {
				return pointer.path == m.path() && strings.HasSuffix(m.name, pointer.to.Name) && x.Objects[pointer.to] != nil
			}
			isUnclear := func(name unclearName) bool { return name.path == m.path() && name.fits }
			if len(candidates) > 0 && !from.ignores(m.path()) && !slices.ContainsFunc(explained.references, isIt) && !slices.ContainsFunc(explained.unclear, isUnclear) {
				found = append(found, unclearName{path: m.path(), candidates: candidates})
			}
		}
	})
	return found
}

// needsOf returns an object's references, and each namesake that is the only one. A host is never taken on so little, since it leaves the source.
func (x *index) needsOf(o *object.Object) []reference {
	needs := x.references(o)
	for _, name := range x.namesakes(o) {
		if len(name.candidates) == 1 && !x.isHost(x.Objects[name.candidates[0]]) {
			needs = append(slices.Clip(needs), reference{to: name.candidates[0], path: name.path})
		}
	}
	return needs
}
