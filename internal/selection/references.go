package selection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// reference is a pointer from one object to another.
type reference struct {
	to   object.Key
	path string
	// optional says that it is no fault if there is no such object. selected says that a label selector has matched it.
	optional, selected bool
	// guessed says that only the field's name speaks for it.
	guessed bool
	// namesake says that only the name speaks for it, and hasKind that the kind is written with it.
	namesake, hasKind bool
}

// pointers are an object's references, and its names that could be one.
type pointers struct {
	references []reference
	// clusters are kept apart from the references, because only the user selects a Cluster.
	clusters []reference
	unclear  []unclearName
	// dangling are the paths of references whose object was not found, and whose key is not known.
	dangling []string
}

var noPointers = &pointers{}

// References works out what the objects of an inventory point to. It is safe for concurrent use while the inventory stays as it is.
type References struct {
	*referents

	// mutex guards known and facts, which are filled on demand.
	mutex sync.Mutex
	known map[*object.Object]*pointers
	facts map[schema.GroupKind]*kindFacts
	// lastFacts spares most lookups, since objects are visited kind by kind.
	lastFacts atomic.Pointer[kindFacts]
}

// referents is what a name is looked up in. A lookup only reads it.
type referents struct {
	*Inventory
	profiles profile.Set
	include  sets.Set[schema.GroupKind]
	// general are the profiles' references that may stand in any kind.
	general      []profile.Reference
	groupsOfKind map[string][]string
	byName       map[string][]*object.Object
}

// NewReferences prepares for questions about objects, which need not be the inventory's own.
func NewReferences(inventory *Inventory, profiles profile.Set) *References {
	r := &referents{
		Inventory: inventory, profiles: profiles, general: profiles.References(), groupsOfKind: map[string][]string{},
		byName: make(map[string][]*object.Object, len(inventory.Objects)/2),
	}
	for kind := range inventory.Kinds {
		r.groupsOfKind[kind.Kind] = append(r.groupsOfKind[kind.Kind], kind.Group)
	}
	for key, o := range inventory.Objects {
		r.byName[key.Name] = append(r.byName[key.Name], o)
	}
	return r.withCaches(0)
}

func (r *referents) withCaches(size int) *References {
	return &References{referents: r, known: make(map[*object.Object]*pointers, size), facts: map[schema.GroupKind]*kindFacts{}}
}

// Of returns what an object points to.
func (r *References) Of(o *object.Object) (keys []object.Key) {
	for _, pointer := range r.find(o).references {
		keys = append(keys, pointer.to)
	}
	return keys
}

func (r *References) references(o *object.Object) []reference { return r.pointersOf(o).references }

func (r *References) pointersOf(o *object.Object) *pointers {
	if o.Body == nil && len(o.Meta.Annotations) == 0 {
		return noPointers
	}
	r.mutex.Lock()
	found := r.known[o]
	r.mutex.Unlock()
	if found == nil {
		found = new(r.find(o))
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.known[o] = found
	}
	return found
}

// findAhead works out every object's pointers in the background, and returns the way to wait for them and take them over.
// A large namespace is selected from several times while Clusters are paused, and this is a third of that work.
func (r *References) findAhead(objects []*object.Object) (takeOver func()) {
	// With caches of its own, neither goroutine waits for the other.
	other := r.withCaches(len(objects))
	var finding sync.WaitGroup
	finding.Go(func() {
		for _, o := range objects {
			other.pointersOf(o)
		}
	})
	return func() {
		finding.Wait()
		r.known = other.known
	}
}

func (r *References) find(o *object.Object) pointers {
	from := r.referrer(o)
	eachMention(o, from.resolve)
	for _, rule := range from.rules {
		switch kind := schema.GroupKind(rule.Kind); {
		case rule.Annotation != "" && o.Annotated(rule.Annotation):
			namespace, name := splitPath(o.Meta.Annotations[rule.Annotation])
			from.add(r.Kinds[kind], namespace, name, reference{path: "annotation " + rule.Annotation, optional: rule.Optional})
		case rule.Default != "":
			from.add(r.Kinds[kind], "", rule.Default, reference{path: "default of annotation " + rule.Annotation, optional: true})
		case rule.Selector != "":
			from.addSelected(r.Kinds[kind], string(rule.Selector))
		}
	}
	return from.pointers
}

// referrer is one object, whose pointers are being collected.
type referrer struct {
	*References
	pointers
	object  *object.Object
	rules   []profile.Reference
	ignored []profile.Path
}

func (r *References) referrer(o *object.Object) *referrer {
	facts := r.factsOf(o.Kind.GroupKind())
	return &referrer{References: r, object: o, rules: facts.rules, ignored: facts.ignored}
}

// isAt reports whether a test holds for a path, or for the same path in the objects that are made from a template.
func isAt(path string, test func(string) bool) bool {
	below, inTemplate := strings.CutPrefix(path, "spec.template.spec.")
	return test(path) || (inTemplate && test("spec."+below))
}

// resolve decides what a name means: by the kind that is written with it, by a profile, by its field's name, or by what exists.
func (from *referrer) resolve(m mention) {
	implied, rule := m.impliedKind(), from.ruleFor(m)
	if m.stem() != m.field {
		m = m.withNamespace()
	}
	if m.kind == "" && implied == "" && rule == nil && from.byName[m.name] == nil && !from.mayBeElsewhere(m) && !m.isPlainlyReference() {
		return
	}
	m = m.withNamespace()
	path := m.path()
	if from.ignores(path) {
		return
	}
	if rule != nil && (m.kind == "" || (m.kind == rule.Kind.Kind && m.group == nil)) {
		namespace, name := splitPath(strings.TrimPrefix(m.name, rule.Prefix))
		kind := from.Kinds[schema.GroupKind(rule.Kind)]
		if !rule.Optional || from.exists(kind, m) || !from.guess(m, false) { // The field may be another provider's.
			from.add(kind, cmp.Or(namespace, m.namespace), name, reference{path: path, optional: rule.Optional})
		}
		return
	}
	kind, served := from.resolveKind(cmp.Or(m.kind, implied), m.group)
	if m.kind == "" && from.guess(m, served && from.exists(kind, m)) {
		return
	}
	if served {
		from.add(kind, m.namespace, m.name, reference{path: path, hasKind: m.kind != ""})
	} else if m.kind == "" {
		from.noteNamesakes(m)
	}
}

func (from *referrer) ignores(path string) bool {
	return slices.ContainsFunc(from.ignored, func(ignored profile.Path) bool { return ignored.Covers(path) })
}

// mayBeElsewhere reports whether a name comes with a namespace of its own, which has not been listed.
func (from *referrer) mayBeElsewhere(m mention) bool {
	return m.namespace != "" && (m.isMap || m.namespaceField != "namespace") && !from.covers(object.Key{Namespace: m.namespace})
}

// ruleFor prefers a rule that is not optional, or whose object exists: several providers have one for the same field.
func (from *referrer) ruleFor(m mention) (first *profile.Reference) {
	for i, rule := range from.rules {
		written := strings.TrimSuffix(string(rule.Path), ".name")
		if !strings.HasSuffix(written, m.field) && !strings.HasSuffix(written, "*") {
			continue
		}
		applies := isAt(m.path(), profile.Path(written).Is) && strings.HasPrefix(m.name, rule.Prefix)
		for field, value := range rule.When {
			applies = applies && fmt.Sprint(m.holder[field]) == value
		}
		if applies && (!rule.Optional || from.exists(from.Kinds[schema.GroupKind(rule.Kind)], m.withNamespace())) {
			return &from.rules[i]
		} else if applies && first == nil {
			first = &from.rules[i]
		}
	}
	return first
}

// resolveKind finds a kind by its name. Without a group, it takes the only kind of that name,
// or else the one in the referrer's group, or else the core group's.
func (from *referrer) resolveKind(name string, group *string) (object.Kind, bool) {
	groups := []string{from.object.Kind.Group, ""}
	if group != nil {
		groups = []string{*group}
	} else if named := from.groupsOfKind[name]; len(named) == 1 {
		groups = named
	}
	for _, group := range groups {
		if kind, served := from.Kinds[schema.GroupKind{Group: group, Kind: name}]; served {
			return kind, kind.Custom || from.travelsByKind(kind.GroupKind)
		}
	}
	return object.Kind{}, false
}

func (from *referrer) keyOf(kind object.Kind, namespace, name string) object.Key {
	if !kind.Namespaced {
		return object.KeyOf(kind.GroupKind, "", name)
	}
	return object.KeyOf(kind.GroupKind, cmp.Or(namespace, from.object.Meta.Namespace), name)
}

func (from *referrer) exists(kind object.Kind, m mention) bool {
	return from.Objects[from.keyOf(kind, m.namespace, m.name)] != nil
}

func (from *referrer) add(kind object.Kind, namespace, name string, pointer reference) {
	pointer.to = from.keyOf(kind, namespace, name)
	switch {
	case kind.GroupKind == object.Cluster:
		from.clusters = append(from.clusters, pointer)
	case kind.Namespaced && pointer.to.Namespace == "":
		from.addFromAnyNamespace(pointer)
	case from.Objects[pointer.to] != nil || len(validation.IsDNS1123Subdomain(name)) == 0: // An invalid name is a template's placeholder.
		from.pointers.references = append(from.pointers.references, pointer)
	}
}

// addFromAnyNamespace is for a cluster-scoped object, such as an identity, that names something in its provider's namespace.
func (from *referrer) addFromAnyNamespace(pointer reference) {
	var candidates []object.Key
	for _, o := range from.byName[pointer.to.Name] {
		if o.Is(pointer.to.GroupKind()) && o.OwnedBy(from.object.Meta.UID) {
			candidates = []object.Key{o.Key()}
			break
		} else if o.Is(pointer.to.GroupKind()) {
			candidates = append(candidates, o.Key())
		}
	}
	if len(candidates) == 0 && pointer.to.Is(object.Secret) && !pointer.optional { // Only Secrets are listed in every namespace.
		from.dangling = append(from.dangling, pointer.path)
	}
	from.addIfOnly(candidates, pointer)
}

func (from *referrer) addSelected(kind object.Kind, path string) {
	selector := selectorAt(from.object, strings.Split(path, ".")...)
	if selector == nil {
		return
	}
	var matches []object.Key
	for key, o := range from.Objects {
		if key == from.keyOf(kind, "", key.Name) && selector.Matches(labels.Set(o.Meta.Labels)) {
			matches = append(matches, key)
		}
	}
	for _, key := range slices.SortedFunc(slices.Values(matches), object.Key.Compare) {
		from.pointers.references = append(from.pointers.references, reference{to: key, path: path, selected: true})
	}
}

// selectorAt returns the label selector in a field, or nil if there is no valid one.
func selectorAt(o *object.Object, path ...string) labels.Selector {
	fields, has := object.Field[map[string]any](o, path...)
	var written metav1.LabelSelector
	if !has || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &written) != nil {
		return nil
	}
	selector, _ := metav1.LabelSelectorAsSelector(&written) // It is nil with an error.
	return selector
}

func splitPath(path string) (namespace, name string) {
	if namespace, name, qualified := strings.Cut(path, "/"); qualified {
		return namespace, name
	}
	return "", path
}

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
