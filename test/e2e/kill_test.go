package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// killCase has a record namespace of its own, so that creating that is among the writes.
func killCase(t *testing.T, arrange func(*lab.Case)) (*lab.Case, *lab.Proxy, lab.Snapshot) {
	t.Helper()
	c := rig.Case(t)
	c.Env = []string{"PIVOT_RECORD_NAMESPACE=" + c.Namespace + "-record", "PIVOT_LEASE=8s"}
	arrange(c)
	return c, c.Proxy(), c.Source.Snapshot()
}

func plainCluster(c *lab.Case) { smallCluster(c) }

// classAndSharedSecret has a class, which leaves with the Cluster, and a Secret, which stays.
func classAndSharedSecret(c *lab.Case) {
	c.Source.Class("gitops", "standard", "")
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Class: "standard", Manager: "gitops", Spec: "paused: false"})
	c.Source.Secret("gitops", "shared")
	c.Source.Patch("gitops", "LabCluster", "c0", "{spec: {credentialsRef: {name: shared}}}")
	c.Env = append(c.Env, "PIVOT_CLUSTER=c0")
}

// sweep is a command to kill, and the state that it starts from.
type sweep struct {
	arrange func(*lab.Case)
	// prepare runs the commands before it, and may return a side that is lost from then on.
	prepare func(*lab.Case) (lost string)
	command []string
	// alsoBefore kills it also before the server has each write. That mostly leaves what the write before left.
	alsoBefore bool
}

func (s sweep) begin(t *testing.T) (*lab.Case, *lab.Proxy, lab.Snapshot, func(*lab.Call) bool) {
	t.Helper()
	c, proxy, originals := killCase(t, s.arrange)
	lost := ""
	if s.prepare != nil {
		lost = s.prepare(c)
	}
	return c, proxy, originals, func(call *lab.Call) bool {
		if call.Side == lost {
			call.Answer(http.StatusBadGateway, "")
		}
		return anyWrite(call)
	}
}

// atEveryWrite kills a command at each of its writes, and then calls check.
// PIVOT_TEST_KILLS narrows it to a seeded sample of that size.
func atEveryWrite(t *testing.T, s sweep, check func(*lab.Case, *lab.Proxy, lab.Snapshot)) {
	t.Helper()
	t.Parallel()
	c, proxy, _, isWrite := s.begin(t)
	var writes atomic.Int64
	proxy.Hook(func(call *lab.Call) {
		if isWrite(call) {
			writes.Add(1)
		}
	})
	c.Pivot(s.command...).Expect(0)
	points := rand.New(rand.NewPCG(1, uint64(len(t.Name())))).Perm(2 * int(writes.Load()))
	points = slices.DeleteFunc(points, func(point int) bool { return point%2 == 0 && !s.alsoBefore })
	if sample := os.Getenv("PIVOT_TEST_KILLS"); sample != "" {
		size, err := strconv.Atoi(sample)
		lab.Must(t, err)
		points = points[:min(size, len(points))]
	}
	for _, point := range points {
		n, afterwards := point/2+1, point%2 == 1
		t.Run(fmt.Sprintf("write %d, reached %t", n, afterwards), func(t *testing.T) {
			t.Parallel()
			c, proxy, originals, isWrite := s.begin(t)
			// One request at a time makes the nth write the same one in every run.
			if !killAt(c, proxy, nth(n, isWrite), afterwards, append(slices.Clone(s.command), "--concurrency=1")...) {
				t.Fatalf("%s made fewer than %d writes", s.command, n)
			}
			check(c, proxy, originals)
		})
	}
}

func verified(c *lab.Case) string {
	c.Pivot("move", "--no-rollback", "--backup", "/dev/null/nowhere").Expect(4, "is verified")
	return ""
}

func expectMovedButShared(c *lab.Case, originals lab.Snapshot) {
	c.T.Helper()
	c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	c.Same("the source has more or less than the shared Secret", lab.DiffKept(originals.Only("shared"), c.Source.Snapshot()))
}

func TestKill_MoveResumes(t *testing.T) {
	atEveryWrite(t, sweep{arrange: classAndSharedSecret, command: []string{"move"}}, func(c *lab.Case, _ *lab.Proxy, originals lab.Snapshot) {
		c.Steps("move")
		expectMovedButShared(c, originals)
	})
}

func TestKill_MoveRollsBackUntilTheCommit(t *testing.T) {
	atEveryWrite(t, sweep{arrange: plainCluster, command: []string{"move"}, alsoBefore: true}, func(c *lab.Case, _ *lab.Proxy, originals lab.Snapshot) {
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
	atEveryWrite(t, sweep{arrange: classAndSharedSecret, prepare: verified, command: []string{"rollback"}}, func(c *lab.Case, _ *lab.Proxy, originals lab.Snapshot) {
		c.Steps("rollback")
		c.ExpectAsFound(originals, nil)
	})
}

func TestKill_RestoreResumes(t *testing.T) {
	backedUp := func(c *lab.Case) string {
		file := c.WriteFile(nil)
		onSource(c).Pivot("backup", "--to-file", file).Expect(0)
		c.Source.Wipe()
		c.Kubeconfig, c.Env = "", append(c.Env, "PIVOT_FROM_FILE="+file, "PIVOT_ALLOW=outdated-backup")
		return "source"
	}
	atEveryWrite(t, sweep{arrange: plainCluster, prepare: backedUp, command: []string{"move"}}, func(c *lab.Case, _ *lab.Proxy, originals lab.Snapshot) {
		c.Steps("move")
		c.ExpectMoved(originals)
	})
}

func TestKill_TakeoverResumes(t *testing.T) {
	sourceLost := func(c *lab.Case) string {
		verified(c)
		return "source"
	}
	takeOver := []string{"unpause", "--source-lost"}
	atEveryWrite(t, sweep{arrange: plainCluster, prepare: sourceLost, command: takeOver, alsoBefore: true}, func(c *lab.Case, proxy *lab.Proxy, originals lab.Snapshot) {
		lose(proxy, "source")
		c.Pivot(takeOver...).Expect(0)
		c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
		proxy.Hook(nil)
		c.Steps("move")
		c.ExpectMoved(originals)
	})
}

func TestKill_ResumesThoughSomethingNewNeedsAPause(t *testing.T) {
	t.Parallel()
	c, proxy, _ := killCase(t, plainCluster)
	killAt(c, proxy, write("source", "PATCH", "clusters"), false, "move")
	c.Source.Addon("cni", "c0")
	originals := c.Source.Snapshot()

	c.Steps("move")

	c.ExpectMoved(originals)
}

func staged(c *lab.Case) string {
	c.Steps("stage")
	return ""
}

// stagedAndChanged leaves the standby with a copy to mend, one to make, and one to delete.
func stagedAndChanged(c *lab.Case) string {
	cluster := c.Source.Get("Cluster", "c0")
	c.Source.Secret("manager", "old", cluster)
	staged(c)
	c.Source.Remove("Secret", "old")
	c.Source.Secret("manager", "new", cluster)
	c.Source.Patch("admin", "LabCluster", "c0", "{spec: {region: south}}")
	return ""
}

func TestKill_StageResumesOrIsDropped(t *testing.T) {
	atEveryWrite(t, sweep{arrange: classAndSharedSecret, command: []string{"stage"}}, func(c *lab.Case, _ *lab.Proxy, originals lab.Snapshot) {
		if len(c.Target.Snapshot())%2 == 0 {
			c.Steps("rollback")
			c.ExpectAsFound(originals, nil)
			return
		}
		c.Steps("stage")
		expectExact(c, originals)
	})
}

func TestKill_ASwitchoverResumes(t *testing.T) {
	var wanted sync.Map
	prepare := func(c *lab.Case) string {
		defer func() { wanted.Store(c, c.Source.Snapshot()) }()
		return stagedAndChanged(c)
	}
	atEveryWrite(t, sweep{arrange: plainCluster, prepare: prepare, command: []string{"move"}}, func(c *lab.Case, _ *lab.Proxy, _ lab.Snapshot) {
		c.Steps("move")
		originals, _ := wanted.Load(c)
		c.ExpectMoved(originals.(lab.Snapshot))
	})
}

func TestKill_TheSourceIsLostDuringASwitchover(t *testing.T) {
	atEveryWrite(t, sweep{arrange: plainCluster, prepare: staged, command: []string{"pause"}}, func(c *lab.Case, _ *lab.Proxy, originals lab.Snapshot) {
		expectExact(c, originals)
	})
}
