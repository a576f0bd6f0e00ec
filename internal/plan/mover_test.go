package plan

import (
	"slices"
	"strconv"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// A mover does what the steps do, one write at a time, and asks this package wherever they ask it.

type command uint8

const (
	none command = iota
	move
	rollback
	rollbackTargetLost
	unpauseSourceLost
	rollbackSourceLost
)

var commandNames = [...]string{"", "move", "rollback", "rollback --target-lost", "unpause --source-lost", "rollback --source-lost"}

// home is the side whose Lease the command takes, and whose store is its record.
func (c command) home() int {
	if c >= unpauseSourceLost {
		return target
	}
	return source
}

type verb uint8

const (
	save verb = iota + 1
	hold
	create
	overwrite
	remove
	wake
	handOver
)

type write struct {
	verb         verb
	side, object uint8
	state        stored
}

func (w write) onObject() bool { return w.verb > save }

type mover struct {
	command command
	// allowed has a bit for each of risks.
	allowed uint8
	state   stored
	verdict Verdict
	// write is decided and not yet made, and queued are the saves of its event that follow it.
	write  write
	queued [2]write
	// outdated says of each store that it has changed since it was read, so that a save will fail.
	outdated [2]bool

	loaded, begun, onMirror bool
}

// ending is how a command ended.
type ending struct {
	objections []Objection
	// uncleared tells the user to roll back first, and nameTaken to remove a stranger from the target.
	uncleared, nameTaken bool
}

type run struct {
	*world
	*mover
	rules
}

// rules are what the model takes from the product, so that a test can take something away.
type rules struct {
	guards Guards
	merge  func(record, mirror *State) (*State, Verdict)
	writes func(State, Event) ([]Write, error)
	// maxAttempts bounds the search.
	maxAttempts uint8
	answers     map[question][]Objection
}

func (r run) accepted() []Risk {
	var accepted []Risk
	for i, risk := range risks {
		if r.allowed&(1<<i) != 0 {
			accepted = append(accepted, risk)
		}
	}
	return accepted
}

func (r run) allows(risk Risk) bool { return r.allowed&(1<<slices.Index(risks, risk)) != 0 }

func (r run) sees(s int) bool {
	return s == r.command.home() || r.command == move || r.command == rollback
}

// question is all that an answer of the guards depends on.
type question struct {
	sides   [2]side
	action  Action
	command command
	allowed uint8
	taken   bool
}

func (r run) check(action Action) []Objection {
	asked := question{r.sides, action, r.command, r.allowed, r.state.taken}
	asked.sides[source].stored, asked.sides[target].stored = stored{}, stored{}
	objections, known := r.answers[asked]
	if !known {
		objections = slices.Clip(r.askGuards(action))
		r.answers[asked] = objections
	}
	return objections
}

func (r run) askGuards(action Action) []Objection {
	originals, copies := r.sides[source], r.sides[target]
	cluster := Cluster{Key: objectKeys[theCluster], WasLive: r.state.taken || (r.sees(target) && copies.wasLive)}
	for o, key := range objectKeys {
		pair := Pair{Key: key}
		if r.sees(source) {
			pair.Original = originals.presence(o)
		}
		if r.sees(target) {
			pair.Copy = copies.presence(o)
		}
		cluster.Essentials = append(cluster.Essentials, pair)
		if copies.changed || copies.objects[o] != there {
			cluster.Differing = append(cluster.Differing, key)
		}
	}
	if ((action == WakeSource || action == CreateCopies) && r.sees(target) && copies.objects[theCluster] == stranger) ||
		(action == WakeTarget && r.sees(source) && originals.objects[theCluster] != gone) {
		cluster.Namesakes = []object.Key{cluster.Key}
	}
	if action == Proceed { // The caller knows whether there are copies to stand in.
		return r.guards.Check(action, nil, cluster)
	}
	return r.guards.Check(action, r.accepted(), cluster)
}

func (r run) do(verb verb, s, o int) *ending {
	r.write = write{verb: verb, side: uint8(s), object: uint8(o)}
	return nil
}

func (r run) record(event Event) *ending {
	state := *r.state.state()
	writes, err := r.writes(state, event)
	if err != nil {
		return &ending{}
	}
	home := r.command.home()
	if r.onMirror {
		home = target
	}
	var saves []write
	for _, one := range writes {
		// Of two saves at the same time, either may land first. Some take one order, and some the other.
		places := []int{home, target}
		if one.Record && one.Mirror && (event == Reown || r.state.attempt == 2) {
			places = []int{target, home}
		}
		for i, place := range places {
			isMirror := place == target && home == source
			if (isMirror && one.Mirror && r.sees(target) && MayWriteMirror(state, r.verdict)) || (!isMirror && one.Record && (i == 0 || home == source)) {
				saves = append(saves, write{verb: save, side: uint8(place), state: store(&one.State)})
			}
		}
	}
	r.write = saves[0]
	copy(r.queued[:], saves[1:])
	return nil
}

// decide reads, and chooses the next write. It returns how the command ends if there is none.
func (r run) decide() *ending {
	switch {
	case !r.loaded:
		return r.load()
	case r.command == move:
		return r.forward()
	case r.command == unpauseSourceLost:
		return r.takeOver()
	}
	return r.back()
}

func (r run) load() *ending {
	r.loaded = true
	own := r.sides[r.command.home()].stored
	var mirror *State
	if r.command.home() == source && r.sees(target) {
		mirror = r.sides[target].stored.state()
	}
	state, verdict := r.merge(own.state(), mirror)
	r.state, r.verdict = store(state), verdict
	if r.command.home() == source && !state.IsOpen() {
		r.recoverFromHolds(mirror)
	}
	switch {
	case verdict == Split && (r.command != move || !r.allows(LiveCopy)):
		return &ending{objections: []Objection{{Guard: LiveCopy, Action: WriteCopies}}}
	case r.command == rollback && verdict == Stranded && ClearsMirrorFirst(*state, *mirror, true):
		r.state, r.onMirror = store(new(Abandoned(*mirror))), true
	case r.state != own:
		r.write = write{verb: save, side: source, state: r.state}
	}
	return nil
}

func (r run) recoverFromHolds(mirror *State) {
	attempt, copied := r.sides[source].hold, r.sees(target) && r.sides[target].hold != 0
	if attempt == 0 && copied {
		attempt = r.sides[target].hold
	}
	receipt := r.state.state()
	if attempt == 0 || ClearsAttempt(receipt, strconv.Itoa(int(attempt))) {
		return
	}
	state := new(Open(strconv.Itoa(int(attempt)), receipt))
	if copied && r.sides[target].hold == attempt {
		state.Phase, state.Mirrored = Paused, true
	}
	for _, later := range []*State{receipt, mirror} {
		if merged, verdict := r.merge(state, later); verdict == MirrorLeads && state.Phase != Committed {
			state = merged
		}
	}
	r.state = store(state)
}

func (r run) forward() *ending {
	state, originals, copies := r.state.state(), r.sides[source], r.sides[target]
	switch {
	case r.state.uncleared || (r.verdict == Stranded && !state.Phase.Reached(Committed)) || (state.IsOpen() && state.Phase.Undoing()):
		return &ending{uncleared: true}
	case !state.IsOpen():
		if r.begun || !originals.isWhole() || originals.paused || copies.objects[theCluster] != gone || r.attempts == r.maxAttempts {
			return &ending{}
		}
		r.attempts++
		r.write = write{verb: save, side: source, state: store(new(Open(strconv.Itoa(int(r.attempts)), state)))}
		return nil
	case state.Phase == Released && (originals.objects[theCluster] == there || originals.objects[theCluster] == terminating):
		return r.record(Reopen)
	case state.Phase == Released:
		return r.wakeTarget()
	case state.Phase == Committed:
		return r.release()
	}
	salvages := state.Mirrored && r.allows(LostOriginal)
	if objections := r.check(Proceed); len(objections) > 0 && !salvages {
		return &ending{objections: objections}
	}
	switch {
	case r.needsHold():
		return r.do(hold, source, theCluster)
	case state.Phase == Pausing:
		return r.record(Pause)
	case !state.Mirrored:
		return r.record(StartCopying)
	}
	if wrote, end := r.catchUp(salvages); wrote || end != nil {
		return end
	}
	if state.Phase == Patched || state.Phase == Verified {
		if objections := r.check(DeleteOriginals); len(objections) > 0 {
			return &ending{objections: objections}
		}
	}
	return r.record(map[Phase]Event{Paused: Copy, Copied: Reown, Reowned: PatchFields, Patched: Verify, Verified: Commit}[state.Phase])
}

func (r run) needsHold() bool {
	originals := r.sides[source]
	return (originals.objects[theCluster] == there || originals.objects[theCluster] == terminating) && originals.hold != r.state.attempt
}

// catchUp makes the copies equal their originals. Unless copies stand in for lost originals, one follows its original.
func (r run) catchUp(standIn bool) (wrote bool, end *ending) {
	originals, copies := r.sides[source], r.sides[target]
	if r.state.taken {
		return false, nil
	}
	if objections := r.check(WriteCopies); len(objections) > 0 {
		return false, &ending{objections: objections}
	} else if copies.wasLive && r.allows(LiveCopy) {
		return false, nil
	}
	for o := range objectKeys {
		var next verb
		switch hasOriginal := originals.objects[o] == there || originals.objects[o] == terminating; {
		case hasOriginal && copies.objects[o] == stranger && len(r.check(CreateCopies)) > 0:
			return false, &ending{nameTaken: true}
		case hasOriginal && copies.objects[o] == terminating:
			next = remove
		case hasOriginal && copies.objects[o] == gone:
			next = create
		case hasOriginal && o == theCluster && (copies.changed || copies.objects[o] == stranger):
			next = overwrite
		case !hasOriginal && copies.objects[o] == there && !standIn:
			next = remove
		default:
			continue
		}
		if phases[r.state.phase] == Verified && !r.state.mending {
			return true, r.record(Mend)
		}
		return true, r.do(next, target, o)
	}
	return false, nil
}

func (r run) release() *ending {
	if !r.begun {
		r.begun = true
		return r.record(Update)
	}
	for _, o := range []int{theCA, theCluster} {
		if original := r.sides[source].objects[o]; original == gone || original == stranger {
			continue
		}
		if r.needsHold() {
			return r.do(hold, source, theCluster)
		}
		if wrote, end := r.catchUp(true); wrote || end != nil {
			return end
		}
		if objections := r.check(DeleteOriginals); len(objections) > 0 {
			return &ending{objections: objections}
		}
		return r.do(remove, source, o)
	}
	return r.record(Release)
}

func (r run) wakeTarget() *ending {
	r.begun = true
	objections, isHeld := r.check(WakeTarget), r.sides[target].hold != 0 && r.state.knows(r.sides[target].hold)
	switch {
	case len(objections) > 0 && !r.allows(StayPaused):
		return &ending{objections: objections}
	case isHeld && len(objections) > 0:
		return r.do(handOver, target, theCluster)
	case isHeld:
		return r.do(wake, target, theCluster)
	}
	return r.record(Finish)
}

func (r run) takeOver() *ending {
	if !r.state.state().IsOpen() {
		return &ending{}
	}
	if !r.begun {
		r.begun = true
		return r.record(TakeOver)
	}
	return r.wakeTarget()
}

func (r run) back() *ending {
	state, originals, copies := r.state.state(), r.sides[source], r.sides[target]
	if state == nil || state.Phase.Reached(Committed) {
		return &ending{}
	}
	clears, holdsSource := r.sees(target), r.sees(source) && originals.hold != 0 && r.state.knows(originals.hold)
	// The Cluster's copy is the move's own if it has its hold, or has lost it by being woken.
	ownsCopies := clears && copies.objects[theCluster] != stranger && (copies.hold == 0 || r.state.knows(copies.hold))
	var objections, waking []Objection
	if ownsCopies {
		objections = r.check(DeleteCopies)
	}
	if holdsSource {
		waking = r.check(WakeSource)
		// A live copy of another attempt is a stranger too.
		if r.sees(target) && !ownsCopies && copies.objects[theCluster] == there && copies.isLive() {
			waking = append(waking, r.guards.Check(WakeSource, nil, Cluster{Namesakes: objectKeys[:1]})...)
		}
	}
	if !r.allows(StayPaused) {
		objections = append(objections, waking...)
	}
	switch {
	case len(objections) > 0:
		return &ending{objections: objections}
	case !r.begun && state.Phase == RolledBack:
		r.begun = true
		return r.record(Update)
	case !r.begun:
		r.begun = true
		return r.record(TurnBack)
	case ownsCopies && copies.objects[theCA] != gone && r.state.knows(copies.caMadeBy):
		return r.do(remove, target, theCA)
	case ownsCopies && copies.objects[theCluster] != gone:
		return r.do(remove, target, theCluster)
	case holdsSource && len(waking) > 0:
		return r.do(handOver, source, theCluster)
	case holdsSource:
		return r.do(wake, source, theCluster)
	case state.Phase == RolledBack && (!state.Uncleared || !clears):
		return &ending{}
	case clears:
		return r.record(RollBack)
	}
	return r.record(FreeSource)
}

// act makes the decided write. It returns the promise that this breaks, if any, and whether the mover lives on.
func (r run) act() (broken string, goesOn bool) {
	made := r.write
	r.write, r.queued = r.queued[0], [2]write{r.queued[1]}
	s, o := int(made.side), int(made.object)
	here := &r.sides[s]
	if made.verb == save {
		if r.outdated[s] {
			return "", false
		}
		if r.overridesCommit(made) {
			return "11: a rollback overrides a later commit", false
		}
		if here.stored != made.state {
			r.setStored(s, made.state)
		}
		r.outdated[s] = false
		if phases[made.state.phase] == Patched { // That step has written every copy.
			r.fence(target, theCluster)
			r.fence(target, theCA)
			for _, attempt := range []*uint8{&r.sides[target].caMadeBy, &r.sides[target].hold} {
				if *attempt != 0 && made.state.knows(*attempt) {
					*attempt = made.state.attempt
				}
			}
		}
		if s == r.command.home() || r.onMirror {
			r.state = made.state
		}
		return "", true
	}
	broken = r.breaks(made)
	switch made.verb {
	case hold:
		here.paused, here.hold = true, r.state.attempt
	case create:
		if here.objects[o] == gone {
			here.objects[o] = there
			if o == theCluster {
				here.paused, here.hold = true, r.state.attempt
			} else {
				here.caMadeBy = r.state.attempt
			}
		}
	case overwrite:
		here.changed = false
	case remove:
		r.fence(s, 1-o) // Every object is marked before the first one goes.
		here.objects[o] = gone
		if o == theCluster {
			*here = side{objects: here.objects, caMadeBy: here.caMadeBy, stored: here.stored}
		} else {
			here.caMadeBy = 0
		}
	case wake:
		here.paused, here.hold, here.wasLive = false, 0, s == target
	case handOver:
		here.hold = 0
	}
	r.fence(s, o)
	return broken, true
}

// overridesCommit reports whether a rollback begins although it has read a mirror that is firmly committed.
func (r run) overridesCommit(made write) bool {
	own, mirror := r.sides[source].stored, r.sides[target].stored
	return r.command == rollback && made.side == source && phases[made.state.phase] == RollingBack && !phases[own.phase].Undoing() &&
		!r.outdated[target] && mirror.attempt == made.state.attempt && phases[mirror.phase].Reached(Committed) && !mirror.committing
}

// breaks judges a write by the world as it truly is.
func (r run) breaks(made write) string {
	here, other := r.sides[made.side], r.sides[1-made.side]
	// A command that cannot see the other side is safe against the protocol, but not against a fault or a second blind one.
	excused := (r.command >= rollbackTargetLost && r.faults > 0) || r.blind == 1<<source|1<<target
	switch {
	case made.verb == remove && here.objects[made.object] == there && other.objects[made.object] != there && !r.allows(LastCopy) && !excused:
		return "9: the last copy is deleted"
	case made.verb == wake && !here.isWhole() && !excused:
		return "10: an incomplete Cluster is woken"
	case made.verb == wake && other.isLive() && !excused:
		return "10: a second driver is woken"
	case made.side == target && here.changed && (made.verb == overwrite || (made.verb == remove && !r.allows(LiveCopy))):
		return "11: a live copy is overwritten or deleted"
	case made.verb == overwrite && here.objects[made.object] == stranger:
		return "11: someone else's Cluster is overwritten"
	}
	return ""
}
