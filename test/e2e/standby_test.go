package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// standbyCase has staged the mixed fleet.
func standbyCase(t *testing.T) (*lab.Case, *lab.Proxy) {
	t.Helper()
	c, _ := worldCase(t, func(c *lab.Case) { mixedFleet(c) })
	proxy := c.Proxy()
	c.Pivot("stage").Expect(0, "is up to date: 2 Clusters")
	return c, proxy
}

// failOver wakes the standby while its source is lost, and then lets the source answer again.
func failOver(c *lab.Case, proxy *lab.Proxy, flags ...string) lab.Result {
	c.T.Helper()
	lose(proxy, "source")
	defer proxy.Hook(nil)
	return c.Pivot(append([]string{"unpause", "--source-lost"}, flags...)...)
}

// expectExact wakes the standby, since only that takes off the pauses which the originals lack. No Cluster may then be live on the source.
func expectExact(c *lab.Case, want lab.Snapshot) {
	c.T.Helper()
	for _, cluster := range c.Source.List("Cluster", "") {
		c.Source.Patch("lab", "Cluster", cluster.GetName(), "{spec: {paused: true}}")
	}
	c.Kubeconfig = c.WriteFile(lab.KubeconfigFor("https://127.0.0.1:1", nil, ""))
	c.Pivot("unpause", "--source-lost", "--allow=other-address", noNodes).Expect(0)
	copies := c.Target.Snapshot()
	c.Same("the standby differs", lab.DiffMoved(want, copies)+lab.DiffStatus(want, copies))
}

// goOnLiving does to the mixed fleet what controllers and people do all day.
func goOnLiving(c *lab.Case) {
	c.Source.Machine(lab.ClusterSpec{Name: "c0"}, "c0-new", c.Source.Get("MachineSet", "c0-workers-x7k2p"))
	for _, kind := range []string{"Secret", "KubeadmConfig", "LabMachine", "Machine"} {
		c.Source.Remove(kind, "c0-1")
	}
	c.Source.Patch("scaler", "MachineDeployment", "c0-workers", "{spec: {replicas: 2}}")
	c.Source.Patch("manager", "MachineDeployment", "c0-workers", "{status: {replicas: 2}}", "status")
	c.Source.Patch("manager", "Secret", "c0-kubeconfig", "{stringData: {value: rotated}}")
	c.Source.Patch("gitops", "ClusterClass", "standard", "{metadata: {labels: {tier: gold}}}")
	c.Source.Cluster(lab.ClusterSpec{Name: "c2", Small: true})
}

type standbyStatus struct {
	SyncedAt time.Time
	Problems []string
}

// statusOfStandby asks the standby's cluster alone.
func statusOfStandby(c *lab.Case) standbyStatus {
	c.T.Helper()
	var shown struct {
		Moves []struct{ Standby standbyStatus }
	}
	result := c.Pivot("status", "--kubeconfig", c.ToKubeconfig, "--to-kubeconfig=", "--fail-if-paused-over=0s", "-o", "json").Expect(0)
	if err := json.Unmarshal([]byte(result.Stdout), &shown); err != nil || len(shown.Moves) != 1 {
		c.T.Fatalf("status does not show one standby (%v):\n%s", err, result.Stdout)
	}
	return shown.Moves[0].Standby
}

func TestStandby_WritesOnlyWhatHasChanged(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) { mixedFleet(c) })
	proxy := c.Proxy()
	var isSettled atomic.Bool
	proxy.Hook(func(call *lab.Call) {
		if call.IsWrite() && (call.Side == "source" || (isSettled.Load() && call.Resource != "leases")) {
			t.Errorf("stage has sent %s %s to the %s", call.Method, call.URL.Path, call.Side)
		}
	})

	c.Steps("stage")
	first := statusOfStandby(c)
	isSettled.Store(true)
	c.Steps("stage")
	isSettled.Store(false)

	expectEqual(t, "the heartbeat has gone on", statusOfStandby(c).SyncedAt.After(first.SyncedAt), true)
	expectEqual(t, "the copy is paused", isPaused(c.Target.Get("Cluster", "c0")), true)
	c.Same("an original was written", lab.DiffUntouched(originals, c.Source.Snapshot()))
	goOnLiving(c)
	untouched := c.Target.Snapshot().Only("/c1")
	c.Steps("stage")
	c.Same("an unchanged copy was written", lab.DiffUntouched(untouched, c.Target.Snapshot().Only("/c1")))
	c.Pivot("status", "--kubeconfig", c.ToKubeconfig, "--to-kubeconfig=", "-o", "prometheus").Expect(0, "capi_pivot_standby_synced_timestamp_seconds{")
	expectExact(c, c.Source.Snapshot())
}

func TestStandby_ASwitchoverIsExact(t *testing.T) {
	for name, steps := range map[string][]string{"move": {"move"}, "steps": eightSteps} {
		t.Run(name, func(t *testing.T) {
			c, _ := standbyCase(t)
			uid := c.Target.Get("Cluster", "c0").GetUID()
			goOnLiving(c)
			originals := c.Source.Snapshot()

			c.Pivot("move", "--dry-run").Expect(0)
			c.Steps(steps...)

			c.ExpectMoved(originals)
			expectEqual(t, "the copy's UID", c.Target.Get("Cluster", "c0").GetUID(), uid)
			c.Pivot("stage").Expect(0, "nothing new to move")
		})
	}
}

func TestStandby_ASwitchoverTakesWhatChangesJustBeforeItsPause(t *testing.T) {
	c, proxy := standbyCase(t)
	var originals lab.Snapshot
	before(proxy, write("source", http.MethodPost, "configmaps"), func() {
		goOnLiving(c)
		originals = c.Source.Snapshot()
	})

	c.Steps("move")

	c.ExpectMoved(originals)
}

func TestStandby_IsDroppedByARollback(t *testing.T) {
	for _, steps := range [][]string{{"rollback"}, {"pause", "rollback"}, {"pause", "copy", "reown", "patch-fields", "verify", "rollback"}} {
		t.Run(strings.Join(steps, " "), func(t *testing.T) {
			c, _ := standbyCase(t)
			originals := c.Source.Snapshot()

			c.Steps(append(steps, "rollback")...)

			c.ExpectAsFound(originals, nil)
			c.Steps("stage", "move")
			c.ExpectMoved(originals)
		})
	}
}

func TestStandby_IsNotDroppedWhereItHasLastCopies(t *testing.T) {
	c, proxy := standbyCase(t)
	copies := c.Target.Snapshot()

	lose(proxy, "source")
	c.Pivot("rollback", "--source-lost").Expect(5, "the target has the last copy")
	proxy.Hook(nil)
	c.Source.Remove("LabMachine", "c0-1")
	c.Pivot("rollback").Expect(5, "LabMachine "+c.Namespace+"/c0-1")

	c.Same("a copy was written", lab.DiffUntouched(copies, c.Target.Snapshot()))
}

func TestStandby_BlocksNoBackupAndNoOtherMove(t *testing.T) {
	c, _ := worldCase(t, twoSmallClusters)
	c.Steps("stage")
	elsewhere := c.Target.In(c.Namespace + "-other")

	onSource(c).Pivot("backup", "--to-file", c.WriteFile(nil)).Expect(0)
	c.Pivot("move", "--cluster", "c1").Expect(3, "is a copy that move "+c.Namespace+" holds")
	c.Pivot("move", "--batch=1").Expect(3, "switch over with")
	c.Pivot("pause", "--cluster", "c1", "--to-namespace", elsewhere.Namespace, otherNamespace).Expect(0)
	c.Pivot("stage").Expect(0)

	expectEqual(t, "the copies", len(c.Target.Snapshot()), 12)
}

func TestStandby_AnAccidentDoesNotReachIt(t *testing.T) {
	for name, test := range map[string]struct {
		accident func(lab.Space)
		names    string
	}{
		"a lost CA":           {func(s lab.Space) { s.Remove("Secret", "c0-ca") }, "Secret %s/c0-ca"},
		"lost infrastructure": {func(s lab.Space) { s.Remove("LabMachine", "c0-1") }, "LabMachine %s/c0-1"},
		"a Machine alone":     {func(s lab.Space) { s.RemoveAlone("Machine", "c0-1") }, "Machine %s/c0-1"},
		"a lost class":        {func(s lab.Space) { s.RemoveAlone("ClusterClass", "standard") }, "ClusterClass %s/standard"},
		"a pruned Cluster":    {func(s lab.Space) { s.Delete("Cluster", "c0") }, "Cluster %s/c0"},
		"a Cluster alone":     {func(s lab.Space) { s.RemoveAlone("Cluster", "c0") }, "Cluster %s/c0"},
		"another CA": {func(s lab.Space) {
			s.Remove("Secret", "c0-ca")
			s.Apply("issuer", anotherCA)
		}, "Secret %s/c0-ca"},
		"a new Cluster of its name": {func(s lab.Space) {
			s.RemoveAlone("Cluster", "c0")
			s.Apply("gitops", lab.ClusterSpec{Name: "c0"}.Manifest())
		}, "Cluster %s/c0"},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := standbyCase(t)
			kept := c.Target.Snapshot().Only("c0", "standard")
			test.accident(c.Source)
			c.Source.Remove("Secret", "c0-0")
			c.Source.Patch("admin", "LabCluster", "c0", "{spec: {region: south}}")
			c.Source.Patch("admin", "LabCluster", "c1", "{spec: {region: south}}")

			for range 2 {
				c.Pivot("stage").Expect(5, fmt.Sprintf(test.names, c.Namespace)+": its original on the source")
			}

			c.Same("the Cluster's copies were written", lab.DiffUntouched(kept, c.Target.Snapshot().Only("c0", "standard")))
			expectEqual(t, "the other Cluster's region", lab.Text(c.Target.Get("LabCluster", "c1"), "spec", "region"), "south")
			expectEqual(t, "status names it", strings.Contains(fmt.Sprint(statusOfStandby(c).Problems), c.Namespace+"/c0: "), true)
			if result := c.Pivot("move", "--wait=1s"); result.Code == 0 || isPaused(c.Source.Get("HelmChartProxy", "cni")) {
				t.Errorf("a switchover has begun:\n%s", result.Stderr)
			}
			expectEqual(t, "the standby is whole", len(c.Target.Snapshot().Only("c0", "standard")), len(kept))
		})
	}
}

func TestStandby_KeepsAWipedFleetUntilItIsGivenUpOrUsed(t *testing.T) {
	wiped := func(t *testing.T) (*lab.Case, lab.Snapshot, lab.Result) {
		c, originals := worldCase(t, twoSmallClusters)
		c.Steps("stage")
		c.Source.Wipe()
		return c, originals, c.Pivot("stage").Expect(5, "keeps its last whole state")
	}
	t.Run("given up", func(t *testing.T) {
		c, originals, _ := wiped(t)

		c.Pivot("stage", "--allow", "last-copy=c0").Expect(5, "/c1: its original")

		expectEqual(t, "what the standby has", fmt.Sprint(c.Target.Snapshot().Names()), fmt.Sprint(originals.Only("/c1").Names()))
	})
	t.Run("used", func(t *testing.T) {
		c, originals, stopped := wiped(t)

		follow(c, follow(c, stopped, "pivot move", "lost-original").Expect(5, "its Nodes cannot be read"), "outdated-backup").Expect(0)

		c.ExpectMoved(originals)
	})
}

func TestStandby_KeepsTheTrueCA(t *testing.T) {
	c, originals := worldCase(t, twoSmallClusters)
	c.Env = append(c.Env, "PIVOT_SELECTOR=!skip")
	c.Steps("stage")
	c.Source.Remove("Secret", "c0-ca")
	c.Source.Patch("admin", "Cluster", "c0", "{metadata: {labels: {skip: it}}}")
	c.Pivot("stage").Expect(5, "/c0-ca: its original")
	c.Source.Patch("admin", "Cluster", "c0", "{metadata: {labels: {skip: null}}}")
	c.Source.Apply("issuer", anotherCA)

	c.Pivot("rollback").Expect(5, "/c0-ca: its original")
	stopped := c.Pivot("stage").Expect(5, "/c0-ca: its original")
	follow(c, follow(c, stopped, "pivot move", "lost-original").Expect(5, "its Nodes cannot be read"), "outdated-backup").Expect(0)

	expectEqual(t, "the CA", fmt.Sprint(c.Target.Get("Secret", "c0-ca").Object["data"]), fmt.Sprint(originals["Secret/c0-ca"].Object["data"]))
}

func TestStandby_AFailoverNamesWhatItHadStoppedFollowing(t *testing.T) {
	c, _ := worldCase(t, twoSmallClusters)
	proxy := unobserved(c)
	c.Steps("stage")
	c.Source.Remove("Secret", "c0-ca")
	c.Pivot("stage").Expect(5)

	failOver(c, proxy).Expect(5, "the standby had stopped following it: Secret "+c.Namespace+"/c0-ca")
}

func TestStandby_FollowsAClusterThatLeavesOnPurpose(t *testing.T) {
	for name, leave := range map[string]func(*lab.Case){
		"torn down": func(c *lab.Case) {
			c.Source.Delete("Cluster", "c0")
			c.Source.Patch("manager", "Cluster", "c0", "{status: {phase: Deleting}}", "status")
			c.Source.Remove("LabMachine", "c0-0")
			c.Steps("stage")
			expectEqual(t, "the copies meanwhile", len(c.Target.Snapshot()), 12)
			for _, name := range c.Source.Snapshot().Only("/c0").Names() {
				kind, name, _ := strings.Cut(name, "/")
				c.Source.Remove(kind, name)
			}
		},
		"deselected": func(c *lab.Case) { c.Source.Patch("admin", "Cluster", "c0", "{metadata: {labels: {skip: it}}}") },
	} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, twoSmallClusters)
			c.Env = append(c.Env, "PIVOT_SELECTOR=!skip")
			c.Steps("stage")

			leave(c)
			c.Steps("stage")

			expectExact(c, originals.Only("/c1"))
		})
	}
}

func TestStandby_LeavesAloneACopyThatHasBeenLive(t *testing.T) {
	c, _ := worldCase(t, twoSmallClusters)
	c.Steps("stage")
	c.Target.Patch("admin", "Cluster", "c0", "{spec: {paused: false}}")
	c.Source.Patch("admin", "LabCluster", "c0", "{spec: {region: south}}")
	copies := c.Target.Snapshot()

	c.Pivot("stage").Expect(5, "its copy is or has been unpaused")
	c.Pivot("move").Expect(5, "its copy is or has been unpaused")

	c.Same("a copy was written", lab.DiffUntouched(copies, c.Target.Snapshot()))
}

func TestStandby_LeavesToThePauseWhatNoPauseStops(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) {
		c.Source.Apply("admin", "{kind: Gadget, metadata: {name: dns}, spec: {zone: a}, status: {records: 3}}", smallCluster(c))
	})

	c.Pivot("stage").Expect(0, "is not staged, because no pause is known")

	expectEqual(t, "it has a copy", c.Target.Get("Gadget", "dns") != nil, false)
	expectEqual(t, "the problems", len(statusOfStandby(c).Problems), 1)
	c.Steps("move")
	c.ExpectMoved(originals)
}

func TestStandby_AFailoverAsksForNodesAndOneCommandClearsTheOldSource(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) { mixedFleet(c) })
	proxy := unobserved(c) // Both sides are live until the old source is cleared.
	c.Steps("stage")

	refused := failOver(c, proxy).Expect(5, "the standby may be out of date", "its Nodes cannot be read")
	expectEqual(t, "the printed rollbacks", len(refused.Commands("pivot rollback")), 0)
	failOver(c, proxy, noNodes).Expect(0, "keep it away from the cloud")
	c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	c.Target.Patch("scaler", "MachineDeployment", "c0-workers", "{spec: {replicas: 5}}")
	c.Target.Patch("admin", "Cluster", "c0", "{metadata: {labels: {home: new}}}")
	c.Source.Patch("manager", "MachineDeployment", "c0-workers", "{status: {replicas: 0}}", "status")
	live := c.Target.Snapshot()

	c.Pivot("stage").Expect(3, "no standby")
	c.Pivot("rollback").Expect(3, "committed")
	c.Steps("move")

	c.Same("the live copies were written", lab.DiffUntouched(live, c.Target.Snapshot()))
	expectEqual(t, "what the source holds", fmt.Sprint(c.Source.Snapshot().Names()), "[]")
	c.Pivot("move").Expect(0, "nothing new to move")
}

func TestStandby_TheOldSourceIsPausedAndKeepsWhatTheStandbyNeverGot(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	proxy := unobserved(c)
	c.Steps("stage")
	c.Source.Machine(lab.ClusterSpec{Name: "c0", Small: true}, "c0-late", c.Source.Get("Cluster", "c0"))
	failOver(c, proxy, noNodes).Expect(0)

	c.Pivot("move").Expect(5, "/c0-late")

	expectEqual(t, "the old Cluster is paused", isPaused(c.Source.Get("Cluster", "c0")), true)
	expectEqual(t, "the late Machine is kept", c.Source.Get("Machine", "c0-late") != nil, true)
}

func TestStandby_TheOldSourceIsClearedOfMachinesThatTheTargetHasRetiredAndOfNoOtherLoss(t *testing.T) {
	for lost, code := range map[string]int{"": 0, "c0-ca": 5} {
		t.Run("lost "+lost, func(t *testing.T) {
			c, _ := worldCase(t, plainCluster)
			c.Source.Machine(lab.ClusterSpec{Name: "c0", Small: true}, "c0-old", c.Source.Get("Cluster", "c0"))
			proxy := unobserved(c)
			c.Steps("stage")
			failOver(c, proxy, noNodes).Expect(0)
			for name := range c.Target.Snapshot().Only("/c0-old") {
				c.Target.Remove(path.Dir(name), "c0-old")
			}
			if lost != "" {
				c.Target.Remove("Secret", lost)
			}

			c.Pivot("move").Expect(code, lost)

			expectEqual(t, "whether the source is empty", len(c.Source.Snapshot()) == 0, code == 0)
		})
	}
}

func TestStandby_IsFollowedByWatches(t *testing.T) {
	c, _ := worldCase(t, func(c *lab.Case) { mixedFleet(c) })
	proxy := c.Proxy()
	catchesUp := func() {
		t.Helper()
		lab.Eventually(t, func() error {
			if want, got := fmt.Sprint(c.Source.Snapshot().Names()), fmt.Sprint(c.Target.Snapshot().Names()); want != got {
				return fmt.Errorf("the standby has %s, want %s", got, want)
			}
			return nil
		})
		for since := time.Now(); !statusOfStandby(c).SyncedAt.After(since); {
			time.Sleep(time.Second)
		}
	}
	follower := c.Start("stage", "--follow")
	catchesUp()

	goOnLiving(c)
	c.Target.Remove("Secret", "c1-ca")
	catchesUp()

	var beats atomic.Int64
	proxy.Hook(func(call *lab.Call) {
		if !call.IsWatch() && !strings.HasPrefix(call.Name, "heartbeat-") {
			t.Errorf("while idle, it has sent %s %s to the %s", call.Method, call.URL.Path, call.Side)
		} else if call.IsWrite() {
			beats.Add(1)
		}
	})
	for beats.Load() == 0 {
		time.Sleep(100 * time.Millisecond)
	}
	proxy.Hook(nil)

	originals := c.Source.Snapshot()
	c.Steps("move")
	c.ExpectMoved(originals)
	follower.Result().Expect(0, "there is no standby to follow")
}

func TestStandby_AFollowerRidesOutRestarts(t *testing.T) {
	c := rig.Case(t)
	c.Env = []string{"PIVOT_RECORD_NAMESPACE=" + records(c)}
	smallCluster(c)
	follower := c.Start("stage", "--follow")
	follows := func(region string) {
		t.Helper()
		c.Source.Patch("admin", "LabCluster", "c0", "{spec: {region: "+region+"}}")
		lab.Eventually(t, func() error {
			if got := lab.Text(c.Target.Get("LabCluster", "c0"), "spec", "region"); got != region {
				return fmt.Errorf("the region is %q", got)
			}
			return nil
		})
	}
	follows("first")

	for _, side := range []*lab.Side{rig.Source, rig.Target} {
		side.StopAPI()
		lab.Must(t, side.StartAPI(t.Context()))
		follows(side.Name)
	}

	c.Steps("rollback")
	follower.Result().Expect(0, "there is no standby to follow")
	expectEqual(t, "the copies", len(c.Target.Snapshot()), 0)
}

// The garbage collector comes after the controllers, so a round may see a Machine's Secret without its owner.
func TestStandby_FollowsTheDeletionOfWhatHadOnlyAClustersLabel(t *testing.T) {
	for name, metadata := range map[string]string{
		"no owner":     "ownerReferences: null",
		"a lost owner": "ownerReferences: [{apiVersion: gone.example/v1, kind: Gone, name: gone, uid: 0-0}]",
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := worldCase(t, plainCluster)
			unobserved(c)
			c.Source.Secret("manager", "data", c.Source.Get("Machine", "c0-0"))
			c.Source.Patch("manager", "Secret", "data", "{metadata: {labels: {cluster.x-k8s.io/cluster-name: c0}}}")
			c.Steps("stage")
			c.Source.Patch("manager", "Secret", "data", "{metadata: {"+metadata+"}}")
			c.Steps("stage")
			c.Source.Delete("Secret", "data")

			c.Steps("stage")

			expectEqual(t, "what the standby has", fmt.Sprint(c.Target.Snapshot().Names()), fmt.Sprint(c.Source.Snapshot().Names()))
		})
	}
}
