package selection

import (
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// findUnattached notes by name the providers' objects that belong to no Cluster. Something is meant to name each of them,
// in whatever field. Cluster API's own kinds, add-ons, templates and credentials are named only by a reference with a kind, or not at all.
// Those that belong to a Cluster and are not named after it are noted apart.
func (x *index) findUnattached() {
	x.unattached, x.attached = map[string][]*object.Object{}, map[string][]*object.Object{}
	for _, o := range x.sorted {
		isCore := o.Kind.Group == object.Cluster.Group || o.Kind.Group == object.AddonsGroup || o.Kind.Group == "runtime."+object.Cluster.Group
		switch isMadeForIt := func(cluster object.Key) bool { return strings.HasPrefix(o.Meta.Name, cluster.Name) }; {
		case isCore || slices.ContainsFunc(x.memberOf[o], isMadeForIt):
		case !x.isProviders(o.Kind.GroupKind()) || isAddon(o) || o.Has("spec", "template", "spec") || x.isInstallation(o) || o.Key().IsCredential():
		case x.isCommon(o):
			x.unattached[o.Meta.Name] = append(x.unattached[o.Meta.Name], o)
		default:
			x.attached[o.Meta.Name] = append(x.attached[o.Meta.Name], o)
		}
	}
}

// ties returns what a member names of other Clusters, beside its references: such a Cluster, with its kind, or one of its objects as {name: NAME}.
func (x *index) ties(member *object.Object) (ties []reference) {
	own := x.memberOf[member]
	if len(own) == 0 || member.Key().IsInert() {
		return nil
	}
	found := x.pointersOf(member)
	for _, pointer := range found.clusters {
		if pointer.hasKind && x.Objects[pointer.to] != nil && !slices.Contains(own, pointer.to) {
			ties = append(ties, pointer)
		}
	}
	if len(x.attached) == 0 || member.Kind.Group == object.Cluster.Group {
		return ties
	}
	isOwn := func(o *object.Object) bool { return slices.Contains(x.memberOf[o], own[0]) }
	eachMention(member, func(m mention) {
		isExplained := func(pointer reference) bool { return pointer.path == m.path() }
		if !m.isMap || m.kind != "" || len(x.attached[m.name]) == 0 || slices.ContainsFunc(found.references, isExplained) || x.referrer(member).ignores(m.path()) {
			return
		}
		for _, other := range x.attached[m.name] {
			if other.Meta.Namespace == member.Meta.Namespace && !slices.ContainsFunc(x.attached[m.name], isOwn) {
				ties = append(ties, reference{to: other.Key(), path: m.path()})
			}
		}
	})
	return ties
}

// namesakes returns the unattached objects whose names are in the fields that nothing else explains, as the value or as one segment of it.
func (x *index) namesakes(o *object.Object) (found []unclearName) {
	if len(x.unattached) == 0 {
		return nil
	}
	from, explained := x.referrer(o), x.pointersOf(o)
	eachMention(o, func(m mention) {
		if m.kind != "" || !from.guesses(m) || m.isOtherText() {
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

// isOtherText reports whether a value is plainly no object's name: prose, a path, a URL, a tag or a label.
func (m mention) isOtherText() bool {
	parent := strings.ToLower(m.parent)
	isFreeForm := slices.ContainsFunc([]string{"tags", "labels", "annotations"}, func(name string) bool {
		return strings.HasSuffix(parent, name) || strings.HasSuffix(strings.ToLower(m.field), name)
	})
	return isFreeForm || strings.ContainsAny(m.name, " \n") || strings.HasPrefix(m.name, "/") || strings.Contains(m.name, "://") ||
		strings.HasSuffix(m.field, "lusterName") || m.field == "namespace" || m.field == "apiVersion"
}

// needsOf returns an object's references, and each namesake that is the only one. A host is never taken on so little, since it leaves the source.
func (x *index) needsOf(o *object.Object) []reference {
	needs := x.references(o)
	for _, name := range x.namesakes(o) {
		if len(name.candidates) == 1 && !x.isHost(x.Objects[name.candidates[0]]) {
			needs = append(slices.Clip(needs), reference{to: name.candidates[0], path: name.path, namesake: true})
		}
	}
	return needs
}
