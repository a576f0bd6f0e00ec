package report

import (
	"fmt"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// tree draws the plan: a tree per Cluster, then what belongs to no one Cluster, then what is left.
func (r *Report) tree() string {
	byKey := map[object.Key]Outcome{}
	for _, outcome := range r.Objects {
		byKey[outcome.Key] = outcome
	}
	children := map[object.Key][]Outcome{}
	var clusters, common, left []Outcome
	for _, outcome := range r.Objects {
		via, known := byKey[outcome.Via]
		switch {
		case outcome.Fate == object.Left:
			left = append(left, outcome)
		case outcome.Is(object.Cluster):
			clusters = append(clusters, outcome)
		case known && via.Cluster == outcome.Cluster:
			children[via.Key] = append(children[via.Key], outcome)
		case !outcome.Cluster.IsZero():
			children[outcome.Cluster] = append(children[outcome.Cluster], outcome)
		default:
			common = append(common, outcome)
		}
	}
	var text strings.Builder
	var draw func(outcomes []Outcome, indent string)
	draw = func(outcomes []Outcome, indent string) {
		for i, outcome := range outcomes {
			branch, below := "├─ ", "│  "
			if i == len(outcomes)-1 {
				branch, below = "└─ ", "   "
			}
			text.WriteString(indent + branch + outcome.line() + "\n")
			draw(children[outcome.Key], indent+below)
		}
	}
	section := func(heading string, outcomes []Outcome) {
		text.WriteString(heading + "\n")
		draw(outcomes, "")
		text.WriteString("\n")
	}
	for _, cluster := range clusters {
		section(cluster.line(), children[cluster.Key])
	}
	if len(common) > 0 {
		section("Not part of one Cluster", common)
	}
	if len(left) > 0 {
		section("Left on the source", left)
	}
	return text.String()
}

func (o Outcome) line() string {
	line := fmt.Sprintf("%s  (%s: %s)", o.Key, o.Fate, o.Reason)
	if len(o.AlsoServes) > 0 {
		line += "; paused meanwhile for " + strings.Join(o.AlsoServes, ", ")
	}
	return line
}

// Mermaid draws the plan as a flowchart.
func (r *Report) Mermaid() string {
	var text strings.Builder
	text.WriteString("flowchart LR\n")
	ids := map[object.Key]int{}
	for i, outcome := range r.Objects {
		ids[outcome.Key] = i
		fmt.Fprintf(&text, "  n%d[\"%s<br/>%s\"]:::%s\n", i, escape(outcome.String()), escape(string(outcome.Fate)+": "+outcome.Reason), outcome.Fate)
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
	for _, char := range label {
		if char < ' ' || strings.ContainsRune("\"#<>&`%;", char) {
			fmt.Fprintf(&text, "#%d;", char)
		} else {
			text.WriteRune(char)
		}
	}
	return text.String()
}
