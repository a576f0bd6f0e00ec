package rules

import (
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// Unready returns what a move waits for: work that is half done may be done twice, or never. Once the Clusters are paused nothing would come of waiting.
func Unready(in Input) []fault.Problem {
	if in.Snapshot == nil || in.FromBackup || (in.Open && !in.Staged) {
		return nil
	}
	return append(BeingDeleted(in.Snapshot), halfDone(in).Problems...)
}

func halfDone(in Input) (result Result) {
	for _, item := range in.Items() {
		if item.Pending != "" && !item.Terminating() {
			result.risk(in, item.Key(), fault.Problem{
				Rule: config.AllowUnready, Cause: item.Pending, Remedy: "let it finish, leave its Cluster out of the selection, or if it will never be ready give",
			})
		}
	}
	return result
}

// takenUnready names what is taken although it is not ready.
func takenUnready(in Input) (result Result) {
	if !in.Open || in.Staged {
		result = halfDone(in)
		result.Problems = nil // Those are waited for.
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
