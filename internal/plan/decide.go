// Package plan is the rules of a move. It has no I/O, so a test can explore all of it.
//
// Decide is the one function that says what a command may write. It is given a Goal, the record's State, a Reading of
// both sides and the accepted Risks. Its Plan has the next Actions, and each unit that a guard holds back.
// Package loop reads, calls Decide and acts, until a Plan is the last.
//
// A State is what the record on the source and its mirror on the target store. An Event changes it: Next says how,
// and Writes says which of the two hears of it first. Merge decides what holds when they disagree.
package plan

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Goal is how far a command goes.
type Goal uint8

// The goals. A move is all from ToCheck to ToUnpause, in this order.
const (
	// ToCheck only asks whether an open move may go on.
	ToCheck Goal = iota + 1
	// ToStage brings copies up to date while the source runs.
	ToStage
	ToPause
	ToCopy
	ToReown
	ToPatchFields
	ToVerify
	ToRelease
	ToUnpause
	ToRollBack
	// ToBackUp pauses the source, and no more.
	ToBackUp
)

// Phases returns the phase that a move must have reached for the goal, and the one from which there is nothing to do for it.
func (g Goal) Phases() (needs, until Phase) {
	switch g {
	case ToPause, ToCopy, ToReown, ToPatchFields, ToVerify:
		return forward[g-ToPause], Committed
	case ToRelease:
		return Verified, Done
	case ToUnpause:
		return Committed, Done
	}
	return "", ""
}

// Verb is a kind of action.
type Verb string

// The verbs. Each write to an object carries its UID and resourceVersion as a precondition.
const (
	// Save records the action's Event, and the list of objects.
	Save Verb = "save"
	// List takes objects into a standby's record as they are now, and Forget takes them out.
	List   Verb = "list"
	Forget Verb = "forget"
	// Hold pauses originals. AwaitPause waits for their controllers to say so, and Settle for those that give no sign.
	Hold       Verb = "hold"
	AwaitPause Verb = "await the pause"
	Settle     Verb = "settle"
	// Create gives copies their content, SetOwners their owners, and SetFields their status and field managers.
	Create    Verb = "create"
	SetOwners Verb = "set owners"
	SetFields Verb = "set fields"
	// Pass notes the versions at which the originals were found equal to their copies.
	Pass Verb = "pass"
	// Prepare does what must succeed before the commit: it tries the deletions, writes the backup and claims the GitOps tools.
	Prepare Verb = "prepare"
	// Fence makes the source refuse the Clusters from now on.
	Fence Verb = "fence"
	// Delete marks objects, and deletes them if their units' objects on the other side are still as they were read.
	// DeleteUnused does so with those that nothing on their side uses. If either has anything to delete, the rest of
	// the plan is dropped, and decided anew.
	Delete       Verb = "delete"
	DeleteUnused Verb = "delete unused"
	// AwaitDependents waits for the watches that catch dependents of deleted originals.
	AwaitDependents Verb = "await dependents"
	// Lift takes the move's holds off objects. Wake also waits until the Clusters among them are at rest.
	Lift Verb = "lift"
	Wake Verb = "wake"
	// HandOver takes the holds off, and leaves the pauses to a person.
	HandOver Verb = "hand over"
)

// Side is where an action writes.
type Side uint8

// The sides.
const (
	Source Side = iota
	Target
)

// Action is one kind of write to some objects, by their keys on the source.
type Action struct {
	Verb  Verb
	Side  Side
	Keys  []object.Key
	Event Event
}

// Plan is what to do next.
type Plan struct {
	// Actions are carried out in order.
	Actions []Action
	// IsLast says that the command ends after them: at its goal, unless something is held back. Otherwise it reads again.
	IsLast bool
	// HeldBack are the reasons why units do not reach the goal, and StayPaused those with which the user lets the move end.
	HeldBack, StayPaused []Objection
	// Accepted are the objections that an accepted risk has overruled.
	Accepted []Objection
}

// Decide returns what may be done next towards the goal, and what may not.
func Decide(goal Goal, state State, reading Reading, accepted Risks) Plan {
	return decideWith(guards, goal, state, reading, accepted)
}

func decideWith(guards []guard, goal Goal, state State, reading Reading, accepted Risks) Plan {
	d := &decision{Reading: reading, State: state, guards: guards, accepted: accepted, heads: map[object.Key]*Pair{}}
	for i := range d.Pairs {
		if p := &d.Pairs[i]; p.Exclusive {
			d.heads[p.Key] = p
		}
	}
	switch {
	case goal == ToRollBack:
		d.rollBack()
	case goal == ToUnpause:
		d.unpause()
	case goal == ToStage && state.Phase == Staged:
		d.stage()
	case goal != ToStage && !state.Phase.Reached(Committed):
		d.forward(goal)
	case goal == ToRelease:
		d.release()
	default: // The move is past any other goal.
		d.plan.IsLast = true
	}
	return d.plan
}

// decision is one call of Decide.
type decision struct {
	Reading
	State
	guards   []guard
	accepted Risks
	// heads are the pairs of the Clusters and hosts.
	heads map[object.Key]*Pair
	// kept are the objects whose copies are neither written nor compared.
	kept sets.Set[object.Key]
	// displaced are the units whose place on the target someone else has taken, and left those that the source still has a part of.
	displaced, left sets.Set[object.Key]
	// broken are the units that have lost something on a running source which they cannot do without.
	broken sets.Set[object.Key]
	plan   Plan
}

// head returns the pair of a unit's Cluster or host, or an empty one for any other unit.
func (d *decision) head(unit object.Key) *Pair { return cmp.Or(d.heads[unit], &noHead) }

var noHead Pair

func (d *decision) keys(test func(*Pair) bool) (keys []object.Key) {
	for i := range d.Pairs {
		if p := &d.Pairs[i]; test(p) {
			keys = append(keys, p.Key)
		}
	}
	return keys
}

func (d *decision) do(verb Verb, side Side, keys []object.Key) {
	d.plan.Actions = append(d.plan.Actions, Action{Verb: verb, Side: side, Keys: keys})
}

// doAny is do unless there are no keys, and reports whether there are.
func (d *decision) doAny(verb Verb, side Side, keys []object.Key) bool {
	if len(keys) > 0 {
		d.do(verb, side, keys)
	}
	return len(keys) > 0
}

func (d *decision) save(event Event) {
	d.plan.Actions = append(d.plan.Actions, Action{Verb: Save, Event: event})
}

// finish ends the command with an event.
func (d *decision) finish(event Event) {
	d.save(event)
	d.plan.IsLast = true
}

// stop ends the command if there are objections, and reports whether there are.
func (d *decision) stop(objections ...Objection) bool {
	if len(objections) > 0 {
		d.plan.HeldBack, d.plan.IsLast = append(d.plan.HeldBack, objections...), true
	}
	return len(objections) > 0
}
