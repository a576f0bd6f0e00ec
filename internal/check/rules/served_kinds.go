package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/check/providers"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// servedKinds refuses a kind that the target does not serve, in a version and a scope that the source has too. It names each provider once.
func servedKinds(in Input) (result Result) {
	seen, unserved := sets.New[schema.GroupKind](), map[string][]object.Key{}
	for _, item := range in.Items() {
		kind := item.Kind.GroupKind()
		if seen.Has(kind) || in.targetTakes(kind) {
			continue
		}
		seen.Insert(kind)
		theirs, served := in.TargetKinds[kind]
		if !served {
			unserved[in.providerOf(kind)] = append(unserved[in.providerOf(kind)], item.Key())
			continue
		}
		result.refuse(fault.Problem{
			Rule: Kind, Object: item.Key().String(), Remedy: "upgrade one side's provider until they share a version and a scope",
			Cause: fmt.Sprintf("the source serves %s as %s and the target as %s", kind, strings.Join(in.SourceKinds[kind].Versions, ", "), strings.Join(theirs.Versions, ", ")),
		})
	}
	for _, name := range slices.Sorted(maps.Keys(unserved)) {
		kinds, first := sets.New[string](), unserved[name][0]
		for _, key := range unserved[name] {
			kinds.Insert(key.GroupKind().String())
		}
		problem := fault.Problem{
			Rule: Kind, Object: "provider " + name, Cause: "the target does not serve " + strings.Join(sets.List(kinds), ", "),
			Remedy: "install it there; " + providers.HowToInstall,
		}
		if !selection.IsProviders(in.SourceKinds[first.GroupKind()], in.Selection.Profiles) {
			problem.Object, problem.Remedy = first.String(), "install its provider or CRD there"
		}
		result.refuse(problem)
	}
	return result
}

func (in Input) targetTakes(kind schema.GroupKind) bool {
	ours, theirs := in.SourceKinds[kind], in.TargetKinds[kind]
	return slices.Contains(ours.Versions, theirs.Version) && ours.Namespaced == theirs.Namespaced
}
