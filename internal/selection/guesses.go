package selection

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// unclearName is a name without a kind, and the objects that it could mean.
type unclearName struct {
	path       string
	candidates []object.Key
	// farFetched says that nothing but the equal name speaks for them.
	farFetched bool
	// fits says that the field's name speaks for them.
	fits bool
}

// How well a kind fits the field that a name is in.
const (
	noFit = iota
	partlyFits
	fits
	fitsBest
)

// fit compares the words: hardwareName fits Hardware, dataTemplate fits AcmeDataTemplate, and bootImageRef fits Image.
func fit(m mention, kind schema.GroupKind) int {
	stem, name := strings.ToLower(m.field), strings.ToLower(kind.Kind)
	for _, ending := range []string{"s", "name", "ref", "reference"} {
		stem = strings.TrimSuffix(stem, ending)
	}
	name, stem = strings.TrimRight(name, "s"), strings.TrimRight(stem, "s")
	switch {
	case len(stem) < 3, kind == object.Cluster, kind == object.ClusterClass:
	case slices.ContainsFunc([]string{"cluster", "secret", "configmap"}, func(word string) bool { return strings.HasSuffix(stem, word) }):
	case stem == "failuredomain" && strings.HasSuffix(name, "zone"): // A zone and its domain often share a name.
		return fitsBest
	case name == stem:
		return fits
	case strings.HasSuffix(name, stem), strings.HasSuffix(stem, name):
		return partlyFits
	}
	return noFit
}

// guesses reports whether a name may mean anything but what its shape says. Cluster API's own kinds write down their references.
func (from *referrer) guesses(m mention) bool {
	return from.object.Kind.Group != object.Cluster.Group || strings.HasPrefix(m.field, "failureDomain")
}

// inReach returns, in order, the other objects of the name that the referrer could mean.
func (from *referrer) inReach(m mention) (keys []object.Key) {
	for _, o := range from.byName[m.name] {
		key := o.Key()
		isThere := key == from.keyOf(from.Kinds[key.GroupKind()], m.namespace, m.name)
		if isThere && key != from.object.Key() && from.travelsByKind(key.GroupKind()) && (m.group == nil || *m.group == key.Group) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, object.Key.Compare)
	return keys
}

// guess looks for the object that has a name and a kind that fits its field, and reports whether that settles the name.
// hasImplied says that there is also a Secret or a ConfigMap which the field's name speaks for.
func (from *referrer) guess(m mention, hasImplied bool) bool {
	if !from.guesses(m) {
		return false
	}
	var candidates, fitting []object.Key
	best := partlyFits
	// A profile lists what its kind needs of other projects, so their namesakes are a coincidence.
	isProfiled := from.profiles.Knows(from.object.Kind.GroupKind())
	for _, key := range from.inReach(m) {
		if isProfiled && !from.isProviders(key.GroupKind()) && !from.profiles.Knows(key.GroupKind()) && !key.IsData() && !m.isPlainlyReference() {
			continue
		}
		rank := fit(m, key.GroupKind())
		if rank != noFit {
			fitting = append(fitting, key)
		}
		if rank > best {
			candidates, best = []object.Key{key}, rank
		} else if rank == best {
			candidates = append(candidates, key)
		}
	}
	if from.mayBeElsewhere(m) {
		from.lookElsewhere(m)
	}
	// A field such as type may say which of them is meant.
	if said := text(m.holder, "type"); said != "" {
		if told := slices.DeleteFunc(slices.Clone(candidates), func(key object.Key) bool { return !strings.HasSuffix(key.Kind, said) }); len(told) == 1 {
			candidates, fitting, hasImplied = told, told, false
		} else if said == m.impliedKind() {
			return false
		}
	}
	if hasImplied && len(candidates) > 0 {
		from.unclear = append(from.unclear, unclearName{path: m.path(), candidates: candidates, fits: true})
		return false
	}
	if len(candidates) == 1 && len(fitting) > 1 { // The best fit comes along, and the others are named.
		from.unclear = append(from.unclear, unclearName{path: m.path(), candidates: fitting, fits: true})
	}
	from.addIfOnly(candidates, reference{path: m.path(), guessed: !m.isPlainlyReference()})
	return len(candidates) > 0
}

// lookElsewhere points at what a name could mean in a namespace that has not been listed, so that it is looked up.
func (from *referrer) lookElsewhere(m mention) {
	for groupKind, kind := range from.Kinds {
		if kind.Custom && kind.Namespaced && fit(m, groupKind) != noFit && !from.exists(kind, m) {
			from.add(kind, m.namespace, m.name, reference{path: m.path(), optional: true})
		}
	}
}

func (from *referrer) addIfOnly(candidates []object.Key, pointer reference) {
	if len(candidates) == 1 {
		pointer.to = candidates[0]
		from.pointers.references = append(from.pointers.references, pointer)
	} else if len(candidates) > 1 {
		from.unclear = append(from.unclear, unclearName{path: pointer.path, candidates: slices.SortedFunc(slices.Values(candidates), object.Key.Compare), fits: true})
	}
}

// noteNamesakes notes the objects that have the name in a field which looks like a reference, although no kind fits it.
func (from *referrer) noteNamesakes(m mention) {
	isLikely := m.isPlainlyReference() || (m.isMap && m.namespace != "")
	if !from.guesses(m) || (!isLikely && m.stem() == m.field) || strings.HasSuffix(strings.ToLower(m.stem()), "cluster") {
		return
	}
	if candidates := from.inReach(m); len(candidates) > 0 {
		from.unclear = append(from.unclear, unclearName{path: m.path(), candidates: candidates, farFetched: !isLikely})
	} else if m.isPlainlyReference() && !from.mayBeElsewhere(m) && from.fitsAnyKind(m) {
		from.dangling = append(from.dangling, m.path())
	}
}

func (from *referrer) fitsAnyKind(m mention) bool {
	for groupKind, kind := range from.Kinds {
		if kind.Custom && fit(m, groupKind) != noFit {
			return true
		}
	}
	return false
}
