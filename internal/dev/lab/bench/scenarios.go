package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

type scenario struct {
	name string
	run  func(*bench)
	// versionsApart gives each version servers of its own, because what one leaves on the target would slow the next.
	versionsApart bool
}

var scenarios = []scenario{
	{name: "loopback", run: func(b *bench) { b.againstClusterctl("1,000 objects, loopback", fleet{clusters: 20}) }},
	{name: "distant", run: func(b *bench) {
		b.againstClusterctl("500 objects, 50 ms away", fleet{clusters: 10, delay: 50 * time.Millisecond})
	}},
	{name: "large", run: large, versionsApart: true},
	{name: "fenced", run: fenced},
	{name: "large-fenced", run: largeFenced},
	{name: "follow", run: follow},
	{name: "needle", run: needle},
	{name: "audit", run: audit},
	{name: "replace", run: replace},
	{name: "backup", run: backupAndRestore},
}

// typical prints and returns each mover's median run. They take turns, so that a slow minute hits all alike.
func (b *bench) typical(work string, f fleet, movers ...mover) []measurement {
	runs := make([][]measurement, len(movers))
	for range b.repeats() {
		for i, one := range movers {
			runs[i] = append(runs[i], b.measure(f, one))
		}
	}
	medians := make([]measurement, len(movers))
	for i := range runs {
		medians[i] = b.report(work, median(runs[i]))
	}
	return medians
}

func (b *bench) repeats() int {
	if b.quick {
		return 1
	}
	return 5
}

func median(runs []measurement) measurement {
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.took, b.took) })
	return runs[len(runs)/2]
}

func medianTime(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func (b *bench) againstClusterctl(work string, f fleet) {
	runs := b.typical(work, f, append([]mover{theFloor}, b.pivots()...)...)
	for i, v := range b.versions {
		b.ratio(work+": time against the floor"+v.suffix(), runs[i+1].took, runs[0].took, 1.7)
		b.ratio(work+": pause against the floor"+v.suffix(), runs[i+1].paused, runs[0].took, 1)
	}
	if !b.alone {
		runs = append(runs, b.report(work, b.measure(f, b.theClusterctl())))
	}
	b.draw(work, runs...)
}

func large(b *bench) {
	const work = "10,000 objects, loopback"
	f := fleet{clusters: 200}
	fives := b.typical("5 Clusters alone", fleet{clusters: 5}, b.pivots()...)
	floor := b.report(work, b.measure(f, theFloor))
	b.draw(work, floor)
	for i, v := range b.versions {
		whole := b.report(work, b.measure(f, v.move()))
		waves := b.report(work, b.measure(f, v.move("--batch", "5")))
		b.ratio(work+": time against the floor"+v.suffix(), whole.took, floor.took, 2.5)
		b.targets = append(b.targets, target{work + ": peak memory in MiB" + v.suffix(), float64(max(whole.peakKiB, waves.peakKiB)) / 1024, 300})
		b.ratio("200 Clusters in batches of 5: longest pause against 5 Clusters alone"+v.suffix(), waves.paused, fives[i].paused, 2)
		b.ratio("200 Clusters in batches of 5: time against one move"+v.suffix(), waves.took, whole.took, 1.5)
		b.draw(work, whole, waves)
	}
}

// untilServersStop drops cleanups, which would run only after a scenario's servers have gone.
type untilServersStop struct{ lab.T }

func (untilServersStop) Cleanup(func()) {}

func fenced(b *bench) {
	b.lab.Fence(untilServersStop{b.t})
	compare := func(work string, f fleet, most float64) {
		runs := b.typical(work, f, theFloor, pivot())
		b.ratio(work+": pause against the floor", runs[1].paused, runs[0].took, most)
	}
	compare("1,000 objects, loopback, fenced", fleet{clusters: 20}, 0.3)
	compare("500 objects, 50 ms away, fenced", fleet{clusters: 10, delay: 50 * time.Millisecond}, 0.6)
}

func largeFenced(b *bench) {
	const work = "10,000 objects, loopback, fenced"
	b.lab.Fence(untilServersStop{b.t})
	f := fleet{clusters: 200}
	floor := b.report(work, b.measure(f, theFloor))
	b.ratio(work+": pause against the floor", b.report(work, b.measure(f, pivot())).paused, floor.took, 0.1)
}

func needle(b *bench) {
	const work = "1 Cluster of 200, beside 10,000 Secrets"
	alone := b.typical("1 Cluster alone", fleet{clusters: 1}, b.pivots()...)
	c := b.build(fleet{clusters: 200, secrets: 10_000})
	var listings []time.Duration
	runs, next := make([][]measurement, len(b.versions)), 100
	for range 5 {
		listings = append(listings, listMetadata(c, c.Lab.Source))
		for i, v := range b.versions {
			runs[i] = append(runs[i], b.measureOne(c, v, fmt.Sprint("c", next)))
			next++
		}
	}
	listing := medianTime(listings)
	for i, v := range b.versions {
		beyond := b.report(work, median(runs[i])).took - alone[i].took
		b.ratio(work+": time beyond 1 Cluster alone, in metadata listings"+v.suffix(), beyond, listing, 3)
	}
	fmt.Printf("| %s | one metadata listing | %.1f s | | | | | |\n", work, listing.Seconds())
}

// audit has 10,000 objects on each side, which is the most that one can cost: each Cluster is checked, and each is a leftover.
func audit(b *bench) {
	const work = "10,000 objects on each side"
	c := b.build(fleet{clusters: 200})
	c.Target.Each(200, func(i int) { c.Target.Cluster(lab.ClusterSpec{Name: fmt.Sprint("t", i), Machines: machines}) })
	c.Env = []string{"PIVOT_NAMESPACE="}
	var listings, audits []time.Duration
	last := measurement{objects: len(c.Source.Snapshot()) + len(c.Target.Snapshot())}
	for range 3 {
		listings = append(listings, listMetadata(c, c.Lab.Source)+listMetadata(c, c.Lab.Target))
		proxied, seen := metered(c, 0)
		started := time.Now()
		proxied.Pivot("audit", "-A").Expect(5, "the audit has 200 findings")
		audits = append(audits, time.Since(started))
		last.traffic = seen()
	}
	listing, took := medianTime(listings), medianTime(audits)
	fmt.Printf("| %s | pivot audit -A | %.1f s | | %.2f | %d | | |\n", work, took.Seconds(), last.requestsPerObject(), last.roundTrips)
	fmt.Printf("| %s | one metadata listing of each side | %.1f s | | | | | |\n", work, listing.Seconds())
	b.ratio(work+": an audit's time, in metadata listings of each side", took, listing, 3)
}
