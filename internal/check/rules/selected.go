package rules

import (
	"cmp"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// selected passes on the selection's own problems, and refuses one that is empty: that is usually the wrong namespace.
func selected(in Input) (result Result) {
	for _, problem := range in.Plan.Problems {
		mayHaveMoved := problem.Rule == selection.RuleUnknownObject && (in.InWave || in.Open)
		if problem.Rule == selection.RuleUnknownCluster && (in.Finished || in.Open) {
			continue
		}
		result.refuseUnless(mayHaveMoved || (problem.Rule == selection.RuleSplitPool && in.Selection.Allows(config.AllowSplitPool)), problem)
	}
	if len(result.Problems) == 0 && !in.HasWork() && !in.Open {
		result.refuse(NothingSelected(in.Selection.Namespace))
	}
	return result
}

// NothingSelected is the problem of an empty selection.
func NothingSelected(namespace string) fault.Problem {
	return fault.Problem{
		Rule: config.AllowEmpty, Object: "namespace " + cmp.Or(namespace, "(all)"), Cause: "nothing in it is selected",
		Remedy: "check the namespace and the selection, or accept it with --allow empty",
	}
}

// idleKinds refuses an --include-kind that does nothing. A wave asks that once, of all its batches together.
func idleKinds(in Input) (result Result) {
	if !in.InWave && !in.Open && !in.FromBackup {
		result.refuse(in.Plan.IdleKinds...)
	}
	return result
}
