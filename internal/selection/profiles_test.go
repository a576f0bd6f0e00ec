package selection

import (
	"fmt"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

const (
	ownedMachine = "LabMachine m: {owners: [Cluster a], spec: %s}"
	labelledA    = "metadata: {labels: {cluster.x-k8s.io/cluster-name: a}}"
)

func machineWith(spec string) string { return fmt.Sprintf(ownedMachine, spec) }

// withProfile is onlyA with a profile of these kinds.
func withProfile(t *testing.T, kinds string) Scope {
	t.Helper()
	profiles, err := profile.Load(nil, "{format: 1, name: acme, kinds: {"+kinds+"}}")
	if err != nil {
		t.Fatal(err)
	}
	return Scope{Clusters: onlyA.Clusters, Profiles: profiles}
}

func TestSelect_FollowsAProfile(t *testing.T) {
	racks := withProfile(t, "Rack.example.com: {exclusive: true}")
	const template = "LabDataTemplate t: {owners: [Cluster a], spec: {clusterName: a}}"
	shared := withProfile(t, "LabDataTemplate.infrastructure.cluster.x-k8s.io: {shared: true}")
	selectCases{
		"a reference, in a template too": {
			[]string{"Cluster a", "LabMachineTemplate t: {owners: [Cluster a], spec: {template: {spec: {place: r}}}}", "Rack r"},
			withProfile(t, "LabMachine.infrastructure.cluster.x-k8s.io: {references: [{path: spec.place, kind: Rack.example.com}]}"),
			outcome{Moved: "Cluster a, LabMachineTemplate t", Shared: "Rack r"},
		},
		"a reference that is not to be followed": {
			[]string{"Cluster a", machineWith("{env: [{secretRef: {name: s}}]}"), "Secret s"},
			withProfile(t, "LabMachine.infrastructure.cluster.x-k8s.io: {ignoreReferences: [spec.env]}"), outcome{Moved: "Cluster a, LabMachine m"},
		},
		"a host moves, and a spare one keeps the login that they share": {
			[]string{"Cluster a", machineWith("{rackName: r}"), "Rack r: {spec: {secretName: s}}", "Rack spare: {spec: {secretName: s}}", "Secret s: {owners: [Rack r]}"},
			racks, outcome{Moved: "Cluster a, LabMachine m, Rack r", Shared: "Secret s", Left: "Rack spare", Bystanders: "Secret s"},
		},
		"a spare host keeps what it owns with one that moves": {
			[]string{"Cluster a", machineWith("{rackName: r}"), "Rack r", "Rack spare", "Widget w: {owners: [Rack spare]}", "Secret s: {owners: [Rack r, Widget w]}"},
			racks, outcome{Moved: "Cluster a, LabMachine m, Rack r", Shared: "Secret s", Left: "Rack spare", Bystanders: "Secret s"},
		},
		"a host that a remaining Cluster uses": {
			[]string{"Cluster a", "Cluster b", machineWith("{rackName: r}"), "LabMachine n: {owners: [Cluster b], spec: {rackName: r}}", "Rack r"},
			racks, outcome{Moved: "Cluster a, LabMachine m, Rack r", Problems: "exclusive: Rack r"},
		},
		"a skipped kind stays, with its dependents": {
			[]string{"Cluster a", "Install i: {owners: [Cluster a]}", "Widget w: {owners: [Install i]}"},
			withProfile(t, "Install.example.com: {skip: it would run again}"), outcome{Moved: "Cluster a", Left: "Install i, Widget w", Bystanders: "Install i"},
		},
		"a refused kind gets no advice on its dependents": {
			[]string{"Cluster a", "Widget w: {owners: [Cluster a]}", "Deployment d: {owners: [Widget w]}"},
			withProfile(t, "Widget.example.com: {refuse: it is hosted}"), outcome{Moved: "Cluster a, Widget w", Bystanders: "Deployment d", Problems: "unsupported: Widget w"},
		},
		"a shared kind leaves with its last user": {[]string{"Cluster a", template}, shared, outcome{Moved: "Cluster a", SharedAndLeaving: "LabDataTemplate t"}},
		"a control plane's own Secrets": {
			[]string{"Cluster a", "LabControlPlane p: {owners: [Cluster a]}", "Secret a-token"},
			withProfile(t, "LabControlPlane.controlplane.cluster.x-k8s.io: {secrets: [token]}"), outcome{Moved: "Cluster a, LabControlPlane p, Secret a-token"},
		},
		"a Secret that would be generated anew": {
			[]string{"Cluster a: {" + provisioned + "}", "KubeadmControlPlane p: {owners: [Cluster a]}"},
			onlyA, outcome{Moved: "Cluster a, KubeadmControlPlane p", Omitted: "Secret a-ca"},
		},
	}.run(t)
}

func TestSelect_IsSafeWithoutAProfile(t *testing.T) {
	strict := Scope{Clusters: onlyA.Clusters, Strict: true}
	selectCases{
		"names without a kind": {
			[]string{"Cluster a", machineWith("{rackName: x, imageRef: {name: x}, dataTemplate: {name: x}, failureDomain: x}"), "Rack x", "Image x", "LabDataTemplate x", "GlobalZone x"},
			strict, outcome{Moved: "Cluster a, LabMachine m", Shared: "GlobalZone x, Image x, LabDataTemplate x, Rack x"},
		},
		"a name that two kinds fit": {
			[]string{"Cluster a", machineWith("{template: x}"), "LabDataTemplate x", "LabClusterTemplate x"},
			strict, outcome{Moved: "Cluster a, LabMachine m", Left: "LabClusterTemplate x, LabDataTemplate x", Problems: "strict: LabMachine m"},
		},
		"a namesake that no word speaks for": {
			[]string{"Cluster a", machineWith("{sshKeyName: default, region: default}"), "Widget default"}, strict, outcome{Moved: "Cluster a, LabMachine m", Left: "Widget default"},
		},
		"a dangling reference": {[]string{"Cluster a", machineWith("{secretName: s}")}, strict, outcome{Moved: "Cluster a, LabMachine m", Broken: "LabMachine m"}},
		"an unknown controller": {
			[]string{"Cluster a", "Widget w: {owners: [Cluster a], metadata: {finalizers: [example.com/f]}}"}, strict, outcome{Moved: "Cluster a, Widget w", Problems: "strict: Widget w"},
		},
		"lost owners": {
			[]string{"Cluster a", "Machine m: {" + labelledA + "}", "LabMachine m: {owners: [Machine m]}", "LabData d: {spec: {machineName: m}}"},
			strict, outcome{Moved: "Cluster a, LabData d, LabMachine m, Machine m"},
		},
		"another group's object that points at a member": {
			[]string{"Cluster a", machineWith("{}"), "Widget w: {spec: {target: {kind: LabMachine, name: m}}}"},
			strict, outcome{Moved: "Cluster a, LabMachine m", Left: "Widget w", Problems: "strict: Widget w"},
		},
		"a template with one Cluster's name that serves two": {
			[]string{
				"Cluster a", "Cluster b", "LabDataTemplate t: {owners: [Cluster a], spec: {clusterName: a}}",
				"LabMachine n: {owners: [Cluster b], spec: {dataTemplate: {name: t}}}", "LabData n: {owners: [LabMachine n, LabDataTemplate t]}",
			},
			strict, outcome{Moved: "Cluster a", Shared: "LabDataTemplate t", Bystanders: "LabDataTemplate t"},
		},
		"a delivered CA comes, and the store's login does not": {
			[]string{"Cluster a", "Secret a-ca: {owners: [Courier c]}", "Courier c: {spec: {secretStoreRef: {name: vault}}}", "SecretStore vault: {spec: {secretRef: {name: login}}}", "Secret login"},
			strict, outcome{Moved: "Cluster a", Shared: "Courier c, Secret a-ca, SecretStore vault", Left: "Secret login"},
		},
		"an unknown control plane's Secrets": {
			[]string{"Cluster a: {spec: {controlPlaneRef: {kind: LabControlPlane, name: p}}}", "LabControlPlane p: {owners: [Cluster a]}", "Secret a-token: {" + labelledA + "}", "Secret a-cca"},
			strict, outcome{Moved: "Cluster a, LabControlPlane p", Shared: "Secret a-token", Left: "Secret a-cca", Problems: "strict: Secret a-cca"},
		},
		"whatever a claim names is a pool": {
			[]string{
				"Cluster a", "Cluster b", "Range r", "IPAddressClaim x: {owners: [Cluster a], spec: {poolRef: {kind: Range, name: r}}}",
				"IPAddressClaim z: {owners: [Cluster b], spec: {poolRef: {kind: Range, name: r}}}",
			},
			onlyA, outcome{Moved: "Cluster a, IPAddressClaim x", Shared: "Range r", Problems: "split-pool: Range r"},
		},
		"volume claims, even in an abandoned kind": {
			[]string{"Cluster a", "StatefulSet s: {owners: [Cluster a], spec: {volumeClaimTemplates: [{}]}}", "Widget w: {owners: [Cluster a], spec: {claimName: v}}", "PersistentVolumeClaim v"},
			Scope{Clusters: onlyA.Clusters, Abandon: kind("StatefulSet")},
			outcome{Moved: "Cluster a, Widget w", Problems: "unsupported: StatefulSet s, unsupported: Widget w"},
		},
		"--include": {
			[]string{"Cluster a", "Widget w: {spec: {secretName: s}}", "Secret s"}, Scope{Clusters: onlyA.Clusters, Objects: keys("Widget w", "Widget typo")},
			outcome{Moved: "Cluster a", Shared: "Secret s, Widget w", Problems: "unknown-object: Widget typo"},
		},
	}.run(t)
}

func TestSelect_TakesNoLoginAfterThePause(t *testing.T) {
	inventory := inventoryOf("Cluster a", "Secret a-ca: {owners: [Courier c]}", "Courier c: {spec: {secretRef: {name: login}}}", "Secret login")
	scope := Scope{Fixed: true, Listed: map[object.Key]Listed{}}
	for key, item := range Select(inventory, onlyA).Items {
		scope.Listed[key] = Listed{UID: item.Meta.UID, Fate: item.Fate, Cluster: item.Cluster}
	}

	want := outcome{Moved: "Cluster a", Shared: "Courier c, Secret a-ca", Left: "Secret login"}
	if got := outcomeOf(Select(inventory, scope)); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSelect_WaitsOnlyForNodesThatWillCome(t *testing.T) {
	const etcd, running = "labels: {cluster.x-k8s.io/etcd-cluster: e}", "status: {infrastructureReady: true}"
	controlledBy := func(kind string) string {
		return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: o, uid: o, controller: true}]", objecttest.Kind(kind).InUse().GroupVersion(), kind)
	}
	for fields, waits := range map[string]bool{
		"metadata: {" + etcd + "}, " + running:                                false,
		"metadata: {" + etcd + "}, status: {phase: Provisioning}":             true,
		"metadata: {" + controlledBy("Widget") + "}, " + running:              false,
		"metadata: {" + controlledBy("Widget") + "}":                          true,
		"metadata: {" + controlledBy("MachineSet") + "}, " + running:          true,
		`metadata: {` + etcd + `, deletionTimestamp: "2026-01-01T00:00:00Z"}`: true,
	} {
		item := Select(inventoryOf("Cluster a", "Machine m: {spec: {clusterName: a}, "+fields+"}"), onlyA).Items[objecttest.Key("Machine m")]
		if why := item.Unready(); (why != "") != waits {
			t.Errorf("%s: it waits for %q", fields, why)
		}
	}
}

func TestSelect_TakesNothingThatAnotherClusterUses(t *testing.T) {
	const ofB = "LabMachine k: {owners: [Cluster b], spec: %s}"
	selectCases{
		"an ownerless object that it mentions": {
			[]string{"Cluster a", "Cluster b", fmt.Sprintf(ofB, "{lan: net}"), "LabData net: {spec: {clusterName: a}}"},
			onlyA, outcome{Moved: "Cluster a", Shared: "LabData net"},
		},
		"an ownerless object that points at both": {
			[]string{"Cluster a", "Cluster b", machineWith("{}"), fmt.Sprintf(ofB, "{}"), "LabData d: {spec: {backends: [{kind: LabMachine, name: m}, {kind: LabMachine, name: k}]}}"},
			onlyA, outcome{Moved: "Cluster a, LabMachine m", Shared: "LabData d"},
		},
		"its data under a template that both use": {
			[]string{
				"Cluster a", "Cluster b", "LabDataTemplate t: {owners: [Cluster a]}", fmt.Sprintf(ofB, "{dataTemplate: {name: t}}"),
				"LabData d: {owners: [LabDataTemplate t], spec: {machineRef: {kind: LabMachine, name: k}}}",
			},
			onlyA, outcome{Moved: "Cluster a", Shared: "LabDataTemplate t", Bystanders: "LabDataTemplate t"},
		},
		"but a Machine is never on both sides": {
			[]string{"Cluster a", "Cluster b", "Machine m: {spec: {clusterName: a}}", fmt.Sprintf(ofB, "{bastion: {kind: Machine, name: m}}")},
			onlyA, outcome{Moved: "Cluster a, Machine m"},
		},
	}.run(t)
}

func TestSelect_MissesNoReference(t *testing.T) {
	strict, excluding := onlyA, onlyA
	strict.Strict, excluding.Exclude = true, keys("Image i")
	selectCases{
		"a template's, where its machines ignore a field named template": {
			[]string{"Cluster a", "LabMachineTemplate t: {owners: [Cluster a], spec: {template: {spec: {from: {kind: InClusterIPPool, name: pool}}}}}", "InClusterIPPool pool"},
			withProfile(t, "LabMachine.infrastructure.cluster.x-k8s.io: {ignoreReferences: [spec.template]}"),
			outcome{Moved: "Cluster a, LabMachineTemplate t", Shared: "InClusterIPPool pool"},
		},
		"a field that another provider's profile has too": {
			[]string{"Cluster a", "Machine m: {owners: [Cluster a], spec: {failureDomain: z}}", "GlobalZone z"},
			Scope{Clusters: onlyA.Clusters, Profiles: profile.Set{{References: []profile.Reference{
				{Path: "spec.failureDomain", Kind: profile.Kind(objecttest.Kind("Rack").GroupKind), Optional: true},
			}}}},
			outcome{Moved: "Cluster a, Machine m", Shared: "GlobalZone z"},
		},
		"a field that ends in ss": {[]string{"Cluster a", machineWith("{ipAddress: i}"), "IPAddress i"}, onlyA, outcome{Moved: "Cluster a, LabMachine m", Shared: "IPAddress i"}},
		"one that dangles":        {[]string{"Cluster a", machineWith("{imageRef: {name: gone}}")}, strict, outcome{Moved: "Cluster a, LabMachine m", Broken: "LabMachine m"}},
		"an identity's that dangles": {
			[]string{"Cluster a", machineWith("{identityRef: {kind: GlobalIdentity, name: i}}"), "GlobalIdentity i: {spec: {secretRef: gone}}"},
			strict, outcome{Moved: "Cluster a, LabMachine m", Shared: "GlobalIdentity i", Broken: "GlobalIdentity i"},
		},
		"a wrong guess can be excluded": {[]string{"Cluster a", machineWith("{image: i}"), "Image i"}, excluding, outcome{Moved: "Cluster a, LabMachine m", Left: "Image i"}},
		"a kind with a profile guesses nothing of other projects": {
			[]string{"Cluster a", machineWith("{image: i}"), "Image i"},
			withProfile(t, "LabMachine.infrastructure.cluster.x-k8s.io: {}"), outcome{Moved: "Cluster a, LabMachine m"},
		},
	}.run(t)
	elsewhere := Select(inventoryOf("Cluster a", machineWith("{rackName: r, rackNamespace: infra}")), onlyA)
	if !elsewhere.Unseen.Objects.Has(objecttest.Key("Rack infra/r")) {
		t.Errorf("a name with its own namespace is not looked up: %v", elsewhere.Unseen.Objects)
	}
}

func TestSelect_RefusesVolumesThatItWouldNotDelete(t *testing.T) {
	selectCases{
		"under what the Cluster needs": {
			[]string{"Cluster a", machineWith("{storeRef: {kind: Widget, name: w}}"), "Widget w", "PersistentVolumeClaim d: {owners: [Widget w]}"},
			onlyA, outcome{Moved: "Cluster a, LabMachine m", Shared: "Widget w", Problems: "unsupported: PersistentVolumeClaim d"},
		},
		"with the name of a Cluster whose control plane is unknown": {
			[]string{"Cluster a: {spec: {controlPlaneRef: {kind: LabControlPlane, name: p}}}", "LabControlPlane p: {owners: [Cluster a]}", "PersistentVolumeClaim d: {" + labelledA + "}"},
			onlyA, outcome{Moved: "Cluster a, LabControlPlane p", Left: "PersistentVolumeClaim d", Problems: "unsupported: PersistentVolumeClaim d"},
		},
	}.run(t)
}
