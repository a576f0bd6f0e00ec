package plan

import (
	"slices"
	"strconv"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// The model has one Cluster with two essential objects. Its types are small and comparable, so that a world is a map key.

const (
	source, target    = 0, 1
	theCluster, theCA = 0, 1
)

var (
	objectKeys = [2]object.Key{object.KeyOf(object.Cluster, "fleet", "c0"), object.KeyOf(object.Secret, "fleet", "c0-ca")}
	phases     = slices.Concat([]Phase{""}, forward, []Phase{RollingBack, RolledBack})
	risks      = []Risk{LostOriginal, LiveCopy, LastCopy, StayPaused}
)

type slot uint8

const (
	gone slot = iota
	there
	terminating
	// stranger is a Cluster that someone else has created under the name.
	stranger
)

type side struct {
	objects [2]slot
	paused  bool
	// hold is the attempt that holds the Cluster, or 0.
	hold uint8
	// caMadeBy is the attempt that last wrote the copy of the CA.
	caMadeBy uint8
	// wasLive and changed are of a copy: it has been unpaused, and has then gone its own way.
	wasLive, changed bool
	stored           stored
}

func (s side) isLive() bool  { return s.objects[theCluster] != gone && !s.paused }
func (s side) isWhole() bool { return s.objects == [2]slot{there, there} }

func (s side) presence(o int) Presence {
	return [...]Presence{gone: Absent, there: Present, terminating: Terminating, stranger: Replaced}[s.objects[o]]
}

// stored is a State, or none if its phase is 0. earlier has a bit for each attempt.
type stored struct {
	phase, attempt, earlier                         uint8
	mirrored, mending, committing, taken, uncleared bool
}

func (s stored) state() *State {
	if s.phase == 0 {
		return nil
	}
	state := &State{
		Phase: phases[s.phase], Attempt: strconv.Itoa(int(s.attempt)),
		Mirrored: s.mirrored, Mending: s.mending, Committing: s.committing, Taken: s.taken, Uncleared: s.uncleared,
	}
	for attempt := range uint8(8) {
		if s.earlier&(1<<attempt) != 0 {
			state.Earlier = append(state.Earlier, strconv.Itoa(int(attempt)))
		}
	}
	return state
}

func store(state *State) stored {
	if state == nil {
		return stored{}
	}
	s := stored{
		phase: uint8(slices.Index(phases, state.Phase)), attempt: state.Attempt[0] - '0',
		mirrored: state.Mirrored, mending: state.Mending, committing: state.Committing, taken: state.Taken, uncleared: state.Uncleared,
	}
	for _, attempt := range state.Earlier {
		s.earlier |= 1 << (attempt[0] - '0')
	}
	return s
}

func (s stored) knows(attempt uint8) bool { return attempt == s.attempt || s.earlier&(1<<attempt) != 0 }

type world struct {
	sides [2]side
	// movers are the holders of each side's Lease. late is a write that is still on its way from one that lost its Lease.
	movers [2]mover
	late   mover
	// backup is an earlier state of the side backedUp-1, if that is not 0.
	backup   side
	backedUp uint8

	attempts, faults uint8
	// blind has a bit for each side that a command has called lost.
	blind uint8
}

func newWorld() world { return world{sides: [2]side{{objects: [2]slot{there, there}}}} }

func (w *world) isQuiet() bool { return w.movers == [2]mover{} && w.late == mover{} }

// isDeciding reports whether a mover has read, and not yet made the write that depends on it. No guard can cover a change in that gap.
func (w *world) isDeciding() bool {
	return w.movers[source].write.onObject() || w.movers[target].write.onObject() || w.late.write.onObject()
}

// fence fails every conditional write that is on its way to something that has just changed.
func (w *world) fence(onSide, o int) {
	for _, m := range []*mover{&w.movers[source], &w.movers[target], &w.late} {
		if m.write.onObject() && m.write.verb != create && int(m.write.side) == onSide && int(m.write.object) == o {
			m.write = write{}
		}
	}
	if w.late.write == (write{}) {
		w.late = mover{}
	}
}

func (w *world) setStored(onSide int, s stored) {
	w.sides[onSide].stored = s
	for _, m := range []*mover{&w.movers[source], &w.movers[target], &w.late} {
		m.outdated[onSide] = m.loaded
	}
}

type fault struct {
	name  string
	apply func(*world) bool
}

func possibleFaults() []fault {
	var faults []fault
	for s, name := range []string{"source", "target"} {
		onObjects := func(what string, apply func(*world, *side) bool) {
			faults = append(faults, fault{what + " on the " + name, func(w *world) bool { return !w.isDeciding() && apply(w, &w.sides[s]) }})
		}
		faults = append(faults,
			fault{"the " + name + " loses its record", func(w *world) bool { w.setStored(s, stored{}); return true }},
			fault{"the " + name + "'s record goes stale", func(w *world) bool { return w.restore(s, false) }},
		)
		onObjects("all is restored", func(w *world, _ *side) bool { return w.restore(s, true) })
		onObjects("the CA is deleted", func(_ *world, here *side) bool { here.objects[theCA], here.caMadeBy = gone, 0; return true })
		onObjects("everything is deleted", func(_ *world, here *side) bool { *here = side{stored: here.stored}; return true })
		onObjects("the Cluster is pruned", func(_ *world, here *side) bool {
			found := here.objects[theCluster] == there
			here.objects[theCluster] = terminating
			return found
		})
		onObjects("a namesake is created", func(_ *world, here *side) bool {
			free := here.objects[theCluster] == gone
			here.objects[theCluster], here.paused = stranger, false
			return free
		})
	}
	return append(faults, fault{"the copy is unpaused and scaled", func(w *world) bool {
		copies := &w.sides[target]
		copies.paused, copies.wasLive, copies.changed = false, true, true
		return !w.isDeciding() && copies.objects[theCluster] == there
	}})
}

func (w *world) restore(s int, objectsToo bool) bool {
	if int(w.backedUp) != s+1 {
		return false
	}
	if objectsToo {
		w.sides[s] = w.backup
	}
	w.setStored(s, w.backup.stored)
	w.backup, w.backedUp = side{}, 0
	return true
}
