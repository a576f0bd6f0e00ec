package plan

import "slices"

// Way is a command that the user can run next: a move or a rollback, and the risks that it has to accept.
type Way struct {
	Undo  bool
	Allow []Risk
}

// Advice returns the commands to offer in a state, the one that finishes the move first. objections are what
// stopped the last command, if anything did, and accepted are the risks that it was given.
func Advice(s State, objections []Objection, accepted []Risk) []Way {
	onward, back := Way{}, Way{Undo: true}
	canFinish := s.IsOpen() && !s.Phase.Undoing()
	canUndo := !s.Phase.Reached(Committed) && (s.IsOpen() || s.Uncleared || len(objections) > 0)
	if len(objections) > 0 {
		// No risk gets past a namesake in a copy's place: a person has to remove it.
		canFinish = canFinish && slices.ContainsFunc(objections, func(objection Objection) bool { return objection.Action != CreateCopies })
		onward.Allow, back.Allow = only(accepted, LostOriginal, LiveCopy, LastCopy, StayPaused), only(accepted, LiveCopy, LastCopy, StayPaused)
	}
	for _, objection := range objections {
		switch {
		case objection.Action == CreateCopies:
		case objection.Guard == LiveCopy:
			onward.Allow, back.Allow = append(onward.Allow, LiveCopy), append(back.Allow, LiveCopy)
		case objection.Action == DeleteOriginals:
			onward.Allow = append(onward.Allow, LastCopy)
		case objection.Action == WakeTarget:
			onward.Allow = append(onward.Allow, StayPaused)
		case objection.Guard == OneDriver: // The target has another Cluster in the copy's place.
			canFinish, back.Allow = false, append(back.Allow, StayPaused)
		case objection.Guard == Incomplete || (objection.Guard == LostOriginal && !s.Mirrored):
			canFinish, back.Allow = canFinish && s.Mirrored, append(back.Allow, StayPaused)
			onward.Allow = append(onward.Allow, LostOriginal)
		default:
			onward.Allow, back.Allow = append(onward.Allow, LostOriginal), append(back.Allow, LastCopy, StayPaused)
		}
	}
	var ways []Way
	if canFinish {
		ways = append(ways, onward.sorted())
	}
	if canUndo {
		ways = append(ways, back.sorted())
	}
	return ways
}

func only(accepted []Risk, risks ...Risk) []Risk {
	return slices.DeleteFunc(risks, func(risk Risk) bool { return !slices.Contains(accepted, risk) })
}

func (w Way) sorted() Way {
	slices.Sort(w.Allow)
	return Way{Undo: w.Undo, Allow: slices.Compact(w.Allow)}
}
