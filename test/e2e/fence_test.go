package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestFence(t *testing.T) {
	rig.Fence(t)
	t.Run("fenced", func(t *testing.T) {
		t.Run("holds", nobodyElseUnpausesOrDeletes)
		t.Run("moved", aMovedClusterCannotComeBack)
		t.Run("finalizer", aMarkedObjectTakesNoFinalizer)
		t.Run("rollback", aFencedRollbackLeavesNoTrace)
		t.Run("wave", aFencedWaveListsEveryCluster)
		t.Run("sample", anOldListStillFencesOff)
		t.Run("switchover", aSwitchoverWakesFirst)
		t.Run("switchover in steps", theStepsOfASwitchoverKeepTheirOrder)
		t.Run("switchover and latecomers", whatComesAfterTheFirstWakeIsNotLost)
		t.Run("switchover killed", aSwitchoverThatWakesFirstResumes)
		t.Run("switchover counted", theRequestsOfThePauseDoNotGrowWithTheObjects)
	})
}

func expectDenied(t *testing.T, what string, err error, reason string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) || !strings.Contains(err.Error(), "capi-pivot/unfenced=") {
		t.Errorf("%s: got %v, want a denial with %q and the way past it", what, err, reason)
	}
}

func nobodyElseUnpausesOrDeletes(t *testing.T) {
	c := parallelCase(t)
	c.Source.Fleet(1, 1)
	c.Source.Apply("admin", "{kind: Gadget, metadata: {name: deep}, spec: {run: {size: 1}}}", c.Source.Get("Cluster", "c0"))
	c.Source.Cluster(lab.ClusterSpec{Name: "other", Small: true, Spec: "paused: true"})
	c.Env = []string{"PIVOT_CLUSTER=c0", "PIVOT_PROFILE_YAML={format: 1, name: mine, kinds: {Gadget.lab.test: {pause: {field: spec.run.suspend}}}}"}
	originals := c.Source.Snapshot().Without("/other")
	try := func(side lab.Space) {
		t.Helper()
		holds := "move " + c.Namespace + ".c0 holds this object"
		for name := range originals {
			kind, name, _ := strings.Cut(name, "/")
			expectDenied(t, "deleting "+name, side.Client(kind).Delete(t.Context(), name, metav1.DeleteOptions{}), holds)
		}
		for _, patch := range [][3]string{
			{"Cluster", "c0", "{spec: {paused: false}}"}, {"Cluster", "c0", "{spec: {paused: null}}"},
			{"MachineHealthCheck", "c0", "{metadata: {annotations: null}}"}, {"Gadget", "deep", "{spec: {run: {suspend: false}}}"},
		} {
			_, err := side.TryPatch("kubectl", patch[0], patch[1], patch[2])
			expectDenied(t, "on the "+side.Side.Name+", "+patch[2], err, holds)
		}
	}

	c.Steps("pause", "copy")
	try(c.Source)
	try(c.Target)
	c.Steps("reown", "patch-fields", "verify")
	try(c.Target)
	c.Steps("release")
	try(c.Target)
	c.Source.Patch("kubectl", "Cluster", "other", "{spec: {paused: false}}")
	c.Source.Delete("Secret", "other-ca")
	c.Steps("unpause")

	c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	c.Target.Patch("kubectl", "Cluster", "c0", "{spec: {paused: true}}")
	c.Target.Patch("kubectl", "Cluster", "c0", "{spec: {paused: false}}")
	c.Target.Delete("Secret", "c0-proxy")
}

func aMovedClusterCannotComeBack(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	originals := c.Source.Snapshot()
	allowed := func(side lab.Space, name string) { lab.Eventually(t, func() error { return side.TryCreating(name) }) }
	c.Pivot("move").Expect(0, "the source is fenced, and the target is fenced")

	denial := c.Source.AwaitFencedOff("c0")
	if !strings.Contains(denial, "move "+c.Namespace+" took this Cluster to "+rig.Target.Config.Host) {
		t.Errorf("the denial does not say where it went: %s", denial)
	}
	allowed(c.Source, "another")
	allowed(c.Source.In(c.Namespace+"-other").Create(), "c0")

	c.Source, c.Target, c.Kubeconfig, c.ToKubeconfig = c.Target, c.Source, c.ToKubeconfig, c.Kubeconfig
	for _, name := range []string{"Cluster/c0", "Machine/c0-0"} { // As the controllers would.
		status, err := json.Marshal(originals[name].Object["status"])
		lab.Must(t, err)
		c.Source.Patch("manager", originals[name].GetKind(), originals[name].GetName(), "{status: "+string(status)+"}", "status")
	}
	originals = c.Source.Snapshot()
	c.Steps("move")
	c.ExpectMoved(originals)
	c.Pivot("unfence", "--dry-run", "--kubeconfig", c.ToKubeconfig).Expect(0, "No selected Cluster is fenced off")

	denial = c.Source.AwaitFencedOff("c0")
	c.Pivot("unfence", "--dry-run").Expect(0, "1 Cluster would be unfenced")
	c.Pivot("unfence", "--cluster", "another").Expect(0, "No selected Cluster")
	c.Source.AwaitFencedOff("c0")
	_, flags, advised := strings.Cut(denial, "pivot unfence")
	if !advised {
		t.Fatalf("the denial names no command: %s", denial)
	}
	c.Shell("KUBECONFIG="+c.Kubeconfig+" pivot unfence"+flags).Expect(0, "1 Cluster can be created")
	allowed(c.Source, "c0")
}

func aMarkedObjectTakesNoFinalizer(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	originals := c.Source.Snapshot()
	denials := make(chan error, 1)
	before(c.Proxy(), write("source", http.MethodDelete, "labmachines"), func() {
		_, err := c.Source.TryPatch("provider", "LabMachine", "c0-0", "{metadata: {finalizers: [lab.test/again]}}")
		denials <- err
	})

	c.Steps("move")

	expectDenied(t, "a finalizer", <-denials, "takes no new finalizer")
	c.ExpectMoved(originals)
}

func aFencedRollbackLeavesNoTrace(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Addon("cni", "c0")
	originals := c.Source.Snapshot()
	c.Steps(untilVerified...)
	c.Steps("rollback")
	c.ExpectAsFound(originals, nil)

	// Writes that lift no pause pass, and so does any once a person has said so on the object.
	c.Steps("pause")
	c.Source.Patch("kubectl", "Cluster", "c0", "{metadata: {labels: {team: a}}, spec: {paused: true}}")
	c.Source.Patch("kubectl", "HelmChartProxy", "cni", "{metadata: {annotations: {"+pausedAnnotation+": mine}}}")
	c.Source.Patch("kubectl", "Secret", "c0-ca", "{stringData: {more: data}}")
	_, err := c.Source.TryPatch("kubectl", "Cluster", "c0", "{spec: {paused: false}}")
	attempt := regexp.MustCompile(`unfenced=(\w+)`).FindStringSubmatch(fmt.Sprint(err))[1]
	c.Source.Patch("kubectl", "Cluster", "c0", fmt.Sprintf("{metadata: {annotations: {capi-pivot/unfenced: %q}}, spec: {paused: false}}", attempt))
	c.Steps("rollback")
}

func aFencedWaveListsEveryCluster(t *testing.T) {
	c := parallelCase(t)
	c.Source.Class("gitops", "standard", "")
	names := []string{"aa", "bb", "cc"}
	for _, name := range names {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true, Class: "standard"})
	}
	originals := c.Source.Snapshot()

	c.Pivot("move", "--batch", "1", "--parallel", "2").Expect(0, "the source is fenced")

	c.ExpectMoved(originals)
	for _, name := range names {
		c.Source.AwaitFencedOff(name)
	}
	c.Pivot("unfence", "--name", c.Namespace).Expect(0, "3 Clusters can be created")
}
