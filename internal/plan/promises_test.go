package plan

import (
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// These judge a mover by the world as it truly is, and not by its reading.

// isExcused holds for a command that cannot see the other side. That is safe against the protocol, but not against a fault or a second blind command.
func (r run) isExcused() bool {
	return (r.command >= rollbackTargetLost && r.faults > 0) || r.blind == 1<<Source|1<<Target
}

// counts is false for what running controllers may have deleted on the source.
func (r run) counts(o int) bool {
	isJudged := r.state.standby || (r.state.staged && r.goal != ToRollBack)
	return !r.sides[Source].things[o].retired && (r.state.isListed() || isJudged || fleet[o].Key.Is(object.Cluster))
}

func (r run) judgeWrite(made write) string {
	o := int(made.object)
	p, here, other := &fleet[o], r.sides[made.side].things[o], r.sides[1-made.side].things[o]
	deletes, wakes := made.verb == remove && here.slot == there, made.verb == wake && p.Exclusive && here.paused && !here.heldByOther
	givesUpChanges := r.allows(LiveCopy, p.Unit()) || slices.ContainsFunc(p.NeededBy, func(unit object.Key) bool { return r.allows(LiveCopy, unit) })
	// The source of a standby runs, so a failover rests on its user's word that it is gone.
	isFailover := r.command == unpauseSourceLost && r.state.fromStandby && r.state.mending
	switch {
	case r.command == stage && (made.side == Source || made.verb == wake):
		return "10: stage writes an original, or wakes a copy"
	case deletes && other.slot != there && (r.counts(o) || o != notes || r.sides[Source].things[clusterA].slot != there) && !r.allows(LastCopy, p.Key) && !r.isExcused():
		return "9: the last copy is deleted"
	case deletes && made.side == Source && !r.state.taken && r.sides[Target].things[indexOf(p.Unit())].slot == stranger:
		return "9: an original is given up although it could be copied again"
	case deletes && made.side == Source && other.slot == there && (here.changed || (other.changed && !r.state.taken)) && !givesUpChanges:
		return "2: an original is deleted that differs from its copy"
	case made.side == Target && here.wasLive && (made.verb == overwrite || (deletes && !givesUpChanges)):
		return "11: a live copy is overwritten or deleted"
	case deletes && made.side == Target && r.sides[Target].things[indexOf(p.Unit())].heldByOther:
		return "7: a Cluster is taken apart under another move"
	case here.slot == stranger && made.verb != create:
		return "7: someone else's object is written"
	case wakes && !r.isExcused() && !isFailover && other.isLive():
		return "10: a second driver is woken"
	case wakes && !r.isExcused() && !r.isWhole(made.side, p.Key):
		return "10: an incomplete Cluster is woken"
	}
	return ""
}

func (r run) isWhole(s Side, unit object.Key) bool {
	for o, t := range r.sides[s].things[:r.rules.size] {
		if slices.Contains(fleet[o].Units(), unit) && (t.slot != there || t.unfinished) && r.counts(o) {
			return false
		}
	}
	return true
}

// judgeSave finds a rollback that begins although it has read a mirror that is firmly committed.
func (r run) judgeSave(made write) string {
	own, mirror := r.sides[Source].stored, r.sides[Target].stored
	begins := r.command == rollback && made.side == Source && phases[made.state.phase] == RollingBack && !phases[own.phase].Undoing()
	if begins && !r.outdated[Target] && mirror.attempt == made.state.attempt && phases[mirror.phase].Reached(Committed) && !mirror.committing {
		return "11: a rollback overrides a later commit"
	}
	return ""
}

// judgePlan holds the commit, and the word "done", to what both sides have.
func (r run) judgePlan(decided Plan) string {
	saves := func(event Event) bool {
		return slices.ContainsFunc(decided.Actions, func(action Action) bool { return action.Event == event })
	}
	for o, p := range fleet[:r.rules.size] {
		switch {
		case r.sides[Source].things[o].retired:
		case saves(Commit) && r.sides[Source].things[o].slot != there && !r.allows(LostOriginal, p.Key):
			return "16: a copy stands in for a lost original, and nobody has agreed"
		case saves(Commit) && r.sides[Source].things[o].changed && !r.allows(LiveCopy, p.Unit()):
			return "2: the commit rests on a copy that differs"
		case saves(Finish) && len(decided.StayPaused) == 0 && !r.state.state().IsTakenOver() && o != notes && r.sides[Target].things[o].slot != there:
			return "17: the move is done, and the target lacks an object"
		}
	}
	return ""
}
