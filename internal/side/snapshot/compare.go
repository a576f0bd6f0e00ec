package snapshot

import (
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// Compare returns how the copy of a selected object differs from it, and whether a write to the original explains that.
func (s *Snapshot) Compare(key object.Key) (differences []object.Difference, drifted bool) {
	item := s.Transfer.Items[key]
	if s.mayDiffer(item) {
		return nil, false
	}
	differences = s.Transfer.Compare(item)
	if len(differences) == 0 || item.Drifted {
		return differences, item.Drifted
	}
	// A status that the target's controller has rewritten is mended like one that is out of date.
	return differences, item.Status != transfer.KeepStatus && item.Copy != nil && slices.Equal(differences, s.Transfer.StatusDifferences(item))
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
	return item.DeletionStarted && !s.Transfer.Mover.Marked(item.Copy)
}

// Deviations words where a copy that has passed is not exactly its original.
func (s *Snapshot) Deviations(key object.Key) (deviations []string) {
	item, selected := s.Transfer.Items[key], s.Plan.Items[key]
	if item == nil || item.Copy == nil {
		return nil
	}
	if behind := s.Transfer.RestlessDifferences(item); len(behind) > 0 {
		deviations = append(deviations, key.String()+" has a controller that keeps rewriting its status, so the copy's is not the latest: "+object.Summarize(behind))
	}
	if len(item.Defaults) > 0 {
		deviations = append(deviations, key.String()+" has the target's defaults: "+object.Summarize(item.Defaults))
	}
	added := slices.DeleteFunc(slices.Clone(item.Copy.Meta.Finalizers), func(finalizer string) bool { return slices.Contains(selected.Meta.Finalizers, finalizer) })
	if len(added) > 0 && item.Ownership == transfer.Ours && !selected.Terminating() {
		deviations = append(deviations, key.String()+" has finalizers that were added on the target: "+strings.Join(added, ", "))
	}
	return deviations
}
