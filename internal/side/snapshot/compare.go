package snapshot

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// Finding is an object whose copy is not as it should be.
type Finding struct {
	Key, Cluster object.Key
	Differences  []object.Difference
	// Drifted says that the original has been written since it was copied, so the copy may only be out of date.
	Drifted bool
}

// Findings are the result of a comparison.
type Findings []Finding

// OnlyDrift reports whether every finding is explained by a change on the source.
func (f Findings) OnlyDrift() bool {
	return !slices.ContainsFunc(f, func(finding Finding) bool { return !finding.Drifted })
}

// Compare returns all that keeps the copies of a paired snapshot from standing in for the originals.
func (s *Snapshot) Compare(a *attempt.Attempt) Findings {
	unheld := sets.New(s.Unheld(a)...)
	var findings Findings
	for _, selected := range s.Items() {
		key, item := selected.Key(), s.Transfer.Items[selected.Key()]
		if s.mayDiffer(item) {
			continue
		}
		differences := s.Transfer.Compare(item)
		if unheld.Has(selected) {
			differences = append(differences, object.Difference{Path: "the original", Change: "is not paused"})
		}
		if selected.Terminating() && !s.Transfer.Committed {
			differences = append(differences, object.Difference{Path: "the original", Change: "is being deleted"})
		}
		if len(differences) > 0 {
			// A status that the target's controller has rewritten is mended like one that is out of date.
			drifted := item.Drifted || (item.Status != transfer.KeepStatus && item.Copy != nil && slices.Equal(differences, s.Transfer.StatusDifferences(item)))
			findings = append(findings, Finding{Key: key, Cluster: selected.Cluster, Differences: differences, Drifted: drifted})
		}
	}
	for _, key := range object.SortedKeys(s.Orphans) {
		findings = append(findings, Finding{Key: key, Drifted: true, Differences: []object.Difference{{Path: "the original", Change: "was deleted"}}})
	}
	return findings
}

// mayDiffer reports whether a shared copy is past comparing after the commit: its original is deleted only if the two are equal then.
// One that is being deleted is a finding, so that it is created anew, unless it is the target's own version.
func (s *Snapshot) mayDiffer(item *transfer.Item) bool {
	switch {
	case !item.Shared || item.Copy == nil:
		return false
	case item.Copy.Terminating():
		return s.Transfer.Irrevocable && item.Ownership == transfer.Foreign
	}
	return item.DeletionStarted
}
