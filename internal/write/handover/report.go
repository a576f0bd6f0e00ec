package handover

import (
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Report says what has to change in Git after a move that has been released.
func (g *GitOps) Report(released *record.Record) {
	for _, tracker := range released.Trackers {
		change := report.GitOps{Tracker: tracker.Name, ToNamespace: released.Selection.ToNamespace}
		for key, entry := range released.Entries {
			switch {
			case !slices.Contains(entry.TrackedBy, tracker.Name):
			case entry.Stays:
				change.Keep = append(change.Keep, key)
			default:
				change.Remove = append(change.Remove, key)
			}
		}
		for _, arguments := range tracker.Resume {
			change.Resume = append(change.Resume, g.Adviser.Kubectl(true, arguments...))
		}
		g.Out.Report.NoteGitOps(change)
	}
}
