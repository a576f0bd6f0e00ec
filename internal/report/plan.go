package report

import (
	"strconv"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// maxTrees is how many Clusters a plan draws in full without -v.
const maxTrees = 3

// planSummary is what a person approves: the Clusters, the risks, what is shared, what is left, and what breaks.
func (r *Report) planSummary(names names) []document.Section {
	risks := document.Section{Title: "Risks"}
	shared, left := document.Section{Title: "Shared, or part of no one Cluster"}, document.Section{Title: "Left on the source"}
	if r.ExitCode != 0 {
		risks.Nest("This plan cannot run as it is.")
	}
	for _, warning := range r.Warnings {
		risks.Nest("Warning: " + warning)
	}
	for _, outcome := range r.Objects {
		if outcome.Fate == object.Left {
			left.Nest(outcome.line(names))
		} else if outcome.Fate == object.Shared || outcome.Cluster.IsZero() {
			shared.Nest(outcome.line(names))
		}
	}
	return []document.Section{r.clusterTable(names), orNone(risks), orNone(shared), orNone(left), r.namespaceList(), orNone(r.breakList(names))}
}

func orNone(section document.Section) document.Section {
	if len(section.Lines) == 0 {
		section.Nest("none")
	}
	return section
}

func (r *Report) clusterTable(names names) document.Section {
	objects, machines := map[object.Key]int{}, map[object.Key]int{}
	for _, outcome := range r.Objects {
		if outcome.Fate != object.Left {
			objects[outcome.Cluster]++
			if outcome.Is(object.Machine) {
				machines[outcome.Cluster]++
			}
		}
	}
	section := document.Table("Clusters", []string{names.kind(object.Cluster.Group, object.Cluster.Kind), "Machines", "Objects", "Fate"}, r.takenClusters(), func(cluster Outcome) []string {
		return []string{cluster.Path(), strconv.Itoa(machines[cluster.Key]), strconv.Itoa(objects[cluster.Key]), string(cluster.Fate) + ": " + cluster.Reason}
	})
	if len(section.Rows) > maxTrees && !r.Verbose {
		section.Addf("Add -v 1 to list each Cluster's objects.")
	}
	return section
}

func (r *Report) takenClusters() (clusters []Outcome) {
	for _, outcome := range r.Objects {
		if outcome.Is(object.Cluster) && outcome.Fate != object.Left {
			clusters = append(clusters, outcome)
		}
	}
	return clusters
}

// trees draws each Cluster's objects below those through which they were selected.
func (r *Report) trees(names names) []document.Section {
	clusters := r.takenClusters()
	if len(clusters) > maxTrees && !r.Verbose {
		return nil
	}
	clusterOf := map[object.Key]object.Key{}
	for _, outcome := range r.Objects {
		if outcome.Fate != object.Left {
			clusterOf[outcome.Key] = outcome.Cluster
		}
	}
	children := map[object.Key][]Outcome{}
	for _, outcome := range r.Objects {
		if clusterOf[outcome.Key].IsZero() || outcome.Is(object.Cluster) {
			continue
		}
		parent := outcome.Cluster
		if clusterOf[outcome.Via] == outcome.Cluster {
			parent = outcome.Via
		}
		children[parent] = append(children[parent], outcome)
	}
	var draw func(parent object.Key, indent string, depth int) []document.Line
	draw = func(parent object.Key, indent string, depth int) (lines []document.Line) {
		for i, outcome := range children[parent] {
			branch, below := "├─ ", "│  "
			if i == len(children[parent])-1 {
				branch, below = "└─ ", "   "
			}
			lines = append(lines, document.Line{Prefix: indent + branch, Depth: depth, Text: outcome.line(names)})
			lines = append(lines, draw(outcome.Key, indent+below, depth+1)...)
		}
		return lines
	}
	var trees []document.Section
	for _, cluster := range clusters {
		trees = append(trees, document.Section{Title: cluster.line(names), Lines: draw(cluster.Key, "", 0)})
	}
	return trees
}

func (o Outcome) line(names names) string {
	line := names.of(o.Key) + "  (" + string(o.Fate) + ": " + o.Reason + ")"
	if len(o.AlsoServes) > 0 {
		line += "; paused meanwhile for " + strings.Join(o.AlsoServes, ", ")
	}
	return line
}
