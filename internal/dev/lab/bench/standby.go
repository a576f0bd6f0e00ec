package main

import (
	"fmt"
	"os"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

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
