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

var shipped = rules{guards: All, merge: Merge, writes: Writes, maxAttempts: 2}

func (r rules) withOneAttempt() rules {
	r.maxAttempts = 1
	return r
}

type edge struct {
	from  int32
	label string
}

// explore returns how many worlds there are, and the shortest way to a broken promise, or "".
func (s search) explore() (int, string) {
	worlds, edges := []world{newWorld()}, []edge{{from: -1}}
	seen, faults := map[world]struct{}{worlds[0]: {}}, possibleFaults()
	s.answers = map[question][]Objection{}
	advised := map[[2]side]bool{}
	trace := func(at int, last string) string {
		lines := []string{last}
		for ; at > 0; at = int(edges[at].from) {
			lines = append(lines, edges[at].label)
		}
		slices.Reverse(lines)
		return strings.Join(lines, "\n")
	}
	for at := 0; at < len(worlds); at++ {
		w := worlds[at]
		if w.isQuiet() && !advised[w.sides] && !s.skipsAdvice {
			advised[w.sides] = true
			if why := s.followAdvice(w, nil, 0); why != "" {
				return len(worlds), trace(at, fmt.Sprintf("%s, from %+v", why, w.sides))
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

var writeNames = [...]string{"decides", "saves", "pauses", "creates", "overwrites", "deletes", "wakes", "hands over"}

func (s search) successors(w world, faults []fault, visit func(world, string)) (broken string) {
	for home := range w.movers {
		if w.movers[home].command == none {
			s.start(w, home, visit)
			continue
		}
		next := w
		m := &next.movers[home]
		label := writeNames[m.write.verb]
		broken, _ = s.step(&next, m)
		if broken == "" && !s.overlaps && m.write.verb != 0 && label == writeNames[0] { // Nothing can come between the two.
			label = writeNames[m.write.verb]
			broken, _ = s.step(&next, m)
		}
		if broken != "" {
			return broken + " by " + commandNames[w.movers[home].command]
		}
		visit(next, label)

		next = w
		next.movers[home] = mover{}
		visit(next, "a mover crashes")
		if frozen := w.movers[home]; s.overlaps && frozen.write.verb != 0 && w.late == (mover{}) && w.movers[1-home] == (mover{}) && w.backedUp == 0 {
			next.late = mover{command: frozen.command, state: stored{attempt: frozen.state.attempt}, write: frozen.write, outdated: frozen.outdated, loaded: true}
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
	for c := move; c <= last; c++ {
		if c.home() == home {
			next := w
			next.movers[home].command = c
			if c == rollbackTargetLost {
				next.blind |= 1 << target
			} else if home == target {
				next.blind |= 1 << source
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

// step lets a mover decide or write, and takes it out of the world when it ends.
func (s search) step(w *world, m *mover) (broken string, end *ending) {
	r := run{w, m, s.rules}
	if m.write.verb == 0 {
		end = r.decide()
	} else if broken, goesOn := r.act(); broken != "" {
		return broken, nil
	} else if !goesOn {
		end = &ending{}
	}
	if end != nil {
		*m = mover{}
	}
	return "", end
}

// followAdvice checks that no way which a person is offered breaks a promise, and that one of them closes the move.
// Without ways, the person asks `pivot status`.
func (s search) followAdvice(w world, ways []Way, depth int) (why string) {
	if ways == nil {
		ways = s.status(w)
		if len(ways) == 0 {
			return ""
		}
	}
	if depth > 6 {
		return "the advice goes round in circles"
	}
	closes := false
	for _, way := range ways {
		next := w
		m := &next.movers[source]
		*m = mover{command: move}
		if way.Undo {
			m.command = rollback
		}
		for _, risk := range way.Allow {
			m.allowed |= 1 << slices.Index(risks, risk)
		}
		var end *ending
		var last stored
		for broken := ""; end == nil; {
			last = m.state
			broken, end = s.step(&next, m)
			if broken != "" {
				return "following the advice breaks promise " + broken
			}
		}
		var following []Way
		switch {
		case end.nameTaken:
			next.sides[target].objects[theCluster] = gone
		case end.uncleared:
			following = []Way{{Undo: true}}
		case len(end.objections) > 0:
			following = Advice(*cmp.Or(last.state(), s.merged(next)), end.objections, way.Allow)
		}
		if next.sides == w.sides && (following == nil || slices.EqualFunc(following, ways, sameWay)) {
			continue
		}
		why = s.followAdvice(next, following, depth+1)
		if strings.Contains(why, "promise") {
			return why
		}
		closes = closes || why == ""
	}
	if !closes {
		return fmt.Sprintf("no way of %+v closes the move", ways)
	}
	return ""
}

func sameWay(a, b Way) bool { return a.Undo == b.Undo && slices.Equal(a.Allow, b.Allow) }

func (s search) merged(w world) *State {
	state, _ := s.merge(w.sides[source].stored.state(), w.sides[target].stored.state())
	return state
}

// status returns the ways on that `pivot status` shows, which are none once the move is closed and holds nothing.
func (s search) status(w world) []Way {
	state, verdict := s.merge(w.sides[source].stored.state(), w.sides[target].stored.state())
	var ways []Way
	if state != nil {
		ways = Advice(*state, nil, nil)
	}
	if len(ways) == 0 && (w.sides[source].hold != 0 || w.sides[target].hold != 0) {
		ways = []Way{{}, {Undo: true}}
	} else if verdict == Stranded {
		ways = append(ways, Way{Undo: true})
	}
	return ways
}

func TestExplore_EveryReachableStateKeepsThePromises(t *testing.T) {
	for name, s := range map[string]search{
		"two movers and one fault":    {rules: shipped.withOneAttempt(), faults: 1, overlaps: true},
		"two movers and two attempts": {rules: shipped, overlaps: true},
		"two attempts and one fault":  {rules: shipped, faults: 1},
		"two faults":                  {rules: shipped.withOneAttempt(), faults: 2},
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
	for i, guard := range All {
		weakened := shipped.withOneAttempt()
		weakened.guards = slices.Delete(slices.Clone(All), i, i+1)
		if _, trace := (search{rules: weakened, faults: 2, skipsAdvice: true}).explore(); !strings.Contains(trace, "promise") {
			t.Errorf("nothing breaks without the guard %s of action %d", guard.Name, guard.Action)
		}
	}
}

func TestExplore_FailsIfTheMirrorIsNotHeeded(t *testing.T) {
	deaf := shipped.withOneAttempt()
	deaf.merge = func(record, _ *State) (*State, Verdict) { return record, RecordLeads }
	commitsAlone := shipped.withOneAttempt()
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
