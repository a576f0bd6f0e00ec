package class

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// A patch gets the UID by its own name, or with the whole of builtin.cluster.
var usesUID = regexp.MustCompile(`builtin\.cluster\.uid|"builtin(\.cluster)?"`)

// Templates returns the templates that a class gives a Cluster, by the part of the Cluster that each is for.
func Templates(cluster, class *object.Object) map[string]object.Key {
	spec, _ := object.Field[map[string]any](class, "spec")
	topology, _ := object.Field[map[string]any](cluster, "spec", "topology")
	templates := map[string]object.Key{}
	add := func(part string, holder map[string]any, path ...string) {
		for _, field := range []string{"templateRef", "ref"} { // v1beta2's name, and v1beta1's.
			if reference, has := object.Field[map[string]any](&object.Object{Body: holder}, append(path, field)...); has {
				kind := schema.FromAPIVersionAndKind(text(reference, "apiVersion"), text(reference, "kind")).GroupKind()
				templates[part] = object.KeyOf(kind, class.Meta.Namespace, text(reference, "name"))
			}
		}
	}
	add("the control plane", spec, "controlPlane")
	add("the control plane's machines", spec, "controlPlane", "machineInfrastructure")
	add("the infrastructure", spec, "infrastructure")
	for _, kind := range workerKinds {
		for _, workers := range entries(topology, "workers", kind) {
			for _, defined := range entries(spec, "workers", kind) {
				for _, role := range []string{"bootstrap", "infrastructure"} {
					part := fmt.Sprintf("the %s of %s", role, text(workers, "name"))
					if text(defined, "class") == text(workers, "class") {
						add(part, defined, role)
						add(part, defined, "template", role)
					}
				}
			}
		}
	}
	return templates
}

func patchesOf(class *object.Object) string {
	patches, _ := object.Field[[]any](class, "spec", "patches")
	encoded, _ := json.Marshal(patches) // They were decoded from JSON.
	return string(encoded)
}

// UsesClusterUID reports whether a class patches with the Cluster's UID, which no move can keep.
func UsesClusterUID(class *object.Object) bool { return usesUID.MatchString(patchesOf(class)) }

// HasExternalPatches reports whether a class has patches that only a runtime extension can compute.
func HasExternalPatches(class *object.Object) bool {
	return slices.ContainsFunc(entries(class.Body, "spec", "patches"), func(patch map[string]any) bool { return patch["external"] != nil })
}

// Extensions returns the names of the ExtensionConfigs whose handlers a class calls.
func Extensions(class *object.Object) (names []string) {
	upgrade, _ := object.Field[map[string]any](class, "spec", "upgrade")
	for _, caller := range append(entries(class.Body, "spec", "patches"), upgrade) {
		external, _ := caller["external"].(map[string]any)
		for field, value := range external {
			handler, _ := value.(string)
			if _, name, isQualified := strings.Cut(handler, "."); isQualified && strings.HasSuffix(field, "Extension") {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Rollout returns why the update may replace Machines. It errs towards yes: it compares what goes into
// the patches, and does not compute them. before and after hold each side's templates.
func (u Update) Rollout(before, after map[object.Key]*object.Object) []string {
	var reasons []string
	old, successors := Templates(u.Old, u.OldClass), Templates(u.New, u.NewClass)
	for _, part := range slices.Sorted(maps.Keys(successors)) {
		was, will := before[old[part]], after[successors[part]]
		if was == nil || will == nil || !reflect.DeepEqual(was.Body["spec"], will.Body["spec"]) {
			reasons = append(reasons, "the template for "+part+" differs")
		}
	}
	patches := patchesOf(u.NewClass)
	if patches != patchesOf(u.OldClass) {
		return append(reasons, "the class's patches differ")
	}
	if u.Old.Meta.Namespace != u.New.Meta.Namespace && strings.Contains(patches, "builtin.cluster.namespace") {
		reasons = append(reasons, "a patch uses builtin.cluster.namespace, which changes")
	}
	if u.Old.Class() != u.New.Class() && strings.Contains(patches, "builtin.cluster.topology.class") {
		reasons = append(reasons, "a patch uses the name of the class, which changes")
	}
	oldTopology, _ := object.Field[map[string]any](u.Old, "spec", "topology")
	newTopology, _ := object.Field[map[string]any](u.New, "spec", "topology")
	for i, s := range scopes(newTopology) {
		was, will := scopes(oldTopology)[i].values(), s.values()
		for _, name := range slices.Concat(slices.Sorted(maps.Keys(was)), slices.Sorted(maps.Keys(will))) {
			reason := "the variable " + name + ", which a patch uses, changes"
			used := HasExternalPatches(u.NewClass) || regexp.MustCompile(`[".]`+regexp.QuoteMeta(name)+`\b`).MatchString(patches)
			if used && !reflect.DeepEqual(was[name], will[name]) && !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
		}
	}
	return reasons
}
