package plan

import (
	"slices"
)

// Way is a command that the user can run next: a move, a rollback or another stage, and the risks that it has to accept.
type Way struct {
	Undo, Stays bool
	// Allow has the units to name in --allow, and Shown the subjects that this then covers.
	Allow, Shown Risks
}

func (w Way) accept(objection Objection, risks ...Risk) {
	for _, risk := range risks {
		if subject := objection.Subject(risk); !w.Shown.Has(risk, subject) {
			w.Shown.Add(risk, subject)
			w.Allow.Add(risk, objection.Unit)
		}
	}
}

// Advice returns the commands to offer in a state, the one that finishes the move first.
// objections are what stopped the last command, if anything did.
func Advice(s State, objections []Objection) []Way {
	onward, back := Way{Allow: Risks{}, Shown: Risks{}}, Way{Undo: true, Allow: Risks{}, Shown: Risks{}}
	canFinish := s.IsOpen() && !s.Phase.Undoing()
	canUndo := !s.Phase.Reached(Committed) && (s.IsOpen() || s.Uncleared || len(objections) > 0)
	if len(objections) > 0 {
		// No risk gets past a namesake in a copy's place: a person has to remove it.
		canFinish = canFinish && slices.ContainsFunc(objections, func(objection Objection) bool { return objection.Intent != CreateCopies })
	}
	staying := Way{Stays: true, Allow: Risks{}, Shown: Risks{}}
	for _, o := range objections {
		if s.FromStandby && o.Intent == WakeTarget { // The source may be gone for good.
			canUndo = false
		}
		switch {
		case o.Intent == CreateCopies, o.Guard == Held:
		case o.Intent == StageCopies:
			canFinish = false
			back.accept(o, LiveCopy)
		case o.Intent == FollowDeletions:
			staying.accept(o, LastCopy)
			onward.accept(o, LostOriginal)
			back.accept(o, LastCopy)
		case o.Guard == LiveCopy:
			onward.accept(o, LiveCopy)
			back.accept(o, LiveCopy)
		case o.Intent == DeleteOriginals:
			onward.accept(o, LastCopy)
		case o.Guard == OutdatedBackup:
			onward.accept(o, OutdatedBackup)
		case o.Intent == WakeTarget:
			onward.accept(o, StayPaused)
		case o.Guard == OneDriver: // The target has another Cluster in the copy's place.
			canFinish = false
			back.accept(o, StayPaused)
		case o.Guard == Incomplete || (o.Guard == LostOriginal && !s.Mirrored):
			canFinish = canFinish && s.Mirrored
			onward.accept(o, LostOriginal)
			if !back.Shown.Has(LastCopy, o.Object) {
				back.accept(o, StayPaused)
			}
		default:
			onward.accept(o, LostOriginal)
			back.accept(o, LastCopy)
		}
	}
	var ways []Way
	if canFinish {
		ways = append(ways, onward)
	}
	if len(staying.Allow) > 0 {
		ways = append(ways, staying)
	}
	if canUndo {
		ways = append(ways, back)
	} else if len(onward.Allow[OutdatedBackup]) > 0 {
		closing := Way{Allow: Risks{}, Shown: Risks{}}
		for _, o := range objections {
			closing.accept(o, StayPaused)
		}
		ways = append(ways, closing)
	}
	return ways
}
