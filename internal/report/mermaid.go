package report

import (
	"fmt"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// Mermaid draws the plan as a flowchart.
func (r *Report) Mermaid() string {
	var text strings.Builder
	text.WriteString("flowchart LR\n")
	ids, names := map[object.Key]int{}, r.names()
	for i, outcome := range r.Objects {
		ids[outcome.Key] = i
		fmt.Fprintf(&text, "  n%d[\"%s<br/>%s\"]:::%s\n", i, escape(names.of(outcome.Key)), escape(string(outcome.Fate)+": "+outcome.Reason), outcome.Fate)
	}
	for i, outcome := range r.Objects {
		if via, known := ids[outcome.Via]; known {
			fmt.Fprintf(&text, "  n%d --> n%d\n", via, i)
		}
	}
	text.WriteString("  classDef moved fill:#d3f9d8\n  classDef shared fill:#d0ebff\n  classDef adopted fill:#fff3bf\n  classDef left fill:#e9ecef\n")
	return text.String()
}

// escape writes as entity codes whatever Mermaid could read as its own syntax.
func escape(label string) string {
	var text strings.Builder
	for _, char := range document.Printable(label) {
		if char < ' ' || strings.ContainsRune("\"#<>&`%;", char) {
			fmt.Fprintf(&text, "#%d;", char)
		} else {
			text.WriteRune(char)
		}
	}
	return text.String()
}
