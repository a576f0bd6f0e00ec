package rules

import (
	"cmp"
	"context"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// selected passes on the selection's own problems, and refuses one that is empty: that is usually the wrong namespace.
func selected(_ context.Context, m *move.Move, view *move.View) ([]fault.Problem, error) {
	var problems []fault.Problem
	for _, problem := range view.Plan.Problems {
		if problem.Rule == selection.RuleSplitPool && m.Allows(config.AllowSplitPool) {
			m.Report.Warn(problem.Object + ": " + problem.Cause)
		} else {
			problems = append(problems, problem)
		}
	}
	if len(problems) == 0 && !view.MovesAny() && !m.Record.IsOpen() {
		problems = append(problems, NothingSelected(m))
	}
	return problems, nil
}

// NothingSelected is the problem of an empty selection.
func NothingSelected(m *move.Move) fault.Problem {
	return fault.Problem{
		Rule: config.AllowEmpty, Object: "namespace " + cmp.Or(m.Selection.Namespace, "(all)"), Cause: "nothing in it is selected",
		Remedy: "check the namespace and the selection, or accept it with --allow empty",
	}
}
