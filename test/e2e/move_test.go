package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// mixedFleet has one of everything that is paused or ordered in a way of its own.
func mixedFleet(c *lab.Case) lab.Snapshot {
	c.Source.Class("gitops", "standard", "")
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Machines: 2, Class: "standard", Manager: "gitops", Spec: "paused: false"})
	c.Source.Cluster(lab.ClusterSpec{Name: "c1", Small: true, Spec: "paused: true"})
	c.Source.Addon("cni", "c0", "c1")
	return c.Source.Snapshot()
}

func TestMove_LeavesNoTrace(t *testing.T) {
	c := parallelCase(t)
	c.Source.Fleet(2, 3)
	originals := c.Source.Snapshot()
	expectEqual(t, "the fleet's size", len(originals), 2*(14+4*3))
	c.Proxy()

	report := reportOf(t, c.Pivot("move", "-o", "json").Expect(0))

	c.ExpectMoved(originals)
	expectEqual(t, "the summary", fmt.Sprint(report.Format, report.Phase, report.ClusterCount, report.ObjectCount), fmt.Sprint(1, "done", 2, 52))
	expectEqual(t, "the steps", fmt.Sprint(report.Steps), "[{"+strings.Join(eightSteps, "} {")+"}]")
	expectEqual(t, "the first kind", fmt.Sprint(report.Kinds[0]), "{Cluster 2 0 0}")
	for _, outcome := range report.Objects {
		if !slices.Contains(outcome.Actions, "created") || !slices.Contains(outcome.Actions, "deleted") || outcome.Reason == "" {
			t.Errorf("the outcome is incomplete: %+v", outcome)
		}
	}
	if report.PausedSeconds <= 0 {
		t.Error("the report does not say how long the Clusters were paused")
	}
}

func TestMove_AgainIsDoneUntilSomethingNewIsSelected(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Pivot("move").Expect(0, "Moved 1 Cluster (6 objects)", "patch-fields: done in", "were paused for")
	moved := c.Target.Snapshot()

	c.Pivot("move").Expect(0, "nothing new")
	c.Steps(eightSteps...)
	c.Same("a finished move wrote again", lab.DiffUntouched(moved, c.Target.Snapshot()))

	c.Source.Cluster(lab.ClusterSpec{Name: "late", Small: true})
	originals := c.Source.Snapshot()
	c.Pivot("move").Expect(0, "Moved 1 Cluster")
	c.Same("the new Cluster differs", lab.DiffMoved(originals, c.Target.Snapshot().Only("late")))
}

func TestMove_GitOpsManagerKeepsItsFields(t *testing.T) {
	c := parallelCase(t)
	const annotation = "annotations: {" + pausedAnnotation + `: "true"}`
	spec := lab.ClusterSpec{Name: "c0", Small: true, Manager: "gitops", Labels: "tier: gold, drop: me", Spec: "paused: false"}
	c.Source.Cluster(spec)
	c.Source.Class("gitops", "running", "labels: {drop: me}")
	c.Source.Class("gitops", "frozen", annotation)
	originals := c.Source.Snapshot()

	c.Pivot("move").Expect(0)

	c.ExpectMoved(originals)
	expectEqual(t, "spec.paused", lab.Text(c.Target.Get("Cluster", "c0"), "spec", "paused"), "false")
	spec.Labels, spec.Spec = "tier: silver", "paused: true"
	cluster := c.Target.Apply("gitops", spec.Manifest())
	expectEqual(t, "the Cluster", fmt.Sprint(isPaused(cluster), cluster.GetLabels()), "true map[tier:silver]")
	running := c.Target.Apply("gitops", lab.ClassManifest("running", annotation))
	expectEqual(t, "the class that was running", fmt.Sprint(running.GetAnnotations(), len(running.GetLabels())), "map["+pausedAnnotation+":true] 0")
	changed := c.Target.Apply("gitops", lab.ClassManifest("frozen", "annotations: {"+pausedAnnotation+": later}"))
	expectEqual(t, "the changed annotation", changed.GetAnnotations()[pausedAnnotation], "later")
	expectEqual(t, "the removed annotation", isPaused(c.Target.Apply("gitops", lab.ClassManifest("frozen", ""))), false)
}

func TestMove_SecretsKeepTheirOwners(t *testing.T) {
	c := parallelCase(t)
	c.Source.Fleet(1, 1)
	c.Pivot("move").Expect(0)

	c.Target.Delete("KubeadmConfig", "c0-0")

	lab.Eventually(t, func() error {
		if c.Target.Get("Secret", "c0-0") != nil {
			return errors.New("the garbage collector has not deleted the Secret")
		}
		return nil
	})
	expectEqual(t, "the other Secrets", fmt.Sprint(c.Target.Snapshot().Only("Secret").Names()),
		"[Secret/c0-ca Secret/c0-etcd Secret/c0-kubeconfig Secret/c0-proxy Secret/c0-sa]")
}

func TestMove_AddonInstalledByHelmMovesWithItsChildren(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Addon("cni", "c0", "long-gone")
	originals := c.Source.Snapshot()

	c.Pivot("move").Expect(0)

	c.ExpectMoved(originals)
	expectEqual(t, "the add-on's objects", len(c.Target.Snapshot().Only("Helm")), 3)
}

func TestMove_UsersPauseArrives(t *testing.T) {
	for name, pause := range map[string]func(*lab.Case){
		"by a patch": func(c *lab.Case) { c.Source.Patch("kubectl-edit", "Cluster", "c0", "{spec: {paused: true}}") },
		"by annotation": func(c *lab.Case) {
			c.Source.Patch("kubectl-edit", "Cluster", "c0", "{metadata: {annotations: {"+pausedAnnotation+": mine}}}")
		},
		"with no field owners": func(c *lab.Case) {
			c.Source.Patch("kubectl-edit", "Cluster", "c0", "{spec: {paused: true}}")
			c.Source.Patch("kubectl-edit", "Cluster", "c0", "{metadata: {managedFields: [{}]}}")
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := parallelCase(t)
			smallCluster(c)
			pause(c)
			originals := c.Source.Snapshot()
			c.Steps("pause", "copy", "rollback")
			c.ExpectAsFound(originals, nil)

			c.Pivot("move").Expect(0)

			c.ExpectMoved(originals)
			expectEqual(t, "the copy's pause", isPaused(c.Target.Get("Cluster", "c0")), true)
		})
	}
}

func TestMove_ClusterScopedObjectsAreCopiedAndKept(t *testing.T) {
	c := rig.Case(t)
	smallCluster(c)
	provider := c.Source.In(c.Namespace + "-system").Create()
	identity := c.Source.Temporary("{kind: LabGlobalIdentity, metadata: {name: account}, spec: {secretRef: account}}")
	t.Cleanup(func() { c.Target.Remove("LabGlobalIdentity", "account") })
	provider.Secret("manager", "account", identity)
	kept := provider.Snapshot("LabGlobalIdentity")

	c.Pivot("move").Expect(0)

	c.Same("the source's were changed", lab.DiffUntouched(kept, provider.Snapshot("LabGlobalIdentity")))
	c.Same("the copies differ", lab.DiffMoved(kept, c.Target.In(provider.Namespace).Snapshot("LabGlobalIdentity")))
}

func TestMove_FieldOwnerOfAVersionThatTheTargetLacks(t *testing.T) {
	c := rig.Case(t)
	installCRD(c.Source, lab.CRD{Group: "lab.test", Kind: "Relic", Versions: []string{"v2", "v1"}})
	installCRD(c.Target, lab.CRD{Group: "lab.test", Kind: "Relic", Versions: []string{"v2"}})
	c.Source.Apply("old-tool", "{apiVersion: lab.test/v1, kind: Relic, metadata: {name: r}, spec: {a: 1}}", smallCluster(c))
	c.Source.Apply("new-tool", "{apiVersion: lab.test/v2, kind: Relic, metadata: {name: r}, spec: {b: 2}}")

	c.Pivot("move").Expect(0, "old-tool in lab.test/v1")

	expectEqual(t, "the number of field owners", len(c.Target.Get("Relic", "r").GetManagedFields()), 2)
	relic := c.Target.Apply("old-tool", "{apiVersion: lab.test/v2, kind: Relic, metadata: {name: r}, spec: {c: 3}}")
	expectEqual(t, "the spec after its old owner dropped a field", lab.Text(relic, "spec"), "map[b:2 c:3]")
}

// installCRD installs a kind for one test, which must not be parallel.
func installCRD(space lab.Space, crd lab.CRD) {
	space.T.Helper()
	parsed, err := lab.Parse(crd.Manifest())
	lab.Must(space.T, err)
	lab.Must(space.T, space.Side.Install(space.T.Context(), parsed...))
	space.T.Cleanup(func() { space.Remove("CustomResourceDefinition", parsed[0].GetName()) })
}

func TestMove_RequestsAreConcurrentAndBounded(t *testing.T) {
	c := parallelCase(t)
	c.Source.Fleet(1, 2)
	const bound = 3
	var mutex sync.Mutex
	var open, most int
	full := make(chan struct{})
	c.Proxy().Hook(func(call *lab.Call) {
		if !call.Is("target", http.MethodPatch, call.Resource) {
			return
		}
		mutex.Lock()
		open++
		if open > most {
			most = open
			if most == bound {
				close(full)
			}
		}
		mutex.Unlock()
		select { // A serial mover would never get past this.
		case <-full:
		case <-call.Context().Done():
		}
		call.Forward()
		mutex.Lock()
		defer mutex.Unlock()
		open--
	})

	c.Pivot("move", "--concurrency", fmt.Sprint(bound), "--wait", "10s").Expect(0)

	expectEqual(t, "the most requests under way", most, bound)
}

func TestDryRun_PrintsATreeAndChangesNothing(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Proxy().Hook(func(call *lab.Call) {
		if call.IsWrite() {
			t.Errorf("a dry run sent %s %s", call.Method, call.URL.Path)
		}
	})
	tree := strings.ReplaceAll(`Cluster NS/c0  (moved: in the namespace)
├─ LabCluster NS/c0  (moved: owned by Cluster c0)
├─ Machine NS/c0-0  (moved: owned by Cluster c0)
│  ├─ LabMachine NS/c0-0  (moved: owned by Machine c0-0)
│  └─ Secret NS/c0-0  (moved: owned by Machine c0-0)
└─ Secret NS/c0-ca  (moved: named after the Cluster)
`, "NS", c.Namespace)

	c.Pivot("move", "--dry-run").Expect(0, tree)
	c.Pivot("pause", "--dry-run").Expect(0, tree)
	c.ToKubeconfig = ""
	c.Pivot("move", "--dry-run").Expect(0, tree, "No target was given")
}
