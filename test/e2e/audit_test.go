package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func findingsOf(t *testing.T, c *lab.Case, options ...string) string {
	t.Helper()
	result := c.Pivot(append([]string{"audit", "-o", "json"}, options...)...)
	var found []string
	for _, finding := range reportOf(t, result).Audit.Findings {
		found = append(found, finding.Rule+": "+strings.ReplaceAll(finding.Object, c.Namespace+"/", ""))
	}
	if result.Expect(min(len(found), 1) * 5); lab.Leaks(result.Stdout) {
		t.Error("the audit prints a Secret's data")
	}
	return strings.Join(found, "; ")
}

func TestAudit_FindsEachFaultByName(t *testing.T) {
	const host, pool = "{kind: BareMetalHost, metadata: {name: h}, spec: {online: true}}", "{kind: InClusterIPPool, metadata: {name: p}, spec: {prefix: 24}}"
	remove := func(kind, name string) func(*lab.Case) { return func(c *lab.Case) { c.Target.Remove(kind, name) } }
	patch := func(manager, kind, name, patch string, subresources ...string) func(*lab.Case) {
		return func(c *lab.Case) { c.Target.Patch(manager, kind, name, patch, subresources...) }
	}
	onBoth := func(manifest string) func(*lab.Case) {
		return func(c *lab.Case) { c.Source.Apply("user", manifest); c.Target.Apply("user", manifest) }
	}
	for want, plant := range map[string]func(*lab.Case){
		"":                                func(*lab.Case) {},
		"essential: Secret c0-ca":         remove("Secret", "c0-ca"),
		"essential: Secret c0-sa":         remove("Secret", "c0-sa"),
		"essential: Secret c0-kubeconfig": remove("Secret", "c0-kubeconfig"),
		"dangling: Machine c0-0":          remove("LabMachine", "c0-0"),
		"dangling: ClusterClass standard": remove("LabClusterTemplate", "standard"),
		"missing-owner: LabMachine c0-0": patch("user", "LabMachine", "c0-0",
			"{metadata: {ownerReferences: [{apiVersion: gone.test/v1, kind: Gone, name: g, uid: 00000000-0000-0000-0000-000000000000}]}}"),
		"trace: LabCluster c0":          patch("capi-pivot/old/abcdefgh", "LabCluster", "c0", "{metadata: {labels: {a: b}}}"),
		"trace: Machine c0-0":           patch("user", "Machine", "c0-0", `{metadata: {annotations: {clusterctl.cluster.x-k8s.io/delete-for-move: ""}}}`),
		"unrest: Cluster c0":            patch("user", "Cluster", "c0", "{spec: {paused: true}}"),
		"unrest: MachineHealthCheck c0": patch("user", "MachineHealthCheck", "c0", `{metadata: {annotations: {cluster.x-k8s.io/paused: ""}}}`),
		"unrest: Machine c0-0":          patch("user", "Machine", "c0-0", "{status: {nodeRef: null}}", "status"),
		"both-sides: Cluster c0":        func(c *lab.Case) { smallCluster(c) },
		"both-sides: BareMetalHost h":   onBoth(host),
		"both-sides: InClusterIPPool p": onBoth(pool),
	} {
		t.Run(want, func(t *testing.T) {
			c := parallelCase(t)
			c.Target.Create().Class("gitops", "standard", "")
			c.Target.Cluster(lab.ClusterSpec{Name: "c0", Machines: 1, Class: "standard"})
			plant(c)
			c.Proxy().Hook(func(call *lab.Call) {
				if call.Method != http.MethodGet || call.IsWatch() || (call.Resource == "secrets" && !strings.Contains(call.Header.Get("Accept"), "PartialObjectMetadata")) {
					t.Errorf("the audit sent %s %s", call.Method, call.URL)
				}
			})
			expectEqual(t, "the findings", findingsOf(t, c), want)
		})
	}
}

func TestAudit_FollowsAMove(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	expectEqual(t, "before the move", findingsOf(t, c), "missing-cluster: the target")
	c.Steps("pause", "copy")
	expectEqual(t, "an open move among the findings", strings.Contains(findingsOf(t, c), "open-move: move "+c.Namespace), true)
	c.Pivot("move").Expect(0)
	c.Pivot("audit", "-o", "markdown").Expect(0, "No fault was found in 1 Cluster", "not known to be at rest")
	c.Target.Remove("Secret", "c0-ca")
	expectEqual(t, "without the source", findingsOf(t, c, "--source-lost"), "essential: Secret c0-ca")
	c.Target.Wipe()
	expectEqual(t, "after a loss", findingsOf(t, c), "missing-cluster: Cluster c0")
	c.Pivot("audit", "--to-kubeconfig", c.Kubeconfig).Expect(3, "the same cluster")
}

// A verdict is about a whole cluster, so this test has a lab of its own.
func TestWorld_AuditSaysWhenTheSourceCanBeSwitchedOff(t *testing.T) {
	own, err := lab.Start(context.Background())
	lab.Must(t, err)
	t.Cleanup(own.Stop)
	c := own.Case(t)
	c.Env = []string{"PIVOT_NAMESPACE=", "PIVOT_ALL_NAMESPACES=true"}
	c.Source.Fleet(2, 1)
	c.Source.Class("gitops", "spare", "")
	reader := workload("reader", "", "volumes: [{name: k, secret: {secretName: c0-kubeconfig}}]")
	c.Source.Apply("user", reader)
	c.Source.Apply("user", deployment("unrelated", ""))
	c.Source.Apply("user", "{kind: MachineDrainRule, metadata: {name: rule}, spec: {drain: {behavior: Skip}}}")

	c.Pivot("move", "--cluster", "c0").Expect(0)
	expectEqual(t, "after one Cluster", findingsOf(t, c), "leftover: Cluster c1; leftover: ClusterClass spare; leftover: KubeadmControlPlaneTemplate spare; "+
		"leftover: LabClusterTemplate spare; still-used: Deployment reader; still-used: MachineDrainRule rule")
	audit := reportOf(t, c.Pivot("audit", "-o", "json")).Audit
	isCA := func(one struct {
		Kind, Name string
		Blocks     bool
	}) bool {
		return one.Name == "c1-ca" && one.Blocks
	}
	expectEqual(t, "the CA among the leftovers", slices.ContainsFunc(audit.Leftovers, isCA), true)
	c.Pivot("move").Expect(0)
	c.Pivot("audit").Expect(5, "switched off: not yet", "Deployment "+c.Namespace+"/reader: it uses Secret")

	c.Target.Apply("user", reader)
	c.Pivot("audit", "--exclude", "MachineDrainRule/rule").Expect(0, "switched off: yes", "reader: the target has an equal one", "rule: given up by --exclude")
}

func TestWorld_AuditSaysYesOnlyOfWhatItHasCompared(t *testing.T) {
	own, err := lab.Start(context.Background(), lab.MustParse(t, lab.CRD{Group: "metal.test", Kind: "Server", ClusterScoped: true}.Manifest())...)
	lab.Must(t, err)
	t.Cleanup(own.Stop)
	second, err := own.BareSide(t.Context(), "second")
	lab.Must(t, errors.Join(err, own.InstallClusterAPI(t.Context(), second)))
	c := own.Case(t)
	c.Env = []string{"PIVOT_NAMESPACE=", "PIVOT_ALL_NAMESPACES=true"}
	vault := c.Source.In("vault").Create()
	vault.Secret("user", "account")
	twoSmallClusters(c)
	c.Source.Apply("user", "{kind: Server, metadata: {name: used}, spec: {rack: 1}}")
	c.Source.Patch("user", "LabCluster", "c0", "{spec: {secretRef: {name: account, namespace: vault}, serverRef: {kind: Server, name: used}}}")
	c.Source.Tenant()
	both := []string{"--to-kubeconfig", c.ToKubeconfig, "--to-kubeconfig", second.Kubeconfig}

	c.Pivot("move", "--cluster", "c0", withNamespace).Expect(0)
	c.Pivot("move", "--cluster", "c1", "--to-kubeconfig", second.Kubeconfig).Expect(0)
	expectEqual(t, "with one target", findingsOf(t, c), "not-audited: Cluster c1")
	c.Pivot(append([]string{"audit"}, both...)...).Expect(5, "RoleBinding "+c.Namespace+"/operators: the target at "+second.Config.Host+" lacks it")
	c.Pivot("move", withNamespace, "--to-kubeconfig", second.Kubeconfig).Expect(0)
	c.Pivot(append([]string{"audit"}, both...)...).Expect(0, "switched off: yes", "2 Clusters on 2 targets")
	c.Pivot(append([]string{"move"}, both...)...).Expect(4, "has one target")

	create := func(space lab.Space, manifest string) func() func() {
		return func() func() {
			o := space.Apply("user", manifest)
			return func() { space.Remove(o.GetKind(), o.GetName()) }
		}
	}
	change := func(space lab.Space, kind, name, patch string) func() func() {
		return func() func() {
			before := space.Get(kind, name)
			before.SetResourceVersion(space.Patch("user", kind, name, patch).GetResourceVersion())
			return func() {
				_, err := space.Client(kind).Update(t.Context(), before, metav1.UpdateOptions{})
				lab.Must(t, err)
			}
		}
	}
	for want, plant := range map[string]func() (mend func()){
		"leftover: RoleBinding late":         create(c.Source, "{kind: RoleBinding, metadata: {name: late}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: operator}}"),
		"leftover: Server spare":             create(c.Source, "{kind: Server, metadata: {name: spare}}"),
		"leftover: BareMetalHost spare":      create(c.Source, "{kind: BareMetalHost, metadata: {name: spare}}"),
		"leftover: Gadget vault/labelled":    create(vault, "{kind: Gadget, metadata: {name: labelled, labels: {cluster.x-k8s.io/cluster-name: c0}}}"),
		"leftover: Namespace " + c.Namespace: change(c.Target, "Namespace", c.Namespace, "{metadata: {labels: {team: red}}}"),
		"namesake: Secret vault/account":     change(c.Target.In("vault"), "Secret", "account", "{stringData: {value: other}}"),
		"namesake: NetworkPolicy isolated":   change(c.Target, "NetworkPolicy", "isolated", "{spec: {ingress: [{}]}}"),
		"leftover: Gadget vault/owner": func() func() {
			owner := vault.Apply("user", "{kind: Gadget, metadata: {name: owner}}")
			vault.Apply("user", "{kind: Gadget, metadata: {name: part, labels: {cluster.x-k8s.io/cluster-name: c0}}}", owner)
			return func() { vault.Remove("Gadget", "part"); vault.Remove("Gadget", "owner") }
		},
		"still-used: MachineDrainRule rule": func() func() { // The second target's Cluster needs it too.
			const rule = "{kind: MachineDrainRule, metadata: {name: rule}, spec: {drain: {behavior: Skip}}}"
			ours, theirs := create(c.Source, rule)(), create(c.Target, rule)()
			return func() { ours(); theirs() }
		},
		"namesake: Secret c0-ca":  change(c.Target, "Secret", "c0-ca", "{stringData: {value: other}}"),
		"namesake: Role operator": change(c.Target, "Role", "operator", "{rules: null}"),
		"provider: provider infrastructure-lab; unrest: Cluster c0; unrest: Cluster c1": create(vault, deployment("manager", "cluster.x-k8s.io/provider: infrastructure-lab")),
	} {
		mend := plant()
		expectEqual(t, "the findings", findingsOf(t, c, both...), want)
		mend()
	}
	expectEqual(t, "the findings at last", findingsOf(t, c, both...), "")
}

func TestWorld_AuditFollowsEachClusterToWhereItLastWent(t *testing.T) {
	own, err := lab.Start(context.Background())
	lab.Must(t, err)
	t.Cleanup(own.Stop)
	c := own.Case(t)
	smallCluster(c)
	c.Source.Apply("platform", "{kind: ServiceAccount, metadata: {name: ci}}")
	c.Pivot("move").Expect(0)
	c.Pivot("move", "--kubeconfig", c.ToKubeconfig, "--to-kubeconfig", c.Kubeconfig).Expect(0)
	c.Pivot("move").Expect(0)
	c.Target.Wipe()
	expectEqual(t, "after a rehearsal and a loss", findingsOf(t, c), "missing-cluster: Cluster c0")

	smallCluster(c)
	c.Target.Apply("stranger", "{kind: ServiceAccount, metadata: {name: ci}}")
	c.Pivot("move", "--to-namespace=renamed", otherNamespace).Expect(0)
	c.Env = []string{"PIVOT_NAMESPACE=", "PIVOT_ALL_NAMESPACES=true"}
	expectEqual(t, "beside a stranger's namespace", findingsOf(t, c), "leftover: ServiceAccount ci")

	const binding = "{kind: ClusterRoleBinding, metadata: {name: ci}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, " +
		"subjects: [{kind: ServiceAccount, name: ci, namespace: %s}]}"
	c.Source.Apply("platform", fmt.Sprintf(binding, c.Namespace))
	for namespace, want := range map[string]string{c.Namespace: "leftover: ClusterRoleBinding ci; ", "renamed": ""} {
		c.Target.Apply("platform", fmt.Sprintf(binding, namespace))
		expectEqual(t, "with the rights given to "+namespace, findingsOf(t, c), want+"leftover: ServiceAccount ci")
	}
}

func TestWorld_AuditMissesNoTenant(t *testing.T) {
	own, err := lab.Start(context.Background())
	lab.Must(t, err)
	t.Cleanup(own.Stop)
	c, file := own.Case(t), filepath.Join(t.TempDir(), "plan.json")
	c.Env = []string{"PIVOT_NAMESPACE=", "PIVOT_ALL_NAMESPACES=true"}
	smallCluster(c)
	c.Source.Tenant()
	const role = "{kind: ClusterRole, metadata: {name: fleet}, rules: [{apiGroups: [cluster.x-k8s.io], resources: [clusters], verbs: [create]}]}"
	binding := func(kind, name, role, subject string) string {
		return "{kind: " + kind + ", metadata: {name: " + name + "}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: " + role + "}, subjects: [" + subject + "]}"
	}
	c.Pivot("move", withNamespace, "--exclude=RoleBinding/"+c.Namespace+"/viewers", "--dry-run", "--save-plan", file).Expect(0)
	c.Pivot("move", "--plan", file).Expect(0)

	expectEqual(t, "what the plan kept out", findingsOf(t, c, "--plan", file), "leftover: RoleBinding viewers")
	c.Pivot("move", withNamespace).Expect(0)
	c.Pivot("audit", "--record-namespace=other").Expect(0, "their keys were not compared")
	onSource(c).Pivot("audit", "--record-namespace=other").Expect(5, "give the target")

	c.Source.Apply("platform", role)
	c.Source.Apply("platform", binding("ClusterRoleBinding", "others", "view", "{kind: Group, name: others}"))
	grants := []string{
		binding("ClusterRoleBinding", "people", "fleet", "{kind: Group, name: blue}"),
		binding("ClusterRoleBinding", "pipeline", "view", "{kind: ServiceAccount, name: ci, namespace: "+c.Namespace+"}"),
	}
	for _, grant := range grants {
		c.Source.Apply("platform", grant)
	}
	expectEqual(t, "rights in every namespace", findingsOf(t, c), "leftover: ClusterRoleBinding people; leftover: ClusterRoleBinding pipeline")
	for _, grant := range grants {
		c.Target.Apply("platform", grant)
	}
	expectEqual(t, "without their role", findingsOf(t, c), "leftover: ClusterRole fleet")
	c.Target.Apply("platform", role)

	c.Source.In("idle").Create().Apply("platform", binding("RoleBinding", "team", "fleet", "{kind: Group, name: red}"))
	c.Pivot("audit").Expect(5, "RoleBinding idle/team", "-n idle --with-namespace")
	c.Pivot("move", "--all-namespaces=false", "-n", "idle", withNamespace).Expect(0)
	c.Pivot("audit").Expect(0, "switched off: yes")
}
