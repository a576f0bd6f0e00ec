package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// TestGitOps has stand-ins for the tools' kinds, and no controller. test/gitops has the real ones.
func TestGitOps(t *testing.T) {
	for _, side := range []*lab.Side{rig.Source, rig.Target} {
		for kind, group := range map[string]string{"Kustomization": "kustomize.toolkit.fluxcd.io", "Application": "argoproj.io", "ApplicationSet": "argoproj.io"} {
			installCRD(lab.Space{T: t, Side: side}, lab.CRD{Group: group, Kind: kind})
		}
	}
	t.Run("tools", func(t *testing.T) {
		t.Run("host", aHostUnderFluxIsNotDeletedWithoutAWord)
		t.Run("two moves", oneCommitKeepsTheToolSuspended)
		t.Run("shared", aSharedObjectOfARunningToolStays)
		t.Run("parents", parentsAreSuspendedAndResumedToo)
		t.Run("silent", aToolThatDoesNotStopIsResumed)
		t.Run("pruned", noFlagAcceptsAPrunedCopy)
		t.Run("namespace", aNamespaceThatWouldBePrunedIsRefused)
		t.Run("consent", aRiskCoversOnlyTheClustersThatHadIt)
		t.Run("a wave's consent", aRiskCoversOnlyWhatAWaveBeganWith)
		t.Run("rights", suspendingNeedsTheRightToPatch)
	})
}

func underFlux(c *lab.Case, kind, name, kustomization string) {
	c.Source.Patch("kustomize-controller", kind, name,
		fmt.Sprintf("{metadata: {labels: {kustomize.toolkit.fluxcd.io/name: %s, kustomize.toolkit.fluxcd.io/namespace: %s}}}", kustomization, c.Namespace))
}

func underArgoCD(c *lab.Case, cluster, application string) {
	c.Source.Patch("argocd-controller", "Cluster", cluster,
		fmt.Sprintf(`{metadata: {annotations: {argocd.argoproj.io/tracking-id: "%[1]s_%[2]s:cluster.x-k8s.io/Cluster:%[1]s/%[3]s"}}}`, c.Namespace, application, cluster))
}

func edgeApplication(policy string) string {
	return "{kind: Application, metadata: {name: edge}, spec: {destination: {name: in-cluster}, syncPolicy: {" + policy + "}}}"
}

// echo answers each request for a run, as Flux's controllers do.
func echo(c *lab.Case) {
	c.Proxy().Hook(func(call *lab.Call) {
		if call.Is("source", http.MethodPatch, "kustomizations") {
			call.Forward()
			request := c.Source.Get("Kustomization", call.Name).GetAnnotations()["reconcile.fluxcd.io/requestedAt"]
			c.Source.Patch("gotk", "Kustomization", call.Name, fmt.Sprintf("{status: {lastHandledReconcileAt: %q}}", request), "status")
		}
	})
}

func specsOf(side lab.Space, kinds ...string) string {
	var all []string
	for _, kind := range kinds {
		for _, o := range side.List(kind, "") {
			all = append(all, fmt.Sprint(o.GetName(), o.Object["spec"], strings.Contains(lab.Text(&o, "metadata"), "capi-pivot")))
		}
	}
	return strings.Join(all, "\n")
}

func aHostUnderFluxIsNotDeletedWithoutAWord(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Apply("admin", "{kind: BareMetalHost, metadata: {name: host}, spec: {consumerRef: {apiVersion: "+infrastructureGroup+"/v1beta2, kind: LabMachine, name: c0-0}}}")
	c.Source.Apply("admin", "{kind: Kustomization, metadata: {name: metal}, spec: {prune: true}}")
	underFlux(c, "BareMetalHost", "host", "metal")

	expectRefusal(c, []string{"/host: Flux's Kustomization " + c.Namespace + "/metal would recreate it"})

	c.Source.Patch("flux", "Kustomization", "metal", "{spec: {suspend: true}}")
	c.Pivot("move").Expect(0, "take these out of its Git:\n  BareMetalHost "+c.Namespace+"/host\n")
}

func oneCommitKeepsTheToolSuspended(t *testing.T) {
	c := parallelCase(t)
	c.Source.Class("gitops", "standard", "")
	underFlux(c, "ClusterClass", "standard", "fleet")
	for _, name := range []string{"aa", "bb", "cc", "dd"} {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true, Class: "standard"})
		underFlux(c, "Cluster", name, "fleet")
	}
	c.Source.Apply("admin", "{kind: Kustomization, metadata: {name: fleet}, spec: {suspend: false}}")
	echo(c)

	c.Pivot("pause", "--cluster", "aa", "--suspend-gitops").Expect(0)
	c.Pivot("move", "--cluster", "bb").Expect(0, "These must stay in the Git", "ClusterClass "+c.Namespace+"/standard")
	c.Pivot("rollback", "--cluster", "aa").Expect(0, "stays suspended, because another move relies on that")
	expectEqual(t, "spec.suspend", lab.Text(c.Source.Get("Kustomization", "fleet"), "spec", "suspend"), "true")

	c.Source.Patch("flux", "Kustomization", "fleet", "{spec: {suspend: false}}")
	var wave struct {
		GitOps []struct {
			Remove, Keep []struct{ Name string }
			Resume       []string
		}
	}
	lab.Must(t, json.Unmarshal([]byte(c.Pivot("move", "--batch", "1", "--parallel", "2", "--suspend-gitops", "-o", "json").Expect(0).Stdout), &wave))
	expectEqual(t, "what to remove, to keep, and to resume", fmt.Sprint(wave.GitOps[0].Remove, wave.GitOps[0].Keep, len(wave.GitOps[0].Resume)), "[{aa} {cc} {dd} {standard}] [] 1")
	c.Pivot("status", "--name", c.Namespace).Expect(0, "take these out of its Git:\n  Cluster "+c.Namespace+"/aa\n", "ClusterClass "+c.Namespace+"/standard")
}

func aSharedObjectOfARunningToolStays(t *testing.T) {
	c := parallelCase(t)
	c.Source.Class("gitops", "standard", "")
	underFlux(c, "ClusterClass", "standard", "classes")
	c.Source.Apply("admin", "{kind: Kustomization, metadata: {name: classes}, spec: {prune: true}}")
	for _, name := range []string{"aa", "bb"} {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true, Class: "standard"})
	}

	c.Pivot("pause", "--cluster", "aa").Expect(0)
	for _, name := range []string{"bb", "aa"} {
		c.Pivot("move", "--cluster", name).Expect(0, "These must stay in the Git of Flux's Kustomization "+c.Namespace+"/classes")
	}

	expectEqual(t, "whether the class has stayed", c.Source.Get("ClusterClass", "standard") != nil, true)
}

func parentsAreSuspendedAndResumedToo(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	underArgoCD(c, "c0", "edge")
	set := c.Source.Apply("admin", "{kind: ApplicationSet, metadata: {name: all}, spec: {template: {spec: {syncPolicy: {automated: {}}}}}}")
	c.Source.Apply("admin", edgeApplication("automated: {prune: true, selfHeal: true}"), set)
	c.Source.Apply("admin", "{kind: Kustomization, metadata: {name: root}, spec: {prune: true}}")
	underFlux(c, "ApplicationSet", "all", "root")
	kinds := []string{"Application", "ApplicationSet", "Kustomization"}
	found, originals := specsOf(c.Source, kinds...), c.Source.Snapshot()
	c.Pivot("move").Expect(3, "Argo CD's ApplicationSet all may start it again", "patch applicationsets.argoproj.io all")

	proxy := c.Proxy()
	for _, afterwards := range []bool{false, true} {
		killAt(c, proxy, write("source", http.MethodPatch, "applications"), afterwards, "pause", "--suspend-gitops")
		c.Pivot("rollback", shortLease).Expect(0)
		expectEqual(t, "the tools after a kill and a rollback", specsOf(c.Source, kinds...), found)
	}
	c.ExpectAsFound(originals, nil)

	c.Pivot("move", "--suspend-gitops").Expect(0, `{"spec":{"syncPolicy":{"automated":{"prune":true,"selfHeal":true}}}}`, `{"spec":{"ignoreApplicationDifferences":null}}`)
	expectEqual(t, "the sync policy", lab.Text(c.Source.Get("Application", "edge"), "spec", "syncPolicy"), "map[]")
	expectEqual(t, "the suspension of a parent that undoes nothing", lab.Text(c.Source.Get("Kustomization", "root"), "spec", "suspend"), "")
}

func aToolThatDoesNotStopIsResumed(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	underFlux(c, "Cluster", "c0", "fleet")
	c.Source.Apply("admin", "{kind: Kustomization, metadata: {name: fleet}, spec: {suspend: false}}")
	found, originals := specsOf(c.Source, "Kustomization"), c.Source.Snapshot()

	c.Pivot("move", "--suspend-gitops", "--wait=1s").Expect(75, "its controller has not answered", "is rolled back")

	expectEqual(t, "the tool", specsOf(c.Source, "Kustomization"), found)
	c.Same("the Cluster was written", lab.DiffUntouched(originals, c.Source.Snapshot()))
}

func noFlagAcceptsAPrunedCopy(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	underArgoCD(c, "c0", "edge")
	c.Source.Apply("admin", edgeApplication(""))
	c.Target.Create().Apply("admin", edgeApplication("automated: {prune: true}"))

	expectRefusal(c, []string{"/c0: Argo CD would prune its copy"}, "--allow", "gitops")

	c.Target.Delete("Application", "edge")
	c.Source.Patch("admin", "Application", "edge", "{spec: {destination: {name: the-target}, syncPolicy: {automated: {prune: true}}}}")
	expectRefusal(c, []string{"/c0: Argo CD would prune its copy: the source's Application"}, "--allow", "gitops")

	c.Source.Patch("admin", "Cluster", "c0", "{metadata: {annotations: {argocd.argoproj.io/sync-options: Prune=false}}}")
	c.Pivot("move", "--allow", "gitops").Expect(0)
}

func aNamespaceThatWouldBePrunedIsRefused(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	argoCD := c.Target.In(c.Namespace + "-argocd").Create()
	argoCD.Apply("admin", edgeApplication("automated: {prune: true}"))
	c.Source.Patch("argocd-controller", "Namespace", c.Namespace,
		fmt.Sprintf(`{metadata: {annotations: {argocd.argoproj.io/tracking-id: "%s_edge:/Namespace:/%s"}}}`, argoCD.Namespace, c.Namespace))

	expectRefusal(c, []string{"Namespace " + c.Namespace + ": Argo CD would prune its copy"})

	c.Target.Create()
	c.Steps("move")
}

func suspendingNeedsTheRightToPatch(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	underArgoCD(c, "c0", "edge")
	c.Source.Apply("admin", edgeApplication("automated: {}"))
	c.Kubeconfig = c.Source.Account(`{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch, create, update, delete]}`)

	expectRefusal(c, []string{"applications.argoproj.io in " + c.Namespace + ": the source's user may not patch them"}, "--suspend-gitops")
}

func aRiskCoversOnlyTheClustersThatHadIt(t *testing.T) {
	c, file := parallelCase(t), filepath.Join(t.TempDir(), "plan.json")
	twoSmallClusters(c)
	underFlux(c, "Cluster", "c0", "elsewhere")
	forA, forB := "--allow gitops=Cluster/"+c.Namespace+"/c0", "--allow gitops=Cluster/"+c.Namespace+"/c1"
	c.Pivot("move").Expect(3, forA)
	c.Pivot("move", "--allow", "gitops", "--dry-run", "--save-plan", file).Expect(0)
	c.Pivot("pause", "--allow", "gitops").Expect(0)

	underFlux(c, "Cluster", "c1", "elsewhere")

	c.Pivot("copy", "--allow", "gitops").Expect(3, forB)
	c.Steps("rollback")
	c.Pivot("move", "--plan", file).Expect(3, forB)
	c.Pivot(strings.Fields("move "+forA)...).Expect(3, forB)
	c.Pivot(strings.Fields("move " + forA + " " + forB)...).Expect(0)
}

func aRiskCoversOnlyWhatAWaveBeganWith(t *testing.T) {
	c := parallelCase(t)
	twoSmallClusters(c)
	underFlux(c, "Cluster", "c0", "elsewhere")
	killAt(c, c.Proxy(), reaches("verified"), true, "move", "--batch", "1", "--allow", "gitops")

	underFlux(c, "Cluster", "c1", "elsewhere")

	c.Pivot("move", "--batch", "1", "--allow", "gitops").Expect(5, "--allow gitops=Cluster/"+c.Namespace+"/c1")
	expectEqual(t, "the Clusters that have moved", len(c.Target.List("Cluster", "")), 1)
}
