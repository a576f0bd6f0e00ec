package plan

import (
	"fmt"
	"slices"
)

// Event is something that a command records.
type Event string

// The events.
const (
	CutOver     Event = "pause begins"
	Pause       Event = "pause"
	Copy        Event = "copy"
	Reown       Event = "reown"
	PatchFields Event = "patch-fields"
	Verify      Event = "verify"
	Withdraw    Event = "verify fails"
	Commit      Event = "release commits"
	WakeFirst   Event = "release wakes"
	Release     Event = "release"
	Reopen      Event = "originals are back"
	TakeOver    Event = "unpause --source-lost"
	// Deliver is the commit of a restore, which has no originals to release.
	Deliver    Event = "unpause of a restore"
	Finish     Event = "unpause"
	TurnBack   Event = "rollback begins"
	RollBack   Event = "rollback"
	FreeSource Event = "rollback --target-lost"

	// Update saves the list of objects. Like the next two, it keeps the phase.
	Update Event = "update"
	// StartCopying comes before the first copy, and Mend before a verified copy is written again.
	StartCopying Event = "start copying"
	Mend         Event = "mend"
)

// Transition says from which phases an event may happen, and where it leads. An empty To keeps the phase.
type Transition struct {
	Event Event
	From  []Phase
	To    Phase
}

func between(first, last Phase) []Phase {
	return forward[slices.Index(forward, first) : slices.Index(forward, last)+1]
}

// Transitions are all of them. A step that is run again later, and has to mend something, sets the move back to its own phase.
var Transitions = []Transition{
	{CutOver, []Phase{Staged}, Pausing},
	{Pause, between(Pausing, Verified), Paused},
	{Copy, between(Paused, Verified), Copied},
	{Reown, between(Copied, Verified), Reowned},
	{PatchFields, between(Reowned, Verified), Patched},
	{Verify, between(Patched, Verified), Verified},
	{Withdraw, []Phase{Verified}, Patched},
	{Commit, []Phase{Verified}, Committed},
	{WakeFirst, []Phase{Committed}, ""},
	{Release, []Phase{Committed}, Released},
	{Reopen, []Phase{Released}, Committed},
	{TakeOver, slices.Concat([]Phase{Staged}, between(Pausing, Released)), Released},
	{Deliver, between(Verified, Released), Released},
	{Finish, []Phase{Released}, Done},
	{TurnBack, slices.Concat([]Phase{Staged}, between(Pausing, Verified), []Phase{RollingBack}), RollingBack},
	{RollBack, []Phase{RollingBack, RolledBack}, RolledBack},
	{FreeSource, []Phase{RollingBack, RolledBack}, RolledBack},
	{Update, slices.Concat(forward, []Phase{Staged, RollingBack, RolledBack}), ""},
	{StartCopying, between(Paused, Committed), ""},
	{Mend, []Phase{Verified}, ""},
}

func (e Event) transition() Transition {
	return Transitions[slices.IndexFunc(Transitions, func(t Transition) bool { return t.Event == e })]
}

// Leaves returns the phase that the event leads to, or "" if it keeps the phase.
func (e Event) Leaves() Phase { return e.transition().To }

// Next returns the state after an event, or an error if the event cannot happen in s.
func Next(s State, event Event) (State, error) {
	row := event.transition()
	restsOnPass := event == TakeOver || event == Deliver
	if !slices.Contains(row.From, s.Phase) || (restsOnPass && !s.MayTakeOver()) {
		return s, fmt.Errorf("%q cannot happen to a move that is %s", event, s.Phase)
	}
	next := s
	next.Committing = false
	if row.To != "" {
		next.Phase = row.To
	}
	switch event {
	case CutOver:
		next.Standby = false
	case StartCopying:
		next.Mirrored = true
	case Mend:
		next.Mending = true
	case Verify, Commit:
		next.Mending = false
	case WakeFirst, Reopen:
		next.Taken, next.WokeFirst = s.Taken || event == WakeFirst, event == WakeFirst
	case TakeOver:
		next.Taken, next.Mending = true, !s.HasPass()
	case RollBack:
		next.Uncleared = false
	case FreeSource:
		next.Uncleared = s.Mirrored && (s.IsOpen() || s.Uncleared)
	}
	return next, nil
}

// Write is one compare-and-swap of a state, on the record, on the mirror, or on both at the same time.
type Write struct {
	Record, Mirror bool
	State          State
}

// Writes returns the writes that record an event, in their order. The last one has the next state.
// Where a command has only one store, as a restore, a standby or a takeover does, that store is the record.
func Writes(s State, event Event) ([]Write, error) {
	next, err := Next(s, event)
	if err != nil {
		return nil, err
	}
	record, mirror := Write{Record: true, State: next}, Write{Mirror: true, State: next}
	switch {
	case !next.Mirrored, next.Standby, next.Taken && event != Finish && event != WakeFirst: // Until the end, a takeover's own process writes the mirror.
		return []Write{record}, nil
	case event == Commit:
		// The mirror goes first, so that `rollback --source-lost` is refused before any original is deleted. The write to the record is the commit.
		announced := mirror
		announced.State.Committing = true
		return []Write{announced, record, mirror}, nil
	case event == Finish, event == Withdraw, event == CutOver:
		// The mirror goes first: no command revisits a finished record, a takeover must not rely on a verification that has since failed,
		// and a standby that has been woken must not be cut over to.
		return []Write{mirror, record}, nil
	case event == StartCopying, event == Verify, event == WakeFirst, slices.Contains([]Phase{Copied, Reowned, Patched, Released}, next.Phase):
		// The order does not matter here, so both are written at once.
		return []Write{{Record: true, Mirror: true, State: next}}, nil
	}
	return []Write{record, mirror}, nil
}
