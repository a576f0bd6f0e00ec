package rules

import (
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
)

const ruleUnready = "unready"

// unready returns what a move waits for. Status does not move, so work that is half done would be done twice.
// Once the Clusters are paused nothing would come of waiting.
func unready(m *move.Move, view *move.View) []fault.Problem {
	if view == nil || m.Origin != nil || m.Record.IsOpen() {
		return nil
	}
	pending := beingDeleted(view)
	for _, item := range view.Items() {
		if lack := item.Unprovisioned(); lack != "" && !item.Terminating() {
			pending = append(pending, fault.Problem{
				Rule: ruleUnready, Object: item.Key().String(), Cause: lack, Remedy: "let it finish, or leave its Cluster out of the selection",
			})
		}
	}
	return pending
}

func beingDeleted(view *move.View) []fault.Problem {
	var pending []fault.Problem
	for _, item := range view.Items() {
		if item.Terminating() {
			pending = append(pending, fault.Problem{
				Rule: ruleUnready, Object: item.Key().String(), Cause: "it is being deleted", Remedy: "let its controller finish",
			})
		}
	}
	return pending
}
