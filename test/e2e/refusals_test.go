package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func deployment(name, labels string) string {
	return fmt.Sprintf(`{kind: Deployment, metadata: {name: %s, labels: {%s}}, spec: {replicas: 1, selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: main, image: registry.invalid/none}]}}}}`, name, labels)
}

// expectRefusal checks that move and pause both exit 3 with the texts, and leave nothing behind: not even a record.
func expectRefusal(c *lab.Case, texts []string, args ...string) {
	c.T.Helper()
	source, target := c.Source.Snapshot(), c.Target.Snapshot()
	record := c.Namespace + "-record"
	for _, command := range []string{"move", "pause"} {
		c.Pivot(slices.Concat([]string{command, "--record-namespace", record}, args)...).Expect(3, texts...)
	}
	c.Same("a side was written", lab.DiffUntouched(source, c.Source.Snapshot())+lab.DiffUntouched(target, c.Target.Snapshot()))
	if c.Source.Get("Namespace", record) != nil || c.Target.Get("Namespace", record) != nil {
		c.T.Errorf("a refusal created the record namespace")
	}
}

func TestRefusals(t *testing.T) {
	cluster := func(metadata string) func(*lab.Case) {
		return func(c *lab.Case) { c.Source.Patch("argocd-controller", "Cluster", "c0", "{metadata: {"+metadata+"}}") }
	}
	judged := func(verdict lab.Verdict) func(*lab.Case) {
		return func(c *lab.Case) {
			c.Target.Webhook("labmachines", func(*admissionv1.AdmissionRequest) lab.Verdict { return verdict })
		}
	}
	for name, test := range map[string]struct {
		arrange func(*lab.Case)
		texts   []string
	}{
		"same cluster under another address": {func(c *lab.Case) {
			c.Proxy()
			c.ToKubeconfig = rig.Source.Kubeconfig
		}, []string{"are the same cluster"}},
		"flux": {
			cluster("labels: {kustomize.toolkit.fluxcd.io/name: fleet, kustomize.toolkit.fluxcd.io/namespace: flux-system}"),
			[]string{"/c0: Flux's Kustomization flux-system/fleet would recreate it"},
		},
		"argo cd by annotation": {cluster(`annotations: {argocd.argoproj.io/tracking-id: "fleet:cluster.x-k8s.io/Cluster:x/c0"}`), []string{"/c0: Argo CD's Application fleet"}},
		"argo cd by label":      {cluster("labels: {app.kubernetes.io/instance: fleet}"), []string{"/c0: Argo CD's Application fleet"}},
		"a stranger's secret": {
			func(c *lab.Case) {
				c.Target.Create().Apply("stranger", "{kind: Secret, metadata: {name: c0-ca}, stringData: {value: theirs}}")
			},
			[]string{"/c0-ca: the target has another object of this name", "data.value differs"},
		},
		"an equal cluster": {
			func(c *lab.Case) {
				c.Target.Create().Cluster(lab.ClusterSpec{Name: "c0", Small: true, Manager: "gitops", Spec: "paused: false"})
			},
			[]string{"/c0: the target already has a Cluster"},
		},
		"a webhook rejects": {judged(lab.Verdict{Denial: "no such size"}), []string{"/c0-0: the target would reject it", "no such size"}},
		"a webhook drops":   {judged(lab.Verdict{Patch: `[{"op": "remove", "path": "/spec/size"}]`}), []string{"/c0-0: the target would alter it: spec.size is missing"}},
		"a built-in dependent": {
			func(c *lab.Case) { c.Source.Apply("provider", deployment("hosted", ""), c.Source.Get("Cluster", "c0")) },
			[]string{"/hosted: the garbage collector would delete it", "--include-kind Deployment.apps"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := parallelCase(t)
			smallCluster(c)
			test.arrange(c)
			expectRefusal(c, test.texts)
		})
	}
}

func TestRefusals_EmptyUnlessAllowed(t *testing.T) {
	c := parallelCase(t)
	expectRefusal(c, []string{"nothing in it is selected"})
	c.Env = []string{"PIVOT_ALLOW=empty"}
	c.Steps(append([]string{"move", "rollback"}, eightSteps...)...)
}

func TestRefusals_AllProblemsOfATargetInOneReport(t *testing.T) {
	c := rig.Case(t)
	cluster := smallCluster(c)
	for kind, sides := range map[string][2]*lab.CRD{
		"Absent": {{}, nil},
		"Older":  {{Versions: []string{"v2"}}, {Versions: []string{"v1"}}},
		"Narrow": {{}, {Spec: "{type: object, properties: {known: {type: string}}}"}},
	} {
		for i, side := range []lab.Space{c.Source, c.Target} {
			if crd := sides[i]; crd != nil {
				crd.Group, crd.Kind = "lab.test", kind
				installCRD(side, *crd)
			}
		}
		c.Source.Apply("provider", "{kind: "+kind+", metadata: {name: one}, spec: {known: a, novel: b}}", cluster)
	}
	module, err := rig.ClusterAPIDir(t.Context())
	lab.Must(t, err)
	inventory, err := lab.ReadManifests(module + "/cmd/clusterctl/config/manifest/clusterctl-api.yaml")
	lab.Must(t, err)
	provide := func(side lab.Space, name, version string) {
		side.Apply("clusterctl", fmt.Sprintf("{kind: Provider, metadata: {name: infrastructure-%s}, providerName: %[1]s, type: InfrastructureProvider, version: %s}", name, version))
	}
	for _, side := range []lab.Space{c.Source, c.Target.Create()} {
		lab.Must(t, side.Side.Install(t.Context(), inventory...))
		t.Cleanup(func() { side.Remove("CustomResourceDefinition", inventory[0].GetName()) })
	}
	provide(c.Source, "lab", "v1.10.0")
	provide(c.Target, "lab", "v1.9.0")
	provide(c.Source, "metal", "v1.0.0")
	c.Target.Temporary(deployment("lab-controller", "cluster.x-k8s.io/provider: infrastructure-lab"))

	expectRefusal(c, []string{
		"Absent " + c.Namespace + "/one: the target does not serve Absent.lab.test",
		"the source serves Older.lab.test as v2 and the target as v1",
		"Narrow " + c.Namespace + "/one: the target would reject it", `unknown field "spec.novel"`,
		"infrastructure-lab: the target has v1.9.0, which is older", "infrastructure-metal: the target does not have it",
		"lab-controller: this provider is not available",
	})
}

func TestRefusals_PermissionsOfLaterSteps(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Kubeconfig = c.Source.Account(`{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch, create, update, patch]}`)
	c.ToKubeconfig = c.Target.Create().Account(`{apiGroups: ["*"], resources: ["*"], verbs: [get, list, create, update, delete]}`)
	expectRefusal(c, []string{
		"machines.cluster.x-k8s.io in " + c.Namespace + ": the source's user may not delete them",
		"secrets in " + c.Namespace + ": the target's user may not patch them",
	})

	c.Kubeconfig = c.Source.Account(`{apiGroups: ["", apiextensions.k8s.io], resources: ["*"], verbs: [get, list]}`)
	expectRefusal(c, []string{"deployments.apps in " + c.Namespace + ": the source's user may not list them"})
}

func TestPreflight_WaitsForClustersAndNamesThem(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Cluster(lab.ClusterSpec{Name: "new", Small: true})
	provision := func(done bool) {
		c.Source.Patch("manager", "Cluster", "new", fmt.Sprintf("{status: {initialization: {infrastructureProvisioned: %t}}}", done), "status")
	}
	provision(false)
	c.Source.Delete("LabMachine", "c0-0")

	result := c.Pivot("move", "--wait=1s").Expect(75, "/new: its infrastructure is not provisioned", "/c0-0: it is being deleted")

	expectEqual(t, "whether anything was paused", strings.Contains(result.Stderr, "pause:"), false)
	third := nth(3, func(call *lab.Call) bool {
		return call.Side == "source" && call.Resource == "machines" && call.Method == http.MethodGet
	})
	before(c.Proxy(), third, func() {
		provision(true)
		c.Source.Remove("LabMachine", "c0-0")
	})
	c.Pivot("move").Expect(0, "Moved 2 Clusters (11 objects)")
}

func TestMove_ReportsWhatTheTargetAdds(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Target.Webhook("labclusters", func(*admissionv1.AdmissionRequest) lab.Verdict {
		return lab.Verdict{Patch: `[{"op": "add", "path": "/spec/zone", "value": "a"}]`}
	})
	c.Steps(untilVerified[:5]...)
	c.Target.Patch("manager", "Secret", "c0-ca", "{metadata: {finalizers: [lab.test/keep]}}")

	c.Pivot("verify").Expect(0, "has the target's defaults: spec.zone was added", "added on the target: lab.test/keep")
}

func TestMove_GitOpsClusterMovesOnceAllowed(t *testing.T) {
	c := parallelCase(t)
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Labels: "helm.toolkit.fluxcd.io/name: fleet"})
	originals := c.Source.Snapshot()
	c.Pivot("move").Expect(3, "Flux's HelmRelease")
	c.Pivot("move", "--allow", "gitops").Expect(0)
	c.ExpectMoved(originals)
}
