package main

import (
	"fmt"
	"os"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// switchover times a move onto a standby that is up to date, without and with the fence.
func switchover(b *bench) {
	onStandby := pivot()
	onStandby.name, onStandby.job, onStandby.prepare = "pivot, onto a standby", "switchover", func(c *lab.Case) { c.Steps("stage") }
	compare := func(work string, f fleet, most float64) {
		runs := b.typical(work, f, theFloor, onStandby)
		b.ratio(work+": a switchover's pause against the floor", runs[1].paused, runs[0].took, most)
	}
	compare("1,000 objects, loopback, not fenced", fleet{clusters: 20}, 1)
	b.lab.Fence(b.t)
	compare("1,000 objects, loopback, fenced", fleet{clusters: 20}, 0.3)
	compare("500 objects, 50 ms away, fenced", fleet{clusters: 10, delay: 50 * time.Millisecond}, 0.6)
}

// follow times how long a change takes to reach a large standby.
func follow(b *bench) {
	const work, changes = "A standby of 10,000 objects", 5
	c := b.build(fleet{clusters: 200})
	c.Steps("stage")
	follower, err := lab.Spawn(c.Command("stage", "--follow"))
	lab.Must(b.t, err)
	peak := make(chan int64)
	go func() { peak <- peakMemory(follower) }()
	var lags []time.Duration
	for i := range changes + 1 {
		name, changed := fmt.Sprint("c", i), time.Now()
		c.Source.Patch("admin", "LabCluster", name, "{spec: {region: south}}")
		for lab.Text(c.Target.Get("LabCluster", name), "spec", "region") != "south" {
			if time.Sleep(50 * time.Millisecond); time.Since(changed) > 5*time.Minute {
				b.t.Fatalf("the standby has not followed")
			}
		}
		lags = append(lags, time.Since(changed))
		time.Sleep(5 * time.Second)
	}
	lab.Must(b.t, follower.Process.Signal(os.Interrupt))
	b.targets = append(b.targets,
		target{work + ": seconds until it has a change", medianTime(lags[1:]).Seconds(), 2}, // The first waits for the first reading.
		target{work + ": peak memory in MiB", float64(<-peak) / 1024, 300})
}
