package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
)

// RuleKind is the rule that the target must serve each selected kind, in a version that the source serves too.
const RuleKind = "kind"

func servedKinds(_ context.Context, m *move.Move, view *move.View) ([]fault.Problem, error) {
	var problems []fault.Problem
	seen := sets.New[schema.GroupKind]()
	for _, item := range view.Items() {
		kind := item.Kind.GroupKind()
		if seen.Has(kind) || targetTakes(m, kind) {
			continue
		}
		seen.Insert(kind)
		problem := fault.Problem{
			Rule: RuleKind, Object: item.Key().String(), Cause: "the target does not serve " + kind.String(),
			Remedy: "install its provider or CRD there",
		}
		if theirs, served := m.Target.Kinds[kind]; served {
			problem.Cause = fmt.Sprintf("the source serves %s as %s and the target as %s", kind,
				strings.Join(m.SourceKinds()[kind].Versions, ", "), strings.Join(theirs.Versions, ", "))
			problem.Remedy = "upgrade one side's provider until they share a version and a scope"
		}
		problems = append(problems, problem)
	}
	return problems, nil
}

func targetTakes(m *move.Move, kind schema.GroupKind) bool {
	ours, theirs := m.SourceKinds()[kind], m.Target.Kinds[kind]
	return slices.Contains(theirs.Versions, ours.Version) && ours.Namespaced == theirs.Namespaced
}

// MissingOnTarget returns what the target still lacks before it could take the selected objects.
func MissingOnTarget(ctx context.Context, m *move.Move, view *move.View) ([]fault.Problem, error) {
	return run(ctx, m, view, servedKinds, providers)
}
