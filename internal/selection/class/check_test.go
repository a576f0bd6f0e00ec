package class

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

// classWith has a required region that cannot change, and cpus with a default.
func classWith(name, infrastructureKind string) *object.Object {
	return objecttest.New("ClusterClass " + name + `: {spec: {
  infrastructure: {templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ` + infrastructureKind + `, name: t}},
  controlPlane: {templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: t}},
  variables: [{name: region, required: true, schema: {openAPIV3Schema: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]}}},
    {name: cpus, required: false, schema: {openAPIV3Schema: {type: integer, default: 2}}}]}}`)
}

func TestCheck_SaysWhatAnUpdateWouldBeRefusedFor(t *testing.T) {
	const north, same = "{name: region, value: north}", "LabClusterTemplate"
	for name, test := range map[string]struct{ variables, infrastructure, want string }{
		"a Cluster that fits":   {north, same, ""},
		"a missing variable":    {"", same, "region"},
		"an unknown variable":   {north + ", {name: colour, value: red}", same, "colour"},
		"a wrong type":          {north + ", {name: cpus, value: many}", same, "cpus"},
		"a rule with oldSelf":   {"{name: region, value: south}", same, "is immutable"},
		"an incompatible class": {north, "OtherClusterTemplate", "infrastructure"},
	} {
		t.Run(name, func(t *testing.T) {
			update := Update{Old: clusterOf("old", north), OldClass: classWith("old", same), New: clusterOf("new", test.variables), NewClass: classWith("new", test.infrastructure)}

			problems, err := update.Check(t.Context())

			if err != nil || (len(problems) == 0) != (test.want == "") || !strings.Contains(fmt.Sprint(problems), test.want) {
				t.Errorf("got %v and %v, want %q", problems, err, test.want)
			}
		})
	}
}

func TestDefault_AddsAndShowsOnlyWhatIsUnset(t *testing.T) {
	const north = "{name: region, value: north}"
	for given, want := range map[string]struct{ variables, shown string }{
		north:                              {north + ", {name: cpus, value: 2}", "cpus=2"},
		north + ", {name: cpus, value: 8}": {north + ", {name: cpus, value: 8}", ""},
	} {
		got, shown := Default(clusterOf("new", given), classWith("new", "LabClusterTemplate"))
		if diff := cmp.Diff(clusterOf("new", want.variables), got); diff != "" || strings.Join(shown, " ") != want.shown {
			t.Errorf("%s: showed %q, want %q; -want +got:\n%s", given, shown, want.shown, diff)
		}
	}
}

func TestCheck_ANumberThatClusterAPIWouldRoundIsRefused(t *testing.T) {
	const north = "{name: region, value: north}"
	for cpus, isRounded := range map[int64]bool{1 << 53: false, 1e18: false, 1<<53 + 1: true, -(1<<53 + 1): true, 1 << 60: true} {
		class, cluster := classWith("new", "LabClusterTemplate"), clusterOf("new", fmt.Sprintf("%s, {name: cpus, value: %d}", north, cpus))
		defaulted, _ := Default(cluster, class)
		if diff := cmp.Diff(cluster, defaulted); diff != "" {
			t.Errorf("%d was changed:\n%s", cpus, diff)
		}
		problems, err := Update{Old: clusterOf("old", north), OldClass: classWith("old", "LabClusterTemplate"), New: defaulted, NewClass: class}.Check(t.Context())
		if err != nil || strings.Contains(fmt.Sprint(problems), "would round") != isRounded {
			t.Errorf("%d: got %v, %v", cpus, problems, err)
		}
	}
}
