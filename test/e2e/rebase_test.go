package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	pivot "github.com/capi-pivot/capi-pivot"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func rebaseCase(t *testing.T, clusters ...string) *lab.Case {
	t.Helper()
	return withOldClass(parallelCase(t), clusters...)
}

// withOldClass makes Clusters of the class old, which no controller looks after.
func withOldClass(c *lab.Case, clusters ...string) *lab.Case {
	c.Env = []string{"PIVOT_RECORD_NAMESPACE=" + records(c)}
	for _, class := range []string{"old", "new"} {
		c.Source.Class("gitops", class, "")
		c.Source.Patch("manager", "ClusterClass", class, "{status: {observedGeneration: 9}}", "status")
	}
	for _, name := range clusters {
		c.Source.Apply("gitops", "{kind: Cluster, metadata: {name: "+name+"}, spec: {topology: {classRef: {name: old}, version: v1.34.0, "+
			"variables: [{name: size, value: 9007199254740993}]}}}")
	}
	return onSource(c)
}

func rebase(c *lab.Case, more ...string) lab.Result {
	c.T.Helper()
	return c.Pivot(append([]string{"rebase", "--class-map=old=new", "--conversion-yaml=drop: [size]"}, more...)...)
}

func classesOf(c *lab.Case) (classes string) {
	for _, cluster := range c.Source.List("Cluster", "") {
		classes += " " + lab.Text(&cluster, "spec", "topology", "classRef", "name")
	}
	return strings.TrimSpace(classes)
}

func TestRebase_GoesInBatchesAndRollsBack(t *testing.T) {
	c := rebaseCase(t, "a", "b", "c", "d")
	before := c.Source.Snapshot()

	rebase(c, "--batch=2", "--max-clusters=3", "--reason=CHG-9").Expect(0, "Rebased 3 Clusters", c.Namespace+"/a (the canary)", "CHG-9")
	expectEqual(t, "the classes", classesOf(c), "new new new old")
	expectNarrow(t, c.Pivot("status").Expect(0, "3 Clusters rebased, 1 remaining", "CHG-9", "1 open."))
	rebase(c).Expect(0, "Rebased 1 Cluster")
	rebase(c).Expect(0, "Rebased 0 Clusters")
	expectEqual(t, "whether an Event has the reason", strings.Contains(fmt.Sprint(c.Source.List("Event", "")), "Reason: CHG-9"), true)

	c.Pivot("rollback", "--to-kubeconfig", rig.Target.Kubeconfig).Expect(0, "nothing to roll back", "the selection has had a rebase")
	expectEqual(t, "the classes after a move's rollback", classesOf(c), "new new new new")
	follow(c, c.Pivot("status").Expect(0, "4 Clusters rebased, 0 remaining", "0 open."), "rollback").Expect(0, "Rolled back 4 Clusters")

	c.Same("the Clusters are not as they were", lab.DiffKept(before, c.Source.Snapshot()))
	c.Pivot("rollback").Expect(0, "Rolled back 0 Clusters")
	expectEqual(t, "the Secrets that are left", len(c.Source.In(records(c)).List("Secret", "")), 0)
}

func TestRebase_ARollbackLosesNoLaterChange(t *testing.T) {
	c := rebaseCase(t, "a", "b")
	rebase(c).Expect(0)
	c.Source.Patch("user", "Cluster", "a", "{spec: {topology: {version: v1.35.0}}}")
	c.Source.Patch("user", "Cluster", "b", "{spec: {topology: {variables: [{name: zone, value: b}]}}}")

	c.Pivot("rollback", "--rebase").Expect(3, c.Namespace+"/b: its class or its variables have been changed")
	c.Source.In(records(c)).Remove("ConfigMap", "rebase-"+c.Namespace)
	c.Pivot("rollback", "--rebase", "--exclude=Cluster/b").Expect(0)

	expectEqual(t, "the classes", classesOf(c), "old new")
	expectEqual(t, "the version", lab.Text(c.Source.Get("Cluster", "a"), "spec", "topology", "version"), "v1.35.0")
}

func TestRebase_KeepsToItsFailureBudget(t *testing.T) {
	c := rebaseCase(t, "a", "b", "c", "d")
	denying(c.Source, "clusters", func(request *admissionv1.AdmissionRequest) bool { return request.Name == "b" && !*request.DryRun })

	rebase(c, "--batch=1").Expect(5, "--failure-budget", "rollback --rebase")
	expectEqual(t, "the classes", classesOf(c), "new old old old")
	rebase(c, "--batch=1", "--failure-budget=1").Expect(5)
	expectEqual(t, "the classes with a budget", classesOf(c), "new old new new")
	c.Pivot("rollback", "--rebase").Expect(0)
	expectEqual(t, "the classes after a rollback", classesOf(c), "old old old old")
}

func TestRebase_RefusesWhatGitWouldUndo(t *testing.T) {
	c := rebaseCase(t, "a", "b")
	underFlux(c, "Cluster", "b", "fleet")

	rebase(c).Expect(3, c.Namespace+"/b: Flux's Kustomization", "-o patch")
	rebase(c, "--dry-run", "-o", "patch").Expect(0, "name: new")

	expectEqual(t, "the classes", classesOf(c), "old old")
	rebase(c, "--allow=gitops").Expect(0, "would undo the change")
}

func TestRebase_KeepsToASavedPlan(t *testing.T) {
	c, path := rebaseCase(t, "a", "b"), filepath.Join(t.TempDir(), "plan.json")
	rebase(c, "--dry-run", "--save-plan", path, "--max-clusters=1").Expect(0)
	c.Pivot("move", "--plan", path).Expect(4, "the plan of a rebase")
	c.Pivot("rebase", "--plan", path).Expect(0, "Rebased 1 Cluster")

	c.Source.Apply("gitops", "{kind: Cluster, metadata: {name: late}, spec: {topology: {classRef: {name: old}, version: v1.34.0}}}")
	c.Pivot("rebase", "--plan", path).Expect(3, c.Namespace+"/late")
	c.Source.Remove("Cluster", "late")
	c.Source.Patch("user", "ClusterClass", "new", "{spec: {availabilityGates: [{conditionType: Other}]}}")
	c.Pivot("rebase", "--plan", path).Expect(3, "ClusterClass "+c.Namespace+"/new: it has changed")
	c.Source.Patch("user", "ClusterClass", "new", "{spec: {availabilityGates: null}}")

	c.Pivot("rebase", "--plan", path).Expect(0, "Rebased 1 Cluster")
	expectEqual(t, "the classes", classesOf(c), "new new")
}

func TestKill_ARebaseAtEveryWrite(t *testing.T) {
	for _, after := range []string{"rebase", "rollback"} {
		t.Run("then "+after, func(t *testing.T) {
			t.Parallel()
			for n, killed := 1, true; killed; n++ {
				t.Run(strconv.Itoa(n), func(t *testing.T) {
					c := withOldClass(rig.Case(t), "a", "b")
					before := c.Source.Snapshot()
					c.Env = append(c.Env, "PIVOT_CLASS_MAP=old=new", "PIVOT_CONVERSION_YAML=drop: [size]")
					killed = killAt(c, c.Proxy(), nth(n, anyWrite), true, "rebase")
					if c.Pivot(after).Expect(0); after == "rollback" {
						c.Same("the Clusters are not as they were", lab.DiffKept(before, c.Source.Snapshot()))
					} else if left := fmt.Sprint(c.Source.List("Cluster", "")); classesOf(c) != "new new" || strings.Contains(left, "capi-pivot") {
						t.Errorf("the Clusters are %s", left)
					}
				})
			}
		})
	}
}

// lookedAfter gives Clusters the status of a controller that has seen them as they are, and will see no change.
func lookedAfter(c *lab.Case, clusters ...string) {
	const seen = "observedGeneration: 1, reason: Seen, lastTransitionTime: '2026-01-01T00:00:00Z', message: ''"
	for _, name := range clusters {
		c.Source.Patch("manager", "Cluster", name, "{status: {observedGeneration: 1, phase: Provisioned, initialization: {infrastructureProvisioned: true, controlPlaneInitialized: true}, "+
			"conditions: [{type: Paused, status: 'False', "+seen+"}, {type: ControlPlaneInitialized, status: 'True', "+seen+"}, {type: TopologyReconciled, status: 'True', "+seen+"}]}}", "status")
	}
}

func TestRebase_NothingGetsPastACanaryThatIsNotAtRest(t *testing.T) {
	c := rebaseCase(t, "a", "b", "c")
	lookedAfter(c, "a", "b", "c")
	c.Source.Class("gitops", "newer", "")
	c.Source.Patch("manager", "ClusterClass", "newer", "{status: {observedGeneration: 9}}", "status")

	rebase(c, "--wait=1s", "--allow=unready").Expect(5, "the canary, failed")
	c.Source.Patch("user", "Cluster", "a", "{spec: {paused: true}}")
	rebase(c, "--wait=1s").Expect(5, c.Namespace+"/a: it is paused")
	c.Pivot("rebase", "--class-map=old=newer", "--conversion-yaml=drop: [size]").Expect(3, c.Namespace+"/a: it has not been seen at rest")
	expectEqual(t, "the classes", classesOf(c), "new old old")

	rebase(c, "--wait=1s", "--allow=unready=Cluster/a").Expect(5, c.Namespace+"/b (the canary)")
	expectEqual(t, "the classes after a second canary", classesOf(c), "new new old")
}

func TestRebase_AnEnginesRetryGetsNoNewLimits(t *testing.T) {
	c := rebaseCase(t, "a", "b", "c")
	c.Env = append(c.Env, "PIVOT_RUN_ID=run")
	rebase(c, "--max-clusters=1").Expect(0)
	rebase(c, "--max-clusters=1").Expect(0)
	expectEqual(t, "the classes", classesOf(c), "new old old")
}

func TestRebase_ItsNameKeepsToItsSelection(t *testing.T) {
	c := rebaseCase(t, "a", "b", "c")
	rebase(c, "--name=first", "--cluster=a,b", "--max-clusters=1").Expect(0)

	rebase(c, "--name=first").Expect(4, "had another selection")
	c.Pivot("rollback", "--rebase", "--name=first", "--cluster=b").Expect(4, "undoes all of rebase first")
	c.Pivot("rollback", "--rebase", "--cluster=a").Expect(4, "rebase first has such Clusters")
	expectEqual(t, "the classes", classesOf(c), "new old old")
}

func TestRebase_ARollbackUndoesEveryRunOfItsClassMap(t *testing.T) {
	c := rebaseCase(t, "a", "b")
	rebase(c, "--exclude=Cluster/b").Expect(0)
	rebase(c).Expect(0, "Rebased 1 Cluster")
	underFlux(c, "Cluster", "b", "fleet")

	_, err := pivot.Rollback(t.Context(), rig.Source.Config, nil, pivot.Options{Namespace: c.Namespace, RecordNamespace: records(c)})
	lab.Must(t, err)
	c.Pivot("rollback").Expect(3, c.Namespace+"/b: Flux's Kustomization")
	expectEqual(t, "the classes before the rollback", classesOf(c), "new new")

	c.Pivot("rollback", "--allow=gitops").Expect(0, "Rolled back 2 Clusters")
	expectEqual(t, "the classes", classesOf(c), "old old")
}

func TestRebase_ASecondOneKeepsTheFirstOnesWayBack(t *testing.T) {
	c := rebaseCase(t, "a", "b")
	c.Source.Class("gitops", "newer", "")
	c.Source.Patch("manager", "ClusterClass", "newer", "{status: {observedGeneration: 9}}", "status")
	before := c.Source.Snapshot()
	rebase(c).Expect(0)
	c.Pivot("rebase", "--class-map=new=newer", "--max-clusters=1").Expect(0)

	c.Pivot("rollback", "--rebase", "--class-map=old=new").Expect(3, "/a: its class or its variables have been changed")
	c.Pivot("rollback", "--rebase").Expect(0, "Rolled back 1 Cluster")
	c.Pivot("rollback", "--rebase", "--class-map=old=new").Expect(0, "Rolled back 2 Clusters")

	c.Same("the Clusters are not as they were", lab.DiffKept(before, c.Source.Snapshot()))
}

func TestRebase_APlansLimitsDoNotCutItsRollbackShort(t *testing.T) {
	c, file := rebaseCase(t, "a", "b"), filepath.Join(t.TempDir(), "plan.json")
	rebase(c, "--max-clusters=1", "--dry-run", "--save-plan", file).Expect(0)
	rebase(c).Expect(0, "Rebased 2 Clusters")

	c.Pivot("rollback", "--plan", file).Expect(0, "Rolled back 2 Clusters")
}

func TestRebase_RefusesAChainOfClasses(t *testing.T) {
	c := rebaseCase(t, "a")
	for _, in := range []string{"", c.Namespace + "/"} {
		c.Pivot("rebase", "--class-map=old="+in+"new,new="+in+"newer").Expect(4, "new is both an old and a new class")
	}
}
