package transfer

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func TestForCreate_SendsAPausedAndMarkedCopy(t *testing.T) {
	const pause = "cluster.x-k8s.io/paused"
	for name, test := range map[string]struct {
		original string
		pause    object.Pause
		want     string
		held     bool
	}{
		"a Cluster is born paused":                   {"Cluster c: {spec: {paused: false}}", object.ClusterPause, "Cluster c: {spec: {paused: true}}", true},
		"so is a health check":                       {"MachineHealthCheck h", object.AnnotationPause, `MachineHealthCheck h: {metadata: {annotations: {` + pause + `: ""}}}`, true},
		"a class is not, so that it gets reconciled": {"ClusterClass c", object.AnnotationPause, "ClusterClass c", true},
		"owners are the target's, or wait":           {"Machine m: {owners: [Cluster a, Widget later]}", object.Pause{}, "Machine m: {owners: [Cluster target/a]}", false},
		"a status subresource is left out":           {"Machine m: {metadata: {resourceVersion: '5'}, status: {id: 1}}", object.Pause{}, "Machine m", false},
		"a plain status field is sent":               {"ConfigMap c: {status: {id: 1}}", object.Pause{}, "ConfigMap c: {status: {id: 1}}", false},
	} {
		t.Run(name, func(t *testing.T) {
			original := func() *object.Object {
				return objecttest.Managed(objecttest.New(test.original), "gitops", object.FinalizersPath)
			}
			transfer, item, want := newTransfer(), newItem(original()), objecttest.New(test.want)
			item.Pause, item.Status, want.Meta.UID = test.pause, CarryStatus, ""

			got := transfer.ForCreate(item, transfer.Resolve)

			if !testMover.Marked(got) || testMover.HoldsAsCreated(got) != test.held || len(slices.DeleteFunc(got.Meta.ManagedFields, testMover.Wrote)) > 0 {
				t.Errorf("want only the move's marks, and a hold: %t", test.held)
			}
			got.Meta.ManagedFields = nil
			if diff := cmp.Diff(want, got) + cmp.Diff(original(), item.Desired); diff != "" {
				t.Errorf("the request is wrong, or the original was changed (-want +got):\n%s", diff)
			}
		})
	}
}
