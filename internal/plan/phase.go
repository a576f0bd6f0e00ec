package plan

import "slices"

// Phase is how far a move has come.
type Phase string

// The phases. A move goes forward through all but the last two, which it can turn to before Committed.
const (
	// Staged is optional. The source still runs, and a standby is a move that stays there.
	Staged      Phase = "staged"
	Pausing     Phase = "pausing"
	Paused      Phase = "paused"
	Copied      Phase = "copied"
	Reowned     Phase = "reowned"
	Patched     Phase = "patched"
	Verified    Phase = "verified"
	Committed   Phase = "committed"
	Released    Phase = "released"
	Done        Phase = "done"
	RollingBack Phase = "rolling-back"
	RolledBack  Phase = "rolled-back"
)

var forward = []Phase{Pausing, Paused, Copied, Reowned, Patched, Verified, Committed, Released, Done}

var nextSteps = map[Phase]string{
	Staged: "pause", Pausing: "pause", Paused: "copy", Copied: "reown", Reowned: "patch-fields", Patched: "verify",
	Verified: "release", Committed: "release", Released: "unpause", RollingBack: "rollback",
}

// Reached reports whether a move in this phase has come at least as far forward as other.
func (p Phase) Reached(other Phase) bool {
	return slices.Index(forward, p) >= slices.Index(forward, other)
}

// Undoing reports whether a rollback has begun.
func (p Phase) Undoing() bool { return p == RollingBack || p == RolledBack }

// NextStep is the step that takes the move on from here, or "" when it is closed.
func (p Phase) NextStep() string { return nextSteps[p] }

// Known reports whether the phase is one of the above.
func (p Phase) Known() bool { return p == Staged || p.Undoing() || slices.Contains(forward, p) }
