package plan

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

// The model's types are small and comparable, so that a world is a map key.
const clusterA, notes, class, clusterB, host = 0, 1, 2, 3, 4

var (
	keyOfA, keyOfB = objecttest.Key("Cluster a"), objecttest.Key("Cluster b")
	// fleet has two Clusters, a ConfigMap that one of them owns, a class that both need, and a host in no Cluster.
	fleet = [...]Pair{
		clusterA: {Key: keyOfA, Cluster: keyOfA, Exclusive: true},
		notes:    {Key: objecttest.Key("ConfigMap notes"), Cluster: keyOfA},
		class:    {Key: objecttest.Key("ClusterClass standard"), NeededBy: []object.Key{keyOfA, keyOfB}},
		clusterB: {Key: keyOfB, Cluster: keyOfB, Exclusive: true},
		host:     {Key: object.Key{Kind: "Host", Name: "spare"}, Exclusive: true},
	}
	phases = slices.Concat([]Phase{""}, forward, []Phase{RollingBack, RolledBack, Staged})
)

func indexOf(key object.Key) int {
	return slices.IndexFunc(fleet[:], func(p Pair) bool { return p.Key == key })
}

type slot uint8

const (
	gone slot = iota
	there
	terminating
	// stranger is a Cluster or a host that someone else has created under the name.
	stranger
)

type thing struct {
	slot slot
	// hold is the attempt that holds it, and madeBy the one that created it as a copy. 0 is none.
	hold, madeBy                             uint8
	paused, unfinished, wasLive, heldByOther bool
	// changed says that it has been written since it last equalled its counterpart.
	changed bool
	// retired says that a running controller has deleted this original on purpose.
	retired bool
}

func (t thing) isLive() bool { return t.slot != gone && !t.paused }
func (t thing) isOwn() bool  { return t.slot == there || t.slot == terminating }

type side struct {
	things [len(fleet)]thing
	stored stored
}

// holder returns an attempt that holds a Cluster or a class, or 0.
func (s side) holder() uint8 {
	return cmp.Or(s.things[clusterA].hold, s.things[clusterB].hold, s.things[class].hold)
}

// stored is a State, or none if its phase is 0. earlier has a bit for each attempt.
type stored struct {
	phase, attempt, earlier                         uint8
	mirrored, mending, committing, taken, uncleared bool
	staged, standby, fromStandby, wokeFirst         bool
}

func (s stored) state() *State {
	if s.phase == 0 {
		return nil
	}
	state := &State{
		Phase: phases[s.phase], Attempt: strconv.Itoa(int(s.attempt)),
		Mirrored: s.mirrored, Mending: s.mending, Committing: s.committing, Taken: s.taken, Uncleared: s.uncleared,
		Staged: s.staged, Standby: s.standby, FromStandby: s.fromStandby, WokeFirst: s.wokeFirst,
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
		staged: state.Staged, standby: state.Standby, fromStandby: state.FromStandby, wokeFirst: state.WokeFirst,
	}
	for _, attempt := range state.Earlier {
		s.earlier |= 1 << (attempt[0] - '0')
	}
	return s
}

func (s stored) knows(attempt uint8) bool {
	return attempt != 0 && (attempt == s.attempt || s.earlier&(1<<attempt) != 0)
}

func (s stored) isListed() bool {
	return phases[s.phase] != RolledBack && ((s.mirrored && (!s.staged || s.taken)) || phases[s.phase].Reached(Paused))
}

type world struct {
	sides [2]side
	// movers are the holders of each side's Lease. late has a write that is still on its way from one that lost its Lease.
	movers [2]mover
	late   mover
	// backup is an earlier state of the side backedUp-1, if that is not 0.
	backup           side
	backedUp         uint8
	attempts, faults uint8
	// lapsed says that a mover has lost its Lease, which happens once at most.
	lapsed bool
	// blind has a bit for each side that a command has called lost.
	blind uint8
}

func newWorld(size int) (w world) {
	for o := range size {
		w.sides[Source].things[o].slot = there
	}
	return w
}

func (w *world) everyMover() []*mover { return []*mover{&w.movers[Source], &w.movers[Target], &w.late} }

func (w *world) isQuiet() bool { return w.movers == [2]mover{} && w.late == mover{} }

// isActing reports whether a mover has read, and not yet made all the writes that rest on it. No decision can cover a change in that gap.
func (w *world) isActing() bool {
	return slices.ContainsFunc(w.everyMover(), func(m *mover) bool { return slices.ContainsFunc(m.writes[:], write.isOnObject) })
}

// conflict fails the plan of every other mover that has a conditional write on its way to an object that has just changed.
func (w *world) conflict(but *mover, onSide Side, o uint8) {
	for _, m := range w.everyMover() {
		if m != but && slices.ContainsFunc(m.writes[:], func(one write) bool {
			return one.isOnObject() && one.verb != create && one.side == onSide && one.object == o
		}) {
			m.writes, m.ends = [mostWrites]write{}, false
		}
	}
	if w.late.writes[0] == (write{}) {
		w.late = mover{}
	}
}

func (w *world) setStored(onSide Side, s stored) {
	w.sides[onSide].stored = s
	for _, m := range w.everyMover() {
		m.outdated[onSide] = m.loaded
	}
}

type fault struct {
	name  string
	apply func(*world) bool
}

// possibleFaults leaves Cluster b alone, since it is like a.
func possibleFaults(size int, stages bool) (faults []fault) {
	for s, sideName := range []string{"source", "target"} {
		onObjects := func(what string, apply func(*world) bool) {
			faults = append(faults, fault{what + " on the " + sideName, func(w *world) bool { return !w.isActing() && apply(w) }})
		}
		on := func(what string, want slot, apply func(*thing), objects ...int) {
			for _, o := range slices.DeleteFunc(objects, func(o int) bool { return o >= size }) {
				onObjects(fleet[o].Key.String()+" "+what, func(w *world) bool {
					applies := w.sides[s].things[o].slot == want
					apply(&w.sides[s].things[o])
					return applies
				})
			}
		}
		faults = append(faults,
			fault{"the " + sideName + " loses its record", func(w *world) bool { w.setStored(Side(s), stored{}); return true }},
			fault{"the " + sideName + "'s record goes stale", func(w *world) bool { return w.restore(Side(s), false) }},
		)
		onObjects("all is restored", func(w *world) bool { return w.restore(Side(s), true) })
		onObjects("everything is deleted", func(w *world) bool { w.sides[s] = side{stored: w.sides[s].stored}; return true })
		on("is deleted", there, func(t *thing) { *t = thing{} }, notes, class, host)
		on("is pruned", there, func(t *thing) { t.slot = terminating }, clusterA)
		on("gets a namesake", gone, func(t *thing) { t.slot = stranger }, clusterA, host)
		if Side(s) == Source {
			on("is written", there, func(t *thing) { t.changed = true }, notes)
			onObjects("a controller deletes the ConfigMap", func(w *world) bool {
				w.sides[s].things[notes] = thing{retired: true}
				return stages && w.sides[s].things[clusterA].slot == there && !w.sides[s].things[clusterA].paused
			})
			continue
		}
		on("is unpaused and changed", there, func(t *thing) { t.paused, t.wasLive, t.changed = false, true, true }, clusterA, host)
		on("is held by another move", there, func(t *thing) { t.heldByOther = t.paused }, clusterA)
	}
	return faults
}

func (w *world) restore(s Side, objectsToo bool) bool {
	if w.backedUp != uint8(s)+1 {
		return false
	}
	if objectsToo {
		w.sides[s] = w.backup
	}
	w.setStored(s, w.backup.stored)
	w.backup, w.backedUp = side{}, 0
	return true
}
