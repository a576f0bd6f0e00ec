// Command bench times pivot, the real clusterctl and a floor on equal fleets, in one run, and checks each result.
// Its arguments choose among the scenarios and the movers; without any of either, all run.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/capi-pivot/capi-pivot/internal/lab"
	"github.com/capi-pivot/capi-pivot/internal/lab/capi"
)

// A Cluster with this many Machines has 50 objects.
const machines = 9

type scenario struct {
	name     string
	clusters int
	// delay is added to each request, on both sides.
	delay time.Duration
}

var (
	scenarios = []scenario{{"loopback", 20, 0}, {"distant", 10, 50 * time.Millisecond}}
	movers    = []string{"floor", "pivot", "clusterctl"}
)

func main() {
	if len(os.Args) == 5 && os.Args[1] == floorCommand {
		if err := floor(os.Args[2], os.Args[3], os.Args[4]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	lab.Script("bench", bench)
}

// chosen reports whether the arguments name this one of a group, or none of the group.
func chosen(name string, group []string) bool {
	return slices.Contains(os.Args, name) || !slices.ContainsFunc(group, func(other string) bool { return slices.Contains(os.Args, other) })
}

func bench(t lab.T) {
	clusterctl, err := capi.Tool(t.Context(), "cmd/clusterctl")
	lab.Must(t, err)
	l, err := lab.Start(t.Context())
	lab.Must(t, err)
	t.Cleanup(l.Stop)
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	fmt.Println("| Scenario | Objects | Mover | Time | Against the floor | Longest pause | Requests per object | Peak memory |\n|---|---|---|---|---|---|---|---|")
	for _, s := range scenarios {
		var floorTime time.Duration
		for _, mover := range movers {
			if !chosen(s.name, names) || (mover != "floor" && !chosen(mover, movers)) {
				continue
			}
			m := measure(l.Case(t), s, mover, clusterctl)
			if mover == "floor" {
				floorTime = m.took
			}
			fmt.Printf("| %s | %d | %s | %.1f s | %.1f | %.1f s | %.1f | %d MiB |\n", s.name, m.objects, mover, m.took.Seconds(),
				float64(m.took)/float64(floorTime), m.paused.Seconds(), float64(m.requests)/float64(m.objects), m.peakKiB>>10)
		}
	}
}

type measurement struct {
	objects, requests int
	took, paused      time.Duration
	peakKiB           int64
}

func measure(c *lab.Case, s scenario, mover, clusterctl string) (m measurement) {
	var building errgroup.Group
	building.SetLimit(8)
	for i := range s.clusters {
		building.Go(func() error {
			c.Source.Cluster(lab.ClusterSpec{Name: fmt.Sprint("c", i), Machines: machines})
			return nil
		})
	}
	lab.Must(c.T, building.Wait())
	c.Target.Create()
	originals := c.Source.Snapshot()
	if s.delay > 0 {
		c.Kubeconfig, c.ToKubeconfig = distant(c, c.Lab.Source, s.delay), distant(c, c.Lab.Target, s.delay)
	}
	command := map[string]*exec.Cmd{
		"floor":      exec.Command("/proc/self/exe", floorCommand, c.Kubeconfig, c.ToKubeconfig, c.Namespace),
		"pivot":      c.Command("move"),
		"clusterctl": exec.Command(clusterctl, "move", "-n", c.Namespace, "--kubeconfig", c.Kubeconfig, "--to-kubeconfig", c.ToKubeconfig),
	}[mover]
	var output strings.Builder
	command.Stdout, command.Stderr = &output, &output
	command.Env = append(command.Env, "HOME="+c.Lab.Dir, "CLUSTERCTL_DISABLE_VERSIONCHECK=true")
	longestPause, before, started := watchPauses(c), requests(c), time.Now()

	process, err := lab.Spawn(command)
	lab.Must(c.T, err)
	m.peakKiB = peakMemory(process)

	m.objects, m.took = len(originals), time.Since(started)
	m.requests, m.paused = requests(c)-before, longestPause()
	if !process.ProcessState.Success() {
		c.T.Fatalf("%s failed:\n%s", mover, &output)
	}
	if slices.Contains(os.Args, "verbose") {
		fmt.Fprintln(os.Stderr, &output)
	}
	if mover != "clusterctl" {
		c.ExpectMoved(originals)
	} else if !slices.Equal(originals.Names(), c.Target.Snapshot().Names()) || len(c.Source.Snapshot()) > 0 {
		c.T.Fatalf("clusterctl did not move every object") // Its copies are not exact.
	}
	return m
}
