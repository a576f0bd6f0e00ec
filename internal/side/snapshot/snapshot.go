// Package snapshot reads both sides of a move, and compares them. A reading changes nothing, not even the record.
//
// A Reader takes a Snapshot of the source, and then pairs it with the target. A step that acts on one first
// lists it in the record, with ListIn. A Cache lets the steps of one process share a Snapshot.
package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// Snapshot is one reading of the source, the selection made from it, and, once it is paired, the target's side of each object.
type Snapshot struct {
	Survey *survey.Survey
	Scope  selection.Scope
	Plan   *selection.Plan
	// Ignored are the fields that are copied and not compared, by kind.
	Ignored map[schema.GroupKind]object.Ignored
	// FromBackup says that the source is a backup.
	FromBackup bool

	// Transfer and all that follows are empty until the snapshot is paired.
	Transfer *transfer.Transfer
	// Copies are the objects on the target, by their keys on the source. They include those whose originals are gone.
	Copies map[object.Key]*object.Object
	// ClassChange is what the options ask for, and Classes how each class-based Cluster will differ on the target.
	ClassChange class.Change
	Classes     map[object.Key]*ClassUpdate
	// paired are the keys whose copies were looked for.
	paired []object.Key
	// settled are the entries that a standby's reading leaves out, because nothing of their Clusters has changed.
	settled map[object.Key]*record.Entry
}

// Items returns the selected objects in order.
func (s *Snapshot) Items() []*selection.Item { return s.Plan.Sorted() }

// Clusters returns the selected Clusters.
func (s *Snapshot) Clusters() []*selection.Item {
	return slices.DeleteFunc(s.Items(), func(item *selection.Item) bool { return !item.Is(object.Cluster) })
}

// HasWork reports whether any object would leave the source, or an option asks for one that the target is not known to have.
func (s *Snapshot) HasWork() bool {
	for key, item := range s.Plan.Items {
		if item.Fate == object.Moved || ((s.Scope.Includes(key) || item.OfNamespace) && (s.Transfer == nil || s.Transfer.Items[key].Ownership != transfer.Adopted)) {
			return true
		}
	}
	return false
}

// Namespaces maps each namespace that the copies need to the source namespace that it stands for.
func (s *Snapshot) Namespaces() map[string]string {
	namespaces := map[string]string{}
	for key, item := range s.Transfer.Items {
		if key.Namespace != "" {
			namespaces[item.Desired.Meta.Namespace] = key.Namespace
		}
	}
	return namespaces
}

// DropCopies frees the target's side, which would be a third of the peak memory of a deletion.
func (s *Snapshot) DropCopies() { s.Transfer, s.Copies = nil, nil }

// Exceptions words where the target will not end up as the source is.
func (s *Snapshot) Exceptions() []string {
	exceptions := slices.Clone(s.Plan.Warnings)
	if s.Transfer == nil {
		return exceptions
	}
	selected := sets.New[types.UID]()
	for _, item := range s.Plan.Items {
		selected.Insert(item.Meta.UID)
	}
	for key, item := range s.Transfer.Items {
		if item.Ownership == transfer.Foreign && item.Shared {
			exceptions = append(exceptions, fmt.Sprintf("%s: the target keeps its own version (%s), and the original stays on the source", key, object.Summarize(item.Differences)))
		}
		if len(item.Tolerated) > 0 {
			exceptions = append(exceptions, fmt.Sprintf("%s: the target's own has the same content and is used, with its own metadata (%s)", key, object.Summarize(item.Tolerated)))
		}
		for _, owner := range s.Transfer.Dropped(item, selected.Has) {
			exceptions = append(exceptions, fmt.Sprintf("%s arrives without its owner %s %s, which is not on the target", key, owner.Kind, owner.Name))
		}
	}
	return exceptions
}

// IsRemembered reports whether an object is a late dependent that exists only in this process's memory.
func IsRemembered(o *object.Object) bool { return o.Meta.ResourceVersion == "" }

// WatchedKinds returns the kinds in which late dependents are looked for. listed are those of the open move's record, or nil.
func (s *Snapshot) WatchedKinds(listed sets.Set[schema.GroupKind]) []schema.GroupKind {
	kinds := listed.Union(sets.New(object.Secret, object.ConfigMap))
	for key := range s.Survey.Objects {
		if s.Survey.Kinds[key.GroupKind()].Custom || s.Plan.Items[key] != nil {
			kinds.Insert(key.GroupKind())
		}
	}
	var watched []schema.GroupKind
	for kind := range s.Survey.Since {
		if s.Survey.Kinds[kind].Namespaced && !s.Scope.Abandon.Has(kind) && (kinds.Has(kind) || strings.HasSuffix(kind.Group, object.Cluster.Group)) {
			watched = append(watched, kind)
		}
	}
	return watched
}

// NeedsHold reports whether an original needs a hold and lacks it. A Machine's controller does not watch for its
// Cluster's pause, and a hold that owns no field is the write that makes it look.
func (s *Snapshot) NeedsHold(a *attempt.Attempt, item *selection.Item) bool {
	isFencedIn := a.Fenced().Source && item.Fate == object.Moved && !a.Record.Staged // A staged one has its copy, should it be deleted.
	needs := !item.Pause.IsZero() || (item.Is(object.Machine) && pausing.Controlled(item.Object)) || isFencedIn
	return needs && !s.FromBackup && !IsRemembered(item.Object) && !a.IsDeletedUnpaused(item.Object) && !pausing.IsHeld(item.Object, a.Mover(), item.Pause)
}

// Busy says why the controller of a paused original may still write to it, or is "".
func (s *Snapshot) Busy(a *attempt.Attempt, item *selection.Item) string {
	isPaused, isYetToBePaused := !item.Pause.IsZero() || item.IsMember(), !item.Pause.IsZero() && !item.Pause.IsOn(item.Object)
	switch {
	case s.FromBackup || !isPaused || item.Terminating() || IsRemembered(item.Object) || pausing.IsMarkedForDeletion(item.Object, a.Mover()):
		return ""
	case item.Acknowledges() && !isYetToBePaused:
		return pausing.Unacknowledged(item.Object)
	}
	return pausing.Blocked(item.Object)
}
