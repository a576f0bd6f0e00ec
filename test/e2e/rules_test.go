package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// These show on real servers the four rules that plan.Decide keeps. Its tables have the other cases.

func clusterWithExtras(c *lab.Case) {
	cluster := smallCluster(c)
	c.Source.Apply("user", "{kind: ConfigMap, metadata: {name: notes}, data: {owner: payments}}", cluster)
	c.Source.Secret("user", "token", cluster)
	c.Source.Apply("user", "{kind: ConfigMap, metadata: {name: manifests}}")
	c.Source.Addon("cni", "c0")
	c.Source.Apply("user", "{kind: ClusterResourceSet, metadata: {name: base}, spec: {clusterSelector: {matchLabels: {base: yes-please}}, resources: [{kind: ConfigMap, name: manifests}]}}")
}

func TestLastCopy_OfAnyObjectIsKept(t *testing.T) {
	c, _ := worldCase(t, clusterWithExtras)
	verified(c)
	c.Source.Delete("ConfigMap", "notes")
	c.Source.Remove("HelmChartProxy", "cni")
	c.Source.Remove("ClusterResourceSet", "base")
	copies := c.Target.Snapshot()

	c.Pivot("rollback").Expect(5, "/notes: its original on the source is gone", "/cni: its original", "/base: its original", "--allow last-copy=Cluster/"+c.Namespace+"/c0")
	stop := c.Pivot("move").Expect(5, "/notes: its original on the source is gone", "/cni: its original", "/base: its original")

	c.Same("a copy was written", lab.DiffUntouched(copies, c.Target.Snapshot()))
	for range 3 { // The garbage collector may take the add-on's dependents only now.
		if stop.Code != 0 {
			stop = follow(c, stop, "pivot move")
		}
	}
	stop.Expect(0)
	expectEqual(t, "the objects on the target", fmt.Sprint(c.Target.Snapshot().Names()), fmt.Sprint(copies.Names()))
}

func TestLastCopy_UnpauseNamesWhatTheTargetHasLost(t *testing.T) {
	c, _ := worldCase(t, clusterWithExtras)
	c.Steps(eightSteps[1:7]...)
	c.Target.Delete("Secret", "token")
	c.Target.Remove("ClusterResourceSet", "base")

	stop := c.Pivot("unpause").Expect(5, "/token: its copy on the target is gone", "/base: its copy on the target is gone")

	expectPaused(t, c.Target, "c0", true)
	follow(c, stop, "stay-paused").Expect(0, "c0 was not woken", "the move ends without ClusterResourceSet")
}

func TestLastCopy_ALateDependentOutlivesAKilledRelease(t *testing.T) {
	t.Parallel()
	for name, between := range map[string]func(*lab.Case, *lab.Proxy){
		"once": func(*lab.Case, *lab.Proxy) {},
		"again before its copy": func(c *lab.Case, proxy *lab.Proxy) {
			killAt(c, proxy, write("target", http.MethodPost, "secrets"), false, "release")
		},
		"and an early unpause": func(c *lab.Case, _ *lab.Proxy) {
			c.Source.Wipe()
			c.Pivot("unpause").Expect(5, "the step release has not finished")
		},
	} {
		t.Run(name, func(t *testing.T) {
			c, proxy, originals := verifiedCase(t)
			deletesMachine := nth(1, write("source", http.MethodDelete, "machines"))
			killAt(c, proxy, func(call *lab.Call) bool {
				if !deletesMachine(call) {
					return false
				}
				originals["Secret/late"] = c.Source.Secret("someone", "late", originals["Machine/c0-0"])
				return true
			}, true, "release")
			c.Source.Remove("Machine", "c0-0")
			lab.Eventually(t, func() error {
				if c.Source.Get("Secret", "late") != nil {
					return errors.New("the garbage collector has not taken the Secret")
				}
				return nil
			})

			between(c, proxy)
			c.Steps("move")

			c.ExpectMoved(originals)
		})
	}
}

func TestOneDriver_NoRestoreWakesBesideItsLiveSource(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	file, elsewhere := c.WriteFile(nil), c.Source.In(c.Namespace+"-new")
	onSource(c).Pivot("backup", "--to-file", file).Expect(0)
	back := onTarget(c)
	back.ToKubeconfig = c.Kubeconfig

	stop := back.Pivot("move", "--from-file", file, "--to-namespace", elsewhere.Namespace, otherNamespace, noNodes)

	stop.Expect(5, "Cluster "+c.Namespace+"/c0: the target has it, and it is the Cluster that the backup was made of")
	expectPaused(t, elsewhere, "c0", true)
	follow(c, stop, "pivot rollback").Expect(0)
	expectEqual(t, "the restored objects", len(elsewhere.Snapshot()), 0)
}

func TestConsent_CoversOnlyWhatTheStopNamed(t *testing.T) {
	t.Parallel()
	for name, again := range map[string]func(*lab.Case, lab.Result) lab.Result{
		"as printed": func(c *lab.Case, stop lab.Result) lab.Result { return follow(c, stop, "last-copy") },
		"bare":       func(c *lab.Case, _ lab.Result) lab.Result { return c.Pivot("rollback", "--allow", "last-copy") },
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := worldCase(t, twoSmallClusters)
			verified(c)
			c.Source.Delete("Secret", "c0-ca")
			stop := c.Pivot("rollback").Expect(5, "/c0-ca")
			c.Source.Delete("Secret", "c1-ca")

			stop = again(c, stop).Expect(5, "/c1-ca: its original on the source is gone")

			expectEqual(t, "the Secrets on the target", len(c.Target.List("Secret", "")), 4)
			again(c, stop).Expect(0)
			expectEqual(t, "the copies", len(c.Target.Snapshot()), 0)
		})
	}
}

func TestConsent_APlanBindsEveryObjectAndItsBackup(t *testing.T) {
	c, backup := parallelCase(t), filepath.Join(t.TempDir(), "before.tar.gz")
	c.Source.Secret("user", "unrelated")
	file := approvedFleet(c, "--backup", backup)
	refused := func(want string) { c.Pivot("move", "--plan", file).Expect(3, "not the approved plan", want) }

	c.Source.Patch("user", "LabCluster", "a", "{spec: {region: south}}")
	refused("/a: it has changed in spec.region")
	c.Source.Patch("user", "LabCluster", "a", "{spec: {region: north}}")
	c.Source.Apply("user", "{kind: ConfigMap, metadata: {name: more}}", c.Source.Get("Cluster", "b"))
	refused("/more: the move would take it, and the plan does not")
	c.Source.Delete("ConfigMap", "more")
	c.Source.Secret("user", "unrelated", c.Source.Get("Cluster", "a"))
	refused("/unrelated: the move would take it, and the plan does not")
	c.Source.Delete("Secret", "unrelated")

	c.Pivot("pause", "--plan", file).Expect(0)
	c.Source.Patch("user", "LabCluster", "a", "{spec: {region: south}}")
	c.Pivot("copy", "--plan", file).Expect(3, "/a: it has changed in spec.region")
	c.Source.Patch("user", "LabCluster", "a", "{spec: {region: north}}")
	c.Pivot("move", "--name", c.Namespace).Expect(0)
	onTarget(c).Pivot("check-backup", "--from-file", backup).Expect(0)
}

func TestDone_IsSaidOfThisRequest(t *testing.T) {
	c, _ := worldCase(t, twoSmallClusters)
	c.Source.Secret("user", "extra")
	c.Pivot("pause", "--cluster", "c0").Expect(0)
	stop := c.Pivot("rollback").Expect(3, "Cluster "+c.Namespace+"/c0: the open move "+c.Namespace+".c0 holds it")
	c.Pivot("rollback", "--cluster", "c1").Expect(0, "nothing to roll back")
	follow(c, stop, "pivot move").Expect(0)

	c.Pivot("move", "--cluster", "c0", "--include", "Secret/extra").Expect(0)
	expectEqual(t, "whether the target has the included Secret", c.Target.Get("Secret", "extra") != nil, true)
	c.Pivot("move", "--cluster", "c0", "--include", "Secret/extra").Expect(0, "nothing new to move")

	c.Pivot("move", "--cluster", "c1").Expect(0)
	c.Target.Wipe()
	c.Pivot("move", "--cluster", "c1").Expect(3, "/c1: move "+c.Namespace+".c1 brought it to the target, which no longer has it")
}

func TestWait_WatchesWhatItWaitsFor(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	const blocks = "{metadata: {annotations: {clusterctl.cluster.x-k8s.io/block-move: %s}}}"
	c.Source.Patch("provider", "LabCluster", "c0", fmt.Sprintf(blocks, "busy"))
	watchesIt := func(call *lab.Call) bool {
		return call.IsWatch() && call.URL.Query().Get("fieldSelector") == "metadata.name=c0"
	}
	before(c.Proxy(), watchesIt, func() { c.Source.Patch("provider", "LabCluster", "c0", fmt.Sprintf(blocks, "null")) })

	c.Pivot("pause", "--wait=1m").Expect(0)
}

func TestDone_IsSaidOfThisWave(t *testing.T) {
	c, _ := worldCase(t, twoSmallClusters)
	c.Source.Secret("user", "extra")
	c.Pivot("move", "--batch", "1").Expect(0)

	follow(c, c.Pivot("move", "--batch", "1", "--include", "Secret/extra").Expect(3, "no batch is left"), "--include").Expect(0)

	c.Pivot("move", "--batch", "1", "--include", "Secret/extra").Expect(0)
	c.Target.Wipe()
	c.Pivot("move", "--batch", "1").Expect(3, "which no longer has it")
}
