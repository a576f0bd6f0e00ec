package object_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func withStatus(status string) *object.Object {
	return objecttest.New("Widget w: {status: " + status + "}")
}

func TestCarriedStatus(t *testing.T) {
	resolve := func(uid types.UID) types.UID { return map[types.UID]types.UID{"old": "new"}[uid] }
	for status, want := range map[string]string{
		"{id: 1, observedGeneration: 5, nested: {observedGeneration: 5}}":                                     "{id: 1, nested: {}}",
		"{conditions: [{type: Paused}, {type: RemoteConnectionProbe}, {type: Ready, observedGeneration: 2}]}": "{conditions: [{type: Ready}]}",
		"{v1beta2: {conditions: [{type: Paused}]}}":                                                           "null",
		"{ref: {uid: old}, ownerUIDs: [old, other], vmUUID: old, name: old}":                                  "{ref: {uid: new}, ownerUIDs: [new, other], vmUUID: old, name: old}",
	} {
		wanted, _ := object.Field[map[string]any](withStatus(want), "status")
		if diff := cmp.Diff(wanted, withStatus(status).CarriedStatus(resolve)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", status, diff)
		}
	}
}

func TestCarriedStatus_LeavesAPoolSomethingToWrite(t *testing.T) {
	const status = "{deprecated: {v1beta1: {conditions: [{type: Ready}, {type: ReplicasReady}]}}}"
	for kind, want := range map[string]string{"MachinePool": "{deprecated: {v1beta1: {conditions: [{type: Ready}]}}}", "Widget": status} {
		wanted, _ := object.Field[map[string]any](withStatus(want), "status")
		if diff := cmp.Diff(wanted, objecttest.New(kind+" a: {status: "+status+"}").CarriedStatus(nil)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", kind, diff)
		}
	}
}

func TestWithStatus_KeepsTheSignsOfItsOwnSide(t *testing.T) {
	carried := withStatus("{id: 2, conditions: [{type: Ready}]}").CarriedStatus(nil)

	got := withStatus("{id: 1, observedGeneration: 1, conditions: [{type: Paused}, {type: Old}]}").WithStatus(carried)

	if diff := cmp.Diff(withStatus("{id: 2, observedGeneration: 1, conditions: [{type: Ready}, {type: Paused}]}"), got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestDiffStatus_ComparesNoConditionsWording(t *testing.T) {
	want := withStatus("{id: 1, conditions: [{type: Ready, reason: A}, {type: Up}, {type: Lit, status: 'True'}], deprecated: {v1beta1: {failureReason: A}}}").CarriedStatus(nil)
	got := withStatus("{id: 2, conditions: [{type: Ready, reason: B}, {type: New}, {type: Lit, status: 'False'}]}").CarriedStatus(nil)
	expectDifferences(t, object.DiffStatus(want, got), "status.deprecated is missing, status.id differs, status.conditions[Up] is missing, status.conditions[Lit] differs")
}

func TestLost_IsWhatTurnsUpNowhere(t *testing.T) {
	newer := objecttest.New("Widget w: {spec: {size: 1, zones: [a, b], disk: {gigabytes: 40}, note: '', ha: false}}")
	older := objecttest.New("Widget w: {spec: {size: 1, zone: a, diskSize: 40}}")
	expectDifferences(t, object.Lost(newer.Body, older.Body), "spec.ha is missing, spec.zones[1] is missing")
}

func TestFillLeftOut(t *testing.T) {
	o := withStatus("{parents: [{conditions: [{type: Ready}]}]}")
	for path, want := range map[string]bool{
		"status.conditions": true, "status.parents[0].conditions[0].observedGeneration": true,
		"status.id": false, "status.parents[1].conditions": false, "": false,
	} {
		if got := o.FillLeftOut(path); got != want {
			t.Errorf("%q: got %t", path, got)
		}
	}
	if diff := cmp.Diff(withStatus("{conditions: [], parents: [{conditions: [{type: Ready, observedGeneration: 0}]}]}"), o); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestLost_CountsAnEmptyStruct(t *testing.T) {
	want := objecttest.New("Widget w: {spec: {spot: {}, kept: {}, filled: {}, template: {metadata: {}}}, status: {}}")
	got := objecttest.New("Widget w: {spec: {kept: {}, filled: {a: 1}}}")
	expectDifferences(t, object.Lost(want.Body, got.Body), "spec.spot is missing")
}
