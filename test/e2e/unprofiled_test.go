package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func pausedCondition(status string) string {
	return `conditions: [{type: Paused, status: "` + status + `", reason: Told, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]`
}

// What the Cluster aa of unprofiledFleet needs without owning it, and what only looks like a part of it.
var (
	neededByAA = []string{"Rack/aa-rack", "Image/aa-image", "Delivery/aa-ca", "Secret/aa-ca", "Vault/aa-vault", "AcmeDataTemplate/common"}
	nearAA     = []string{"Secret/near-login", "Gadget/near-by-label", "Gadget/near-by-field", "Gadget/near-by-pointer"}
)

// unprofiledFleet gives the Cluster aa the shapes of real providers, and makes a Cluster bb that shares its data template.
func unprofiledFleet(c *lab.Case, aa lab.ClusterSpec) {
	s := c.Source
	aa.Name = "aa"
	c.Env = append(c.Env, "PIVOT_STRICT=false") // Each Gadget is a doubt.
	cluster := s.Cluster(aa)
	s.Cluster(lab.ClusterSpec{Name: "bb", Small: true})

	s.Apply("admin", "{kind: Rack, metadata: {name: aa-rack}, spec: {slot: 1}}")
	s.Apply("admin", "{kind: Image, metadata: {name: aa-image}, spec: {size: 1}}")
	s.Apply("admin", "{kind: AcmeDataTemplate, metadata: {name: common}, spec: {clusterName: aa}}", cluster)
	s.Apply("admin", "{kind: AcmeFailureDomain, metadata: {name: "+c.Namespace+"}, spec: {room: 1}}")
	s.Apply("admin", "{kind: AcmeClusterIdentity, metadata: {name: "+c.Namespace+"}, spec: {account: 1}}")
	s.Patch("provider", "LabMachine", "aa-0", "{spec: {rackName: aa-rack, image: {imageRef: {name: aa-image}}, dataTemplate: {name: common, namespace: "+c.Namespace+"}}}")
	s.Patch("provider", "LabMachine", "bb-0", "{spec: {dataTemplate: {name: common}}}")
	s.Patch("manager", "Machine", "aa-0", "{spec: {failureDomain: "+c.Namespace+"}}")
	s.Patch("admin", "LabCluster", "aa", "{spec: {identityRef: {type: ClusterIdentity, name: "+c.Namespace+"}}}")

	s.Secret("admin", "near-login")
	s.Apply("admin", "{kind: Vault, metadata: {name: aa-vault}, spec: {auth: {tokenSecretRef: {name: near-login}}}}")
	s.Secret("kubectl", "aa-ca", s.Apply("admin", "{kind: Delivery, metadata: {name: aa-ca}, spec: {from: {kind: Vault, name: aa-vault}}}"))

	for name, tie := range map[string]string{
		"by-label": "labels: {cluster.x-k8s.io/cluster-name: aa}}", "by-field": "}, spec: {clusterName: aa}",
		"by-pointer": "}, spec: {consumerRef: {apiVersion: " + infrastructureGroup + "/v1beta2, kind: LabMachine, name: aa-0}}",
	} {
		s.Apply("provider", "{kind: Gadget, metadata: {name: near-"+name+", "+tie+"}")
		s.Apply("provider", "{kind: AcmeDataTemplate, metadata: {name: aa-"+name+", "+tie+"}")
	}
}

// expectAAWhole checks that the target has aa with all that it needs, and nothing else.
func expectAAWhole(c *lab.Case, originals lab.Snapshot) {
	c.T.Helper()
	c.Same("the copies differ", lab.DiffMoved(originals.Without("/bb", "/near-", "/adopted"), acmeSnapshot(c.Target).Without("/adopted")))
	for _, kind := range []string{"AcmeFailureDomain", "AcmeClusterIdentity"} {
		if c.Target.Get(kind, c.Namespace) == nil || c.Source.Get(kind, c.Namespace) == nil {
			c.T.Errorf("the %s is not on both sides", kind)
		}
	}
}

// expectBBWhole checks that the source has kept bb, and what aa only borrowed.
func expectBBWhole(c *lab.Case, originals lab.Snapshot) {
	c.T.Helper()
	kept := originals.Only(append(append([]string{"/bb"}, neededByAA...), nearAA...)...)
	left := acmeSnapshot(c.Source)
	c.Same("what stays has changed", lab.DiffKept(kept.Without("/common"), left.Without("/common")))
	if common := left["AcmeDataTemplate/common"]; common == nil || isPaused(common) || len(common.GetOwnerReferences()) > 0 {
		c.T.Errorf("the template that bb uses is gone, paused, or left to the garbage collector: %v", common)
	}
}

func unprofiledClusterArrivesWhole(t *testing.T) {
	c := parallelCase(t)
	unprofiledFleet(c, lab.ClusterSpec{Machines: 1})
	s, aa := c.Source, lab.ClusterSpec{Name: "aa"}
	// This controller never looks at the pause again, and that one only when its own object is written.
	s.Patch("provider", "LabMachineTemplate", "aa-workers", "{status: {capacity: {cpu: 2}, "+pausedCondition("False")+"}}", "status")
	s.Patch("provider", "LabCluster", "aa", "{status: {"+pausedCondition("False")+"}}", "status")
	s.Patch("vandal", "Machine", "aa-0", "{metadata: {ownerReferences: null}}")
	s.Machine(aa, "aa-etcd-0", s.Apply("provider", "{kind: Gadget, metadata: {name: aa-etcd}}", s.Get("Cluster", "aa")))
	s.Patch("manager", "Machine", "aa-etcd-0", "{status: {nodeRef: null, phase: Provisioned, initialization: {infrastructureProvisioned: true}}}", "status")
	s.Secret("manager", "adopted", s.Get("LabCluster", "aa"))
	s.Patch("provider", "Secret", "adopted", "{metadata: {finalizers: [acme.example/source], annotations: {acme.example/seen: here}}}")
	c.Target.Create().Secret("admin", "adopted")
	adopted := c.Target.Patch("provider", "Secret", "adopted", "{metadata: {finalizers: [acme.example/target], annotations: {acme.example/seen: there}}}")
	c.Target.Webhook("labmachines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
		if request.Operation == admissionv1.Create && c.Target.Get("Machine", request.Name) == nil {
			return lab.Verdict{Denial: "could not locate the parent Machine"}
		}
		return lab.Verdict{}
	})
	originals := acmeSnapshot(s)
	var log writeLog
	var arrivedAwake, acknowledged atomic.Bool
	var woken atomic.Pointer[lab.Object]
	c.Proxy().Hook(func(call *lab.Call) {
		log.add(call, "aa", "aa-0", "aa-rack", "aa-by-pointer", "common")
		switch {
		case call.Is("source", http.MethodPatch, "labclusters") && isPaused(s.Get("Cluster", "aa")):
			call.Forward()
			if acknowledged.CompareAndSwap(false, true) {
				woken.Store(s.Patch("provider", "LabCluster", "aa", "{status: {"+pausedCondition("True")+"}}", "status"))
			}
		case call.Is("target", http.MethodPost, "acmedatatemplates") && call.Sends(`"name":"common"`):
			arrivedAwake.Store(!call.Sends(pausedAnnotation))
		}
	})

	result := c.Pivot("move", "--cluster", "aa", "--wait=20s", "-o", "json").Expect(0)

	originals["LabCluster/aa"].SetManagedFields(slices.DeleteFunc(woken.Load().GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return strings.HasPrefix(entry.Manager, "capi-pivot")
	}))
	expectAAWhole(c, originals)
	expectBBWhole(c, originals)
	expectEqual(t, "whether the shared template arrived awake", arrivedAwake.Load(), false)
	byName := fates(reportOf(t, result))
	for _, name := range nearAA {
		expectEqual(t, "the fate of "+name, byName[name], "left")
	}
	expectEqual(t, "the fate of the equal Secret", byName["Secret/adopted"], "adopted")
	expectEqual(t, "that Secret's UID", c.Target.Get("Secret", "adopted").GetUID(), adopted.GetUID())

	log.expectOrder(t, "target POST", "racks/aa-rack", "labmachines/aa-0", "acmedatatemplates/aa-by-pointer")
	log.expectOrder(t, "source DELETE", "acmedatatemplates/aa-by-pointer", "labmachines/aa-0", "machines/aa-0", "labclusters/aa", "clusters/aa")
	log.expectOrder(t, "source DELETE", "machines/aa-0", "kubeadmcontrolplanes/aa", "clusters/aa")
	expectUIDs(c, result, originals, "aa")
}

func expectUIDs(c *lab.Case, result lab.Result, originals lab.Snapshot, cluster string) {
	c.T.Helper()
	var report struct{ ClusterUIDs []map[string]string }
	lab.Must(c.T, json.Unmarshal([]byte(result.Stdout), &report))
	want := fmt.Sprintf("[map[cluster:%s/%s new:%s old:%s]]", c.Namespace, cluster, c.Target.Get("Cluster", cluster).GetUID(), originals["Cluster/"+cluster].GetUID())
	if got := fmt.Sprint(report.ClusterUIDs); got != want {
		c.T.Errorf("clusterUIDs is %s, want %s", got, want)
	}
}

func unprofiledWave(t *testing.T) {
	c := parallelCase(t)
	unprofiledFleet(c, lab.ClusterSpec{Small: true})
	originals := acmeSnapshot(c.Source)

	result := c.Pivot("move", "--batch", "1", "--max-clusters", "1").Expect(0)

	expectAAWhole(c, originals)
	expectBBWhole(c, originals)
	expectNamed(c, "the wave's report", result.Stdout+result.Stderr, nearAA...)

	expectUIDs(c, c.Pivot("move", "--batch", "1", "-o", "json").Expect(0), originals, "bb")
	c.Same("the copies differ", lab.DiffMoved(originals.Without("/near-"), acmeSnapshot(c.Target)))
}

func unprofiledBackup(t *testing.T) {
	c, file := parallelCase(t), filepath.Join(t.TempDir(), "backup")
	unprofiledFleet(c, lab.ClusterSpec{Small: true})
	c.Source.Apply("provider", "{kind: LabMachineTemplate, metadata: {name: aa}, status: {capacity: {cpu: 2}, "+pausedCondition("False")+"}}", c.Source.Get("Cluster", "aa"))
	originals := acmeSnapshot(c.Source)

	result := onSource(c).Pivot("backup", "--cluster", "aa", "--to-file", file, "--wait=20s").Expect(0)
	onTarget(c).Pivot("move", "--from-file", file, noNodes).Expect(0)

	expectAAWhole(c, originals)
	c.Same("the source is not as it was found", lab.DiffKept(originals, acmeSnapshot(c.Source)))
	expectNamed(c, "the backup's report", result.Stdout+result.Stderr, nearAA...)
}

func unprofiledPool(t *testing.T) {
	c := parallelCase(t)
	c.Source.Apply("admin", "{kind: Range, metadata: {name: range}, spec: {addresses: [127.9.0.0/24]}}")
	for _, cluster := range []string{"aa", "bb"} {
		c.Source.Cluster(lab.ClusterSpec{Name: cluster, Small: true})
		c.Source.Apply("provider", "{kind: IPAddressClaim, metadata: {name: "+cluster+"}, spec: {poolRef: {apiGroup: metal.acme.example, kind: Range, name: range}}}",
			c.Source.Get("LabMachine", cluster+"-0"))
	}

	c.Pivot("preflight", "--cluster", "aa").Expect(3, mention(c, "Range/range"), "--allow split-pool")

	expectEqual(t, "the batches", batches(c, "--batch", "1"), "[[aa bb]]")
}

func classNeedsItsExtension(t *testing.T) {
	c := parallelCase(t)
	c.Source.Class("gitops", "standard", "")
	c.Source.Patch("gitops", "ClusterClass", "standard", "{spec: {patches: [{name: sizes, external: {generatePatchesExtension: generate.acme-sizes}}]}}")
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Class: "standard"})
	const extension = `{kind: ExtensionConfig, metadata: {name: acme-sizes}, spec: {clientConfig: {url: "https://127.0.0.1:1"}},
  status: {handlers: [{name: generate.acme-sizes, requestHook: {apiVersion: hooks.runtime.cluster.x-k8s.io/v1alpha1, hook: GeneratePatches}}]}}`
	c.Source.Temporary(extension)

	c.Pivot("move", "--dry-run").Expect(3, "ExtensionConfig", "acme-sizes")
	c.Target.Temporary(extension)
	c.Pivot("move", "--dry-run").Expect(0)
}

func TestUnprofiled_AnOwnerThatStaysWouldRecreateTheCluster(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	owner := c.Source.Apply("admin", "{kind: Gadget, metadata: {name: fleet}, spec: {clusters: 1}}")
	c.Source.Apply("fleet", "{kind: Cluster, metadata: {name: c0}}", owner)

	c.Pivot("move").Expect(3, mention(c, "Gadget/fleet"), "--allow gitops")
	c.Pivot("move", "--allow", "gitops").Expect(0)

	expectNames(t, "what stays", c.Source.Snapshot(), "Gadget/fleet")
	expectNames(t, "the target's Cluster", c.Target.Snapshot().Only("Cluster/"), "Cluster/c0", "LabCluster/c0")
}

func TestUnprofiled_OnlySomeMachinesMayLackANode(t *testing.T) {
	c := parallelCase(t)
	s, spec := c.Source, lab.ClusterSpec{Name: "c0", Machines: 2}
	etcd := s.Apply("provider", "{kind: Gadget, metadata: {name: etcd}}", s.Cluster(spec))
	s.Machine(spec, "ready-by-owner", etcd)
	s.Machine(spec, "unprovisioned", etcd)
	for name, label := range map[string]string{"ready-by-built-in": "cluster.x-k8s.io/etcd-cluster", "ready-by-profile": "acme.example/appliance"} {
		s.Machine(spec, name, s.Get("MachineSet", "c0-workers-x7k2p"))
		s.Patch("manager", "Machine", name, "{metadata: {labels: {"+label+": a}}}")
	}
	for _, machine := range s.List("Machine", "") {
		provisioned := machine.GetName() != "unprovisioned"
		s.Patch("manager", "Machine", machine.GetName(), fmt.Sprintf("{status: {nodeRef: null, initialization: {infrastructureProvisioned: %t}}}", provisioned), "status")
	}

	result := c.Pivot("preflight", "--wait=1s", "--profile-yaml", "{format: 1, name: acme, machinesWithoutNode: [acme.example/appliance]}").Expect(75)

	expectNamed(c, "the wait", result.Stderr, "Machine/c0-0", "Machine/c0-1", "Machine/unprovisioned")
	expectEqual(t, "whether it waits for a Machine that never has a Node", strings.Contains(result.Stderr, "ready-by-"), false)
}
