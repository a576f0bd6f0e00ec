package plan

import (
	"fmt"
	"slices"
	"strings"
)

// Diagram returns the phases and events as a Mermaid state diagram. It leaves out steps that are run again.
func Diagram() string {
	var text strings.Builder
	id := func(phase Phase) string { return strings.ReplaceAll(string(phase), "-", "_") }
	text.WriteString("stateDiagram-v2\n")
	for _, phase := range []Phase{RollingBack, RolledBack} {
		fmt.Fprintf(&text, "  %s: %s\n", id(phase), phase)
	}
	fmt.Fprintf(&text, "  [*] --> %s\n", Pausing)
	for _, row := range transitions {
		isRepeated := slices.Contains([]Event{Pause, Copy, Reown, PatchFields, Verify, Deliver}, row.event)
		for i, from := range row.from {
			if row.to != "" && from != row.to && (i == 0 || !isRepeated) {
				fmt.Fprintf(&text, "  %s --> %s: %s\n", id(from), id(row.to), row.event)
			}
		}
	}
	return text.String()
}
