package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/lab"
)

// In these tests the target loses a copy after the commit, and something keeps release from making it again.

// expectStop checks that the error itself has the texts, and not only a warning, and that it offers no risk that would not help.
func expectStop(t *testing.T, result lab.Result, texts ...string) {
	t.Helper()
	_, message, _ := strings.Cut(result.Expect(5).Stderr, "pivot: ")
	for _, text := range texts {
		if !strings.Contains(message, text) {
			t.Errorf("the error lacks %q:\n%s", text, result.Stderr)
		}
	}
	if strings.Contains(message, "--allow") {
		t.Errorf("the error offers a risk:\n%s", message)
	}
}

const removeNamesake = "remove it from the target"

func TestWorld_ANamesakeTakesACopysPlaceAfterTheCommit(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) { c.Source.Fleet(2, 1) })
	killAfterTheCommit(c)
	c.Target.Wipe()
	c.Target.Create().Apply("gitops", lab.ClusterSpec{Name: "c1", Small: true}.Manifest())
	namesake := c.Target.Snapshot()

	expectStop(t, c.Pivot("move"), "/c1: it appeared on the target during the move", removeNamesake)
	c.Pivot("move", "--allow", "last-copy", "--allow", "live-copy", "--allow", "stay-paused").Expect(5, removeNamesake)

	expectPaused(t, c.Target, "c0", false)
	c.Same("the namesake was written, or given members", lab.DiffUntouched(namesake, c.Target.Snapshot().Only("/c1")))
	expectEqual(t, "what the source holds", fmt.Sprint(c.Source.Snapshot().Names()), fmt.Sprint(originals.Only("/c1").Names()))
	c.Target.Remove("Cluster", "c1")
	c.Steps("move")
	c.ExpectMoved(originals)
}

// The garbage collector would take such dependents when the namesake is removed.
func TestWorld_ANamesakeIsGivenNoCopyAsADependent(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	proxy := c.Proxy()
	verified(c)
	killAt(c, proxy, reaches("committed"), true, "release")
	c.Target.Patch("someone", "LabCluster", "c0", "{metadata: {ownerReferences: null}}")
	c.Target.Patch("someone", "Machine", "c0-0", "{metadata: {ownerReferences: null}}")
	c.Target.Remove("Cluster", "c0")
	c.Target.Apply("gitops", lab.ClusterSpec{Name: "c0", Small: true}.Manifest())
	found := c.Target.Snapshot()

	expectStop(t, c.Pivot("move"), removeNamesake)

	c.Same("the target was written", lab.DiffUntouched(found, c.Target.Snapshot()))
	lose(proxy, "source")
	c.Pivot("unpause", "--source-lost").Expect(5, "/c0: its copy on the target was replaced")
	expectEqual(t, "what the source holds", len(c.Source.Snapshot()), len(originals))
}

func TestWorld_ANamesakeTakesAHostsPlaceAfterTheCommit(t *testing.T) {
	withEachHost(t, func(t *testing.T, c *lab.Case, host string) {
		originals := c.Source.Snapshot()
		killAfterTheCommit(c)
		c.Target.Remove("BareMetalHost", "host")
		c.Target.Apply("gitops", host)

		expectStop(t, c.Pivot("move"), "/host: it appeared on the target during the move", removeNamesake)

		expectEqual(t, "the source's hosts", len(c.Source.List("BareMetalHost", "")), 1)
		c.Target.Remove("BareMetalHost", "host")
		c.Steps("move")
		c.ExpectMoved(originals)
	})
}

func TestWorld_ALostCopyCannotBeMadeAgain(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		obstruct func(*lab.Case) (mend func())
		text     string
	}{
		"a webhook denies it": {func(c *lab.Case) func() {
			var mended atomic.Bool
			denying(c.Target, "machines", func(*admissionv1.AdmissionRequest) bool { return !mended.Load() })
			return func() { mended.Store(true) }
		}, "protected"},
		"its owner's name is taken": {func(c *lab.Case) func() {
			c.Target.Apply("gitops", `{kind: Machine, metadata: {name: c0-0}, spec: {clusterName: other, bootstrap: {dataSecretName: other},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: LabMachine, name: other}}}`)
			return func() { c.Target.Remove("Machine", "c0-0") }
		}, "/c0-0 appeared on the target during the move with other content"},
	} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, plainCluster)
			killAfterTheCommit(c)
			c.Target.Wipe()
			c.Target.Create()
			mend := test.obstruct(c)

			expectStop(t, c.Pivot("move"), test.text)

			expectEqual(t, "what the source holds", len(c.Source.Snapshot()), len(originals))
			mend()
			c.Steps("move")
			c.ExpectMoved(originals)
		})
	}
}

func TestWorld_AnObjectThatBothSidesHaveLostCanBeGivenUp(t *testing.T) {
	t.Parallel()
	for kind, name := range map[string]string{"Secret": "c0-ca", "Machine": "c0-0", "Cluster": "c0"} {
		t.Run(kind, func(t *testing.T) {
			c, _ := worldCase(t, plainCluster)
			killAfterTheCommit(c)
			c.Source.Remove(kind, name)
			c.Target.Remove(kind, name)

			stopped := c.Pivot("move").Expect(5, "/"+name+": its copy on the target is gone")
			released := follow(c, stopped, "last-copy").Expect(5)
			follow(c, released, "stay-paused").Expect(0, "It has woken 0 Clusters")

			expectEqual(t, "what the source holds", len(c.Source.Snapshot()), 0)
		})
	}
}
