package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// sharing is a way in which the Clusters aa and bb use one object, whose name is "common".
type sharing struct {
	kind    string
	class   string
	arrange func(lab.Space)
}

var sharings = map[string]sharing{
	"add-on": {kind: "HelmChartProxy", arrange: func(source lab.Space) { source.Addon("common", "aa", "bb") }},
	"class":  {kind: "ClusterClass", class: "common", arrange: func(source lab.Space) { source.Class("gitops", "common", "") }},
	"resource set": {kind: "ClusterResourceSet", arrange: func(source lab.Space) {
		set := source.Apply("gitops", `{kind: ClusterResourceSet, metadata: {name: common, finalizers: [addons.cluster.x-k8s.io/set]},
  spec: {strategy: ApplyOnce, clusterSelector: {matchLabels: {cni: wanted}}, resources: [{kind: ConfigMap, name: common}]}}`)
		source.Apply("gitops", "{kind: ConfigMap, metadata: {name: common}, data: {cni.yaml: manifest}}", set)
		for _, cluster := range []string{"aa", "bb"} {
			source.Apply("manager", fmt.Sprintf(`{kind: ClusterResourceSetBinding, metadata: {name: %[1]s}, spec: {clusterName: %[1]s,
  bindings: [{clusterResourceSetName: common, resources: [{kind: ConfigMap, name: common, applied: true}]}]}}`, cluster), set)
		}
	}},
	"identity": {kind: "LabIdentity", arrange: func(source lab.Space) {
		identity := source.Apply("gitops", `{kind: LabIdentity, metadata: {name: common, labels: {clusterctl.cluster.x-k8s.io/move-hierarchy: ""}},
  spec: {clientSecret: {name: common}}}`)
		source.Secret("gitops", "common", identity)
		for _, cluster := range []string{"aa", "bb"} {
			source.Patch("gitops", "LabCluster", cluster, "{spec: {identityRef: {kind: LabIdentity, name: common}}}")
		}
	}},
}

func forEachSharing(t *testing.T, test func(*testing.T, *lab.Case, *lab.Proxy, sharing, lab.Snapshot)) {
	t.Helper()
	t.Parallel()
	for name, way := range sharings {
		t.Run(name, func(t *testing.T) {
			c := parallelCase(t)
			for _, cluster := range []string{"aa", "bb"} {
				c.Source.Cluster(lab.ClusterSpec{Name: cluster, Small: true, Class: way.class, Labels: "cni: wanted"})
			}
			way.arrange(c.Source)
			test(t, c, c.Proxy(), way, c.Source.Snapshot())
		})
	}
}

func ofAA(s lab.Snapshot) lab.Snapshot { return s.Without("/bb", "-bb") }
func ofBB(s lab.Snapshot) lab.Snapshot { return s.Without("/aa", "-aa") }

func runSteps(c *lab.Case, cluster string, steps ...string) {
	c.T.Helper()
	for _, step := range steps {
		c.Pivot(step, "--cluster", cluster).Expect(0)
	}
}

func TestShared_OneClusterAfterTheOther(t *testing.T) {
	forEachSharing(t, func(t *testing.T, c *lab.Case, _ *lab.Proxy, way sharing, originals lab.Snapshot) {
		runSteps(c, "aa", "move")

		c.Same("the first Cluster's copies differ", lab.DiffMoved(ofAA(originals), c.Target.Snapshot()))
		remaining := c.Source.Snapshot()
		c.Same("what remains has changed", lab.DiffKept(ofBB(originals), remaining))
		c.Same("the other Cluster was written", lab.DiffUntouched(originals.Only("/bb", "-bb"), remaining.Only("/bb", "-bb")))

		report := reportOf(t, c.Pivot("move", "--cluster", "bb", "-o", "json").Expect(0))

		c.ExpectMoved(originals)
		expectEqual(t, "the fate of what was there", fates(report)[way.kind+"/common"], "adopted")
	})
}

func TestShared_BothMovesAtOnce(t *testing.T) {
	forEachSharing(t, func(_ *testing.T, c *lab.Case, _ *lab.Proxy, _ sharing, originals lab.Snapshot) {
		first, second := c.Start("move", "--cluster", "aa"), c.Start("move", "--cluster", "bb")
		first.Result().Expect(0)
		second.Result().Expect(0)
		c.ExpectMoved(originals)
	})
}

func TestShared_BothMovesInLockstep(t *testing.T) {
	forEachSharing(t, func(_ *testing.T, c *lab.Case, _ *lab.Proxy, _ sharing, originals lab.Snapshot) {
		for i, step := range eightSteps[1:] {
			// They take turns in going first.
			clusters := []string{"aa", "bb"}
			runSteps(c, clusters[i%2], step)
			runSteps(c, clusters[1-i%2], step)
		}
		c.ExpectMoved(originals)
	})
}

func TestShared_RollbackSparesWhatAnotherMoveUses(t *testing.T) {
	for name, split := range map[string]int{"that has just copied": 3, "that is done": 8} {
		t.Run(name, func(t *testing.T) {
			forEachSharing(t, func(_ *testing.T, c *lab.Case, _ *lab.Proxy, _ sharing, originals lab.Snapshot) {
				runSteps(c, "aa", "pause", "copy")
				runSteps(c, "bb", eightSteps[1:split]...)

				c.Pivot("rollback", "--cluster", "aa").Expect(0, "/common stays on the target")

				runSteps(c, "bb", eightSteps[split:]...)
				c.Same("the other move's copies differ", lab.DiffMoved(ofBB(originals), c.Target.Snapshot()))
				c.Same("the source has changed", lab.DiffKept(ofAA(originals), c.Source.Snapshot()))
			})
		})
	}
}

func TestShared_RollbackLosesToAMoveThatOvertakesIt(t *testing.T) {
	c := parallelCase(t)
	for _, cluster := range []string{"aa", "bb"} {
		c.Source.Cluster(lab.ClusterSpec{Name: cluster, Small: true})
		c.Source.Patch("gitops", "LabCluster", cluster, "{spec: {credentialsRef: {name: common}}}")
	}
	c.Source.Secret("gitops", "common")
	originals := c.Source.Snapshot()
	runSteps(c, "aa", untilVerified[1:]...)
	marksCommon := func(call *lab.Call) bool {
		return call.Is("target", http.MethodPatch, "secrets") && call.Name == "common"
	}
	resume := holdAt(c, c.Proxy(), marksCommon, false, "rollback", "--cluster", "aa")
	runSteps(c, "bb", "move")

	resume().Expect(0)

	c.Same("the other move's copies differ", lab.DiffMoved(ofBB(originals), c.Target.Snapshot()))
}

func TestShared_ManyMovesHoldOneClass(t *testing.T) {
	c := parallelCase(t)
	c.Source.Class("gitops", "common", "")
	names := strings.Split("a b c d e f g h i j k l", " ")
	for _, name := range names {
		c.Source.Apply("gitops", lab.ClusterSpec{Name: name, Small: true, Class: "common"}.Manifest()+lab.Provisioned)
	}
	originals := c.Source.Snapshot()
	for _, step := range []string{"pause", "rollback"} {
		for _, name := range names {
			expectEqual(t, "the class's pause", isPaused(c.Source.Get("ClusterClass", "common")), step+name != "pausea")
			runSteps(c, name, step)
		}
	}
	c.ExpectAsFound(originals, nil)
}

func TestShared_ASecretOfTwoClustersEndsUpWithBothOwners(t *testing.T) {
	c := parallelCase(t)
	first, second := c.Source.Cluster(lab.ClusterSpec{Name: "aa", Small: true}), c.Source.Cluster(lab.ClusterSpec{Name: "bb", Small: true})
	c.Source.Secret("manager", "common", first, second)
	owners := func(side lab.Space) (names []string) {
		for _, owner := range side.Get("Secret", "common").GetOwnerReferences() {
			expectEqual(t, "the owner's UID", owner.UID, side.Get("Cluster", owner.Name).GetUID())
			names = append(names, owner.Name)
		}
		return names
	}

	c.Pivot("move", "--cluster", "aa").Expect(0, "arrives without its owner Cluster bb")
	expectEqual(t, "the owners", fmt.Sprint(owners(c.Source), owners(c.Target)), "[bb] [aa]")
	target := c.Target.Snapshot()
	runSteps(c, "bb", "pause", "copy", "reown", "rollback")
	c.Same("the rollback left a trace", lab.DiffKept(target, c.Target.Snapshot()))
	runSteps(c, "bb", "move")

	expectEqual(t, "the owners", fmt.Sprint(owners(c.Target), len(c.Source.Snapshot())), "[aa bb] 0")
}

func TestShared_AClassOfAnotherNamespace(t *testing.T) {
	c := parallelCase(t)
	library := c.Source.In(c.Namespace + "-classes").Create()
	library.Class("gitops", "used", "")
	library.Class("gitops", "unused", "")
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Class: "used, namespace: " + library.Namespace})
	classes := library.Snapshot()
	c.Source.Cluster(lab.ClusterSpec{Name: "stays", Small: true, Class: "used, namespace: " + library.Namespace})

	c.Pivot("move", "--cluster", "c0", "--dry-run").Expect(0, "ClusterClass "+library.Namespace+"/used  (shared: Cluster "+c.Namespace+"/c0 refers to it")
	runSteps(c, "c0", "move")

	c.Same("the class's copies differ", lab.DiffMoved(classes.Only("/used"), c.Target.In(library.Namespace).Snapshot()))
	c.Same("the source's have changed", lab.DiffKept(classes, library.Snapshot()))

	c.Pivot("move", "-n", library.Namespace).Expect(0)
	expectEqual(t, "what a Cluster elsewhere still needs", fmt.Sprint(library.Snapshot().Names()), fmt.Sprint(classes.Only("/used").Names()))
}

func fates(report jsonReport) map[string]string {
	byName := map[string]string{}
	for _, outcome := range report.Objects {
		byName[outcome.Kind+"/"+outcome.Name] = outcome.Fate
	}
	return byName
}
