package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// diagram returns the phases and events as a Mermaid state diagram. It leaves out steps that are run again.
func diagram() string {
	var text strings.Builder
	id := func(phase plan.Phase) string { return strings.ReplaceAll(string(phase), "-", "_") }
	text.WriteString("stateDiagram-v2\n")
	for _, phase := range []plan.Phase{plan.RollingBack, plan.RolledBack} {
		fmt.Fprintf(&text, "  %s: %s\n", id(phase), phase)
	}
	fmt.Fprintf(&text, "  [*] --> %s\n", plan.Pausing)
	for _, row := range plan.Transitions {
		isRepeated := slices.Contains([]plan.Event{plan.Pause, plan.Copy, plan.Reown, plan.PatchFields, plan.Verify, plan.Deliver}, row.Event)
		for i, from := range row.From {
			if row.To != "" && from != row.To && (i == 0 || !isRepeated) {
				fmt.Fprintf(&text, "  %s --> %s: %s\n", id(from), id(row.To), row.Event)
			}
		}
	}
	return text.String()
}
