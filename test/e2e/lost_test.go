package e2e

import (
	"net/http"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func verifiedCase(t *testing.T) (*lab.Case, *lab.Proxy, lab.Snapshot) {
	t.Helper()
	c := parallelCase(t)
	smallCluster(c)
	proxy, originals := c.Proxy(), c.Source.Snapshot()
	verified(c)
	return c, proxy, originals
}

func TestLost_EachWayOutRefusesWithoutProof(t *testing.T) {
	c, _, _ := verifiedCase(t)
	source, target := c.Source.Snapshot(), c.Target.Snapshot()

	c.Pivot("unpause", "--source-lost").Expect(3, "still answers")
	c.Pivot("rollback", "--source-lost").Expect(3, "still answers")
	c.Pivot("rollback", "--target-lost").Expect(3, "still answers")
	c.Pivot("unpause", "--source-lost", "--kubeconfig", closedKubeconfig(c)).Expect(3, "its source was at")
	c.Pivot("rollback", "--target-lost", "--to-kubeconfig", rig.Source.Kubeconfig).Expect(3, "its target was at")

	c.Same("a side was written", lab.DiffUntouched(source, c.Source.Snapshot())+lab.DiffUntouched(target, c.Target.Snapshot()))
}

func TestLost_TargetTakesOverAndTheSourceComesBack(t *testing.T) {
	c, proxy, originals := verifiedCase(t)
	lose(proxy, "source")

	c.Pivot("unpause", "--source-lost").Expect(0, "Moved 1 Cluster")

	c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	c.Target.Patch("manager", "LabMachine", "c0-0", "{spec: {size: resized}}")
	live := c.Target.Snapshot()
	proxy.Hook(nil)
	c.Pivot("rollback").Expect(3, "it is committed")
	c.Source.Patch("someone", "LabCluster", "c0", "{spec: {region: south}}")
	c.Pivot("move").Expect(5, "was written after the target took over")
	c.Pivot("move", "--allow", "live-copy").Expect(0)
	c.ExpectAsFound(nil, live)
}

func TestLost_NoTakeoverWithoutAPass(t *testing.T) {
	c, proxy, _ := verifiedCase(t)
	c.Source.Machine(lab.ClusterSpec{Name: "c0", Small: true}, "c0-late", c.Source.Get("Cluster", "c0"))
	killAt(c, proxy, write("target", http.MethodPost, "labmachines"), false, "release")
	lose(proxy, "source")

	c.Pivot("unpause", "--source-lost").Expect(3, "no pass from the step verify")
}

func TestLost_TargetIsClearedAlone(t *testing.T) {
	c, proxy, originals := verifiedCase(t)
	lose(proxy, "source")

	c.Pivot("rollback", "--source-lost").Expect(0)

	expectEqual(t, "the number of copies", len(c.Target.Snapshot()), 0)
	proxy.Hook(nil)
	c.Pivot("release").Expect(3, "the step rollback has not finished")
	c.Steps("rollback")
	c.ExpectAsFound(originals, nil)
}

func TestLost_SourceIsLostAfterTheCommit(t *testing.T) {
	c, proxy, originals := verifiedCase(t)
	killAt(c, proxy, write("source", http.MethodDelete, "machines"), true, "release")
	lose(proxy, "source")

	c.Pivot("rollback", "--source-lost").Expect(3, "unpause --source-lost")
	c.Pivot("unpause", "--source-lost").Expect(0)

	proxy.Hook(nil)
	c.Steps("move")
	c.ExpectMoved(originals)
}

func TestLost_SourceIsFreedAlone(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	proxy, originals, elsewhere := c.Proxy(), c.Source.Snapshot(), c.Target.In(c.Namespace+"-new")
	c.Env = []string{"PIVOT_TO_NAMESPACE=" + elsewhere.Namespace, "PIVOT_ALLOW=other-namespace"}
	verified(c)
	c.Env = nil
	lose(proxy, "target")
	c.Pivot("rollback", "--wait=1s").Expect(75, "--target-lost")

	c.Pivot("rollback", "--target-lost").Expect(0, "when the target answers again")

	c.Same("the source is not as found", lab.DiffKept(originals, c.Source.Snapshot()))
	proxy.Hook(nil)
	c.Pivot("move").Expect(3, "its copies are still there")
	c.Steps("rollback")
	expectEqual(t, "the number of copies", len(elsewhere.Snapshot()), 0)
	c.Steps("move")
	c.ExpectMoved(originals)
}

// The operator of the takeover cannot reach the source, and that of the rollback can.
func TestRace_TakeoverAgainstRollback(t *testing.T) {
	savesMirror := write("target", http.MethodPut, "configmaps")
	t.Run("the rollback revokes the mirror first", func(t *testing.T) {
		c, proxy, originals := verifiedCase(t)
		resume := holdAt(c, proxy, func(call *lab.Call) bool {
			if call.Side == "source" {
				call.Answer(http.StatusBadGateway, "")
			}
			return savesMirror(call)
		}, false, "unpause", "--source-lost")
		c.Pivot(direct("rollback")...).Expect(0)

		resume().Expect(75, "another process changed the move's record")

		c.Pivot("unpause", "--source-lost").Expect(3)
		c.ExpectAsFound(originals, nil)
	})
	t.Run("the takeover takes the mirror first", func(t *testing.T) {
		c, proxy, originals := verifiedCase(t)
		lose(proxy, "source")
		returned := *c
		resume := holdAt(&returned, returned.Proxy(), savesMirror, false, "rollback")
		c.Pivot("unpause", "--source-lost").Expect(0)

		resume().Expect(3, "it is committed")

		returned.Steps("move")
		c.ExpectMoved(originals)
	})
}

func TestRollback_StopsForACopyThatHasBeenLive(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	originals := c.Source.Snapshot()
	verified(c)
	c.Target.Patch("someone", "Cluster", "c0", "{spec: {paused: false}}")
	c.Pivot("rollback").Expect(5, "is or has been unpaused")
	c.Steps("copy")
	c.Pivot("rollback").Expect(5, "is or has been unpaused")
	expectEqual(t, "the original's pause", isPaused(c.Source.Get("Cluster", "c0")), true)

	c.Pivot("rollback", "--allow", "live-copy").Expect(0)

	c.ExpectAsFound(originals, nil)
}
