package rules

import (
	"context"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
)

// relocation refuses --to-namespace where machines would lose their Nodes, or two objects would come to share a name.
func relocation(_ context.Context, m *move.Move, view *move.View) ([]fault.Problem, error) {
	var problems []fault.Problem
	refuse := func(subject fmt.Stringer, cause string) {
		problems = append(problems, fault.Problem{Rule: "to-namespace", Object: subject.String(), Cause: cause, Remedy: "move without --to-namespace"})
	}
	for _, item := range view.Items() {
		if id := m.Relocation().Breaks(item.Object); id != "" {
			refuse(item.Key(), fmt.Sprintf("its provider ID %s holds the namespace, and its Node keeps that ID", id))
		}
		if place := m.Relocation().Key(item.Key()); place != item.Key() && view.Plan.Items[place] != nil {
			refuse(item.Key(), fmt.Sprintf("%s comes along too, and has the name that it would take", place))
		}
	}
	return problems, nil
}
