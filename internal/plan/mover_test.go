package plan

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// A mover is the loop on the model's two servers. It loads the record, reads, asks Decide, and makes the plan's writes one at a time.
type mover struct {
	command command
	goal    Goal
	// allowed has, for each of allowable, a bit for each object.
	allowed  [len(allowable)]uint8
	state    stored
	relation Relation
	// writes are what is left of the last plan, and ends says that it was the goal's last.
	writes [mostWrites]write
	// outdated says of each store that it has changed since it was read, so that a save will fail.
	outdated                                        [2]bool
	ends, loaded, onMirror, cleared, hasMirrorLease bool
}

var allowable = [...]Risk{LostOriginal, LiveCopy, LastCopy, StayPaused}

type command uint8

const (
	none command = iota
	stage
	move
	rollback
	rollbackTargetLost
	unpauseSourceLost
	rollbackSourceLost
)

var commandNames = [...]string{"", "stage", "move", "rollback", "rollback --target-lost", "unpause --source-lost", "rollback --source-lost"}

// home is the side whose Lease the command takes, and whose store is its record.
func (c command) home() Side {
	if c == stage || c >= unpauseSourceLost {
		return Target
	}
	return Source
}

func (c command) sees(s Side) bool { return s == c.home() || c <= rollback }

type verb uint8

const (
	save verb = iota + 1
	hold
	create
	overwrite
	finish
	remove
	wake
	handOver
)

var verbNames = [...]string{"decides", "saves", "pauses", "creates", "overwrites", "finishes", "deletes", "wakes", "hands over"}

const mostWrites = 14

type write struct {
	verb   verb
	side   Side
	object uint8
	state  stored
}

func (w write) isOnObject() bool { return w.verb > save }

// rules are what the model takes from the product, so that a test can take something away.
type rules struct {
	guards []guard
	merge  func(record, mirror *State) (*State, Relation)
	writes func(State, Event) ([]Write, error)
	// size is how many of the fleet's objects there are. It and maxAttempts bound the search.
	size        int
	maxAttempts uint8
	// stages says that a standby may be kept, and fenced that its switchover may wake first.
	stages, fenced bool
	// live says that a move stages by itself, as `pivot move` does and its single steps do not.
	live bool
}

// ending is how a command ended.
type ending struct {
	objections []Objection
	// uncleared tells the user to roll back first.
	uncleared bool
}

type run struct {
	*world
	*mover
	rules rules
}

func (r run) allows(risk Risk, key object.Key) bool {
	return r.allowed[slices.Index(allowable[:], risk)]&(1<<indexOf(key)) != 0
}

// next chooses the mover's next writes. It returns how the command ends if there are none, and the promise that this breaks, if any.
func (r run) next() (end *ending, broken string) {
	state := r.state.state()
	switch {
	case !r.loaded:
		return r.load(), ""
	case r.command == move && (r.state.uncleared || (r.relation == Stranded && !state.Phase.Reached(Committed)) || (state.IsOpen() && state.Phase.Undoing())):
		return &ending{uncleared: true}, ""
	case r.command == stage && (r.relation == Stranded || r.state.uncleared || (state.IsOpen() && !state.IsStanding())):
		return &ending{}, ""
	case r.ends && (r.command != move || r.goal == ToUnpause):
		return &ending{}, ""
	case r.ends && r.goal == ToStage:
		r.goal = ToPause
		r.expand(Plan{Actions: []Action{{Verb: Save, Event: CutOver}}})
		return nil, ""
	case r.ends:
		r.goal, r.ends = r.goal+1, false
	case r.command <= move && !state.IsOpen():
		return r.open(), ""
	case state == nil || (r.goal == ToRollBack && state.Phase.Reached(Committed)) || (r.goal == ToUnpause && !state.IsOpen()):
		return &ending{}, ""
	}
	if r.command == move && state.Phase.Reached(Committed) {
		r.goal = max(r.goal, ToRelease)
	}
	if r.command == move && state.Phase == Staged {
		r.goal = ToStage
	}
	accepted := Risks{}
	for _, risk := range allowable {
		for _, p := range fleet {
			if r.allows(risk, p.Key) {
				accepted.Add(risk, p.Key)
			}
		}
	}
	decided := decideWith(r.rules.guards, r.goal, *state, r.read(), accepted)
	isValid := r.expand(decided)
	if !isValid || (r.ends && len(decided.HeldBack) > 0 && r.writes[0].verb == 0) {
		return &ending{objections: decided.HeldBack}, ""
	}
	// What is held back is found again once the plan's writes are made.
	r.ends = r.ends && len(decided.HeldBack) == 0
	return nil, r.judgePlan(decided)
}

func (r run) load() *ending {
	home, own := r.command.home(), r.sides[Target].stored
	if r.command.sees(Source) {
		own = r.sides[Source].stored
	}
	var mirror *State
	if r.command.sees(Source) && r.command.sees(Target) {
		mirror = r.sides[Target].stored.state()
	}
	state, relation := r.rules.merge(own.state(), mirror)
	r.state, r.relation, r.loaded = store(state), relation, true
	r.hasMirrorLease = home == Source && NeedsMirrorLease(state, mirror)
	r.goal = cmp.Or(map[command]Goal{stage: ToStage, move: ToPause, unpauseSourceLost: ToUnpause}[r.command], ToRollBack)
	if r.command.sees(Source) && !state.IsOpen() {
		r.recoverFromHolds(mirror)
	}
	switch {
	case r.hasMirrorLease && r.movers[Target].command != none, home == Target && r.movers[Source].hasMirrorLease:
		return &ending{}
	case relation == Split && (r.command != move || !r.allows(LiveCopy, keyOfA)):
		return &ending{objections: []Objection{{Guard: LiveCopy, Unit: keyOfA}, {Guard: LiveCopy, Unit: keyOfB}}}
	case r.command == rollback && relation == Stranded && ClearsMirrorFirst(*state, *mirror, true):
		r.state, r.onMirror = store(new(Abandoned(*mirror))), true
	case r.state != own && r.command != stage && !r.state.standby:
		r.writes[0] = write{verb: save, side: Source, state: r.state}
	}
	return nil
}

func (r run) recoverFromHolds(mirror *State) {
	onTarget, receipt := r.sides[Target].holder(), r.state.state()
	if !r.command.sees(Target) {
		onTarget = 0
	}
	attempt := cmp.Or(r.sides[Source].holder(), onTarget)
	if attempt == 0 || ClearsAttempt(receipt, strconv.Itoa(int(attempt))) {
		return
	}
	state := new(Open(strconv.Itoa(int(attempt)), receipt))
	if onTarget == attempt {
		state.Phase, state.Mirrored = Paused, true
	}
	for _, later := range []*State{receipt, mirror} {
		if merged, relation := r.rules.merge(state, later); relation == MirrorLeads && state.Phase != Committed {
			state = merged
		}
	}
	r.state = store(state)
}

// open begins an attempt where preflight would admit one.
func (r run) open() *ending {
	for o, original := range r.sides[Source].things[:r.rules.size] {
		if (original.slot != there && !original.retired) || original.paused || (fleet[o].Exclusive && r.sides[Target].things[o].slot != gone) {
			return &ending{}
		}
	}
	if r.attempts == r.rules.maxAttempts {
		return &ending{}
	}
	r.attempts++
	first := Open(strconv.Itoa(int(r.attempts)), r.state.state())
	if r.relation == Standing {
		first.Earlier = append(r.sides[Source].stored.state().Undone(), first.Earlier...)
	}
	if r.command == stage || r.rules.live {
		first = first.Staging(r.command == stage)
	}
	r.writes[0] = write{verb: save, side: r.command.home(), state: store(&first)}
	return nil
}

func (r run) read() Reading {
	isCommitted, verdicts := phases[r.state.phase].Reached(Committed), [...]Verdict{gone: Missing, there: Present, terminating: Terminating, stranger: Stranger}
	reading := Reading{
		Pairs: slices.Clone(fleet[:r.rules.size]), Listed: r.state.isListed(), Cleared: r.cleared, MayWakeFirst: r.rules.fenced,
		HasSource: r.command.sees(Source) && !r.onMirror && !r.state.standby, HasTarget: r.command.sees(Target),
	}
	for o := range reading.Pairs {
		p, original, copied := &reading.Pairs[o], r.sides[Source].things[o], r.sides[Target].things[o]
		if r.command.sees(Source) && (r.goal != ToUnpause || p.Exclusive) {
			p.Original.Verdict = verdicts[original.slot]
			p.Original.WouldWake = p.Exclusive && (r.state.knows(original.hold) || (!original.isOwn() && o != host && reading.Listed))
		}
		if r.state.fromStandby && r.command == rollbackSourceLost {
			p.Original.Verdict = Missing
		}
		p.Original.Needed = r.state.staged && r.goal <= ToRelease && p.Original.Verdict.IsLost() && !original.retired
		if r.command.sees(Target) {
			p.Copy = Counterpart{Verdict: verdicts[copied.slot], Ours: r.state.knows(copied.madeBy), Held: r.state.knows(copied.hold), Awake: p.Exclusive && copied.isLive()}
			p.Copy.WasLive = p.Copy.Ours && copied.wasLive
			if copied.unfinished && copied.slot == there {
				p.Copy.Verdict = Unfinished
			}
			if copied.heldByOther {
				p.Copy.OtherHolder = "other"
			}
		}
		if r.goal > ToRelease || !original.isOwn() {
			continue
		}
		p.Original.NeedsHold, p.Original.HasMore = o != notes && original.hold != r.state.attempt, r.state.taken && original.changed
		isEqual := copied.slot == there && !copied.changed && !copied.unfinished
		p.Copy.Diverged = !r.state.taken && (copied.slot != there || copied.changed)
		reading.Refused = reading.Refused || (copied.slot == stranger && !isCommitted) // The rule name-taken.
		if original.changed && !r.state.taken {
			p.Comparison = Stale
		} else if !isEqual && !r.state.taken {
			p.Comparison = Tampered
		}
	}
	if r.sides[Source].things[notes].retired && r.sides[Target].things[notes].slot == gone { // It is forgotten, or was never listed.
		reading.Pairs = slices.Delete(reading.Pairs, notes, notes+1)
	}
	return reading
}

// expand turns a plan into the writes that change something. It reports false if the plan has an event that cannot happen.
func (r run) expand(decided Plan) bool {
	var writes []write
	state, sides := *r.state.state(), r.sides
	r.ends = decided.IsLast
	for _, action := range decided.Actions {
		before := len(writes)
		for _, key := range action.Keys {
			for _, verb := range r.verbsOf(action, indexOf(key), slices.ContainsFunc(writes, write.isOnObject)) {
				writes = append(writes, write{verb: verb, side: action.Side, object: uint8(indexOf(key))})
			}
		}
		if action.Verb == DeleteUnused && len(writes) > before {
			r.ends = false
			break
		}
		r.cleared = r.cleared || (action.Verb == Lift && action.Side == Target)
		if action.Verb != Save {
			continue
		}
		event := action.Event
		if leaves := event.Leaves(); leaves.Reached(Paused) && !leaves.Reached(Verified) && event != Withdraw && state.Phase.Reached(leaves) && !slices.ContainsFunc(writes, write.isOnObject) {
			event = Update // A step that has mended nothing does not set the move back.
		}
		saves, err := r.rules.writes(state, event)
		if err != nil {
			return false
		}
		for _, one := range saves {
			for _, place := range r.placesOf(one, state, event) {
				if sides[place].stored != store(&one.State) || r.outdated[place] {
					sides[place].stored = store(&one.State)
					writes = append(writes, write{verb: save, side: place, state: sides[place].stored})
				}
			}
		}
		state = saves[len(saves)-1].State
	}
	r.writes = [mostWrites]write(append(writes, make([]write, mostWrites-len(writes))...))
	return true
}

func (r run) verbsOf(action Action, o int, hasCreated bool) []verb {
	here, original := r.sides[action.Side].things[o], r.sides[Source].things[o]
	isUsed := o == class && (r.sides[action.Side].things[clusterA].slot != gone || r.sides[action.Side].things[clusterB].slot != gone)
	switch v := action.Verb; {
	case v == Hold:
		return []verb{hold}
	case v == Create && here.slot == gone:
		return []verb{create}
	case v == Create && here.slot == terminating:
		return []verb{remove, create}
	case v == Create && (here.changed || original.changed || here.slot == stranger):
		return []verb{overwrite}
	case v == SetFields && (here.unfinished || (hasCreated && here.slot != there)):
		return []verb{finish}
	case v == Delete, v == DeleteUnused && !isUsed && !here.heldByOther:
		return []verb{remove}
	case (v == Lift || v == Wake) && r.state.knows(here.hold):
		return []verb{wake}
	case v == HandOver && r.state.knows(here.hold):
		return []verb{handOver}
	}
	return nil
}

// placesOf returns the stores that a write of the state goes to. Of two saves at the same time, either may land first.
func (r run) placesOf(one Write, state State, event Event) (places []Side) {
	if r.onMirror || r.command.home() == Target || (state.Standby && event != CutOver) {
		return slices.DeleteFunc([]Side{Target}, func(Side) bool { return !one.Record })
	}
	if one.Record {
		places = append(places, Source)
	}
	if one.Mirror && r.command.sees(Target) && MayWriteMirror(state, r.relation) {
		places = append(places, Target)
	}
	if event == Reown || r.state.attempt == 2 {
		slices.Reverse(places)
	}
	return places
}

// act makes the next write. It returns the promise that this breaks, if any, and whether the mover lives on.
func (r run) act() (broken string, goesOn bool) {
	made := r.writes[0]
	r.writes = [mostWrites]write(append(r.writes[1:], write{}))
	if made.verb == save {
		if r.outdated[made.side] {
			return "", false
		}
		broken = r.judgeSave(made)
		r.setStored(made.side, made.state)
		r.outdated[made.side] = false
		if made.side == r.command.home() || r.onMirror || made.state.standby {
			r.state = made.state
		}
		return broken, true
	}
	broken = r.judgeWrite(made)
	t, original := &r.sides[made.side].things[made.object], &r.sides[Source].things[made.object]
	switch made.verb {
	case hold:
		t.paused, t.hold = true, r.state.attempt
	case create:
		if t.slot == gone {
			*t, original.changed = thing{slot: there, madeBy: r.state.attempt, unfinished: true}, original.changed && r.mover == &r.late
			if made.object != notes {
				t.paused, t.hold = true, r.state.attempt
			}
		}
	case overwrite:
		t.changed, original.changed = false, false
	case finish: // This also takes over what an earlier attempt has left.
		t.unfinished, t.madeBy, t.hold = false, r.state.attempt, min(t.hold, 1)*r.state.attempt
	case remove:
		*t = thing{}
	case wake:
		t.paused, t.hold, t.wasLive = t.heldByOther, 0, made.side == Target && fleet[made.object].Exclusive && !t.heldByOther
	case handOver:
		t.hold = 0
	}
	r.conflict(r.mover, made.side, made.object)
	return broken, true
}
