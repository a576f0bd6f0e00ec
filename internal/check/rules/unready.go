package rules

import (
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// Unready returns what a move waits for: work that is half done may be done twice, or never. Once the Clusters are paused nothing would come of waiting.
func Unready(in Input) []fault.Problem {
	if in.Snapshot == nil || in.FromBackup || in.Open {
		return nil
	}
	pending := BeingDeleted(in.Snapshot)
	if !in.Selection.Allows(config.AllowUnready) {
		pending = append(pending, halfDone(in)...)
	}
	return pending
}

func halfDone(in Input) (pending []fault.Problem) {
	for _, item := range in.Items() {
		if item.Pending != "" && !item.Terminating() {
			pending = append(pending, fault.Problem{
				Rule: config.AllowUnready, Object: item.Key().String(), Cause: item.Pending,
				Remedy: "let it finish, leave its Cluster out of the selection, or if it will never be ready give --allow unready",
			})
		}
	}
	return pending
}

// takenUnready names what is taken although it is not ready.
func takenUnready(in Input) (result Result) {
	if in.Selection.Allows(config.AllowUnready) && !in.Open {
		for _, problem := range halfDone(in) {
			result.refuseUnless(true, problem)
		}
	}
	return result
}

// BeingDeleted returns the selected objects that have a deletionTimestamp.
func BeingDeleted(s *snapshot.Snapshot) []fault.Problem {
	var pending []fault.Problem
	for _, item := range s.Items() {
		if item.Terminating() {
			pending = append(pending, fault.Problem{
				Rule: config.AllowUnready, Object: item.Key().String(), Cause: "it is being deleted", Remedy: "let its controller finish",
			})
		}
	}
	return pending
}
