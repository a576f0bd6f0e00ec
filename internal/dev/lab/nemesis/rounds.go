package nemesis

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const (
	rounds = 5
	// maxWrites is about what a move of the whole fleet takes.
	maxWrites = 160
)

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

// Run plays one seed. It fails the test if the mover deletes a last copy, wakes a second driver or a Cluster that is not whole,
// or crashes, or if what it prints does not lead to the end of every move.
func Run(c *lab.Case, seed uint64, withStandby bool) {
	n := New(c)
	n.stages = withStandby
	n.dice = rand.New(rand.NewPCG(seed, seed))
	defer func() {
		if broken := n.Broken(); len(broken) > 0 {
			c.T.Errorf("%s, in:\n%s", strings.Join(broken, "; "), n.History())
		}
	}()
	n.backUp()
	if n.dice.IntN(2) == 0 {
		n.archive(c.Source, pick(n.dice, nil, []string{"--no-pause"})...)
	}
	selection := n.selection()
	for round := range rounds {
		switch {
		case n.stages && (round == 0 || n.dice.IntN(3) == 0):
			selection = slices.DeleteFunc(selection, func(word string) bool { return word == "--batch" || word == "1" })
			n.run(n.interference(maxWrites, pick(n.dice, nil, n.fault)), command{args: step("stage", selection)})
		case round == 0:
			n.open(selection)
		default:
			n.play(selection)
		}
		if n.dice.IntN(2) == 0 {
			n.fault()
		}
		n.dropLeases()
		if n.dice.IntN(8) == 0 {
			n.archive(pick(n.dice, c.Source, c.Target), pick(n.dice, nil, []string{"--no-pause"})...)
		}
	}
	n.closeAll(c.Source, c.Target)
	n.closeAll(c.Target, c.Source)
}

func (n *Nemesis) selection() []string {
	return pick(n.dice, nil, nil, []string{"--cluster", "aa"}, []string{"--cluster", "bb"}, []string{"--batch", "1"})
}

// open starts the seed's own move. Some run to their end, and so leave a receipt.
func (n *Nemesis) open(selection []string) {
	plan := n.interference(maxWrites*5/4, pick(n.dice, nil, nil, nil, n.fault))
	n.run(plan, command{args: append([]string{"move"}, selection...)})
}

// play runs one command, or two that race.
func (n *Nemesis) play(selection []string) {
	next, writes := n.command(selection), maxWrites/pick(n.dice, 1, 2, 4, 16)
	switch pick(n.dice, "kill", "kill", "strike", "strike", "race", "none") {
	case "kill":
		n.run(n.interference(writes, nil), next)
	case "strike":
		n.run(n.interference(writes, n.fault), next)
	case "race": // Both see both sides and accept no risk, since the observer cannot tell whose write is whose.
		n.run(interference{}, n.plainCommand(selection), n.plainCommand(n.selection()))
	default:
		n.run(interference{}, next)
	}
}

// interference picks a write for the fault or the kill, and an earlier one at which it takes a backup of etcd.
func (n *Nemesis) interference(writes int, fault func()) interference {
	last, count := 1+n.dice.IntN(writes), 0
	backUpAt := 1 + n.dice.IntN(last)
	return interference{fault: fault, at: func(*lab.Call) bool {
		if count++; count == backUpAt {
			n.backUp()
		}
		return count == last
	}}
}

func (n *Nemesis) command(selection []string) command {
	open := slices.DeleteFunc(readRecords(n.c.Source.In(n.records)), func(r record) bool {
		return r.isClosed() || r.isMirror || strings.HasPrefix(r.Name, "restore.")
	})
	if n.stages {
		open = append(open, slices.DeleteFunc(readRecords(n.c.Target.In(n.records)), func(r record) bool { return r.Phase != "staged" })...)
	}
	switch roll := n.dice.IntN(12); {
	case roll < 3 && len(open) > 0:
		return n.withLostSide(pick(n.dice, open...))
	case roll < 6 && len(n.offered) > 0: // A fault may have come between the stop and this answer to it.
		return printed(pick(n.dice, n.offered...))
	case roll >= 9 && len(n.archives) > 0:
		return n.restore()
	case roll == 6: // Consent that no stop may have asked for.
		risk := pick(n.dice, "last-copy", "last-copy=Cluster/"+n.c.Namespace+"/"+pick(n.dice, clusterNames...))
		return command{args: append(step(pick(n.dice, "move", "rollback"), selection), "--allow", risk)}
	}
	return n.plainCommand(selection)
}

// plainCommand is mostly about the seed's own move, and otherwise a second one, which may go the other way.
func (n *Nemesis) plainCommand(selection []string) command {
	verb := pick(n.dice, "move", "move", "move", "move", "move", "rollback", "rollback", "copy", "release", "unpause")
	if n.dice.IntN(3) == 0 {
		verb, selection = "move", n.selection()
		if n.dice.IntN(2) == 0 {
			selection = append(selection, "--kubeconfig", n.c.ToKubeconfig, "--to-kubeconfig", n.c.Kubeconfig)
		}
	}
	return command{args: step(verb, selection)}
}

// withLostSide says that a side of an open move is lost, mostly in a command that suits its phase.
// Now and then that side still answers, and the command has no excuse.
func (n *Nemesis) withLostSide(move record) command {
	verb, lost := pick(n.dice, "rollback", "rollback", "rollback", "unpause"), n.c.Lab.Source
	if slices.Contains([]string{"staged", "verified", "committed", "released"}, move.Phase) {
		verb = pick(n.dice, "unpause", "unpause", "unpause", "rollback")
	}
	if verb == "rollback" {
		lost = pick(n.dice, lost, n.c.Lab.Target)
	}
	args := []string{verb, "--name", move.Name, "--" + lost.Name + "-lost"}
	if move.FromStandby && verb == "unpause" { // The fleet has no Nodes.
		args = append(args, "--allow=outdated-backup")
	}
	return command{args: args, lost: pick(n.dice, lost, lost, lost, lost, lost, nil)}
}

func step(verb string, selection []string) []string {
	if verb != "move" && slices.Contains(selection, "--batch") {
		return []string{verb}
	}
	return append([]string{verb}, selection...)
}

// dropLeases saves the wait for a holder that was killed, or that a restore has brought back.
func (n *Nemesis) dropLeases() {
	for _, side := range []lab.Space{n.c.Source.In(n.records), n.c.Target.In(n.records)} {
		for _, lease := range side.List("Lease", "") {
			side.Delete("Lease", lease.GetName())
		}
	}
}
