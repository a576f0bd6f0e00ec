package rules

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// servedKinds refuses a kind that the target does not serve, in a version and a scope that the source has too.
func servedKinds(in Input) (result Result) {
	seen := sets.New[schema.GroupKind]()
	for _, item := range in.Items() {
		kind := item.Kind.GroupKind()
		if seen.Has(kind) || in.targetTakes(kind) {
			continue
		}
		seen.Insert(kind)
		problem := fault.Problem{
			Rule: "kind", Object: item.Key().String(), Cause: "the target does not serve " + kind.String(),
			Remedy: "install its provider or CRD there",
		}
		if theirs, served := in.TargetKinds[kind]; served {
			problem.Cause = fmt.Sprintf("the source serves %s as %s and the target as %s", kind,
				strings.Join(in.SourceKinds[kind].Versions, ", "), strings.Join(theirs.Versions, ", "))
			problem.Remedy = "upgrade one side's provider until they share a version and a scope"
		}
		result.refuse(problem)
	}
	return result
}

func (in Input) targetTakes(kind schema.GroupKind) bool {
	ours, theirs := in.SourceKinds[kind], in.TargetKinds[kind]
	return slices.Contains(ours.Versions, theirs.Version) && ours.Namespaced == theirs.Namespaced
}
