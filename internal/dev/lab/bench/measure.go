package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// A Cluster with this many Machines has 50 objects.
const machines = 9

type fleet struct {
	// secrets belong to no Cluster.
	clusters, secrets int
	// delay is added to each request, on both sides.
	delay time.Duration
}

type mover struct {
	name    string
	command func(*lab.Case) *exec.Cmd
	inexact bool
	// earlier says that it is an earlier commit's pivot, which may carry no status.
	earlier bool
}

var theFloor = mover{name: "the floor", command: func(c *lab.Case) *exec.Cmd {
	return exec.Command("/proc/self/exe", floorCommand, c.Kubeconfig, c.ToKubeconfig, c.Namespace)
}}

// version is a build of pivot. The zero value is this checkout's.
type version struct{ suffix, program string }

func (v version) move(flags ...string) mover {
	return mover{name: strings.Join(append([]string{"pivot"}, flags...), " ") + v.suffix, earlier: v.suffix != "", command: func(c *lab.Case) *exec.Cmd {
		with := *c
		with.Program = v.program
		return with.Command(append([]string{"move"}, flags...)...)
	}}
}

func pivot() mover { return version{}.move() }

// pivots returns a plain move by each version.
func (b *bench) pivots() (movers []mover) {
	for _, v := range b.versions {
		movers = append(movers, v.move())
	}
	return movers
}

func (b *bench) theClusterctl() mover {
	return mover{name: "clusterctl", inexact: true, command: func(c *lab.Case) *exec.Cmd {
		command := exec.Command(b.clusterctl, "move", "-n", c.Namespace, "--kubeconfig", c.Kubeconfig, "--to-kubeconfig", c.ToKubeconfig)
		command.Env = []string{"HOME=" + c.Lab.Dir, "CLUSTERCTL_DISABLE_VERSIONCHECK=true"}
		return command
	}}
}

type measurement struct {
	mover             string
	objects, requests int
	took, paused, cpu time.Duration
	peakKiB           int64
}

func (b *bench) build(f fleet) *lab.Case {
	c := b.lab.Case(b.t)
	c.Source.Each(f.clusters, func(i int) { c.Source.Cluster(lab.ClusterSpec{Name: fmt.Sprint("c", i), Machines: machines}) })
	c.Source.Each(f.secrets, func(i int) { c.Source.Secret("someone", fmt.Sprint("unrelated-", i)) })
	c.Target.Create()
	if f.delay > 0 {
		c.Kubeconfig, c.ToKubeconfig = distant(c, c.Lab.Source, f.delay), distant(c, c.Lab.Target, f.delay)
	}
	return c
}

// measure moves a new fleet whole.
func (b *bench) measure(f fleet, who mover) measurement {
	c := b.build(f)
	originals := c.Source.Snapshot()
	m := b.time(c, who, len(originals))
	switch {
	case !who.inexact && !who.earlier:
		c.ExpectMoved(originals)
	case !slices.Equal(originals.Names(), c.Target.Snapshot().Names()) || len(c.Source.Snapshot()) > 0:
		c.T.Fatalf("%s did not move every object", who.name)
	case who.earlier:
		c.Same("the copies differ from the originals", lab.DiffMoved(originals, c.Target.Snapshot()))
	}
	return m
}

// measureOne moves one Cluster out of a fleet. No other's name may begin with its name.
func (b *bench) measureOne(c *lab.Case, v version, cluster string) measurement {
	before, its := c.Source.Snapshot(), "/"+cluster
	m := b.time(c, v.move("--cluster", cluster), len(before.Only(its)))
	c.Same("the copies differ from the originals", lab.DiffMoved(before.Only(its), c.Target.Snapshot().Only(its)))
	c.Same("the rest of the source has changed", lab.DiffUntouched(before.Without(its), c.Source.Snapshot()))
	return m
}

func (b *bench) time(c *lab.Case, who mover, objects int) measurement {
	var output strings.Builder
	command := who.command(c)
	command.Stdout, command.Stderr = &output, &output
	longestPause, before, started := watchPauses(c), requests(c), time.Now()
	process, err := lab.Spawn(command)
	lab.Must(c.T, err)
	m := measurement{mover: who.name, objects: objects, peakKiB: peakMemory(process)}
	m.took, m.cpu = time.Since(started), process.ProcessState.UserTime()+process.ProcessState.SystemTime()
	m.requests, m.paused = requests(c)-before, longestPause()
	if !process.ProcessState.Success() {
		c.T.Fatalf("%s failed:\n%s", who.name, &output)
	}
	if b.verbose {
		fmt.Fprint(os.Stderr, &output)
	}
	return m
}
