package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestSelection_UnrelatedObjectsAreNeitherTouchedNorRead(t *testing.T) {
	c := parallelCase(t)
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Machines: 1, Labels: "env: prod"})
	originals := c.Source.Snapshot()
	c.Source.Cluster(lab.ClusterSpec{Name: "unrelated", Small: true, Labels: "env: test"})
	c.Source.Apply("user", "{kind: Secret, metadata: {name: unrelated-label, labels: {cluster.x-k8s.io/cluster-name: unrelated}}, stringData: {a: b}}")
	c.Source.Secret("user", "unrelated-owned", c.Source.Apply("user", deployment("unrelated", "")))
	c.Source.Apply("user", "{kind: Gadget, metadata: {name: unrelated}}")
	c.Source.Class("user", "unrelated", "")
	unrelated := c.Source.Snapshot().Only("unrelated")
	c.Proxy().Hook(func(call *lab.Call) {
		listsData := call.Method == http.MethodGet && call.Resource == "secrets" && call.Name == "" && !call.URL.Query().Has("watch") &&
			!strings.Contains(call.Header.Get("Accept"), "PartialObjectMetadata")
		if listsData || strings.HasPrefix(call.Name, "unrelated") {
			t.Errorf("pivot sent %s %s", call.Method, call.URL)
		}
	})

	c.Pivot("move", "-l", "env in (prod, staging)").Expect(0,
		"Left on the source: ClusterClass "+c.Namespace+"/unrelated: no selected Cluster uses it")

	c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	c.Same("the rest was written", lab.DiffUntouched(unrelated, c.Source.Snapshot()))
}

func TestSelection_AllNamespaces(t *testing.T) {
	first, second := rig.Case(t), rig.Case(t)
	originals := map[*lab.Case]lab.Snapshot{}
	for _, c := range []*lab.Case{first, second} {
		c.Source.Class("gitops", "standard", "")
		c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Class: "standard", Labels: "sweep: " + first.Namespace})
		originals[c] = c.Source.Snapshot()
	}

	first.Pivot("move", "-n", "", "-A", "-l", "sweep="+first.Namespace).Expect(0, "Moved 2 Clusters")

	for c, snapshot := range originals {
		c.ExpectMoved(snapshot)
	}
}

func TestSelection_AnUnknownNameListsTheKnownOnes(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Cluster(lab.ClusterSpec{Name: "edge", Small: true})
	expectRefusal(c, []string{fmt.Sprintf("Cluster egde: the source has no Cluster of that name; the Clusters there are %[1]s/c0, %[1]s/edge", c.Namespace)},
		"--cluster", "c0", "--cluster", "egde")
}

func TestSelection_KindsAreNamedAsForKubectl(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	for _, name := range []string{"BareMetalHost", "baremetalhosts", "BMH", "BareMetalHost.metal3.io", "baremetalhosts.v1beta2.metal3.io"} {
		c.Pivot("preflight", "--keep-status", name, "--include-kind", "DEPLOY", "--abandon-kind", "statefulsets.apps", "--exclude", "cm/none").Expect(0)
	}
	c.Pivot("preflight", "--keep-status", "Hosts").Expect(4, `--keep-status: the source serves no kind "Hosts"`)
}

func TestSelection_ExcludeNeverLosesAnObject(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	originals := c.Source.Snapshot()
	expectRefusal(c, []string{"/c0-0: the garbage collector would delete it", "take it out of --exclude"}, "--exclude", "secret/c0-0")

	expectRefusal(c, []string{"/c0-ca: Cluster " + c.Namespace + "/c0 cannot do without it"}, "--exclude", "Secret/c0-ca")
	expectRefusal(c, []string{"LabMachine " + c.Namespace + "/c0-0: Cluster " + c.Namespace + "/c0 cannot do without it"}, "--abandon-kind", "LabMachine")
	c.Target.Create().Secret("vault", "c0-ca")

	c.Pivot("move", "--exclude", "Secret/c0-ca").Expect(0, "/c0-ca: named by --exclude")

	c.Same("the copies differ", lab.DiffMoved(originals.Without("c0-ca"), c.Target.Snapshot().Without("c0-ca")))
	c.Same("the excluded object was written", lab.DiffUntouched(originals.Only("c0-ca"), c.Source.Snapshot()))
}

func TestSelection_BuiltInDependents(t *testing.T) {
	hosted := func(t *testing.T) (*lab.Case, lab.Snapshot) {
		c := parallelCase(t)
		c.Source.Apply("provider", deployment("hosted", ""), smallCluster(c))
		return c, c.Source.Snapshot()
	}
	collected := func(side lab.Space, kind string) {
		lab.Eventually(side.T, func() error {
			if side.Get(kind, "hosted") != nil {
				return fmt.Errorf("the garbage collector has not taken the %s", kind)
			}
			return nil
		})
	}
	t.Run("included, and rolled back with what grew under the copy", func(t *testing.T) {
		c, originals := hosted(t)
		c.Env = []string{"PIVOT_INCLUDE_KIND=deploy"}
		c.Steps("pause", "copy")
		c.Target.Apply("kube-controller-manager", strings.Replace(deployment("hosted", ""), "Deployment", "ReplicaSet", 1), c.Target.Get("Deployment", "hosted"))
		c.Steps("rollback")
		collected(c.Target, "ReplicaSet")
		c.Steps("move")
		c.ExpectMoved(originals)
	})
	t.Run("abandoned", func(t *testing.T) {
		c, originals := hosted(t)
		c.Pivot("move", "--abandon-kind", "Deployment").Expect(0, "/hosted: abandoned")
		collected(c.Source, "Deployment")
		c.ExpectMoved(originals.Without("hosted"))
	})
}

func TestPlan_ExplainsItself(t *testing.T) {
	c := parallelCase(t)
	for _, cluster := range []string{"aa", "bb"} {
		c.Source.Cluster(lab.ClusterSpec{Name: cluster, Small: true, Class: "standard"})
	}
	c.Source.Class("gitops", "standard", "")
	c.Source.Class("gitops", "idle", "")
	c.Source.Addon("cni", "aa", "bb")
	c.Target.Create().Secret("kubectl", "aa-ca")
	plan := []string{"move", "--dry-run", "--cluster", "aa", "-o"}

	report := reportOf(t, c.Pivot(append(plan, "json")...).Expect(0))

	byName := fates(report)
	expectEqual(t, "the fates", fmt.Sprintln(byName["Machine/aa-0"], byName["ClusterClass/standard"], byName["Secret/aa-ca"], byName["ClusterClass/idle"], byName["Cluster/bb"]),
		"moved shared adopted left \n")
	for _, outcome := range report.Objects {
		pausedForOthers := outcome.Name == "cni" || (outcome.Kind == "ClusterClass" && outcome.Name == "standard")
		if outcome.Reason == "" || pausedForOthers != (fmt.Sprint(outcome.AlsoServes) == "["+c.Namespace+"/bb]") {
			t.Errorf("the outcome does not explain itself: %+v", outcome)
		}
	}
	c.Pivot(append(plan, "text")...).Expect(0, "; paused meanwhile for "+c.Namespace+"/bb", "Left on the source\n")
	c.Pivot(append(plan, "mermaid")...).Expect(0, "flowchart LR\n  n0[\"Cluster "+c.Namespace+"/aa<br/>moved: named by --cluster\"]:::moved", "n0 --> ", ":::adopted")
}

func TestToNamespace_RewritesReferencesAndNoOtherText(t *testing.T) {
	c := parallelCase(t)
	old := c.Namespace
	c.Source.Patch("admin", "Namespace", old, "{metadata: {labels: {team: blue}, annotations: {contact: blue-team}}}")
	smallCluster(c)
	c.Source.Addon("cni", "c0")
	c.Source.Secret("admin", "password")
	c.Source.Patch("user", "LabCluster", "c0", fmt.Sprintf("{metadata: {labels: {home: %[1]s}}, spec: {note: %[1]s, chart: {name: app, namespace: %[1]s}, secretRef: {name: password, namespace: %[1]s}}}", old))
	originals := c.Source.Snapshot()
	c.Target = c.Target.In(old + "-new")

	c.Pivot("move", "--to-namespace", c.Target.Namespace, otherNamespace).Expect(0)

	for _, original := range originals {
		original.SetNamespace(c.Target.Namespace)
	}
	lab.Must(t, unstructured.SetNestedField(originals["LabCluster/c0"].Object, c.Target.Namespace, "spec", "secretRef", "namespace"))
	lab.Must(t, unstructured.SetNestedField(originals["HelmReleaseProxy/cni-c0"].Object, c.Target.Namespace, "spec", "clusterRef", "namespace"))
	c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	created := c.Target.Get("Namespace", c.Target.Namespace)
	expectEqual(t, "the new namespace's metadata", created.GetLabels()["team"]+" "+created.GetAnnotations()["contact"], "blue blue-team")
	expectEqual(t, "the old namespace on the target", c.Target.Get("Namespace", old), nil)
}

func TestToNamespace_IsRefusedWhereProviderIDsHoldIt(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Patch("provider", "Machine", "c0-0", `{spec: {providerID: "metal3://`+c.Namespace+`/host/c0-0"}}`)
	expectRefusal(c, []string{"/c0-0: its provider ID", "holds the namespace"}, "--to-namespace", "elsewhere")
}

func TestName_NeverComesToMeanAWholeNamespace(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Cluster(lab.ClusterSpec{Name: "stays", Small: true})
	name := "--name=" + c.Namespace + "-mine"
	c.Pivot("pause", name, "--cluster", "c0").Expect(0)
	c.Pivot("copy", name, "--cluster", "stays").Expect(4, "was opened with another --cluster")

	c.Pivot("move", name).Expect(0, "Moved 1 Cluster")
	c.Pivot("move", name).Expect(0, "nothing new")

	expectEqual(t, "what stays", len(c.Source.Snapshot()), 6)
}
