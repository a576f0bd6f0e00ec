package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/lab"
)

// killCase has a record namespace of its own, so that creating that is among the writes.
func killCase(t *testing.T) (*lab.Case, *lab.Proxy, lab.Snapshot) {
	t.Helper()
	c := rig.Case(t)
	c.Env = []string{"PIVOT_RECORD_NAMESPACE=" + c.Namespace + "-record", "PIVOT_LEASE=8s"}
	smallCluster(c)
	return c, c.Proxy(), c.Source.Snapshot()
}

// atEveryWrite kills a command at each of its writes, before and after the server has it, and then calls check.
// Without PIVOT_TEST_EVERY_KILL it takes a seeded sample.
func atEveryWrite(t *testing.T, prepare func(*lab.Case), command string, check func(*lab.Case, lab.Snapshot)) {
	t.Helper()
	t.Parallel()
	c, proxy, _ := killCase(t)
	prepare(c)
	var writes atomic.Int64
	proxy.Hook(func(call *lab.Call) {
		if anyWrite(call) {
			writes.Add(1)
		}
	})
	c.Steps(command)
	points := rand.New(rand.NewPCG(1, uint64(len(t.Name())))).Perm(2 * int(writes.Load()))
	if os.Getenv("PIVOT_TEST_EVERY_KILL") == "" {
		points = points[:6]
	}
	for _, point := range points {
		n, afterwards := point/2+1, point%2 == 1
		t.Run(fmt.Sprintf("write %d, reached %t", n, afterwards), func(t *testing.T) {
			t.Parallel()
			c, proxy, originals := killCase(t)
			prepare(c)
			// One request at a time makes the nth write the same one in every run.
			if !killAt(c, proxy, nth(n, anyWrite), afterwards, command, "--concurrency=1") {
				t.Fatalf("%s made fewer than %d writes", command, n)
			}
			check(c, originals)
		})
	}
}

func TestKill_MoveResumes(t *testing.T) {
	atEveryWrite(t, func(*lab.Case) {}, "move", func(c *lab.Case, originals lab.Snapshot) {
		c.Steps("move")
		c.ExpectMoved(originals)
	})
}

func TestKill_MoveRollsBackUntilTheCommit(t *testing.T) {
	atEveryWrite(t, func(*lab.Case) {}, "move", func(c *lab.Case, originals lab.Snapshot) {
		phase := phaseOf(c)
		if phase != "committed" && phase != "released" && phase != "done" {
			c.Steps("rollback")
			c.ExpectAsFound(originals, nil)
			return
		}
		c.Pivot("rollback").Expect(3)
		c.Steps("move")
		c.ExpectMoved(originals)
	})
}

func TestKill_RollbackResumes(t *testing.T) {
	verified := func(c *lab.Case) { c.Steps(untilVerified[1:]...) }
	atEveryWrite(t, verified, "rollback", func(c *lab.Case, originals lab.Snapshot) {
		c.Steps("rollback")
		c.ExpectAsFound(originals, nil)
	})
}

func TestKill_ResumesThoughSomethingNewNeedsAPause(t *testing.T) {
	t.Parallel()
	c, proxy, _ := killCase(t)
	killAt(c, proxy, write("source", "PATCH", "clusters"), false, "move")
	c.Source.Addon("cni", "c0")
	originals := c.Source.Snapshot()

	c.Steps("move")

	c.ExpectMoved(originals)
}
