package selection

import (
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func TestSelect_MarksWhatEachClusterCannotDoWithout(t *testing.T) {
	plan := Select(inventoryOf(
		classA, classB, "Secret a-ca", "Machine m: {owners: [Cluster a], spec: {dataSecretName: boot}}", "Secret boot",
		"ClusterClass standard: {spec: {templateRef: {kind: LabClusterTemplate, name: t}}}", "LabClusterTemplate t",
		"LabMachine both: {owners: [Cluster a, Cluster b]}", "Widget w: {owners: [Cluster a]}", "ConfigMap notes: {owners: [Cluster a]}",
	), Scope{})

	const a, both = "Cluster a", "Cluster a, Cluster b"
	for name, want := range map[string]string{
		"Cluster a": a, "Secret a-ca": a, "Machine m": a, "Secret boot": a,
		"ClusterClass standard": both, "LabClusterTemplate t": both, "LabMachine both": both, "Widget w": "", "ConfigMap notes": "",
	} {
		if got := names(plan.Items[objecttest.Key(name)].NeededBy...); got != want {
			t.Errorf("%s is essential to %q, want %q", name, got, want)
		}
	}
}

func TestSelect_NamesEssentialsThatTheOptionsKeepOut(t *testing.T) {
	selectCases{
		"an excluded CA": {[]string{"Cluster a", "Secret a-ca"}, Scope{Exclude: keys("Secret a-ca")}, outcome{Moved: "Cluster a", Left: "Secret a-ca", Omitted: "Secret a-ca"}},
		"an excluded class": {
			[]string{classA, "ClusterClass standard"}, Scope{Exclude: keys("ClusterClass standard")},
			outcome{Moved: "Cluster a", Left: "ClusterClass standard", Omitted: "ClusterClass standard"},
		},
		"an abandoned kind of a provider": {
			[]string{"Cluster a", "LabMachine m: {owners: [Cluster a]}"}, Scope{Abandon: kind("LabMachine")},
			outcome{Moved: "Cluster a", Left: "LabMachine m", Omitted: "LabMachine m"},
		},
		"not a CA that the Cluster never had": {[]string{"Cluster a"}, Scope{Exclude: keys("Secret a-ca")}, outcome{Moved: "Cluster a"}},
	}.run(t)
}
