package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// In these tests the target loses a copy after the commit, and something keeps release from making it again.

// expectStop checks that the error itself has the texts, and not only a warning, and that it offers no option that would not help.
func expectStop(t *testing.T, result lab.Result, texts ...string) {
	t.Helper()
	_, message, _ := strings.Cut(result.Expect(5).Stderr, "pivot: ")
	for _, text := range texts {
		if !strings.Contains(message, text) {
			t.Errorf("the error lacks %q:\n%s", text, result.Stderr)
		}
	}
	if strings.Contains(message, "--allow") || strings.Contains(message, "--ignore-field") {
		t.Errorf("the error offers an option:\n%s", message)
	}
}

// denyCreating returns the way to lift the denial.
func denyCreating(c *lab.Case, resource string) (mend func()) {
	var mended atomic.Bool
	denying(c.Target, resource, func(request *admissionv1.AdmissionRequest) bool {
		return request.Operation == admissionv1.Create && !mended.Load()
	})
	return func() { mended.Store(true) }
}

// killAfterTheMachines leaves the source with its Cluster and that one's infrastructure.
func killAfterTheMachines(c *lab.Case) {
	c.T.Helper()
	verified(c)
	killAt(c, c.Proxy(), write("source", http.MethodDelete, "labclusters"), false, "release")
	if c.Source.Get("Machine", "c0-0") != nil {
		c.T.Fatalf("the Machine is still on the source")
	}
}

// loseOnBothSides waits until the garbage collectors have seen to the dependent.
func loseOnBothSides(c *lab.Case, kind, name, dependentKind, dependent string) {
	c.T.Helper()
	for _, side := range []lab.Space{c.Source, c.Target} {
		side.Remove(kind, name)
		lab.Eventually(c.T, func() error {
			if side.Get(dependentKind, dependent).GetDeletionTimestamp() == nil {
				return fmt.Errorf("%s is not being deleted", dependent)
			}
			return nil
		})
	}
}

func TestWorld_ALostCopyCannotBeMadeAgain(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		obstruct func(*lab.Case) (mend func())
		text     string
	}{
		"a webhook denies it": {func(c *lab.Case) func() { return denyCreating(c, "machines") }, "protected"},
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

func TestWorld_ADenialIsNamedBesideWhatBothSidesHaveLost(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	killAfterTheMachines(c)
	c.Target.Wipe()
	denyCreating(c, "labclusters")

	c.Pivot("move").Expect(5, "/c0-0: its copy on the target is gone", "/c0 could not be copied again")
}

func TestWorld_ASecretOfTwoClustersIsNotGivenUpWhileItCanBeCopiedAgain(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) {
		var owners []*lab.Object
		for _, name := range []string{"c0", "c1"} {
			c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true})
			owners = append(owners, c.Source.Patch("gitops", "LabCluster", name, "{spec: {credentialsRef: {name: common}}}"))
		}
		c.Source.Secret("gitops", "common", owners...)
	})
	killAfterTheCommit(c)
	c.Target.Wipe()
	createNamesake(c, "c0")

	expectStop(t, c.Pivot("move"), removeNamesake)
	c.Pivot("move", "--allow", "last-copy").Expect(5)

	expectEqual(t, "what the source holds", len(c.Source.Snapshot()), len(originals))
	c.Target.RemoveAlone("Cluster", "c0")
	c.Steps("move")
	c.ExpectMoved(originals)
}

func TestWorld_ACopyOutlivesAnOwnerThatBothSidesHaveLost(t *testing.T) {
	c, _ := worldCase(t, func(c *lab.Case) {
		note := c.Source.Apply("admin", "{kind: ConfigMap, metadata: {name: note}}", c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true}))
		c.Source.Apply("admin", "{kind: ConfigMap, metadata: {name: leaf, finalizers: [lab.test/leaf], labels: {cluster.x-k8s.io/cluster-name: c0}}}", note)
	})
	killAfterTheCommit(c)
	loseOnBothSides(c, "ConfigMap", "note", "ConfigMap", "leaf")

	stop := follow(c, c.Pivot("move").Expect(5, "/note: its copy on the target is gone"), "last-copy").Expect(5)
	follow(c, stop, "stay-paused").Expect(0)

	expectEqual(t, "the copy's owners", len(c.Target.Get("ConfigMap", "leaf").GetOwnerReferences()), 0)
}

func TestWorld_AnOwnerThatIsPutBackGetsItsDependents(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	killAfterTheCommit(c)
	saved := c.Target.Get("Machine", "c0-0")
	loseOnBothSides(c, "Machine", "c0-0", "LabMachine", "c0-0")
	c.Pivot("move").Expect(5, "put the objects back on the target")
	c.Target.Secret("manager", "c0-0", putBack(c, saved))

	c.Steps("move")

	expectEqual(t, "the LabMachine's owners", len(c.Target.Get("LabMachine", "c0-0").GetOwnerReferences()), 1)
}
