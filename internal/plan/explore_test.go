package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// search is the bounds of one exploration. Within them it visits every reachable world.
type search struct {
	rules
	faults uint8
	// overlaps lets two movers run at once: one on each side's Lease, or one beside the late write of another.
	// Where a side is restored, the second starts after that.
	overlaps bool
	// skipsAdvice checks only the promises.
	skipsAdvice bool
}

// shipped has Cluster a with its ConfigMap, and one attempt.
var shipped = rules{guards: guards, merge: Merge, writes: Writes, size: notes + 1, maxAttempts: 1}

func (r rules) withTwoAttempts() rules {
	r.maxAttempts = 2
	return r
}

func (r rules) withStandby() rules {
	r.stages = true
	return r
}

func (r rules) withLiveMove() rules {
	r.live = true
	return r
}

func (r rules) withFence() rules {
	r.fenced = true
	return r
}

func (r rules) withWholeFleet() rules {
	r.size = len(fleet)
	return r
}

type edge struct {
	from  int32
	label string
}

// explore returns how many worlds there are, and the shortest way to a broken promise, or "".
func (s search) explore() (int, string) {
	worlds, edges := []world{newWorld(s.size)}, []edge{{from: -1}}
	seen, faults := map[world]struct{}{worlds[0]: {}}, possibleFaults(s.size, s.stages || s.live)
	advised := map[[2]side]bool{}
	trace := func(at int, last string) string {
		lines := []string{last}
		for ; at > 0; at = int(edges[at].from) {
			lines = append(lines, edges[at].label)
		}
		slices.Reverse(lines)
		return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == verbNames[0] }), "\n")
	}
	for at := 0; at < len(worlds); at++ {
		w := worlds[at]
		if w.isQuiet() && !advised[w.sides] && !s.skipsAdvice {
			advised[w.sides] = true
			if why := s.followAdvice(w, nil, 0); why != "" {
				return len(worlds), trace(at, why)
			}
		}
		broken := s.successors(w, faults, func(next world, label string) {
			if next.faults > 0 {
				next.blind = 0 // It no longer matters, and would only multiply the worlds.
			}
			if _, known := seen[next]; !known {
				seen[next] = struct{}{}
				worlds, edges = append(worlds, next), append(edges, edge{int32(at), label})
			}
		})
		if broken != "" {
			return len(worlds), trace(at, "promise "+broken)
		}
	}
	return len(worlds), ""
}

func (s search) successors(w world, faults []fault, visit func(world, string)) (broken string) {
	for home := range w.movers {
		if w.movers[home].command == none {
			s.start(w, home, visit)
			continue
		}
		next := w
		m := &next.movers[home]
		label := m.describe()
		broken, _ = s.step(&next, m)
		// Decisions that lead to no write change nothing that another could see.
		for broken == "" && m.command != none && m.writes[0].verb == 0 && label == verbNames[0] {
			broken, _ = s.step(&next, m)
		}
		if broken != "" {
			return label + ": " + broken + " by " + commandNames[w.movers[home].command]
		}
		visit(next, label)

		next = w
		next.movers[home] = mover{}
		visit(next, "a mover crashes")
		if frozen := w.movers[home]; s.overlaps && frozen.writes[0].verb != 0 && !w.lapsed && w.movers[1-home] == (mover{}) && w.backedUp == 0 {
			next.late = mover{command: frozen.command, state: frozen.state, outdated: frozen.outdated, loaded: true}
			next.late.writes[0], next.lapsed = frozen.writes[0], true
			visit(next, "a mover loses its Lease with a write on its way")
		}
	}
	if w.late != (mover{}) {
		next := w
		broken, _ = (run{&next, &next.late, s.rules}).act()
		if broken != "" {
			return broken + " by a late write"
		}
		next.late = mover{}
		visit(next, "the late write lands")
	}
	s.disturb(w, faults, visit)
	return ""
}

func (s search) start(w world, home int, visit func(world, string)) {
	others := 0
	for _, other := range []mover{w.movers[1-home], w.late} {
		if other != (mover{}) {
			others++
		}
	}
	if others > 1 || (others == 1 && (!s.overlaps || w.backedUp != 0)) {
		return
	}
	last := rollbackSourceLost
	if s.overlaps && s.faults > 0 { // After a fault, two concurrent commands may share no record, so one that declares a side lost cannot be made safe.
		last = rollback
	}
	for c := stage; c <= last; c++ {
		if int(c.home()) == home && (c != stage || s.stages) {
			next := w
			next.movers[home].command = c
			if c == rollbackTargetLost {
				next.blind |= 1 << Target
			} else if !c.sees(Source) {
				next.blind |= 1 << Source
			}
			visit(next, "pivot "+commandNames[c])
		}
	}
}

func (s search) disturb(w world, faults []fault, visit func(world, string)) {
	if w.faults == s.faults {
		return
	}
	for side := range w.sides {
		if w.isQuiet() && w.backedUp == 0 {
			next := w
			next.backup, next.backedUp = w.sides[side], uint8(side+1)
			visit(next, "a side is backed up")
		}
	}
	for _, one := range faults {
		next := w
		// A backup is taken only to be restored, so the last fault has to use it.
		if one.apply(&next) && next.sides != w.sides && (next.backedUp == 0 || w.faults+1 < s.faults) {
			next.faults++
			visit(next, one.name)
		}
	}
}

func (m *mover) describe() string {
	next := m.writes[0]
	if next.isOnObject() {
		return fmt.Sprintf("%s %s on side %d", verbNames[next.verb], fleet[next.object].Key, next.side)
	} else if next.verb == save {
		return fmt.Sprintf("saves %s on side %d", phases[next.state.phase], next.side)
	}
	return verbNames[0]
}

// step lets a mover decide or write, and takes it out of the world when it ends.
func (s search) step(w *world, m *mover) (broken string, end *ending) {
	r := run{w, m, s.rules}
	if m.writes[0].verb == 0 {
		end, broken = r.next()
	} else if broken, goesOn := r.act(); broken != "" {
		return broken, nil
	} else if !goesOn {
		end = &ending{}
	}
	if end != nil {
		*m = mover{}
	}
	return broken, end
}

// offer is a way on, with the risks that earlier commands were given too.
type offer struct {
	undo    bool
	allowed [len(allowable)]uint8
}

func offersOf(ways []Way, given [len(allowable)]uint8) (offers []offer) {
	for _, way := range slices.DeleteFunc(ways, func(way Way) bool { return way.Stays }) {
		one := offer{way.Undo, given}
		for at, risk := range allowable {
			for key := range way.Shown[risk] {
				one.allowed[at] |= 1 << indexOf(key)
			}
		}
		offers = append(offers, one)
	}
	return offers
}

// followAdvice checks that no way which a person is offered breaks a promise, and that one of them closes the move.
// Without offers, the person asks `pivot status`.
func (s search) followAdvice(w world, offers []offer, depth int) (why string) {
	if offers == nil {
		if offers = offersOf(s.status(w), [len(allowable)]uint8{}); len(offers) == 0 {
			return ""
		}
	}
	if depth > 8 {
		return "the advice goes round in circles"
	}
	closes := false
	for _, one := range offers {
		next := w
		m := &next.movers[Source]
		*m = mover{command: move, allowed: one.allowed}
		if one.undo {
			m.command = rollback
		}
		var end *ending
		var last stored
		for broken := ""; end == nil; {
			last = m.state
			if broken, end = s.step(&next, m); broken != "" {
				return fmt.Sprintf("following the advice %+v breaks promise %s", one, broken)
			}
		}
		var following []offer
		if end.uncleared {
			following = []offer{{undo: true}}
		} else if len(end.objections) > 0 && !next.doByHand(end.objections) {
			following = offersOf(Advice(*cmp.Or(last.state(), s.merged(next)), end.objections), one.allowed)
		}
		if next.sides == w.sides && (following == nil || slices.Equal(following, offers)) {
			continue
		}
		why = s.followAdvice(next, following, depth+1)
		if strings.Contains(why, "promise") {
			return why
		}
		closes = closes || why == ""
	}
	if !closes {
		return fmt.Sprintf("no way of %+v closes the move", offers)
	}
	return ""
}

// doByHand does what the objections ask of a person, and reports whether they ask anything. For unequal copies, that is to run the move again.
func (w *world) doByHand(objections []Objection) (asked bool) {
	for _, objection := range objections {
		for o, t := range w.sides[Target].things {
			if t.slot == stranger && (objection.Guard == Rules || objection.Intent == CreateCopies) {
				w.sides[Target].things[o] = thing{}
			}
			w.sides[Target].things[o].heldByOther = w.sides[Target].things[o].heldByOther && objection.Guard != Held
		}
		asked = asked || slices.Contains([]string{Rules, Held, Differs}, objection.Guard) || objection.Intent == CreateCopies
	}
	return asked
}

func (s search) merged(w world) *State {
	state, _ := s.merge(w.sides[Source].stored.state(), w.sides[Target].stored.state())
	return state
}

// status returns the ways on that `pivot status` shows, which are none once the move is closed and holds nothing.
func (s search) status(w world) []Way {
	state, relation := s.merge(w.sides[Source].stored.state(), w.sides[Target].stored.state())
	var ways []Way
	if state != nil {
		ways = Advice(*state, nil)
	}
	if len(ways) == 0 && (w.sides[Source].holder() != 0 || w.sides[Target].holder() != 0) {
		ways = []Way{{}, {Undo: true}}
	} else if relation == Stranded {
		ways = append(ways, Way{Undo: true})
	}
	return ways
}

func TestExplore_EveryReachableStateKeepsThePromises(t *testing.T) {
	for name, s := range map[string]search{
		"the whole fleet and one fault":  {rules: shipped.withWholeFleet(), faults: 1},
		"the whole fleet and two movers": {rules: shipped.withWholeFleet(), overlaps: true},
		"two movers and one fault":       {rules: shipped, faults: 1, overlaps: true},
		"two movers and two attempts":    {rules: shipped.withTwoAttempts(), overlaps: true},
		"two attempts and one fault":     {rules: shipped.withTwoAttempts(), faults: 1},
		"two faults":                     {rules: shipped, faults: 2},
		"a live move of the whole fleet": {rules: shipped.withLiveMove().withFence().withWholeFleet()},
		"a live move and one fault":      {rules: shipped.withLiveMove().withFence(), faults: 1},
		"a live move and two movers":     {rules: shipped.withLiveMove().withTwoAttempts(), overlaps: true},
		"a standby of the whole fleet":   {rules: shipped.withStandby().withFence().withWholeFleet()},
		"a standby and one fault":        {rules: shipped.withStandby(), faults: 1},
		"a standby, a fence and a fault": {rules: shipped.withStandby().withFence(), faults: 1},
		"a standby and two movers":       {rules: shipped.withStandby().withFence(), overlaps: true},
		"a standby and two attempts":     {rules: shipped.withStandby().withTwoAttempts()},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			worlds, trace := s.explore()
			t.Logf("%d states", worlds)
			if trace != "" {
				t.Error(trace)
			}
		})
	}
}

func TestExplore_FailsWithoutAnyOneGuard(t *testing.T) {
	for i, guard := range guards {
		weakened := shipped
		weakened.stages = guard.intent == StageCopies || guard.intent == FollowDeletions
		weakened.guards = slices.Delete(slices.Clone(guards), i, i+1)
		_, trace := (search{rules: weakened, faults: 1}).explore()
		if !strings.Contains(trace, "promise") {
			_, trace = (search{rules: weakened, faults: 2, skipsAdvice: true}).explore()
		}
		if !strings.Contains(trace, "promise") {
			t.Errorf("no promise breaks without the guard %s of intent %d: %s", guard.name, guard.intent, trace)
		}
	}
}

func TestExplore_FailsIfTheMirrorIsNotHeeded(t *testing.T) {
	deaf := shipped
	deaf.merge = func(record, _ *State) (*State, Relation) { return record, RecordLeads }
	commitsAlone := shipped
	commitsAlone.writes = func(s State, event Event) ([]Write, error) {
		writes, err := Writes(s, event)
		if err == nil && writes[0].State.Phase.Reached(Committed) {
			writes = []Write{{Record: true, State: writes[len(writes)-1].State}}
		}
		return writes, err
	}
	for name, weakened := range map[string]rules{"the merge": deaf, "the mirror's commit": commitsAlone} {
		if _, trace := (search{rules: weakened, faults: 1, skipsAdvice: true}).explore(); !strings.Contains(trace, "promise") {
			t.Errorf("nothing breaks without %s", name)
		}
	}
}
