package graph

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

func TestCreation_OrdersByOwnersThenReferencesThenFoundations(t *testing.T) {
	key := func(kind string) object.Key { return object.Key{Kind: kind, Name: "x"} }
	node := func(kind, owner string, referents ...string) Node {
		n := Node{Cluster: key("Cluster"), Object: &object.Object{
			Kind: schema.GroupVersionKind{Kind: kind},
			Meta: metav1.ObjectMeta{Name: "x", UID: types.UID(kind), OwnerReferences: []metav1.OwnerReference{{UID: types.UID(owner)}}},
		}}
		for _, referent := range referents {
			n.Referents = append(n.Referents, key(referent))
		}
		return n
	}
	cluster := node("Cluster", "", "Infra", "Plane")
	cluster.Object.Body = map[string]any{"spec": map[string]any{
		"infrastructureRef": map[string]any{"kind": "Infra", "name": "x"}, "controlPlaneRef": map[string]any{"kind": "Plane", "name": "x"},
	}}

	depths := Creation([]Node{
		cluster, node("Infra", "Cluster", "Credential"), node("Credential", "Cluster"), node("Plane", "Cluster", "Template"),
		node("Template", "Cluster"), node("Machine", "Cluster", "Server"), node("Server", "Machine"),
	}).Depths()

	for want, kind := range []string{"Cluster", "Credential", "Infra", "Template", "Plane", "Machine", "Server"} {
		if got := depths[key(kind)]; got != want {
			t.Errorf("%s is at depth %d, want %d", kind, got, want)
		}
	}
}
