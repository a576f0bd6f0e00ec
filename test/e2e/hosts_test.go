package e2e

import (
	"fmt"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const (
	spareHost     = `{kind: BareMetalHost, metadata: {name: host, labels: {clusterctl.cluster.x-k8s.io/move: ""}}}`
	consumedHost  = "{kind: BareMetalHost, metadata: {name: host}, spec: {consumerRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: LabMachine, name: c0-0}}}"
	liftHostPause = "{metadata: {annotations: {baremetalhost.metal3.io/paused: null}}}"
)

// withEachHost runs a test on a Cluster with a host beside it, or in it.
func withEachHost(t *testing.T, test func(t *testing.T, c *lab.Case, host string)) {
	t.Helper()
	t.Parallel()
	for name, host := range map[string]string{"spare": spareHost, "consumed": consumedHost} {
		t.Run(name, func(t *testing.T) {
			c, _ := worldCase(t, func(c *lab.Case) {
				smallCluster(c)
				c.Source.Apply("admin", host)
			})
			test(t, c, host)
		})
	}
}

func wakeAndChangeHost(side lab.Space) {
	side.Patch("someone", "BareMetalHost", "host", liftHostPause)
	side.Patch("someone", "BareMetalHost", "host", "{spec: {online: true}}")
}

// A host has a pause of its own, so a Cluster that stays paused does not stop it.
func TestWorld_AHostIsCreatedOnTheTargetMeanwhile(t *testing.T) {
	withEachHost(t, func(t *testing.T, c *lab.Case, host string) {
		c.Source.Patch("gitops", "Cluster", "c0", "{spec: {paused: true}}")
		c.Steps("pause")
		c.Target.Create().Apply("gitops", host)

		stopped := c.Pivot("rollback").Expect(5, "/host: the target has a live one of this name")
		follow(c, stopped, "rollback", "stay-paused").Expect(0)

		expectEqual(t, "the host's annotations", fmt.Sprint(c.Source.Get("BareMetalHost", "host").GetAnnotations()), "map[baremetalhost.metal3.io/paused:]")
	})
}

func TestWorld_ALiveCopyOfAHostIsNeverOverwritten(t *testing.T) {
	withEachHost(t, func(t *testing.T, c *lab.Case, _ string) {
		verified(c)
		wakeAndChangeHost(c.Target)
		live := c.Target.Snapshot()

		c.Pivot("rollback").Expect(5, "/host: its copy is or has been unpaused")
		stopped := c.Pivot("move").Expect(5, "/host: its copy differs")

		c.Same("a copy was written", lab.DiffUntouched(live, c.Target.Snapshot()))
		follow(c, stopped, "pivot move", "live-copy").Expect(0)
		expectEqual(t, "the live change", lab.Text(c.Target.Get("BareMetalHost", "host"), "spec", "online"), "true")
		expectEqual(t, "what the source holds", len(c.Source.Snapshot()), 0)
		expectPaused(t, c.Target, "c0", false)
	})
}

func TestWorld_AHostIsCopiedAgainOnceItsLiveCopyIsGone(t *testing.T) {
	withEachHost(t, func(_ *testing.T, c *lab.Case, _ string) {
		originals := c.Source.Snapshot()
		verified(c)
		wakeAndChangeHost(c.Target)
		c.Pivot("move").Expect(5, "/host: its copy differs")
		c.Target.Remove("BareMetalHost", "host")

		c.Steps("move")

		c.ExpectMoved(originals)
	})
}

func TestWorld_AHostThatTheUserHasPausedHoldsBackNoRollback(t *testing.T) {
	withEachHost(t, func(_ *testing.T, c *lab.Case, host string) {
		c.Source.Patch("gitops", "Cluster", "c0", "{spec: {paused: true}}")
		c.Source.Patch("admin", "BareMetalHost", "host", "{metadata: {annotations: {baremetalhost.metal3.io/paused: mine}}}")
		originals := c.Source.Snapshot()
		c.Steps("pause")
		c.Target.Create().Apply("gitops", host)

		c.Steps("rollback")

		c.ExpectAsFound(originals, c.Target.Snapshot())
	})
}

func TestWorld_AHostsCopyIsUnpausedDuringARollback(t *testing.T) {
	withEachHost(t, func(t *testing.T, c *lab.Case, _ string) {
		verified(c)
		before(c.Proxy(), reaches("rolling-back"), func() { c.Target.Patch("someone", "BareMetalHost", "host", liftHostPause) })

		c.Pivot("rollback").Expect(5, "/host: its copy is or has been unpaused")

		expectEqual(t, "the target's hosts", len(c.Target.List("BareMetalHost", "")), 1)
	})
}

func TestWorld_AHostThatTheTargetHasComeToUseStaysPausedOnTheSource(t *testing.T) {
	c, _ := worldCase(t, func(c *lab.Case) { c.Source.Apply("admin", spareHost) })
	verified(c)
	c.Target.Cluster(lab.ClusterSpec{Name: "c0", Small: true})
	c.Target.Patch("someone", "BareMetalHost", "host", liftHostPause)
	c.Target.Apply("someone", consumedHost)

	c.Pivot("rollback", "--allow", "live-copy=BareMetalHost/host").Expect(5, "/host: the target has a live one of this name")

	expectEqual(t, "the host's annotations", fmt.Sprint(c.Source.Get("BareMetalHost", "host").GetAnnotations()), "map[baremetalhost.metal3.io/paused:]")
}

func TestWorld_AHostIsPutBackOnlyWithItsPause(t *testing.T) {
	c, _ := worldCase(t, func(c *lab.Case) {
		smallCluster(c)
		c.Source.Apply("admin", consumedHost)
	})
	c.Steps(eightSteps[:7]...)
	c.Target.Remove("BareMetalHost", "host")
	c.Target.Apply("gitops", consumedHost)
	c.Pivot("unpause").Expect(5, "/host: its copy on the target was replaced")
	c.Target.Patch("admin", "BareMetalHost", "host", `{metadata: {annotations: {baremetalhost.metal3.io/paused: ""}}}`)

	c.Pivot("unpause").Expect(0, "/host on the target is not the copy that was verified")
}

func TestWorld_ARollbackKeepsTheLastCopyOfASpareHost(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		says, way string
		recreated bool
	}{
		"finished":  {says: "is gone", way: "lost-original"},
		"given up":  {says: "is gone", way: "last-copy"},
		"recreated": {says: "was replaced", way: "last-copy", recreated: true},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := worldCase(t, spareHostWithSecret)
			verified(c)
			copies := c.Target.Snapshot()
			c.Source.Remove("Secret", "bmc")
			c.Source.Remove("BareMetalHost", "host")
			if test.recreated {
				c.Source.Apply("gitops", spareHost)
			}

			stopped := c.Pivot("rollback").Expect(5, "/host: its original on the source "+test.says)

			c.Same("the target was written", lab.DiffUntouched(copies, c.Target.Snapshot()))
			follow(c, stopped, test.way).Expect(0)
			expectEqual(t, "whether the target has the host", c.Target.Get("BareMetalHost", "host") != nil, test.way == "lost-original")
		})
	}
}
