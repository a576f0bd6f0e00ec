package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// backupAt runs a move, and backs a side up with its records just before a request.
func backupAt(c *lab.Case, side lab.Space, at matcher) *lab.Backup {
	var backup *lab.Backup
	before(c.Proxy(), at, func() { backup = side.Backup(records(c)) })
	c.Steps("move")
	return backup
}

func TestWorld_TheSourceIsRestoredAfterTheMove(t *testing.T) {
	t.Parallel()
	for name, at := range map[string]matcher{
		"to paused":    nth(4, write("source", http.MethodPut, "configmaps")),
		"to pausing":   reaches("paused"),
		"to verified":  reaches("committed"),
		"to committed": write("source", http.MethodPatch, "labmachines"),
	} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, plainCluster)
			backupAt(c, c.Source, at).Restore()

			refused := c.Pivot("rollback").Expect(3, "the mirror on the target says that it is done")

			expectPaused(t, c.Source, "c0", true)
			follow(c, refused, "pivot move").Expect(0)
			c.ExpectMoved(originals)
		})
	}
}

func TestWorld_ARollbackNeedsTheTargetEvenBeforeAnyCopy(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	c.Steps("pause")

	asked := onSource(c).Pivot("rollback").Expect(4, "name the target")

	c.Shell(strings.Replace(asked.Commands("rollback")[0], "TARGET_KUBECONFIG", c.ToKubeconfig, 1)).Expect(0)
	c.ExpectAsFound(originals, nil)
}

func TestWorld_TheSourceIsRestoredAfterTheCommit(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	verified(c)
	backup := c.Source.Backup(records(c))
	c.Steps("release")
	backup.Restore()

	c.Pivot("rollback").Expect(3, "it is committed")

	c.Steps("release")
	backup = c.Source.In(records(c)).Backup()
	c.Steps("move")
	backup.Restore()
	c.Steps("move")
	c.ExpectMoved(originals)
}

func TestWorld_TheTargetIsRestoredAfterTheMove(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	backupAt(c, c.Target, write("source", http.MethodPatch, "labmachines")).Restore()

	c.Pivot("rollback").Expect(3)
	c.Pivot("move").Expect(0, "Moved 1 Cluster")

	c.ExpectMoved(originals)
}

func TestWorld_TheRecordIsLost(t *testing.T) {
	t.Parallel()
	classAndAddon := func(c *lab.Case) {
		c.Source.Class("gitops", "standard", "")
		c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Class: "standard"})
		c.Source.Addon("cni", "c0")
	}
	for _, lost := range []string{"record", "mirror", "record and mirror"} {
		for _, command := range [][]string{{"move"}, {"rollback"}, {"rollback", "--namespace=", "--name"}} {
			t.Run(lost+" then "+strings.Join(command, " "), func(t *testing.T) {
				c, originals := worldCase(t, classAndAddon)
				verified(c)
				if strings.Contains(lost, "record") {
					c.Source.In(records(c)).Wipe()
				}
				if strings.Contains(lost, "mirror") {
					c.Target.In(records(c)).Wipe()
				}
				args := command
				if len(args) > 1 {
					args = append(args[:3:3], c.Namespace)
				}

				c.Pivot(args...).Expect(0)

				if command[0] == "move" {
					c.ExpectMoved(originals)
				} else {
					c.ExpectAsFound(originals, nil)
				}
			})
		}
	}
}

func TestWorld_BothRecordsAreLostAfterTheCommit(t *testing.T) {
	t.Parallel()
	for name, at := range map[string]matcher{"in release": write("source", http.MethodDelete, "machines"), "after release": reaches("released")} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, func(c *lab.Case) { c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true}) })
			killAt(c, c.Proxy(), at, false, "move")
			c.Source.In(records(c)).Wipe()
			c.Target.In(records(c)).Wipe()

			if name == "in release" {
				c.Pivot("rollback").Expect(3, "it is committed")
				c.Pivot("move").Expect(0, "recovered from its holds")
			} else {
				c.Pivot("rollback").Expect(5, "the target has the last copy")
				follow(c, c.Pivot("move").Expect(5), "lost-original").Expect(0)
			}

			c.ExpectMoved(originals)
		})
	}
}

func TestWorld_ALostRecordIsNotRecoveredTowardsAWrongTarget(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	killAt(c, c.Proxy(), write("source", http.MethodDelete, "machines"), true, "move")
	c.Source.In(records(c)).Wipe()
	left := c.Source.Snapshot()

	c.Pivot("rollback", "--to-kubeconfig", rig.Source.Kubeconfig).Expect(3, "are the same cluster")
	c.Pivot("move", "--to-kubeconfig", third(c).Side.Kubeconfig).Expect(5, "this target has none of its copies")

	c.Same("the source was written", lab.DiffUntouched(left, c.Source.Snapshot()))
}

func TestWorld_AWaveFindsABatchThatHasLostItsRecord(t *testing.T) {
	t.Parallel()
	for name, mirrorToo := range map[string]bool{"by its mirror": false, "by its holds": true} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, func(c *lab.Case) {
				for _, name := range []string{"aa", "bb"} {
					c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true})
				}
			})
			proxy := c.Proxy()
			lose := func() {
				c.Source.In(records(c)).Wipe()
				if mirrorToo {
					c.Target.In(records(c)).Wipe()
				}
			}
			killAt(c, proxy, reaches("verified"), true, "move", "--batch", "1")
			lose()
			c.Pivot("rollback").Expect(0, "Rolled back 1 open batch")
			c.ExpectAsFound(originals, nil)
			killAt(c, proxy, write("source", http.MethodDelete, "machines"), true, "move", "--batch", "1")
			lose()
			c.Pivot("move").Expect(3, "a wave of this selection has left it")

			c.Pivot("move", "--batch", "2").Expect(0, "2 Clusters moved")

			c.ExpectMoved(originals)
		})
	}
}

func TestWorld_ARestoreHasLostItsRecord(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) { c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true}) })
	file, target := c.WriteFile(nil), onTarget(c)
	onSource(c).Pivot("backup", "--to-file", file).Expect(0)
	restored := target.Pivot("restore", "--from-file", file).Expect(0)
	c.Target.In(records(c)).Wipe()
	follow(c, restored, "rollback").Expect(0)
	c.ExpectAsFound(originals, nil)
	target.Pivot("restore", "--from-file", file).Expect(0)
	c.Target.In(records(c)).Wipe()

	target.Pivot("move", "--from-file", file, noNodes).Expect(0)

	c.Same("the restored objects differ", lab.DiffMoved(originals, c.Target.Snapshot()))
}

func TestWorld_DoneIsSaidOnlyOfThisSelectionAndTarget(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{"move": nil, "wave": {"--batch", "1"}, "named Cluster": {"--cluster", "c0"}} {
		t.Run(name, func(t *testing.T) {
			c, _ := worldCase(t, plainCluster)
			move, elsewhere := append([]string{"move"}, args...), []string{"--to-kubeconfig", third(c).Side.Kubeconfig}
			c.Pivot(append(move, elsewhere...)...).Expect(0)

			c.Pivot(move...).Expect(3, "which is not this target")

			c.Pivot(append(move, elsewhere...)...).Expect(0)
		})
	}
	t.Run("another selection under the name", func(t *testing.T) {
		c, _ := worldCase(t, plainCluster)
		c.Pivot("move", "--name", "tonight", "--cluster", "c0").Expect(0)
		c.Pivot("move", "--name", "tonight", "--cluster", "typo").Expect(3, "no Cluster of that name")
		c.Pivot("move", "--name", "tonight").Expect(0, "nothing new")
		c.Target.Wipe(records(c))
		c.Pivot("move", "--name", "tonight").Expect(3, "which no longer has it")
	})
}

func TestWorld_ALostTargetReturnsAfterAMoveElsewhere(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ first, second []string }{
		"under the same name": {},
		"under another name":  {second: []string{"--cluster", "c0"}},
		"in a wave":           {[]string{"--batch", "1"}, []string{"--batch", "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, plainCluster)
			proxy, elsewhere := c.Proxy(), third(c)
			killAt(c, proxy, reaches("verified"), true, append([]string{"move"}, test.first...)...)
			lose(proxy, "target")
			c.Pivot("rollback", "--target-lost").Expect(0)
			c.Pivot(append([]string{"move", "--to-kubeconfig", elsewhere.Side.Kubeconfig}, test.second...)...).Expect(0)
			proxy.Hook(nil)

			c.Steps("rollback")

			c.ExpectAsFound(nil, nil)
			c.Same("the moved objects differ", lab.DiffMoved(originals, elsewhere.Snapshot()))
		})
	}
	t.Run("but the Cluster was deleted, not moved", func(t *testing.T) {
		c, _ := worldCase(t, plainCluster)
		proxy := c.Proxy()
		verified(c)
		lose(proxy, "target")
		c.Pivot("rollback", "--target-lost").Expect(0)
		c.Source.Wipe()
		proxy.Hook(nil)

		follow(c, c.Pivot("rollback").Expect(5, "the target has the last copy"), "last-copy").Expect(0)

		c.ExpectAsFound(nil, nil)
	})
}

func TestWorld_BothSidesWereWokenBlindly(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	proxy := unobserved(c)
	verified(c)
	lose(proxy, "target")
	c.Pivot("rollback", "--target-lost").Expect(0)
	lose(proxy, "source")
	c.Pivot("unpause", "--source-lost").Expect(0)
	proxy.Hook(nil)

	follow(c, c.Pivot("rollback").Expect(5, "both drive its Clusters"), "live-copy").Expect(0)

	c.ExpectMoved(originals)
}

func TestWorld_PrintedCommandsRunAsPrinted(t *testing.T) {
	t.Parallel()
	longest := func(c *lab.Case) string { return fmt.Sprintf("%.63s", c.Namespace+strings.Repeat("x", 63)) }
	t.Run("a move", func(t *testing.T) {
		c, originals := worldCase(t, plainCluster)
		c.Env = append(c.Env, "PIVOT_NAME="+longest(c), "PIVOT_SELECTOR=tier notin (a, b)")
		paused := follow(c, c.Pivot("copy").Expect(3), "pivot pause").Expect(0)
		follow(c, c.Pivot("verify").Expect(3), "pivot copy").Expect(0)
		follow(c, paused, "rollback").Expect(0)
		c.Steps("pause", "copy")

		status := onSource(c).Pivot("status").Expect(0, "--to-kubeconfig TARGET_KUBECONFIG")
		mirror := c.Pivot("status", "--kubeconfig", c.ToKubeconfig, "--to-kubeconfig=").Expect(0)
		c.Shell(strings.Replace(mirror.Commands()[0], "SOURCE_KUBECONFIG", c.Kubeconfig, 1)).Expect(0, "copied")
		c.Shell(strings.Replace(status.Commands("rollback")[0], "TARGET_KUBECONFIG", c.ToKubeconfig, 1)).Expect(0)
		c.Steps("pause")
		follow(c, c.Pivot("move", "--name", "other").Expect(3, "holds it"), "pivot move").Expect(0)
		c.ExpectMoved(originals)
	})
	t.Run("a backup and its restore", func(t *testing.T) {
		c, originals := worldCase(t, plainCluster)
		c.Env = append(c.Env, "PIVOT_NAME="+longest(c))
		file, proxy := c.WriteFile(nil), unobserved(c)
		killAt(onSource(c), proxy, write("source", http.MethodPatch, "clusters"), true, "backup", "--to-file", file)
		follow(c, c.Pivot("status", "--name=").Expect(0), "rollback", longest(c)).Expect(0)
		c.ExpectAsFound(originals, nil)
		onSource(c).Pivot("backup", "--to-file", file).Expect(0)
		onTarget(c).Pivot("restore", "--from-file", file).Expect(0)

		unread := follow(c, c.Pivot("status", "--name=", "--kubeconfig", c.ToKubeconfig, "--to-kubeconfig=").Expect(0), "unpause", longest(c)).Expect(5, "Nodes cannot be read")
		follow(c, unread, "outdated-backup").Expect(0)

		c.Same("the restored objects differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	})
	t.Run("a lost side", func(t *testing.T) {
		c, originals := worldCase(t, plainCluster)
		c.Env = append(c.Env, "PIVOT_NAME="+longest(c))
		proxy := c.Proxy()
		verified(c)
		lose(proxy, "target")
		freed := follow(c, c.Pivot("rollback", "--wait=1s").Expect(75), "--target-lost").Expect(0)
		proxy.Hook(nil)
		expectEqual(t, "the way to clear it", fmt.Sprint(c.Pivot("move").Expect(3).Commands()), fmt.Sprint(freed.Commands()))
		follow(c, freed).Expect(0)
		verified(c)
		lose(proxy, "source")
		follow(c, c.Pivot("unpause", "--source-lost", "--name", "typo").Expect(3), "status").Expect(0, longest(c))
		taken := c.Pivot("unpause", "--source-lost").Expect(0)
		proxy.Hook(nil)
		follow(c, taken, "pivot move").Expect(0)
		c.ExpectMoved(originals)
	})
	t.Run("a wave", func(t *testing.T) {
		c, originals := worldCase(t, plainCluster)
		c.Env = append(c.Env, "PIVOT_NAME="+longest(c), "PIVOT_ALL=true")
		follow(c, c.Pivot("move-part", "--part", "first").Expect(3), "pivot plan").Expect(0)
		killAt(c, c.Proxy(), reaches("verified"), true, "move-part", "--part", "first")
		follow(c, c.Pivot("move").Expect(3, "has left it verified"), "pivot move").Expect(0)
		c.ExpectMoved(originals)
	})
}
