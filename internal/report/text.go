package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// JSON is the whole report, for programs.
func (r *Report) JSON() string {
	encoded, _ := json.MarshalIndent(r, "", "  ") // Plain structs always encode.
	return document.PrintableJSON(encoded) + "\n"
}

// Patches is a rebase as a YAML stream of patches.
func (r *Report) Patches() string {
	var text strings.Builder
	for _, change := range r.Changes {
		text.WriteString("---\n" + change.Patch)
	}
	return text.String()
}

// Text is the report for a terminal. A failure's reason is not in it: that goes to standard error.
func (r *Report) Text() string {
	if r.Installation != nil {
		return r.installationComments() + document.Printable(r.Installation.Script)
	}
	sections := r.sections()
	if r.ExitCode == 0 {
		// The message may be a profile, whose lines must stay as they are.
		sections = append(sections, document.Section{Block: r.closing()})
	}
	if len(r.Moves)+len(r.Waves)+len(r.Paused) > 0 {
		return document.Wrapped(document.Text(sections...), statusWidth)
	}
	return document.Text(sections...)
}

// Markdown is the report for a ticket. It starts with the result, a failure's reason included.
func (r *Report) Markdown() string {
	title := strings.TrimSpace("pivot " + r.Command + " " + r.Move)
	if r.DryRun {
		title = "Plan: " + title
	}
	result := document.Section{Title: "Result"}
	if r.ExitCode != 0 {
		result.Addf("Exit code %d.", r.ExitCode)
	}
	for line := range strings.Lines(r.closing()) {
		if line = strings.TrimSuffix(line, "\n"); strings.HasPrefix(line, " ") {
			result.Nest(strings.TrimPrefix(strings.TrimSpace(line), "- "))
		} else if line != "" {
			result.Addf("%s", line)
		}
	}
	return document.Markdown(title, append([]document.Section{result}, r.sections()...)...)
}

func (r *Report) sections() []document.Section {
	names, isPlan := r.names(), r.DryRun && len(r.Objects) > 0
	var sections []document.Section
	if isPlan {
		sections = r.planSummary(names)
	}
	if r.Installation != nil {
		sections = append(sections, r.Installation.section(), document.Section{Title: "With clusterctl", Block: r.Installation.Script, Language: "sh"})
	}
	for _, change := range r.Changes {
		sections = append(sections, document.Section{Title: change.Cluster, Bare: true, Block: change.Diff, Language: "diff"})
	}
	sections = append(sections, r.statusSections()...)
	sections = append(sections, r.operatorList(), r.profileTable(), r.backupTable(), r.Wave.section(),
		document.Table("At rest", []string{"Cluster", "At rest after"}, r.AtRest, func(rest Rest) []string { return []string{rest.Cluster, duration(rest.Seconds)} }))
	if isPlan {
		sections = append(sections, r.trees(names)...)
	}
	if r.ExitCode == 0 {
		sections = append(sections, r.kindTable(names))
	}
	if r.ExitCode == 0 && !isPlan {
		sections = append(sections, r.stepTable())
	}
	if len(r.Moves)+len(r.Waves) == 0 && r.ExitCode != fault.CodeUsage {
		sections = append(sections, r.section())
	}
	if !isPlan {
		sections = append(sections, r.leftBehind(names), r.namespaceList(), r.breakList(names))
	}
	sections = append(sections, r.gitOpsSection(names))
	if r.ExitCode == 0 {
		sections = append(sections, r.Fence.section())
	}
	if !isPlan {
		sections = append(sections, r.warningList())
	}
	return slices.Concat(sections, r.auditSections(names))
}

func (r *Report) closing() string {
	text := r.Message
	if r.PausedSeconds > 0 && r.Wave != nil {
		text += fmt.Sprintf("\nThe longest pause was %s.", duration(r.PausedSeconds))
	} else if r.PausedSeconds > 0 && r.Next == "" {
		text += fmt.Sprintf("\nThe Clusters were paused for %s.", duration(r.PausedSeconds))
	}
	if r.Next != "" {
		text += "\nNext: " + r.Next
	}
	return strings.TrimSpace(text)
}

func (r *Report) kindTable(names names) document.Section {
	return document.Table("Kinds", []string{"Kind", "Moved", "Shared", "Adopted"}, r.Kinds, func(count KindCount) []string {
		return []string{names.kind(count.Group, count.Kind), strconv.Itoa(count.Moved), strconv.Itoa(count.Shared), strconv.Itoa(count.Adopted)}
	})
}

func (r *Report) stepTable() document.Section {
	return document.Table("Steps", []string{"Step", "Time"}, r.Steps, func(step StepTime) []string { return []string{step.Name, duration(step.Seconds)} })
}

// profileTable is left out where the message is one profile's text, so that the output can be saved as a file.
func (r *Report) profileTable() document.Section {
	if r.Message != "" {
		return document.Section{}
	}
	return document.Table("Profiles", []string{"Profile", "From", "Kinds", "Description"}, r.Profiles, func(one Profile) []string {
		from := "given"
		if one.BuiltIn {
			from = "built-in"
		}
		return []string{one.Name, from, strconv.Itoa(one.Kinds), strings.Join(strings.Fields(one.Description), " ")}
	})
}

func (r *Report) leftBehind(names names) document.Section {
	section := document.Section{Title: "Left behind", Bare: true}
	for _, outcome := range r.Objects {
		if outcome.Fate == object.Left {
			section.Addf("Left on the source: %s: %s", names.of(outcome.Key), outcome.Reason)
		}
	}
	return section
}

func (r *Report) warningList() document.Section {
	section := document.Section{Title: "Warnings", Bare: true}
	for _, warning := range r.Warnings {
		section.Addf("Warning: %s", warning)
	}
	return section
}

func duration(seconds float64) string {
	exact := time.Duration(seconds * float64(time.Second))
	if exact >= time.Minute {
		return exact.Round(time.Second).String()
	}
	return exact.Round(10 * time.Millisecond).String()
}

// Count formats a number with its noun: "1 Cluster", "3 Clusters".
func Count(n int, noun string) string {
	if n != 1 && strings.HasSuffix(noun, "ch") {
		noun += "es"
	} else if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// names writes kinds briefly, and adds the group where a report has two kinds of one name.
type names map[string]map[string]bool

func (r *Report) names() names {
	known := names{}
	add := func(key object.Key) {
		if known[key.Kind] == nil {
			known[key.Kind] = map[string]bool{}
		}
		known[key.Kind][key.Group] = true
	}
	for _, outcome := range r.Objects {
		add(outcome.Key)
	}
	for _, one := range r.Breaks {
		add(one.Object)
	}
	if r.Audit != nil {
		for _, one := range r.Audit.Leftovers {
			add(one.Key)
		}
	}
	return known
}

func (n names) kind(group, kind string) string {
	if len(n[kind]) > 1 && group != "" {
		return kind + "." + group
	}
	return kind
}

func (n names) of(key object.Key) string { return n.kind(key.Group, key.Kind) + " " + key.Path() }
