package selection

import (
	"strings"
	"testing"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func strictly(edit func(*Scope)) Scope {
	scope := Scope{Clusters: onlyA.Clusters, Strict: true}
	if edit != nil {
		edit(&scope)
	}
	return scope
}

func TestSelect_BringsAProvidersObjectByItsNameAlone(t *testing.T) {
	const moved = "Cluster a, LabMachine m"
	two := []string{"Cluster a", machineWith("{places: [east]}"), "LabData east", "LabDataTemplate east"}
	selectCases{
		"in a list of maps": {[]string{"Cluster a", machineWith("{places: [{name: east}, {name: west}]}"), "LabData east", "LabData west", "LabData north"}, strictly(nil),
			outcome{Moved: moved, Shared: "LabData east, LabData west"}},
		"as a segment": {[]string{"Cluster a", machineWith("{place: 'Site/east:1'}"), "LabData east"}, strictly(nil), outcome{Moved: moved, Shared: "LabData east"}},
		"with what it needs": {[]string{"Cluster a", machineWith("{place: east}"), "LabData east: {spec: {secretName: s}}", "Secret s"}, strictly(nil),
			outcome{Moved: moved, Shared: "LabData east, Secret s"}},
		"not as a word of a text":      {[]string{"Cluster a", machineWith("{script: cd /east now}"), "LabData east"}, strictly(nil), outcome{Moved: moved}},
		"not another Cluster's":        {[]string{"Cluster a", "Cluster b", machineWith("{tier: b}"), "LabCluster b: {owners: [Cluster b]}"}, strictly(nil), outcome{Moved: moved}},
		"not a class or a template":    {[]string{"Cluster a", machineWith("{size: big}"), "ClusterClass big", "LabMachineTemplate big: {spec: {template: {spec: {}}}}"}, strictly(nil), outcome{Moved: moved, Left: "ClusterClass big"}},
		"two are a doubt":              {two, strictly(nil), outcome{Moved: moved, Left: "LabData east, LabDataTemplate east", Problems: "strict: LabMachine m"}},
		"which --include settles":      {two, strictly(func(s *Scope) { s.Objects = keys("LabData east") }), outcome{Moved: moved, Shared: "LabData east", Left: "LabDataTemplate east"}},
		"and so does --exclude":        {two, strictly(func(s *Scope) { s.Exclude = keys("LabData east") }), outcome{Moved: moved, Shared: "LabDataTemplate east", Left: "LabData east"}},
		"a host is never taken for it": {[]string{"Cluster a", machineWith("{place: east}"), "BareMetalHost east"}, strictly(nil), outcome{Moved: moved, Left: "BareMetalHost east", Problems: "strict: LabMachine m"}},
	}.run(t)
}

func TestSelect_DoubtsWhatMayLeaveAClusterWorseOff(t *testing.T) {
	const moved, finalizer = "Cluster a, LabMachine m", "metadata: {finalizers: [example.com/f]}"
	const controlPlane = `Machine c: {owners: [Cluster a], metadata: {labels: {cluster.x-k8s.io/control-plane: ""}}}`
	onlyCopies := strictly(func(s *Scope) { s.OnlyCopies = true })
	operated := []string{"Cluster a", machineWith("{widgetName: w}"), "Widget w: {" + finalizer + "}"}
	borrowing := []string{"Cluster a", "Cluster b", "LabCluster a: {owners: [Cluster a]}", "LabMachine n: {owners: [Cluster b], spec: {net: {kind: LabCluster, name: a}}}"}
	selectCases{
		"an operator's object on both sides": {operated, strictly(nil), outcome{Moved: moved, Shared: "Widget w", Problems: "strict: Widget w"}},
		"but not in a backup":                {operated, onlyCopies, outcome{Moved: moved, Shared: "Widget w"}},
		"nor with a profile":                 {operated, strictly(func(s *Scope) { s.Profiles = withProfile(t, "Widget.example.com: {pause: none}").Profiles }), outcome{Moved: moved, Shared: "Widget w"}},
		"a provider's that is no member":     {[]string{"Cluster a", machineWith("{dataName: d}"), "LabData d: {" + finalizer + "}"}, strictly(nil), outcome{Moved: moved, Shared: "LabData d", Problems: "strict: LabData d"}},
		"not an identity": {[]string{"Cluster a", machineWith("{identityRef: {kind: GlobalIdentity, name: i}}"), "GlobalIdentity i: {" + finalizer + "}"}, strictly(nil),
			outcome{Moved: moved, Shared: "GlobalIdentity i"}},
		"another Cluster's reference to what leaves": {borrowing, strictly(nil), outcome{Moved: "Cluster a, LabCluster a", Problems: "strict: LabMachine n"}},
		"which a backup does not break":              {borrowing, onlyCopies, outcome{Moved: "Cluster a, LabCluster a"}},
		"the reverse":                                {borrowing, strictly(func(s *Scope) { s.Clusters = []string{"b"} }), outcome{Moved: "Cluster b, LabMachine n", Problems: "strict: LabMachine n"}},
		"a Secret with the label comes":              {[]string{"Cluster a", "Secret key: {" + labelledA + "}"}, strictly(nil), outcome{Moved: "Cluster a", Shared: "Secret key"}},
		"one that is only named after it": {
			[]string{"Cluster a: {spec: {controlPlaneRef: {kind: LabControlPlane, name: a}}}", "LabControlPlane a: {owners: [Cluster a]}", "Secret a-key"},
			strictly(nil), outcome{Moved: "Cluster a, LabControlPlane a", Left: "Secret a-key", Problems: "strict: Secret a-key"},
		},
		"which no control plane may look for": {[]string{"Cluster a", "Secret a-key"}, strictly(nil), outcome{Moved: "Cluster a", Left: "Secret a-key"}},
		"unless another Cluster has it":       {[]string{"Cluster a", "Cluster a-b", "Secret a-b-key", "Secret a-key", "LabMachine n: {owners: [Cluster a-b], spec: {secretName: a-key}}"}, strictly(nil), outcome{Moved: "Cluster a"}},
		"a labelled owner, and not its own": {
			[]string{"Cluster a", "Deployment d: {" + labelledA + "}", "Widget w: {metadata: {labels: {cluster.x-k8s.io/cluster-name: a}, ownerReferences: [{kind: Deployment, uid: 'uid:Deployment:fleet/d', controller: true}]}}"},
			strictly(nil), outcome{Moved: "Cluster a", Left: "Deployment d, Widget w", Problems: "strict: Deployment d"},
		},
		"control-plane Machines without a CA": {[]string{"Cluster a", controlPlane}, strictly(nil), outcome{Moved: "Cluster a, Machine c", Omitted: "Secret a-ca"}},
		"the same with --strict=false":        {[]string{"Cluster a", controlPlane}, onlyA, outcome{Moved: "Cluster a, Machine c"}},
	}.run(t)
}

func TestSelect_NotesWhatABackupLacks(t *testing.T) {
	plan := Select(inventoryOf(
		"Cluster a: {spec: {infrastructureRef: {kind: LabCluster, name: gone}}}", "Cluster b",
		`Machine c: {owners: [Cluster a], metadata: {labels: {cluster.x-k8s.io/control-plane: ""}}, spec: {dataSecretName: used-up}}`,
	), Scope{FromBackup: true, Everything: true, Strict: true})

	for cluster, want := range map[string]string{"Cluster a": "LabCluster gone, Secret a-ca", "Cluster b": ""} {
		if got := names(plan.Items[objecttest.Key(cluster)].Lacks...); got != want {
			t.Errorf("%s lacks %q, want %q", cluster, got, want)
		}
	}
}

func TestSelect_WaitsForARollout(t *testing.T) {
	const old, young = "metadata: {creationTimestamp: '2026-01-01T00:00:00Z'}", "metadata: {creationTimestamp: '2026-03-01T00:00:00Z'}"
	const past, future = "spec: {rollout: {after: '2026-02-01T00:00:00Z'}}", "spec: {rolloutAfter: '2026-05-01T00:00:00Z'}"
	for name, test := range map[string]struct {
		owner, want string
		others      []string
	}{
		"under way":           {`MachineDeployment o: {owners: [Cluster a], status: {conditions: [{type: RollingOut, status: "True"}]}}`, "it is rolling out", nil},
		"due":                 {"KubeadmControlPlane o: {owners: [Cluster a], " + past + "}", "its Machines are due", []string{"Machine m: {owners: [KubeadmControlPlane o], " + old + "}"}},
		"done":                {"KubeadmControlPlane o: {owners: [Cluster a], " + past + "}", "", []string{"Machine m: {owners: [KubeadmControlPlane o], " + young + "}"}},
		"yet to come":         {"KubeadmControlPlane o: {owners: [Cluster a], " + future + "}", "", []string{"Machine m: {owners: [KubeadmControlPlane o], " + old + "}"}},
		"an old set in use":   {"MachineDeployment o: {owners: [Cluster a], " + past + "}", "its Machines are due", []string{"MachineSet s: {owners: [MachineDeployment o], " + old + "}", "Machine m: {owners: [MachineSet s], " + young + "}"}},
		"an old set, emptied": {"MachineDeployment o: {owners: [Cluster a], " + past + "}", "", []string{"MachineSet s: {owners: [MachineDeployment o], " + old + "}"}},
	} {
		plan := Select(inventoryOf(append(test.others, "Cluster a", test.owner)...), Scope{Now: time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)})
		if got := plan.Items[objecttest.New(test.owner).Key()].Unready(); !strings.HasPrefix(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%s: it waits for %q, want %q", name, got, test.want)
		}
	}
}

func TestSelect_SaysWhereAMachineSetDeletesByAge(t *testing.T) {
	for spec, warns := range map[string]bool{"{deletion: {order: Oldest}}": true, "{deletePolicy: Newest}": true, "{deletion: {order: Random}}": false} {
		plan := Select(inventoryOf("Cluster a", "MachineSet s: {owners: [Cluster a], spec: "+spec+"}", "Machine m: {owners: [MachineSet s]}"), onlyA)
		if got := strings.Join(plan.Warnings, "\n"); strings.Contains(got, "MachineSet fleet/s deletes the") != warns {
			t.Errorf("%s: the warnings are %q", spec, got)
		}
	}
}

func TestSelect_NotesTheCAThatAK3sDumpLacks(t *testing.T) {
	plan := Select(inventoryOf(
		"Cluster a: {spec: {controlPlaneRef: {kind: KThreesControlPlane, name: a}}, status: {initialization: {controlPlaneInitialized: true}}}",
		"KThreesControlPlane a: {owners: [Cluster a]}", "Secret a-cca", "Secret a-token",
		`Machine c: {owners: [KThreesControlPlane a], metadata: {labels: {cluster.x-k8s.io/control-plane: ""}}}`,
	), Scope{FromBackup: true, FromDump: true, Everything: true, Profiles: withProfile(t, "Widget.example.com: {pause: none}").Profiles})

	if got := names(plan.Items[objecttest.Key("Cluster a")].Lacks...); got != "Secret a-ca" {
		t.Errorf("it lacks %q", got)
	}
}
