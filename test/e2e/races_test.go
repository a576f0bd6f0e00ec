package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestRace_TwoMoversAtOnce(t *testing.T) {
	for round := range 3 {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			c := parallelCase(t)
			originals := mixedFleet(c)
			c.Proxy()

			first, second := c.Start("move"), c.Start("move")

			first.Result().Expect(0)
			second.Result().Expect(0)
			c.ExpectMoved(originals)
		})
	}
}

func TestRace_ALiveStepHoldsTheMove(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	originals := c.Source.Snapshot()
	resume := holdAt(c, c.Proxy(), write("target", http.MethodPost, "machines"), false, "move", shortLease)

	c.Pivot("rollback", shortLease).Expect(75, "a running step")

	resume().Expect(0)
	c.ExpectMoved(originals)
}

func TestRace_AFrozenStepWakesAfterItsSuccessor(t *testing.T) {
	for name, at := range map[string]matcher{
		"pausing":          write("source", http.MethodPatch, "clusters"),
		"creating":         write("target", http.MethodPost, "machines"),
		"restoring fields": write("target", http.MethodPatch, "clusters"),
	} {
		for _, successor := range []string{"move", "rollback"} {
			t.Run(name+" then "+successor, func(t *testing.T) {
				c := parallelCase(t)
				smallCluster(c)
				originals := c.Source.Snapshot()
				resume := holdAt(c, c.Proxy(), at, true, "move")
				c.Pivot(direct(successor)...).Expect(0)

				resume().Expect(75)

				if successor == "move" {
					c.ExpectMoved(originals)
					return
				}
				c.Steps("rollback") // The held request had passed the Lease check, and landed after the first rollback.
				c.ExpectAsFound(originals, nil)
			})
		}
	}
}

func TestRace_AFrozenDeleteSparesANamesake(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	originals := c.Source.Snapshot()
	c.Steps(untilVerified...)
	resume := holdAt(c, c.Proxy(), write("target", http.MethodDelete, "labmachines"), true, "rollback")
	c.Pivot(direct("rollback")...).Expect(0)
	c.Pivot(direct("move")...).Expect(0)

	resume().Expect(75)

	c.ExpectMoved(originals)
}

func TestRace_ReleaseAgainstRollback(t *testing.T) {
	for name, test := range map[string]struct {
		frozen, winner, side string
	}{
		"release is late for the mirror":  {"release", "rollback", "target"},
		"release is late for the record":  {"release", "rollback", "source"},
		"rollback is late for the record": {"rollback", "release", "source"},
	} {
		t.Run(name, func(t *testing.T) {
			c := parallelCase(t)
			smallCluster(c)
			originals := c.Source.Snapshot()
			c.Steps(untilVerified...)
			resume := holdAt(c, c.Proxy(), write(test.side, http.MethodPut, "configmaps"), true, test.frozen)
			c.Pivot(direct(test.winner)...).Expect(0)

			resume().Expect(75) // It has lost both its Lease and the compare-and-swap, and either is a temporary failure.

			expectOutcome(c, originals, test.winner == "release")
		})
	}
	t.Run("both at once", func(t *testing.T) {
		c := parallelCase(t)
		smallCluster(c)
		originals := c.Source.Snapshot()
		c.Steps(untilVerified...)
		c.Proxy()
		release, rollback := c.Start("release"), c.Start("rollback")
		released := release.Result().Code == 0
		winner, loser := rollback, release
		if released {
			winner, loser = release, rollback
		}
		winner.Result().Expect(0)
		loser.Result().Expect(3)
		expectOutcome(c, originals, released)
	})
}

func expectOutcome(c *lab.Case, originals lab.Snapshot, committed bool) {
	c.T.Helper()
	if committed {
		c.Steps("unpause")
		c.ExpectMoved(originals)
	} else {
		c.ExpectAsFound(originals, nil)
	}
}

func TestRace_TwoMovesSelectOneCluster(t *testing.T) {
	c := parallelCase(t)
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Labels: "env: prod"})
	originals := c.Source.Snapshot()
	// Both have passed preflight, and the first has yet to claim the Cluster.
	resume := holdAt(c, c.Proxy(), write("target", http.MethodPost, "configmaps"), false, "move", "--cluster", "c0")
	c.Pivot("pause", "-l", "env=prod").Expect(0)

	resume().Expect(3, "Cluster "+c.Namespace+"/c0: the open move")

	c.Pivot("move").Expect(3, "holds it", "pivot rollback --name")
	c.Pivot("move", "-l", "env=prod").Expect(0)
	c.ExpectMoved(originals)
}
