package main

import (
	"fmt"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
)

// rigScenarios each start a lab of their own kind. They need the program in a network of its own.
var rigScenarios = []scenario{{name: "engines", run: frontDoor}, {name: "controllers", run: underControllers}, {name: "aws", run: onAWS}}

// frontDoor leaves the engines as slow as they come.
func frontDoor(b *bench) {
	const work = "5 Clusters beside the engines"
	both := []engines.Engine{&engines.Argo{}, &engines.Tekton{}}
	rig, err := engines.Start(b.t.Context(), engines.Setup{StockTiming: true}, both...)
	lab.Must(b.t, err)
	defer rig.Stop()
	b.lab = rig.Lab
	f := fleet{clusters: 5}
	b.measure(fleet{clusters: 2}, pivot())
	alone := b.report(work, b.measure(f, pivot()))
	for _, engine := range both {
		c := b.build(f)
		originals, longestPause, started := c.Source.Snapshot(), watchPauses(c), time.Now()
		engine.Submit(b.t, engines.FrontDoor, map[string]any{"namespace": c.Namespace, "approval": "", "options": "--all"}).Expect(true)
		took, paused := time.Since(started), longestPause()
		c.ExpectMoved(originals)
		fmt.Printf("| %s | the front door on %s | %.1f s | %.1f s | | | | |\n", work, engine.Name(), took.Seconds(), paused.Seconds())
		b.targets = append(b.targets, target{"The front door on " + engine.Name() + ": seconds of pause beyond `pivot move`", (paused - alone.paused).Seconds(), 5})
	}
}

// underControllers times each mover from its first pause until the target's controllers have all Clusters at rest.
func underControllers(b *bench) {
	const work, clusters = "10 Clusters under the real controllers", 10
	rig, err := capi.Start(b.t.Context())
	lab.Must(b.t, err)
	defer rig.Stop()
	workload := rig.Workload.Config
	var took []time.Duration
	for _, who := range []mover{pivot(), b.theClusterctl()} {
		c := rig.Case(b.t)
		capi.Class{Name: "standard"}.Apply(c.Source)
		c.Source.Each(clusters, func(i int) {
			name := fmt.Sprint("c", i)
			capi.Kubeconfig(c.Source, name, lab.KubeconfigFor(workload.Host, workload.CAData, workload.BearerToken))
			c.Source.Apply("gitops", capi.Topology{Name: name, Class: "standard"}.Manifest())
		})
		capi.AwaitRest(c.Source)
		ledger, firstPause := fmt.Sprint(rig.Ledger.Of(c.Namespace)), watchFirstPause(c)
		m := b.time(c, who, len(c.Source.Snapshot()))
		capi.AwaitRest(c.Target)
		took = append(took, time.Since(<-firstPause))
		if now := fmt.Sprint(rig.Ledger.Of(c.Namespace)); now != ledger || len(c.Target.List("Cluster", "")) != clusters {
			b.t.Fatalf("%s lost a Cluster, or the ledger was %s, and is %s", who.name, ledger, now)
		}
		fmt.Printf("| %s | %s, until all are at rest | %.1f s | %.1f s | %.1f | %d | %.1f s | |\n", work, who.name,
			took[len(took)-1].Seconds(), m.paused.Seconds(), m.requestsPerObject(), m.roundTrips, m.cpu.Seconds())
		// Its controllers would take the next mover's CPU.
		for _, cluster := range c.Target.List("Cluster", "") {
			c.Target.Patch("bench", "Cluster", cluster.GetName(), "{spec: {paused: true}}")
		}
	}
	b.ratio(work+": time against clusterctl", took[0], took[1], 0.5)
}
