package e2e

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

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
	c.Pivot("audit", "--exclude", "MachineDrainRule/rule").Expect(0, "switched off: yes", "reader: the target has one of its name", "rule: given up by --exclude")
}
