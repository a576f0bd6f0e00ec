package e2e

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// These run under TestFence.

func aSwitchoverWakesFirst(t *testing.T) {
	c, proxy := standbyCase(t)
	goOnLiving(c)
	originals := c.Source.Snapshot()
	before(proxy, func(call *lab.Call) bool {
		return call.Side == "source" && call.IsWrite() && call.Sends("delete-for-move")
	}, func() {
		expectEqual(t, "at the first deletion, the copy is paused", isPaused(c.Target.Get("Cluster", "c0")), false)
	})

	c.Steps("move")

	c.ExpectMoved(originals)
}

func theStepsOfASwitchoverKeepTheirOrder(t *testing.T) {
	c, originals := worldCase(t, plainCluster)

	c.Steps(append([]string{"stage"}, eightSteps[:7]...)...)

	expectEqual(t, "the copy is paused", isPaused(c.Target.Get("Cluster", "c0")), true)
	c.Steps("unpause")
	c.ExpectMoved(originals)
}

func wakes(call *lab.Call) bool {
	return call.Side == "target" && call.IsWrite() && call.Resource == "clusters" && call.Name != ""
}

func whatComesAfterTheFirstWakeIsNotLost(t *testing.T) {
	for name, at := range map[string]matcher{"at the wake": wakes, "at its owner's delete": write("source", http.MethodDelete, "machines")} {
		t.Run("a dependent "+name, func(t *testing.T) {
			c, originals := worldCase(t, plainCluster)
			proxy, late := c.Proxy(), make(chan *lab.Object, 1)
			c.Steps("stage")
			before(proxy, at, func() { late <- c.Source.Secret("someone", "late", originals["Machine/c0-0"]) })

			c.Steps("move")

			originals["Secret/late"] = <-late
			c.ExpectMoved(originals)
		})
	}
	t.Run("a change", func(t *testing.T) {
		c, _ := worldCase(t, plainCluster)
		proxy := c.Proxy()
		c.Steps("stage")
		before(proxy, wakes, func() { c.Source.Patch("admin", "LabCluster", "c0", "{spec: {region: south}}") })

		stopped := c.Pivot("move").Expect(5, "LabCluster "+c.Namespace+"/c0 was written after")

		expectEqual(t, "the original's region", lab.Text(c.Source.Get("LabCluster", "c0"), "spec", "region"), "south")
		follow(c, stopped, "live-copy").Expect(0)
		expectEqual(t, "what the source holds", len(c.Source.Snapshot()), 0)
	})
}

func aSwitchoverThatWakesFirstResumes(t *testing.T) {
	atEveryWrite(t, sweep{arrange: plainCluster, prepare: staged, command: []string{"move"}}, func(c *lab.Case, _ *lab.Proxy, originals lab.Snapshot) {
		c.Steps("move")
		c.ExpectMoved(originals)
	})
}

func theRequestsOfThePauseDoNotGrowWithTheObjects(t *testing.T) {
	t.Parallel()
	requests := func(machines int) int64 {
		c := rig.Case(t)
		c.Source.Fleet(2, machines)
		proxy := unobserved(c)
		var count atomic.Int64
		var hasBegun, hasEnded atomic.Bool
		proxy.Hook(func(call *lab.Call) {
			if call.IsWrite() && call.Resource == "clusters" && call.Name == "c0" {
				if call.Forward(); call.Side == "source" {
					hasBegun.Store(true)
				} else if !isPaused(c.Target.Get("Cluster", "c0")) {
					hasEnded.Store(true)
				}
			}
			if hasBegun.Load() && !hasEnded.Load() && !call.IsRenewal() && call.Resource != "events" {
				count.Add(1)
			}
		})
		c.Steps("move")
		return count.Load()
	}
	few, many := requests(10), requests(50)
	t.Logf("%d and %d requests", few, many)
	if few == 0 || many > few+10 {
		t.Errorf("the pause takes %d requests with 108 objects, and %d with 428", few, many)
	}
}
