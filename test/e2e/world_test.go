package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// The tests named TestWorld_ change a cluster under a move.

// worldCase has a record namespace of its own, which a test may lose or restore.
func worldCase(t *testing.T, arrange func(*lab.Case)) (*lab.Case, lab.Snapshot) {
	t.Helper()
	c := parallelCase(t)
	c.Env = []string{"PIVOT_RECORD_NAMESPACE=" + records(c)}
	arrange(c)
	return c, c.Source.Snapshot()
}

func records(c *lab.Case) string { return c.Namespace + "-record" }

// unobserved is a proxy for a test that itself makes two drivers.
func unobserved(c *lab.Case) *lab.Proxy {
	return c.ProxyWith(func(_ *lab.Side, _ *lab.Call, forward func()) { forward() })
}

// follow runs the one printed command that has the texts.
func follow(c *lab.Case, result lab.Result, texts ...string) lab.Result {
	c.T.Helper()
	commands := result.Commands(texts...)
	if len(commands) != 1 {
		c.T.Fatalf("%d commands have %q:\n%s%s", len(commands), texts, result.Stdout, result.Stderr)
	}
	return c.Shell(commands[0])
}

// prune deletes a namespace's objects as a GitOps tool does.
func prune(space lab.Space) {
	for _, o := range space.Snapshot() {
		space.Delete(o.GetKind(), o.GetName())
	}
}

func expectPaused(t *testing.T, space lab.Space, cluster string, paused bool) {
	t.Helper()
	expectEqual(t, "the pause of "+cluster+" on the "+space.Side.Name, isPaused(space.Get("Cluster", cluster)), paused)
}

var thirdSide = sync.OnceValues(func() (*lab.Side, error) {
	side, err := rig.BareSide(context.Background(), "third")
	if err != nil {
		return nil, err
	}
	return side, rig.InstallClusterAPI(context.Background(), side)
})

func third(c *lab.Case) lab.Space {
	side, err := thirdSide()
	lab.Must(c.T, err)
	return lab.Space{T: c.T, Side: side, Namespace: c.Namespace}
}

func TestWorld_TheSourceIsPruned(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(lab.Space){
		"all objects":        prune,
		"the namespace":      func(source lab.Space) { source.Wipe() },
		"the CA":             func(source lab.Space) { source.Delete("Secret", "c0-ca") },
		"a shared Secret":    func(source lab.Space) { source.Delete("Secret", "shared") },
		"a class's template": func(source lab.Space) { source.Delete("LabClusterTemplate", "standard") },
		"a machine, which comes back bare": func(source lab.Space) {
			source.Remove("LabMachine", "c0-0")
			source.Apply("gitops", "{kind: LabMachine, metadata: {name: c0-0}, spec: {size: large}}")
		},
	} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, classAndSharedSecret)
			verified(c)
			lose(c.Source)
			copies := c.Target.Snapshot()

			c.Pivot("release").Expect(5, "its original on the source")
			c.Pivot("rollback").Expect(5, "the target has the last copy")
			stopped := c.Pivot("move").Expect(5, "every copy is kept", "Ways on")

			c.Same("a copy was written", lab.DiffUntouched(copies, c.Target.Snapshot()))
			if cluster := c.Source.Get("Cluster", "c0"); cluster != nil && !isPaused(cluster) {
				t.Error("the source was woken")
			}
			follow(c, stopped, "lost-original").Expect(0, "Moved 1 Cluster")
			c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
			expectEqual(t, "the source's Clusters", len(c.Source.List("Cluster", "")), 0)
		})
	}
}

func TestWorld_TheLastCopiesCanBeGivenUp(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	verified(c)
	prune(c.Source)
	// --allow on a move does not extend to its automatic rollback.
	c.Pivot("move", "--allow", "last-copy").Expect(5, "every copy is kept")

	follow(c, c.Pivot("move").Expect(5), "rollback", "last-copy").Expect(0, "is given up", "stays paused on the source")

	expectEqual(t, "the number of copies", len(c.Target.Snapshot()), 0)
	expectPaused(t, c.Source, "c0", true)
	expectPhase(t, c, "rolled-back")
}

func TestWorld_ASourceThatIsBrokenBeforeAnyCopyIsNotWoken(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	c.Steps("pause")
	whole := c.Source.Backup()
	c.Source.Delete("Secret", "c0-ca")

	c.Pivot("move").Expect(5, "/c0-ca: its original on the source is gone")
	c.Pivot("rollback").Expect(5, "/c0-ca", "--allow stay-paused")

	expectPaused(t, c.Source, "c0", true)
	whole.Restore()
	c.Steps("rollback")
	c.ExpectAsFound(originals, nil)
}

func TestWorld_TheSourceIsPrunedWhileTheCopiesAreMarked(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	verified(c)
	before(c.Proxy(), write("target", http.MethodPatch, "secrets"), func() { c.Source.Delete("Secret", "c0-ca") })

	c.Pivot("rollback").Expect(5, "/c0-ca: its original on the source is gone")

	expectEqual(t, "the number of copies", len(c.Target.Snapshot()), 6)
}

func TestWorld_TheCopyIsUnpausedDuringARollback(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	verified(c)
	before(c.Proxy(), reaches("rolling-back"), func() { c.Target.Patch("someone", "Cluster", "c0", "{spec: {paused: false}}") })

	c.Pivot("rollback").Expect(5, "is or has been unpaused")

	expectEqual(t, "the number of copies", len(c.Target.Snapshot()), 6)
	expectPaused(t, c.Source, "c0", true)
}

func TestWorld_TheTargetLosesObjectsAfterRelease(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		lose func(lab.Space)
		text string
	}{
		"the CA":          {func(target lab.Space) { target.Delete("Secret", "c0-ca") }, "/c0-ca: its copy on the target is gone"},
		"a shared Secret": {func(target lab.Space) { target.Delete("Secret", "shared") }, "/shared: its copy on the target is gone"},
		"a machine":       {func(target lab.Space) { target.Delete("LabMachine", "c0-0") }, "/c0-0: its copy on the target is being deleted"},
		"everything":      {func(target lab.Space) { target.Wipe() }, "/c0: its copy on the target is gone"},
	} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, classAndSharedSecret)
			var whole *lab.Backup
			before(c.Proxy(), reaches("released"), func() {
				whole = c.Target.Backup()
				test.lose(c.Target)
			})

			c.Pivot("move").Expect(5, test.text)
			c.Pivot("unpause").Expect(5, test.text)

			if c.Target.Get("Cluster", "c0") == nil {
				c.Pivot("unpause", "--allow", "stay-paused").Expect(0, "It has woken 0 Clusters")
				return
			}
			expectPaused(t, c.Target, "c0", true)
			whole.Restore()
			c.Steps("move")
			expectMovedButShared(c, originals)
		})
	}
}

func TestWorld_AnIncompleteClusterHoldsBackOnlyItselfAndCanBeLeftPaused(t *testing.T) {
	c, _ := worldCase(t, func(c *lab.Case) { c.Source.Fleet(2, 1) })
	before(c.Proxy(), reaches("released"), func() { c.Target.Delete("Secret", "c0-etcd") })

	closed := follow(c, c.Pivot("move").Expect(5, "/c0-etcd"), "stay-paused").Expect(0, "It has woken 1 Cluster, and not 1")

	expectPaused(t, c.Target, "c0", true)
	expectPaused(t, c.Target, "c1", false)
	if left := fmt.Sprint(c.Target.Snapshot()); strings.Contains(left, "capi-pivot") {
		t.Errorf("the move has left a mark: %s", left)
	}
	kubectl, err := lab.Program(t.Context(), "kubectl", "kubernetes-client")
	lab.Must(t, err)
	for _, command := range closed.Commands("kubectl") {
		c.Shell(kubectl + strings.TrimPrefix(command, "kubectl")).Expect(0)
	}
	expectPaused(t, c.Target, "c0", false)
	expectEqual(t, "the health check's pause", isPaused(c.Target.Get("MachineHealthCheck", "c0")), false)
}

func TestWorld_TheTargetLosesObjectsDuringRelease(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(lab.Space){
		"the CA":     func(target lab.Space) { target.Delete("Secret", "c0-ca") },
		"a prune":    prune,
		"everything": func(target lab.Space) { target.Wipe() },
	} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, plainCluster)
			before(c.Proxy(), write("source", http.MethodPatch, "labmachines"), func() { lose(c.Target) })

			c.Steps("move")

			c.ExpectMoved(originals)
		})
	}
}

func TestWorld_ARestoreOrATakeoverWakesNothingIncomplete(t *testing.T) {
	t.Parallel()
	t.Run("restore", func(t *testing.T) {
		c, originals := worldCase(t, plainCluster)
		file := c.WriteFile(nil)
		onSource(c).Pivot("backup", "--to-file", file).Expect(0)
		restored := onTarget(c).Pivot("restore", "--from-file", file).Expect(0)
		c.Target.Delete("Secret", "c0-ca")

		stopped := follow(c, restored, "unpause").Expect(5, "/c0-ca")

		expectPaused(t, c.Target, "c0", true)
		mend := strings.Replace(stopped.Commands("pivot restore")[0], "BACKUP_FILE", file, 1)
		unread := follow(c, c.Shell(mend).Expect(0), "unpause").Expect(5, "Nodes cannot be read")
		follow(c, unread, "outdated-backup").Expect(0)
		c.Same("the restored objects differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	})
	t.Run("takeover", func(t *testing.T) {
		c, originals := worldCase(t, plainCluster)
		proxy := c.Proxy()
		verified(c)
		c.Target.Delete("Secret", "c0-ca")
		lose(proxy, "source")

		c.Pivot("unpause", "--source-lost").Expect(5, "/c0-ca")

		proxy.Hook(nil)
		c.Steps("move")
		c.ExpectMoved(originals)
	})
}

func TestWorld_TheClusterIsCreatedOnTheTargetMeanwhile(t *testing.T) {
	t.Parallel()
	t.Run("before the pause", func(t *testing.T) {
		c, originals := worldCase(t, plainCluster)
		before(unobserved(c), write("target", http.MethodPost, "clusters"), func() { createNamesake(c, "c0") })

		c.Pivot("move").Expect(5, "/c0 appeared on the target")

		c.Same("the source was written", lab.DiffUntouched(originals, c.Source.Snapshot()))
		expectPaused(t, c.Target, "c0", false)
	})
	t.Run("during the pause", func(t *testing.T) {
		c, originals := worldCase(t, plainCluster)
		before(unobserved(c), write("target", http.MethodPost, "clusters"), func() { createNamesake(c, "c0") })
		c.Steps("pause")

		c.Pivot("move").Expect(5, "/c0: the target has a live one of this name")
		c.Pivot("rollback").Expect(5, "/c0: the target has a live one of this name")

		expectPaused(t, c.Source, "c0", true)
		c.Target.Delete("Cluster", "c0")
		c.Steps("rollback")
		c.ExpectAsFound(originals, nil)
	})
	t.Run("as soon as the rollback has deleted the copy", func(t *testing.T) {
		c, _ := worldCase(t, plainCluster)
		verified(c)
		last := nth(2, write("target", http.MethodPatch, "clusters"))
		unobserved(c).Hook(func(call *lab.Call) {
			if last(call) {
				call.Forward()
				createNamesake(c, "c0")
			}
		})

		c.Pivot("rollback").Expect(5, "the target has a live one")

		expectPaused(t, c.Source, "c0", true)
	})
}

func TestWorld_ALiveCopyIsKeptWhereItsOriginalIsGone(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	verified(c)
	c.Source.Patch("someone", "LabCluster", "c0", "{metadata: {ownerReferences: null}}")
	c.Source.Remove("Cluster", "c0")
	c.Target.Patch("someone", "Cluster", "c0", "{spec: {paused: false}}")
	c.Target.Patch("someone", "LabCluster", "c0", "{spec: {region: south}}")

	follow(c, c.Pivot("move", "--allow", "lost-original=c0").Expect(5, "its copy differs"), "pivot move").Expect(0)

	expectEqual(t, "the live change", lab.Text(c.Target.Get("LabCluster", "c0"), "spec", "region"), "south")
	expectEqual(t, "the number of copies", len(c.Target.Snapshot()), len(originals))
}

func TestWorld_ALiveCopyIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	for name, committed := range map[string]bool{"before the commit": false, "after the commit": true} {
		t.Run(name, func(t *testing.T) {
			c, _ := worldCase(t, func(c *lab.Case) { c.Source.Fleet(1, 2) })
			verified(c)
			if committed {
				killAt(c, c.Proxy(), write("source", http.MethodPatch, "machines"), false, "release")
			}
			c.Target.Patch("someone", "Cluster", "c0", "{spec: {paused: false}}")
			c.Target.Patch("someone", "MachineDeployment", "c0-workers", "{spec: {replicas: 7}}")
			if committed { // The move must notice the unpausing even after the Cluster is paused again.
				c.Target.Patch("someone", "Cluster", "c0", "{spec: {paused: true}}")
			}
			live := c.Target.Snapshot().Without("HealthCheck")

			stopped := c.Pivot("move").Expect(5, "/c0-workers: its copy differs")

			c.Same("the live copy was written", lab.DiffUntouched(live, c.Target.Snapshot().Without("HealthCheck")))
			expectPaused(t, c.Source, "c0", true)
			follow(c, stopped, "pivot move", "live-copy").Expect(0)
			expectEqual(t, "the replicas", lab.Text(c.Target.Get("MachineDeployment", "c0-workers"), "spec", "replicas"), "7")
			expectEqual(t, "what the source holds", len(c.Source.Snapshot()), 0)
		})
	}
}

func TestWorld_TwoMovesInOppositeDirectionsKeepACopy(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) { c.Source.Class("gitops", "spare", "") })
	c.Target.Create().Class("gitops", "spare", "")
	back := *c
	back.Kubeconfig, back.ToKubeconfig = c.ToKubeconfig, c.Kubeconfig
	verified(c)
	verified(&back)
	resume := holdAt(c, c.Proxy(), write("source", http.MethodDelete, "kubeadmcontrolplanetemplates"), false, "release", "--concurrency=1")

	back.Pivot("release").Expect(0, "the original stays on the source")
	resume().Expect(0)

	expectEqual(t, "what the target has", fmt.Sprint(c.Target.Snapshot().Names()), fmt.Sprint(originals.Names()))
}
