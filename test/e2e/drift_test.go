package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestDrift_ObjectsCreatedJustBeforeThePauseMove(t *testing.T) {
	c := parallelCase(t)
	cluster := smallCluster(c)
	originals := make(chan lab.Snapshot, 1)
	before(c.Proxy(), write("source", http.MethodPatch, "clusters"), func() {
		c.Source.Machine(lab.ClusterSpec{Name: "c0", Small: true}, "c0-late", cluster)
		c.Source.Patch("manager", "Machine", "c0-late", "{status: {nodeRef: null}}", "status")
		c.Source.Cluster(lab.ClusterSpec{Name: "late", Small: true})
		originals <- c.Source.Snapshot()
	})

	c.Steps("move")

	c.ExpectMoved(<-originals)
}

func TestDrift_ARuleThatRefusesAfterThePauseUndoesIt(t *testing.T) {
	c := parallelCase(t)
	cluster := smallCluster(c)
	found := make(chan lab.Snapshot, 1)
	before(c.Proxy(), write("source", http.MethodPatch, "clusters"), func() {
		c.Source.Apply("provider", deployment("hosted", ""), cluster)
		found <- c.Source.Snapshot()
	})

	c.Pivot("pause").Expect(3, "Deployment "+c.Namespace+"/hosted")

	c.ExpectAsFound(<-found, nil)
}

// The source changes at each kind of moment after verify, from before release starts to between a DELETE and its finalizer.
func TestDrift_AChangeAfterVerifyIsNeverLost(t *testing.T) {
	for name, at := range map[string]matcher{
		"before release": func(call *lab.Call) bool { return call.Side == "source" },
		"at the commit":  write("source", http.MethodPut, "configmaps"),
		"at its mark":    write("source", http.MethodPatch, "labmachines"),
		"at its delete":  write("source", http.MethodDelete, "labmachines"),
		"at its end":     nth(2, write("source", http.MethodPatch, "labmachines")),
	} {
		t.Run(name, func(t *testing.T) {
			c, proxy, originals := verifiedCase(t)
			before(proxy, at, func() { c.Source.Patch("someone", "LabMachine", "c0-0", "{spec: {size: late}}") })

			c.Steps("release", "unpause")

			copies := c.Target.Snapshot()
			changed := copies["LabMachine/c0-0"]
			expectEqual(t, "the changed field", lab.Text(changed, "spec", "size"), "late")
			expectEqual(t, "its owners and finalizers", fmt.Sprint(changed.GetOwnerReferences()[0].UID, changed.GetFinalizers()),
				fmt.Sprint(copies["Machine/c0-0"].GetUID(), []string{"lab.test/machine"}))
			if managers := fmt.Sprint(changed.GetManagedFields()); !strings.Contains(managers, "someone") || strings.Contains(managers, "capi-pivot") || len(changed.GetAnnotations()) > 0 {
				t.Errorf("the copy has a trace, or lacks the change's owner: %v", changed)
			}
			c.Same("the others differ", lab.DiffMoved(originals.Without("LabMachine"), copies.Without("LabMachine")))
			expectEqual(t, "what the source holds", len(c.Source.Snapshot()), 0)
		})
	}
}

func TestDrift_LateDependentIsNeverLost(t *testing.T) {
	for name, at := range map[string]matcher{
		"before release":        func(call *lab.Call) bool { return call.Side == "source" },
		"at the commit":         write("source", http.MethodPut, "configmaps"),
		"at its owner's delete": write("source", http.MethodDelete, "machines"),
		"at its owner's end":    nth(2, write("source", http.MethodPatch, "machines")),
	} {
		t.Run(name, func(t *testing.T) {
			c, proxy, originals := verifiedCase(t)
			late := make(chan *lab.Object, 1)
			before(proxy, at, func() { late <- c.Source.Secret("someone", "late", originals["Machine/c0-0"]) })

			c.Steps("release", "unpause")

			originals["Secret/late"] = <-late
			c.ExpectMoved(originals)
		})
	}
}

// The proxy's observer fails the test if any object is deleted without its own pause.
func TestDrift_SomeoneUnpausesTheCluster(t *testing.T) {
	for name, at := range map[string]matcher{
		"during copy":     reaches("copied"),
		"after verify":    reaches("verified"),
		"at the marks":    nth(2, write("source", http.MethodPatch, "clusters")),
		"during deletion": write("source", http.MethodDelete, "machines"),
	} {
		t.Run(name, func(t *testing.T) {
			c := parallelCase(t)
			smallCluster(c)
			originals := c.Source.Snapshot()
			before(c.Proxy(), at, func() { c.Source.Patch("someone", "Cluster", "c0", "{spec: {paused: false}}") })

			c.Steps("move")

			copies := c.Target.Snapshot()
			cluster := copies["Cluster/c0"]
			expectEqual(t, "the Cluster's pause", isPaused(cluster), false)
			if managers := fmt.Sprint(cluster.GetManagedFields()); !strings.Contains(managers, "someone") || strings.Contains(managers, "capi-pivot") {
				t.Errorf("spec.paused did not go to its last owner: %s", managers)
			}
			// Its UID is in the others, so it stands in for itself.
			originals["Cluster/c0"].SetManagedFields(cluster.GetManagedFields())
			c.ExpectMoved(originals)
		})
	}
}

func TestDrift_ARecreatedClusterIsNotWoken(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Cluster(lab.ClusterSpec{Name: "other", Small: true})
	originals := c.Source.Snapshot()
	c.Proxy()
	c.Steps(eightSteps[1:7]...)
	c.Source.Apply("gitops", lab.ClusterSpec{Name: "c0", Small: true}.Manifest())

	c.Pivot("move").Expect(5, "Cluster "+c.Namespace+"/c0: it was recreated on the source")

	expectEqual(t, "the pauses on the target", fmt.Sprint(isPaused(c.Target.Get("Cluster", "c0")), isPaused(c.Target.Get("Cluster", "other"))), "true false")
	expectEqual(t, "what the source holds", fmt.Sprint(c.Source.Snapshot().Names()), "[Cluster/c0]")
	c.Source.Delete("Cluster", "c0")
	c.Steps("move")
	c.ExpectMoved(originals)
}

func TestRelease_AStuckObjectHoldsBackOnlyItsCluster(t *testing.T) {
	c := parallelCase(t)
	first, second := smallCluster(c), c.Source.Cluster(lab.ClusterSpec{Name: "other", Small: true})
	c.Source.Secret("manager", "of-both", first, second)
	originals := c.Source.Snapshot()
	var mended atomic.Bool
	c.Source.Webhook("labmachines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
		if request.Name == "c0-0" && !*request.DryRun && !mended.Load() {
			return lab.Verdict{Denial: "not this one"}
		}
		return lab.Verdict{}
	})

	c.Pivot("move").Expect(5, "not this one")

	expectEqual(t, "the pauses on the target", fmt.Sprint(isPaused(c.Target.Get("Cluster", "c0")), isPaused(c.Target.Get("Cluster", "other"))), "true false")
	mended.Store(true)
	c.Steps("move")
	c.ExpectMoved(originals)
}

func TestPause_WaitsForControllersAndBlockMove(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	condition := func(status string) string {
		return `{status: {conditions: [{type: Paused, status: "` + status + `", reason: Told, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]}}`
	}
	c.Source.Patch("manager", "Machine", "c0-0", condition("False"), "status")
	c.Source.Patch("provider", "LabCluster", "c0", `{metadata: {annotations: {clusterctl.cluster.x-k8s.io/block-move: ""}}}`)

	c.Pivot("pause", "--wait=1s").Expect(75, "c0-0: its controller has not acknowledged the pause", "block-move")

	c.Source.Patch("manager", "Machine", "c0-0", condition("True"), "status")
	c.Source.Patch("provider", "LabCluster", "c0", "{metadata: {annotations: null}}")
	// The source showed a controller, so one is awaited on the target too.
	c.Pivot("move", "--wait=1s").Expect(75, "c0-0: the target's controller has not taken it up")
	c.Target.Patch("manager", "Machine", "c0-0", condition("False"), "status")
	c.Pivot("move").Expect(0, "/c0 is at rest")
}

func TestDrift_AfterThePauseOnlyWhatHasChangedIsTriedAgain(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Target.Create()
	var paused atomic.Bool
	triedAgain := make(chan string, 100)
	c.Proxy().Hook(func(call *lab.Call) {
		if call.Is("source", http.MethodPatch, "clusters") && !paused.Swap(true) {
			c.Source.Patch("manager", "LabMachine", "c0-0", "{spec: {size: huge}}")
			c.Source.Patch("manager", "LabCluster", "c0", "{status: {seen: true}}", "status")
		}
		if paused.Load() && call.Side == "target" && call.Method == http.MethodPost && call.URL.Query().Has("dryRun") {
			triedAgain <- call.Resource
		}
	})

	c.Steps("pause") // A whole move has made its copies by then, and tries none again.

	if len(triedAgain) != 1 {
		t.Fatalf("%d objects were tried again, want only the one whose spec has changed", len(triedAgain))
	}
	expectEqual(t, "what was tried again", <-triedAgain, "labmachines")
}

func TestDrift_AMoveWaitsForWhatBeginsWhileItStages(t *testing.T) {
	c, _ := worldCase(t, twoSmallClusters)
	before(c.Proxy(), write("target", http.MethodPost, "configmaps"), func() { c.Source.Delete("Machine", "c0-0") })

	c.Pivot("move", "--wait=2s", "--no-rollback").Expect(75, "Machine "+c.Namespace+"/c0-0")
	c.Pivot("move", "--wait=0s").Expect(75, "Machine "+c.Namespace+"/c0-0")

	expectEqual(t, "the other Cluster is paused", isPaused(c.Source.Get("Cluster", "c1")), false)
	c.Steps("rollback")
	expectEqual(t, "the copies", len(c.Target.Snapshot()), 0)
}
