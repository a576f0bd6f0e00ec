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

func TestReports_KindsWithoutClusterctlsLabel(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	owned := c.Source.Apply("provider", "{kind: Gadget, metadata: {name: of-a-machine}, spec: {a: 1}}", c.Source.Get("LabMachine", "c0-0"))
	c.Source.Secret("provider", "of-a-gadget", owned)
	labelled := c.Source.Apply("user", `{kind: Gadget, metadata: {name: labelled, labels: {clusterctl.cluster.x-k8s.io/move: ""}}, spec: {a: 2}}`)
	c.Source.Secret("provider", "of-a-labelled-gadget", labelled)
	originals := c.Source.Snapshot()

	c.Steps("move")

	c.ExpectMoved(originals)
}

func TestReports_NoCRDHasTheLabelAndThereIsNoInventory(t *testing.T) {
	c := rig.Case(t)
	const label = "clusterctl.cluster.x-k8s.io"
	for _, side := range []lab.Space{c.Source, c.Target} {
		for _, crd := range side.List("CustomResourceDefinition", label) {
			side.Patch("lab", crd.GetKind(), crd.GetName(), "{metadata: {labels: {"+label+": null}}}")
			t.Cleanup(func() { side.Patch("lab", crd.GetKind(), crd.GetName(), "{metadata: {labels: {"+label+`: ""}}}`) })
		}
	}
	originals := mixedFleet(c)

	c.Steps("move")

	c.ExpectMoved(originals)
}

func TestReports_OwnerlessCredentialsArrive(t *testing.T) {
	c := parallelCase(t)
	cluster := smallCluster(c)
	vault := c.Source.In(c.Namespace + "-vault").Create()
	vault.Apply("admin", "{kind: LabIdentity, metadata: {name: account}, spec: {clientSecret: {name: password, namespace: "+vault.Namespace+"}}}")
	vault.Secret("admin", "password")
	vault.Secret("admin", "unrelated")
	c.Source.Patch("user", "LabCluster", "c0", "{spec: {identityRef: {kind: LabIdentity, name: account, namespace: "+vault.Namespace+"}, sshSecretName: lost}}")
	c.Source.Apply("provider", "{kind: Gadget, metadata: {name: group, annotations: {serviceoperator.azure.com/credential-from: aso}}}", cluster)
	c.Source.Secret("admin", "aso")
	originals, credentials := c.Source.Snapshot(), vault.Snapshot()

	c.Pivot("move").Expect(0, "refers in spec.sshSecretName to Secret "+c.Namespace+"/lost, which does not exist")

	c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	c.Same("the identity differs", lab.DiffMoved(credentials.Without("unrelated"), c.Target.In(vault.Namespace).Snapshot()))
	c.Same("shared objects were written", lab.DiffUntouched(credentials, vault.Snapshot())+lab.DiffUntouched(originals.Only("/aso"), c.Source.Snapshot()))
}

func address(space lab.Space, pool *lab.Object, cluster string) {
	poolRef := "poolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: " + pool.GetKind() + ", name: " + pool.GetName() + "}"
	claim := space.Apply("provider", "{kind: IPAddressClaim, metadata: {name: "+cluster+"}, spec: {"+poolRef+"}}", space.Get("LabMachine", cluster+"-0"))
	space.Apply("ipam", "{kind: IPAddress, metadata: {name: "+cluster+", finalizers: [lab.test/address]}, spec: {address: 127.9.0.1, prefix: 24, claimRef: {name: "+cluster+"}, "+poolRef+"}}", claim, pool)
}

func TestReports_AddressPool(t *testing.T) {
	c := parallelCase(t)
	pool := c.Source.Apply("admin", "{kind: InClusterIPPool, metadata: {name: pool}, spec: {addresses: [127.9.0.0/24]}}")
	for _, cluster := range []string{"aa", "bb"} {
		c.Source.Cluster(lab.ClusterSpec{Name: cluster, Small: true})
		address(c.Source, pool, cluster)
	}
	// As the real webhook does when its cache still has the addresses.
	c.Source.Webhook("inclusterippools", func(request *admissionv1.AdmissionRequest) lab.Verdict {
		if request.Operation == admissionv1.Delete && !strings.Contains(string(request.OldObject.Raw), "skip-validate-delete-webhook") {
			return lab.Verdict{Denial: "the pool has addresses"}
		}
		return lab.Verdict{}
	})
	originals := c.Source.Snapshot()

	expectRefusal(c, []string{"/pool: ", "both sides would hand out the same addresses", "--allow split-pool"}, "--cluster", "aa")
	c.Pivot("preflight", "--cluster", "aa", "--allow", "split-pool").Expect(0, "Warning: InClusterIPPool")
	c.Steps("move")

	c.ExpectMoved(originals)
}

func TestReports_AGlobalPoolOfTwoNamespaces(t *testing.T) {
	c := rig.Case(t)
	other := rig.Case(t)
	for _, side := range []lab.Space{c.Source, c.Target} {
		installCRD(side, lab.CRD{Group: "ipam.cluster.x-k8s.io", Kind: "GlobalInClusterIPPool", ClusterScoped: true})
	}
	pool := c.Source.Apply("admin", "{kind: GlobalInClusterIPPool, metadata: {name: pool}}")
	for _, one := range []*lab.Case{c, other} {
		smallCluster(one)
		address(one.Source, pool, "c0")
	}
	originals := other.Source.Snapshot("GlobalInClusterIPPool")
	c.Pivot("move").Expect(3, "both sides would hand out the same addresses")
	c.Env, other.Env = []string{"PIVOT_ALLOW=split-pool"}, []string{"PIVOT_ALLOW=split-pool"}
	verified(c)
	expectEqual(t, "the copies of another tenant's objects", len(other.Target.Snapshot()), 0)
	other.Steps("move")

	c.Steps("rollback")

	c.Same("the other move's copies differ", lab.DiffMoved(originals, other.Target.Snapshot("GlobalInClusterIPPool")))
}

func TestReports_TheTargetHasAnotherDefault(t *testing.T) {
	t.Run("an identity refuses until it is allowed", func(t *testing.T) {
		c := rig.Case(t)
		smallCluster(c)
		c.Source.Temporary("{kind: LabGlobalIdentity, metadata: {name: default}, spec: {account: ours}}")
		theirs := c.Target.Temporary("{kind: LabGlobalIdentity, metadata: {name: default}, spec: {account: theirs}}")
		c.Source.Patch("admin", "LabCluster", "c0", "{spec: {identityRef: {kind: LabGlobalIdentity, name: default}}}")

		expectRefusal(c, []string{"LabGlobalIdentity default", "spec.account differs", "--allow other-credentials"})
		c.Pivot("move", "--allow", "other-credentials").Expect(0, "LabGlobalIdentity default: the target keeps its own version")

		c.Same("the target's was changed", lab.DiffKept(lab.Snapshot{"it": theirs}, lab.Snapshot{"it": c.Target.Get("LabGlobalIdentity", "default")}))
	})
	t.Run("a class keeps the target's version, and stays on the source", func(t *testing.T) {
		c := parallelCase(t)
		c.Source.Class("gitops", "default", "")
		c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Class: "default"})
		c.Target.Create().Class("admin", "default", "labels: {edition: second}")
		c.Target.Patch("admin", "LabClusterTemplate", "default", "{spec: {template: {spec: {region: south}}}}")
		source, target := c.Source.Snapshot(), c.Target.Snapshot()

		c.Pivot("move").Expect(3, "the template for the infrastructure differs")
		c.Pivot("move", "--allow", "rollout").Expect(0, "ClusterClass "+c.Namespace+"/default: the target keeps its own version")

		c.Same("the source's class changed", lab.DiffKept(source.Only("default"), c.Source.Snapshot()))
		c.Same("the target's class changed", lab.DiffKept(target, c.Target.Snapshot().Only("default")))
		c.Same("the Cluster differs", lab.DiffMoved(source.Without("default"), c.Target.Snapshot().Without("default")))
		c.Pivot("move").Expect(0, "nothing new")
	})
}

func TestReports_ABareMetalHostKeepsItsStatusAndIsNeverLiveTwice(t *testing.T) {
	const hostPause = "baremetalhost.metal3.io/paused"
	c := parallelCase(t)
	for _, cluster := range []string{"aa", "bb"} {
		c.Source.Cluster(lab.ClusterSpec{Name: cluster, Small: true})
		host := c.Source.Apply("admin", fmt.Sprintf(`{kind: BareMetalHost, metadata: {name: %[1]s-host, finalizers: [baremetalhost.metal3.io/keep]},
  spec: {bmc: {credentialsName: %[1]s-bmc}, consumerRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: LabMachine, name: %[1]s-0, namespace: %[2]s}},
  status: {provisioning: {state: provisioned, id: 42}}}`, cluster, c.Namespace))
		c.Source.Secret("admin", cluster+"-bmc", host)
	}
	originals := c.Source.Snapshot()
	live := func(side lab.Space) *lab.Object {
		host := side.Get("BareMetalHost", "aa-host")
		if host != nil && !strings.Contains(fmt.Sprint(host.GetAnnotations()), hostPause) {
			return host
		}
		return nil
	}
	var woken atomic.Bool
	c.Proxy().Hook(func(call *lab.Call) {
		if !call.IsWrite() || call.Resource != "baremetalhosts" {
			return
		}
		if call.Method == http.MethodDelete && live(c.Source) != nil {
			t.Error("the host was deleted while it was live")
		}
		call.Forward()
		if host := live(c.Target); host != nil {
			woken.Store(true)
			if c.Source.Get("BareMetalHost", "aa-host") != nil || lab.Text(host, "status", "provisioning", "state") != "provisioned" {
				t.Errorf("the host woke beside its original, or without its state: %v", host)
			}
		}
	})
	c.Env = []string{"PIVOT_CLUSTER=aa", "PIVOT_KEEP_STATUS=bmh"}
	c.Steps(untilVerified...)
	c.Target.Patch("vandal", "BareMetalHost", "aa-host", "{status: {provisioning: {id: 43}}}", "status")
	c.Pivot("verify").Expect(5, "status.provisioning.id differs")

	c.Steps("move")

	expectEqual(t, "whether the host woke", woken.Load(), true)
	expectEqual(t, "its status", lab.Text(c.Target.Get("BareMetalHost", "aa-host"), "status"), "map[provisioning:map[id:42 state:provisioned]]")
	c.Same("the copies differ", lab.DiffMoved(ofAA(originals), c.Target.Snapshot()))
	c.Same("the other Cluster was written", lab.DiffUntouched(ofBB(originals), c.Source.Snapshot()))
}
