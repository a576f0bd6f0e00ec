// Package attempt is what one process knows of a move's current attempt: its record and its selection. It has no I/O.
//
// Package journal loads and saves an Attempt. All other packages ask it questions, and note in its entries what they find.
package attempt

import (
	"sync"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// Attempt is a move's record and the selection that holds.
type Attempt struct {
	// Record is nil if the move has never been opened.
	Record *record.Record
	// Selection is the record's while the move is open, and otherwise what the options ask for.
	Selection record.Selection
	// Accepted are the risks of the guards that hold for a move.
	Accepted plan.Risks
	// Generation rises when the record is read anew or turned back, or the selection is narrowed.
	// A snapshot or a check of an earlier generation is out of date.
	Generation int
	// CommittedHere says that this process made the commit, so that no other can have deleted an original.
	CommittedHere bool

	// Move is the move's name.
	Move string
	// deleted holds the keys of the originals that this process has deleted.
	deleted sync.Map
}

// IsOpen reports whether there is an attempt that has neither finished nor been undone. A standby has yet to be admitted as a move.
func (a *Attempt) IsOpen() bool { return a.Record.IsOpen() && !a.IsStanding() }

// IsStanding reports whether the record is that of a standby which has been neither used nor dropped.
func (a *Attempt) IsStanding() bool { return a.Record.Current().IsStanding() }

// IsIn reports whether there is a record, and it is in this phase.
func (a *Attempt) IsIn(phase plan.Phase) bool { return a.Record != nil && a.Record.Phase == phase }

// Committed reports whether the open move has passed the point where it could be undone.
func (a *Attempt) Committed() bool { return a.IsOpen() && a.Record.Phase.Reached(plan.Committed) }

// CopiesStandIn reports whether the copies stand in for any originals that were lost before the commit.
func (a *Attempt) CopiesStandIn() bool {
	return a.Record.IsOpen() && a.Record.Mirrored && len(a.Accepted[plan.LostOriginal]) > 0
}

// Mover returns the open attempt's identity. Before there is one, it knows the marks of those that were undone.
func (a *Attempt) Mover() object.Mover {
	if a.Record.IsOpen() {
		return a.Record.Mover()
	}
	return object.Mover{Move: a.Move, Attempt: "preflight", Earlier: a.Record.Current().Undone()}
}

// Fenced says which sides the open attempt has found fenced.
func (a *Attempt) Fenced() record.Fenced {
	if !a.Record.IsOpen() {
		return record.Fenced{}
	}
	return a.Record.Fenced
}

// IsExclusive reports whether an object must never be live on both sides.
func (a *Attempt) IsExclusive(key object.Key) bool { return a.Selection.Profiles.IsExclusive(key) }

// Relocation says where objects go on the target.
func (a *Attempt) Relocation() selection.Relocation { return RelocationOf(a.Selection) }

// RelocationOf says where a selection's objects go on the target.
func RelocationOf(s record.Selection) selection.Relocation {
	return selection.Relocation{From: s.Namespace, To: s.ToNamespace}
}

// NoteDeleted notes that this process has deleted an original. It is safe for concurrent use.
func (a *Attempt) NoteDeleted(key object.Key) { a.deleted.Store(key, true) }

// Created reports whether an object on the target is a copy that this move made. entry may be nil.
func (a *Attempt) Created(entry *record.Entry, o *object.Object) bool {
	return (entry != nil && !entry.Adopted && entry.CopyUID == o.Meta.UID) || a.Record.Mover().Created(o)
}

// IsDeletedUnpaused reports whether a Cluster's deletion came before the move's pause, which must then not hold it up.
func (a *Attempt) IsDeletedUnpaused(o *object.Object) bool {
	return a.IsOpen() && (a.IsIn(plan.Staged) || a.IsIn(plan.Pausing)) && o.Is(object.Cluster) && o.Terminating() && !a.Mover().Holds(o)
}
