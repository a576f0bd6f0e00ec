package e2e

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// killAfterTheCommit leaves a move that is committed, and has deleted nothing.
func killAfterTheCommit(c *lab.Case) {
	c.T.Helper()
	verified(c)
	if !killAt(c, c.Proxy(), reaches("committed"), true, "release") {
		c.T.Fatalf("release did not commit")
	}
}

func TestWorld_AnAdoptedObjectIsBeingDeletedAfterTheCommit(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) {
		smallCluster(c)
		c.Source.Addon("cni", "c0")
	})
	c.Target.Create().Addon("cni")
	killAfterTheCommit(c)
	c.Target.Delete("HelmChartProxy", "cni")
	c.Target.Delete("Secret", "c0-ca")

	c.Pivot("move").Expect(0, "/cni was being deleted on the target, and was created anew")

	c.ExpectMoved(originals)
}

func TestWorld_ASharedCopyIsBeingDeletedAfterTheCommit(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) {
		smallCluster(c)
		c.Source.Cluster(lab.ClusterSpec{Name: "stays", Small: true})
		c.Source.Addon("cni", "c0", "stays")
		c.Env = append(c.Env, "PIVOT_CLUSTER=c0")
	})
	killAfterTheCommit(c)
	c.Target.Delete("HelmChartProxy", "cni")

	c.Steps("move")

	c.Same("the copies differ", lab.DiffMoved(originals.Without("stays"), c.Target.Snapshot()))
}

func TestWorld_AnAdoptedObjectIsNotReplacedBeforeTheCommit(t *testing.T) {
	c, _ := worldCase(t, func(c *lab.Case) {
		smallCluster(c)
		c.Source.Addon("cni", "c0")
	})
	theirs := c.Target.Create().Addon("cni")
	verified(c)
	c.Target.Delete("HelmChartProxy", "cni")

	c.Pivot("move", "--allow", "lost-original").Expect(75, "/cni is being deleted on the target")

	expectEqual(t, "the UID of the target's own", c.Target.Get("HelmChartProxy", "cni").GetUID(), theirs.GetUID())
}

func TestWorld_AnEqualClusterAppearsOnTheTargetAfterTheCommit(t *testing.T) {
	spec := lab.ClusterSpec{Name: "c0", Small: true}
	c, originals := worldCase(t, func(c *lab.Case) { c.Source.Cluster(spec) })
	killAfterTheCommit(c)
	c.Target.Wipe()
	c.Target.Create().Apply("gitops", spec.Manifest())

	c.Pivot("move").Expect(5, "/c0: it appeared on the target during the move")

	expectPaused(t, c.Target, "c0", false)
	expectEqual(t, "what the source holds", len(c.Source.Snapshot()), len(originals))
	c.Target.Remove("Cluster", "c0")
	c.Steps("move")
	c.ExpectMoved(originals)
}

func TestWorld_TheTargetsOwnVersionIsBeingDeletedAfterTheCommit(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) {
		smallCluster(c)
		c.Source.Apply("admin", "{kind: Gadget, metadata: {name: network}, spec: {size: small}}")
		c.Source.Patch("provider", "LabCluster", "c0", "{spec: {networkRef: {kind: Gadget, name: network}}}")
	})
	c.Target.Create().Apply("admin", "{kind: Gadget, metadata: {name: network, finalizers: [lab.test/network]}, spec: {size: large}}")
	c.Env = append(c.Env, "PIVOT_STRICT=false")
	killAfterTheCommit(c)
	c.Target.Delete("Gadget", "network")
	c.Target.Delete("Secret", "c0-ca")

	c.Pivot("move").Expect(5, "/network: its copy on the target is being deleted", "Ways on:")

	expectPaused(t, c.Target, "c0", true)
	c.Target.Remove("Gadget", "network")
	c.Steps("move")
	c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
}

func TestWorld_AWebhooksOwn404IsNotTakenForADeletion(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	verified(c)
	proxy := c.Proxy()
	proxy.Hook(func(call *lab.Call) {
		if call.Is("source", http.MethodDelete, "labmachines") && !call.URL.Query().Has("dryRun") {
			call.Answer(http.StatusNotFound, `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": 404, "reason": "NotFound", "details": {"name": "quota"},
  "message": "admission webhook \"lab.test\" denied the request: quotas \"quota\" not found"}`)
		}
	})

	c.Pivot("move").Expect(5, "admission webhook")

	expectPaused(t, c.Source, "c0", true)
	proxy.Hook(nil)
	c.Steps("move")
	c.ExpectMoved(originals)
}

// The in-cluster provider's controller ignores the pause and puts its finalizer back. On a deletion it only removes that finalizer.
func TestWorld_APoolWhoseFinalizerKeepsComingBackStillMoves(t *testing.T) {
	const protected = "{metadata: {finalizers: [ipam.cluster.x-k8s.io/ProtectPool]}}"
	c, originals := worldCase(t, func(c *lab.Case) {
		smallCluster(c)
		address(c.Source, c.Source.Apply("admin", "{kind: InClusterIPPool, metadata: {name: pool}, spec: {addresses: [127.9.0.0/24]}}"), "c0")
		c.Source.Patch("ipam", "InClusterIPPool", "pool", protected)
	})
	var putBack atomic.Int64
	c.Proxy().Hook(func(call *lab.Call) {
		if !call.Is("source", http.MethodDelete, "inclusterippools") || len(c.Source.Get("InClusterIPPool", "pool").GetFinalizers()) > 0 {
			return
		}
		c.Source.Patch("ipam", "InClusterIPPool", "pool", protected)
		putBack.Add(1)
	})

	c.Steps("move")

	c.ExpectMoved(originals)
	expectEqual(t, "how often the finalizer came back", putBack.Load(), 7)
}

func TestWorld_AWatchThatHasLostItsEventsIsRestarted(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	var watches atomic.Int64
	lost := make(chan struct{})
	c.Proxy().Hook(func(call *lab.Call) {
		if call.IsWatch() && call.Resource == "secrets" && watches.Add(1) == 1 {
			call.Answer(http.StatusGone, status(410, "Expired"))
			close(lost)
		} else if call.Is("source", http.MethodPatch, "labmachines") && call.IsWrite() {
			<-lost
		}
	})

	c.Pivot("move").Expect(0, "the server no longer has the events")

	c.ExpectMoved(originals)
	expectEqual(t, "whether Secrets were watched again", watches.Load() > 1, true)
}

func TestWorld_ALateDependentsOwnDependentArrives(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	atOwnersEnd, late := nth(2, write("source", http.MethodPatch, "machines")), make(chan *lab.Object, 2)
	c.Proxy().Hook(func(call *lab.Call) {
		if !atOwnersEnd(call) {
			return
		}
		child := c.Source.Secret("someone", "child", originals["Machine/c0-0"])
		late <- child
		late <- c.Source.Secret("someone", "grandchild", child)
		call.Forward()
		for c.Source.Get("Secret", "grandchild") != nil {
			time.Sleep(20 * time.Millisecond)
		}
	})

	c.Steps("move")

	originals["Secret/child"], originals["Secret/grandchild"] = <-late, <-late
	c.ExpectMoved(originals)
}
