package rules

import (
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// incomplete refuses a move that lacks an essential object, unless the target has one in its place.
func (s Servers) incomplete(ctx context.Context, in Input) (Result, error) {
	var places []object.Key
	keys := withheld(in)
	for _, item := range in.Plan.Items {
		keys = append(keys, item.Lacks...)
	}
	for _, key := range keys {
		places = append(places, in.relocation().Key(key))
	}
	theirs, err := s.Endpoints.Target.Find(ctx, places)
	return judgeWithheld(in, theirs), err
}

// withheld leaves out classes: a Cluster may get another one, which the rule on classes checks.
func withheld(in Input) []object.Key {
	return slices.DeleteFunc(object.SortedKeys(in.Plan.Omitted), func(key object.Key) bool { return key.Is(object.ClusterClass) })
}

func judgeWithheld(in Input, onTarget map[object.Key]*object.Object) (result Result) {
	for _, cluster := range in.Clusters() {
		for _, key := range cluster.Lacks {
			if onTarget[in.relocation().Key(key)] == nil {
				result.warnf("%s cannot do without %s, which the backup lacks; it stays paused until the target has that", cluster.Key(), key)
			}
		}
	}
	for _, key := range withheld(in) {
		if theirs := onTarget[in.relocation().Key(key)]; theirs == nil || theirs.Terminating() {
			problem := fault.Problem{
				Rule: plan.Incomplete, Object: key.String(), Cause: in.Plan.Omitted[key].String() + " cannot do without it, and would arrive without it",
				Remedy: "put it back on the source, or create it on the target first",
			}
			if in.Scope.Excludes(key) || in.Scope.Abandon.Has(key.GroupKind()) {
				problem.Remedy = "take it out of --exclude or --abandon-kind, or create it on the target first"
			} else if in.Survey.Objects[key] != nil {
				problem.Remedy = "take skip out of its kind's profile, or create it on the target first"
			}
			result.refuse(problem)
		}
	}
	return result
}
