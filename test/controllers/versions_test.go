//go:build controllers

package controllers

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestMove_FromV1beta1IntoATargetThatConverts(t *testing.T) {
	c := parallelCase(t)
	old, err := rig.V1beta1Side(t.Context(), "v1beta1")
	lab.Must(t, err)
	c.Source.Side, c.Kubeconfig = old, old.Kubeconfig
	c.Source.Create().V1beta1Cluster("c0", "paused: true") // Its user's pause keeps the target's controllers off what is compared.
	originals := c.Source.Snapshot()

	c.Pivot("move", "--settle=0s").Expect(0, "Moved 1 Cluster (6 objects)")

	copies := c.Target.Snapshot()
	if stored := copies["Cluster/c0"].GetAPIVersion(); stored != "cluster.x-k8s.io/v1beta2" {
		t.Fatalf("the target prefers %s", stored)
	}
	for name, resource := range map[string]string{"Cluster/c0": "clusters", "Machine/c0-0": "machines"} {
		client := rig.Target.Dynamic.Resource(originals[name].GroupVersionKind().GroupVersion().WithResource(resource)).Namespace(c.Namespace)
		copies[name], err = client.Get(t.Context(), originals[name].GetName(), metav1.GetOptions{})
		lab.Must(t, err)
		// The webhook keeps there what v1beta1 cannot hold.
		unstructured.RemoveNestedField(copies[name].Object, "metadata", "annotations", "cluster.x-k8s.io/conversion-data")
		if len(copies[name].GetAnnotations()) == 0 {
			copies[name].SetAnnotations(nil)
		}
	}
	for _, snapshot := range []lab.Snapshot{originals, copies} {
		for _, o := range snapshot {
			// The target's controllers acknowledge the pause in status.
			o.SetManagedFields(slices.DeleteFunc(o.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "status" }))
		}
	}
	c.Same("the copies differ", lab.DiffMoved(originals, copies))
	expectEmpty(c.Source)
}
