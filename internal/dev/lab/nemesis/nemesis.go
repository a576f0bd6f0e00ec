// Package nemesis runs random commands on a small fleet while it kills the mover and damages both clusters.
//
// A seed fixes every choice. It does not fix the order in which concurrent requests land, so a failure prints all that happened.
package nemesis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const (
	rounds    = 4
	className = "standard"
	// maxWrites is about what a move of the whole fleet takes.
	maxWrites = 130
)

var clusterNames = []string{"aa", "bb"}

type nemesis struct {
	c        *lab.Case
	records  string
	dice     *rand.Rand
	proxy    *lab.Proxy
	observer *observer
	backups  map[string][]*lab.Backup

	mutex   sync.Mutex
	history []string
}

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

// Run plays one seed. It fails the test if the mover deletes a last copy, wakes a second driver or crashes,
// or if what it prints does not lead to the end of every move.
func Run(c *lab.Case, seed uint64) {
	n := &nemesis{c: c, records: c.Namespace + "-record", dice: rand.New(rand.NewPCG(seed, seed)), backups: map[string][]*lab.Backup{}}
	n.observer = &observer{c: c, report: n.fail}
	n.proxy = c.ProxyWith(n.observer.observe)
	c.Env = []string{"PIVOT_RECORD_NAMESPACE=" + n.records, "PIVOT_WAIT=5s"}
	c.Target.Create()
	c.Source.Class("gitops", className, "")
	for _, name := range clusterNames {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true, Class: className})
	}
	c.Source.Addon("cni", clusterNames...)
	c.T.Cleanup(func() {
		c.Source.Wipe(n.records)
		c.Target.Wipe(n.records)
	})
	n.backUp()
	selection := n.selection()
	for round := range rounds {
		n.play(round, selection)
		if n.dice.IntN(2) == 0 {
			n.fault()
		}
		n.dropLeases()
	}
	n.closeAll(c.Kubeconfig, c.ToKubeconfig, c.Target)
	n.closeAll(c.ToKubeconfig, c.Kubeconfig, c.Source)
}

func (n *nemesis) note(format string, args ...any) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.history = append(n.history, fmt.Sprintf(format, args...))
}

func (n *nemesis) fail(format string, args ...any) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.c.T.Errorf("%s, after:\n%s", fmt.Sprintf(format, args...), strings.Join(n.history, "\n"))
}

func (n *nemesis) selection() []string {
	return pick(n.dice, nil, nil, []string{"--cluster", "aa"}, []string{"--cluster", "bb"}, []string{"--batch", "1"})
}

// command is mostly about the seed's own move, and otherwise a second one, which may go the other way.
func (n *nemesis) command(selection []string) []string {
	verb := pick(n.dice, "move", "move", "move", "move", "move", "rollback", "rollback", "copy", "release", "unpause")
	if n.dice.IntN(3) == 0 {
		verb, selection = "move", n.selection()
		if n.dice.IntN(2) == 0 {
			selection = append(selection, "--kubeconfig", n.c.ToKubeconfig, "--to-kubeconfig", n.c.Kubeconfig)
		}
	}
	if verb != "move" && slices.Contains(selection, "--batch") {
		selection = nil
	}
	return append([]string{verb}, selection...)
}

func (n *nemesis) describe(args []string) string {
	return strings.NewReplacer(n.c.Kubeconfig, "SOURCE", n.c.ToKubeconfig, "TARGET", n.c.Namespace, "NS").Replace(strings.Join(args, " "))
}

// play runs one command or two. Partway it takes a backup, and later kills the command or strikes a cluster.
func (n *nemesis) play(round int, selection []string) {
	commands, ending := [][]string{n.command(selection)}, pick(n.dice, "kill", "kill", "strike", "strike", "race", "none")
	last := int64(1 + n.dice.IntN(maxWrites/pick(n.dice, 1, 2, 4)))
	if round == 0 {
		commands[0], ending, last = append([]string{"move"}, selection...), pick(n.dice, "kill", "kill", "kill", "strike"), int64(1+n.dice.IntN(maxWrites))
	} else if ending == "race" {
		commands = append(commands, n.command(n.selection()))
	}
	backUpAt := 1 + n.dice.Int64N(last)
	var writes atomic.Int64
	var acting sync.Mutex
	first := make(chan *lab.Run, 1)
	n.proxy.Hook(func(call *lab.Call) {
		if !call.IsWrite() || call.IsRenewal() {
			return
		}
		acting.Lock()
		defer acting.Unlock()
		count := writes.Add(1)
		if count == backUpAt {
			n.backUp()
		}
		if count == last && ending == "kill" {
			n.note("kill at write %d", count)
			(<-first).Kill()
		} else if count == last && ending == "strike" {
			n.note("at write %d:", count)
			n.observer.strike(n.fault)
		}
	})
	n.observer.begin("")
	var runs []*lab.Run
	for _, args := range commands {
		n.note("pivot %s", n.describe(args))
		runs = append(runs, n.c.Start(args...))
	}
	first <- runs[0]
	for _, run := range runs {
		n.ended(run.Result())
	}
	n.proxy.Hook(nil)
	n.proxy.Drain()
}

func (n *nemesis) ended(result lab.Result) {
	_, message, _ := strings.Cut(result.Stderr, "pivot: ")
	n.note("  exit %d: %.600s", result.Code, n.describe([]string{message}))
	if !slices.Contains([]int{-1, 0, 3, 4, 5, 75}, result.Code) {
		n.fail("pivot crashed")
	}
}

// dropLeases saves the wait for a holder that was killed, or that a restore has brought back.
func (n *nemesis) dropLeases() {
	for _, side := range []lab.Space{n.c.Source.In(n.records), n.c.Target.In(n.records)} {
		for _, lease := range side.List("Lease", "") {
			side.Delete("Lease", lease.GetName())
		}
	}
}
