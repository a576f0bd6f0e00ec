// Package nemesis runs commands on a small fleet while it kills the mover and damages both clusters. An observer judges each write.
//
// Run plays at random. A seed fixes every choice, but not the order in which concurrent requests land, so a failure prints all that happened.
// A test that needs one exact play scripts it on a New Nemesis.
package nemesis

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// Nemesis is one play on one fleet.
type Nemesis struct {
	c        *lab.Case
	records  string
	dice     *rand.Rand
	proxy    *lab.Proxy
	observer *observer
	backups  map[string][]*lab.Backup
	archives []*archive
	// offered are the commands that the last stop has printed.
	offered []string
	// stages says that the play begins with a standby, and stages again now and then.
	stages bool

	mutex           sync.Mutex
	history, broken []string
}

// New builds the fleet on the source, and puts the observer between pivot and both sides.
func New(c *lab.Case) *Nemesis {
	n := &Nemesis{c: c, records: c.Namespace + "-record", backups: map[string][]*lab.Backup{}}
	n.observer = &observer{
		c: c, records: n.records, report: n.fail,
		consent: consent{sets.New[types.UID]()}, inventories: map[heldCluster]*inventory{}, restored: sets.New[types.UID](),
	}
	n.proxy = c.ProxyWith(n.observer.observe)
	c.Env = []string{"PIVOT_RECORD_NAMESPACE=" + n.records, "PIVOT_WAIT=5s"}
	c.Target.Create()
	buildFleet(c.Source)
	c.T.Cleanup(func() {
		c.Source.Wipe(n.records)
		c.Target.Wipe(n.records)
	})
	return n
}

// Pivot runs a command under the observer.
func (n *Nemesis) Pivot(args ...string) lab.Result {
	return n.run(interference{}, command{args: args})[0]
}

// PivotStruck is Pivot with a fault that lands just before the first write that matches.
func (n *Nemesis) PivotStruck(matches func(*lab.Call) bool, fault func(), args ...string) lab.Result {
	return n.run(interference{at: matches, fault: fault}, command{args: args})[0]
}

// Broken returns each promise that pivot has broken so far.
func (n *Nemesis) Broken() []string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return slices.Clone(n.broken)
}

// History returns all that has happened, a line for each.
func (n *Nemesis) History() string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return strings.Join(n.history, "\n")
}

func (n *Nemesis) note(format string, args ...any) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.history = append(n.history, fmt.Sprintf(format, args...))
}

func (n *Nemesis) fail(format string, args ...any) {
	n.note("  BROKEN: "+format, args...)
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.broken = append(n.broken, fmt.Sprintf(format, args...))
}

func (n *Nemesis) kubeconfig(side *lab.Side) string {
	if side == n.c.Lab.Source {
		return n.c.Kubeconfig
	}
	return n.c.ToKubeconfig
}

func (n *Nemesis) describe(text string) string {
	return strings.NewReplacer(n.c.Kubeconfig, "SOURCE", n.c.ToKubeconfig, "TARGET", n.c.Lab.Dir+"/", "", n.c.Namespace, "NS").Replace(text)
}

// interference is what happens to a command just before the first write at which at holds: a fault or, without one, a kill.
type interference struct {
	at    func(*lab.Call) bool
	fault func()
}

// run runs commands side by side. The observer and the interference go by the first.
func (n *Nemesis) run(plan interference, commands ...command) (results []lab.Result) {
	var acting sync.Mutex
	first := make(chan *lab.Run, 1)
	n.proxy.Hook(func(call *lab.Call) {
		if lost := commands[0].lost; lost != nil && call.Side == lost.Name {
			call.Answer(http.StatusBadGateway, "")
			return
		}
		if !call.IsWrite() || call.IsRenewal() {
			return
		}
		acting.Lock()
		defer acting.Unlock()
		if plan.at == nil || !plan.at(call) {
			return
		}
		plan.at = nil
		n.note("before %s %s %s on the %s:", call.Method, call.Resource, n.describe(call.Name), call.Side)
		if plan.fault != nil {
			n.observer.strike(plan.fault)
		} else {
			n.note("kill")
			(<-first).Kill()
		}
	})
	n.observer.begin(commands[0])
	var runs []*lab.Run
	for _, one := range commands {
		n.note("pivot %s", n.describe(strings.Join(one.args, " ")))
		runs = append(runs, n.c.Start(one.args...))
	}
	first <- runs[0]
	for _, run := range runs {
		results = append(results, run.Result())
	}
	n.proxy.Drain()
	n.proxy.Hook(nil)
	for _, result := range results {
		n.ended(result)
	}
	return results
}

func (n *Nemesis) ended(result lab.Result) {
	_, message, _ := strings.Cut(result.Stderr, "pivot: ")
	n.note("  exit %d: %.900s", result.Code, n.describe(message))
	if !slices.Contains([]int{-1, 0, 3, 4, 5, 75}, result.Code) {
		n.fail("pivot crashed")
	}
	n.observer.end(result)
	n.offered = n.waysOn(result)
}
