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
	name string
	// job is the same for all builds that do the same work. commit is set for an earlier build, which may carry no status.
	job, commit string
	command     func(*lab.Case) *exec.Cmd
	inexact     bool
}

var theFloor = mover{name: "the floor", command: func(c *lab.Case) *exec.Cmd {
	return exec.Command("/proc/self/exe", floorCommand, c.Kubeconfig, c.ToKubeconfig, c.Namespace)
}}

// version is a build of pivot. The zero value is this checkout's.
type version struct{ commit, program string }

// suffix tells an earlier build's rows from this checkout's.
func (v version) suffix() string {
	if v.commit == thisCheckout {
		return ""
	}
	return " at " + v.commit
}

func (v version) move(flags ...string) mover {
	words := append([]string{"pivot"}, flags...)
	// A flag's value is no part of the job, since each build takes another Cluster out of one fleet.
	job := strings.Join(words[:min(2, len(words))], " ")
	return mover{name: strings.Join(words, " ") + v.suffix(), job: job, commit: v.commit, command: func(c *lab.Case) *exec.Cmd {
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
	traffic
	mover             mover
	objects           int
	took, paused, cpu time.Duration
	peakKiB           int64
}

func (m measurement) requestsPerObject() float64 { return float64(m.requests) / float64(m.objects) }

func (b *bench) build(f fleet) *lab.Case {
	c := b.lab.Case(b.t)
	c.Source.Each(f.clusters, func(i int) { c.Source.Cluster(lab.ClusterSpec{Name: fmt.Sprint("c", i), Machines: machines}) })
	c.Source.Each(f.secrets, func(i int) { c.Source.Secret("someone", fmt.Sprint("unrelated-", i)) })
	c.Target.Create()
	return c
}

// measure moves a new fleet whole.
func (b *bench) measure(f fleet, who mover) measurement {
	c := b.build(f)
	originals := c.Source.Snapshot()
	m := b.timeAway(c, who, len(originals), f.delay)
	switch {
	case !who.inexact && who.commit == thisCheckout:
		c.ExpectMoved(originals)
	case !slices.Equal(originals.Names(), c.Target.Snapshot().Names()) || len(c.Source.Snapshot()) > 0:
		c.T.Fatalf("%s did not move every object", who.name)
	case who.commit != thisCheckout:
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
	return b.timeAway(c, who, objects, 0)
}

func (b *bench) timeAway(c *lab.Case, who mover, objects int, delay time.Duration) measurement {
	var output strings.Builder
	proxied, seen := metered(c, delay)
	command := who.command(proxied)
	command.Stdout, command.Stderr = &output, &output
	longestPause, started := watchPauses(c), time.Now()
	process, err := lab.Spawn(command)
	lab.Must(c.T, err)
	m := measurement{mover: who, objects: objects, peakKiB: peakMemory(process)}
	m.took, m.cpu = time.Since(started), process.ProcessState.UserTime()+process.ProcessState.SystemTime()
	m.traffic, m.paused = seen(), longestPause()
	if !process.ProcessState.Success() {
		c.T.Fatalf("%s failed:\n%s", who.name, &output)
	}
	if b.verbose {
		fmt.Fprint(os.Stderr, &output)
	}
	return m
}
