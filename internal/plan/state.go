package plan

import "slices"

// rememberedAttempts bounds State.Earlier.
const rememberedAttempts = 10

// State is how far one attempt at a move has come.
type State struct {
	Phase   Phase  `json:"phase"`
	Attempt string `json:"attempt"`
	// Earlier are the attempts that were rolled back before this one.
	Earlier []string `json:"earlier,omitempty"`

	// Mirrored says that the target may hold a mirror and copies.
	Mirrored bool `json:"mirrored,omitempty"`
	// Mending says that copies have been written since verify last succeeded, so a takeover must not rely on that result.
	Mending bool `json:"mending,omitempty"`
	// Committing says, on the mirror, that the commit may not have reached the source's record yet.
	Committing bool `json:"committing,omitempty"`
	// Taken says that the target woke the Clusters while the source still had the originals.
	Taken bool `json:"taken,omitempty"`
	// WokeFirst says that the move itself did so, behind the source's fence, with copies that it had just found equal.
	WokeFirst bool `json:"wokeFirst,omitempty"`
	// Uncleared says that a rollback freed the source, and that the target still has the copies.
	Uncleared bool `json:"uncleared,omitempty"`
	// Staged says that the first copies were made while the source ran.
	Staged bool `json:"staged,omitempty"`
	// Standby says that the source knows nothing of the attempt: nothing there is paused, and the mirror is the only record.
	Standby bool `json:"standby,omitempty"`
	// FromStandby says that the attempt began as one. Its copies may be old, and are kept for the loss of the source.
	FromStandby bool `json:"fromStandby,omitempty"`
}

// Open returns the first state of a new attempt. previous is the move's closed state, or nil.
func Open(attempt string, previous *State) State {
	return State{Phase: Pausing, Attempt: attempt, Earlier: previous.Undone()}
}

// Staging returns a first state as that of a move which copies before it pauses. Its copies have no pass, since their originals keep changing.
func (s State) Staging(isStandby bool) State {
	s.Phase, s.Staged, s.Mirrored, s.Mending = Staged, true, true, true
	s.Standby, s.FromStandby = isStandby, isStandby
	return s
}

// HasPass reports whether the copies are as verify found them, which was equal to paused originals.
func (s State) HasPass() bool { return s.Phase.Reached(Verified) && !s.Mending }

// MayTakeOver reports whether the copies can be woken without the source. Those without a pass are first compared with their Nodes.
func (s State) MayTakeOver() bool { return s.HasPass() || (s.FromStandby && !s.Phase.Undoing()) }

// IsTakenOver reports whether the target was woken without a look at the source.
func (s State) IsTakenOver() bool { return s.Taken && !s.WokeFirst }

// IsStanding reports whether there is a standby that has been neither used nor dropped.
func (s *State) IsStanding() bool { return s != nil && s.Standby && s.Phase == Staged }

// IsOpen reports whether there is an attempt that has neither finished nor been undone.
func (s *State) IsOpen() bool { return s != nil && s.Phase != Done && s.Phase != RolledBack }

// Undone returns the latest attempts that were rolled back. They may have left marks, or copies on a lost target.
func (s *State) Undone() []string {
	if s == nil {
		return nil
	}
	attempts := slices.Clone(s.Earlier)
	if s.Phase == RolledBack {
		attempts = append(attempts, s.Attempt)
	}
	return attempts[max(0, len(attempts)-rememberedAttempts):]
}

// Equal reports whether two states are the same.
func (s State) Equal(other State) bool {
	return s.Phase == other.Phase && s.Attempt == other.Attempt && slices.Equal(s.Earlier, other.Earlier) && s.Mirrored == other.Mirrored &&
		s.Mending == other.Mending && s.Committing == other.Committing && s.Taken == other.Taken && s.Uncleared == other.Uncleared &&
		s.Staged == other.Staged && s.Standby == other.Standby && s.FromStandby == other.FromStandby && s.WokeFirst == other.WokeFirst
}
