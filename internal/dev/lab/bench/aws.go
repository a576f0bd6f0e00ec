package main

import (
	"fmt"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/aws"
)

// onAWS times each mover from its start until the target's provider has the Cluster at rest, whether or not the mover waits for that.
func onAWS(b *bench) {
	const work = "1 AWS Cluster of 3 Machines"
	rig, err := aws.Start(b.t.Context())
	lab.Must(b.t, err)
	defer rig.Stop()
	movers := []mover{pivot(), b.theClusterctl()}
	runs, rests := make([][]measurement, len(movers)), make([][]time.Duration, len(movers))
	for range b.repeats() {
		for i, who := range movers {
			m, untilRest := b.moveOnAWS(rig, who)
			runs[i], rests[i] = append(runs[i], m), append(rests[i], untilRest)
		}
	}
	for i, who := range movers {
		b.report(work, median(runs[i]))
		fmt.Printf("| %s | %s, until it is at rest | %.1f s | | | | | |\n", work, who.name, medianTime(rests[i]).Seconds())
	}
	b.ratio(work+": time until it is at rest, against clusterctl", medianTime(rests[0]), medianTime(rests[1]), 1)
}

func (b *bench) moveOnAWS(rig *aws.Rig, who mover) (measurement, time.Duration) {
	const name = "one"
	c := rig.Case(b.t)
	cluster := rig.Create(c.Source, aws.Shape{Name: name})
	cluster.AwaitRest(c.Source, 0)
	if who.inexact { // clusterctl finds a provider's own Secrets by its inventory, which the lab does not have.
		cluster.GiveKeys(c.Target)
	}
	calls, objects, rest := len(cluster.Ledger()), len(c.Source.Snapshot(aws.Kinds...)), make(chan time.Time)
	go func() {
		lab.Settles(b.t, func() error {
			if copies := c.Target.List("Cluster", ""); len(copies) == 0 || lab.Text(&copies[0], "spec", "paused") == "true" {
				return fmt.Errorf("%s has not woken the Cluster", who.name)
			}
			return nil
		})
		rest <- cluster.AwaitRest(c.Target, calls)
	}()
	started := time.Now()
	m := b.time(c, who, objects)
	untilRest := (<-rest).Sub(started)
	if changes := cluster.Ledger()[calls:].Changes(); len(changes) > 0 && !who.inexact {
		b.t.Fatalf("%s has changed the cloud:\n%s", who.name, changes)
	}
	c.Target.Patch("bench", "Cluster", name, "{spec: {paused: true}}") // Its controllers would take the next mover's CPU.
	return m, untilRest
}
