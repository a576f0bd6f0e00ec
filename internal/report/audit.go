package report

import (
	"fmt"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// The answers to whether the source can be switched off.
const (
	VerdictYes    = "yes"
	VerdictNotYet = "not yet"
)

// NoteEqual is the note on a leftover that has been compared with the target's.
const NoteEqual = "the target has an equal one"

// Audit is what `pivot audit` saw.
type Audit struct {
	// Verdict says whether the source can be switched off. Only an audit of all namespaces has one.
	Verdict string `json:"verdict,omitempty"`
	// Clusters were checked on the target.
	Clusters  []string        `json:"clusters"`
	Findings  []fault.Problem `json:"findings"`
	Leftovers []Leftover      `json:"leftovers,omitempty"`
}

// Leftover is an object on the source that belongs to Cluster API, or uses it.
type Leftover struct {
	object.Key
	// Blocks means that it would be lost with the source, or would stop working.
	Blocks bool   `json:"blocks"`
	Note   string `json:"note"`
	// Cluster is the Cluster that it is a part of.
	Cluster object.Key `json:"cluster,omitzero"`
}

func (r *Report) auditSections(names names) []document.Section {
	if r.Audit == nil {
		return nil
	}
	findings, left := document.Section{Title: "Findings"}, document.Section{Title: "Still on the source"}
	for _, finding := range r.Audit.Findings {
		findings.Nest("[" + finding.Rule + "] " + finding.String())
	}
	const mostEqual = 20
	unlisted := 0
	for _, one := range r.Audit.Leftovers {
		// A Cluster's own line counts its parts, and a finding has said why the others block.
		switch {
		case !r.Verbose && (one.Blocks || !one.Cluster.IsZero()):
		case !r.Verbose && one.Note == NoteEqual && len(left.Lines) >= mostEqual:
			unlisted++
		default:
			left.Nest(names.of(one.Key) + ": " + one.Note)
		}
	}
	if unlisted > 0 {
		left.Nest(fmt.Sprintf("and %d more that the target has too; -v 1 lists them", unlisted))
	}
	if !r.Verbose && slices.ContainsFunc(r.Audit.Leftovers, func(one Leftover) bool { return one.Blocks }) {
		left.Title = "Also on the source, and no obstacle"
	}
	sections := []document.Section{orNone(findings), left}
	if r.Audit.Verdict != "" {
		verdict := document.Section{Title: "Verdict", Bare: true}
		verdict.Addf("Can the source be switched off: %s.", r.Audit.Verdict)
		sections = append(sections, verdict)
	}
	return sections
}
