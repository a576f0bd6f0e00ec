package rules

import (
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// nameTaken refuses a name that another object has on the target.
func nameTaken(in Input) (result Result) {
	for _, key := range object.SortedKeys(in.Transfer.Items) {
		item := in.Transfer.Items[key]
		problem := fault.Problem{
			Rule: "name-taken", Object: key.String(), Remedy: "delete or rename that one, or use --to-namespace",
			Cause: "the target has another object of this name (" + object.Summarize(item.Differences) + ")",
		}
		switch {
		case item.Ownership < transfer.Adopted:
			continue
		case item.Exclusive && object.IsHeldCopy(item.Copy):
			problem.Cause = "the target's " + key.Kind + " of this name is a copy that move " + in.Mover.OtherHolder(item.Copy) + " holds"
			problem.Remedy = "finish that move or undo it; `pivot status` on the target says how"
		case item.Exclusive:
			// Even an equal one is a second driver, which a rollback would wake together with the first.
			problem.Cause = "the target already has a " + key.Kind + " of this name"
			problem.Remedy = "find out which side drives its machines before you remove either"
		case item.Ownership == transfer.Adopted:
			if lost := statusNotAdopted(in.TargetKinds, in.Plan.Items[key], item); len(lost) > 0 {
				problem.Cause = "the target has an equal object of this name, but without its status (" + object.Summarize(lost) + ")"
				result.doubt(in, problem)
			}
			continue
		case !item.Shared:
		case !differsInBody(item), key.IsCredential() && result.accepts(in, config.AllowOtherCredentials, key):
			continue
		case key.IsCredential():
			problem.Rule = config.AllowOtherCredentials
			problem.Remedy = "make them equal, delete the target's if it is a leftover, or let the Clusters use it with " + in.allow(problem.Rule, key)
		case in.Plan.Items[key].OfClass || !in.Selection.Strict: // The rule on classes says what another version of one would change.
			continue
		default:
			problem.Cause += ", so its Clusters would wake with other settings"
			problem.Remedy = "make them equal, or let the Clusters use the target's with --exclude " + key.Kind + "/" + key.Path()
		}
		result.refuse(problem)
	}
	return result
}

func differsInBody(item *transfer.Item) bool {
	return slices.ContainsFunc(item.Differences, func(d object.Difference) bool { return !strings.HasPrefix(d.Path, "metadata.") })
}

// statusNotAdopted returns what only the status of a Cluster's own object holds. A move never writes that of an object which it adopts.
func statusNotAdopted(target object.Kinds, selected *selection.Item, item *transfer.Item) []object.Difference {
	if !selected.IsMember() || selected.Key().IsInert() || item.Status == transfer.DropStatus {
		return nil
	}
	return slices.DeleteFunc(item.DiffStatus(target, nil), func(d object.Difference) bool {
		return d.Change == object.Added || strings.HasPrefix(d.Path, "status.conditions")
	})
}
