package plan

import (
	"slices"
)

// Relation says how a record and a mirror relate.
type Relation uint8

// The relations.
const (
	// RecordLeads and MirrorLeads say which of the two is the later one, and so has the better list of objects.
	RecordLeads Relation = iota
	MirrorLeads
	// Stranded says that the mirror is of another attempt, which the source has left behind. Its copies have to be
	// cleared before the record's attempt may use that target.
	Stranded
	// Split says that the source was rolled back, but the target was unpaused. The returned
	// state keeps the target's copies, which only the user may choose.
	Split
	// Standing says that the mirror is a standby's, and that the source has no open attempt.
	Standing
)

// Merge returns the state that holds, given the record and the mirror. Either may be nil, lost, or out of date.
func Merge(record, mirror *State) (*State, Relation) {
	switch {
	case mirror == nil:
		return record, RecordLeads
	case record != nil && record.Attempt == mirror.Attempt:
		return mergeAttempt(*record, *mirror)
	case mirror.Standby && !record.IsOpen() && mirror.Taken:
		return fromMirror(*mirror), MirrorLeads
	case mirror.Standby && !record.IsOpen():
		return mirror, Standing
	case mirror.Standby && mirror.Phase != RolledBack:
		return record, Stranded
	case record.IsOpen() && slices.Contains(mirror.Earlier, record.Attempt) && mirror.Phase != RolledBack:
		return fromMirror(*mirror), MirrorLeads
	case !mirror.IsOpen() && !mirror.Uncleared:
		return record, RecordLeads
	case record.IsOpen(), record != nil && slices.Contains(record.Earlier, mirror.Attempt), record != nil && !mirror.IsOpen():
		return record, Stranded
	}
	return fromMirror(*mirror), MirrorLeads
}

func mergeAttempt(record, mirror State) (*State, Relation) {
	woken := mirror.Taken || mirror.Phase == Done
	switch {
	case record.Phase == Done && mirror.IsOpen() && !mirror.Phase.Undoing():
		// The target was restored to a time when its copies were still paused.
		record.Phase = Released
		return &record, MirrorLeads
	case record.Phase == RolledBack && woken:
		return fromMirror(mirror), Split
	case record.Phase.Reached(Committed):
		if record.Phase != Done && (mirror.Taken || (mirror.Phase == Done && record.Phase == Committed)) {
			record.Taken = true
		}
		return &record, RecordLeads
	case woken:
		return fromMirror(mirror), MirrorLeads
	case record.Phase.Undoing():
		return mergeUndoing(record, mirror)
	case mirror.Phase.Undoing():
		record.Phase, record.Mirrored = RollingBack, true
		return &record, RecordLeads
	case mirror.Committing && record.Phase == Verified: // The commit has not reached the record, so a rollback can still win.
		return &record, RecordLeads
	case record.Phase.Reached(mirror.Phase) && record.Mirrored:
		return &record, RecordLeads
	}
	return fromMirror(mirror), MirrorLeads
}

// mergeUndoing handles a record whose rollback has begun. The guards stop that at any copy that has been unpaused.
func mergeUndoing(record, mirror State) (*State, Relation) {
	relation := RecordLeads
	if !record.Mirrored || (record.Phase == RolledBack && !record.Uncleared && mirror.IsOpen()) {
		relation = MirrorLeads // Only the mirror knows the copies.
	}
	record.Mirrored = true
	record.Uncleared = record.Uncleared || (record.Phase == RolledBack && mirror.IsOpen())
	return &record, relation
}

// fromMirror returns the mirror's state for a source that may have any of the originals.
func fromMirror(mirror State) *State {
	mirror.Taken = mirror.Taken || mirror.Phase == Done
	mirror.Committing, mirror.Standby, mirror.WokeFirst = false, false, false
	if mirror.Phase.Reached(Committed) {
		mirror.Phase, mirror.Uncleared = Committed, false
	}
	return &mirror
}

// Abandoned returns the state under which a stranded mirror's copies are cleared.
func Abandoned(mirror State) State {
	return State{
		Phase: RolledBack, Attempt: mirror.Attempt, Earlier: mirror.Earlier, Mirrored: true, Uncleared: true,
		Staged: mirror.Staged, Standby: mirror.Standby, FromStandby: mirror.FromStandby,
	}
}

// ClearsMirrorFirst reports whether a rollback is about a stranded mirror, before or in place of the record's attempt.
// An open attempt on the same target goes first, unless it would take the stranded copies for its own.
func ClearsMirrorFirst(record, mirror State, sameTarget bool) bool {
	return !record.IsOpen() || !sameTarget || (slices.Contains(record.Earlier, mirror.Attempt) && !record.Phase.Reached(Committed))
}

// NeedsMirrorLease reports whether a command that has only the mirror's Lease may be writing copies right now:
// stage, or a rollback that could not see the commit.
func NeedsMirrorLease(record, mirror *State) bool {
	return mirror != nil && (mirror.Standby || (record.IsOpen() && record.Phase.Reached(Committed) && mirror.Phase == RollingBack))
}

// MayWriteMirror reports whether the record's attempt may write the mirror. A stranded mirror has
// the only list of its copies, so only a committed move overwrites it.
func MayWriteMirror(record State, relation Relation) bool {
	return relation != Stranded || record.Phase.Reached(Committed)
}

// ClearsAttempt reports whether a rollback under this closed state, which may be nil, clears what an attempt has left.
// Otherwise that attempt has to be recovered from its holds.
func ClearsAttempt(closed *State, attempt string) bool {
	return closed != nil && closed.Phase == RolledBack && slices.Contains(closed.Undone(), attempt)
}
