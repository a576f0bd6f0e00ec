package graph

import (
	"fmt"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

func TestCreation_CanBeWalkedAndPutsEachClusterFirst(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const clusters = 2
		nodes := make([]Node, rapid.IntRange(clusters, 12).Draw(t, "size"))
		for i := range nodes {
			o := &object.Object{Meta: metav1.ObjectMeta{Name: fmt.Sprint(i), UID: types.UID(fmt.Sprint(i))}}
			for _, owner := range rapid.SliceOfN(rapid.IntRange(0, len(nodes)), 0, 3).Draw(t, "owners") {
				o.Meta.OwnerReferences = append(o.Meta.OwnerReferences, metav1.OwnerReference{UID: types.UID(fmt.Sprint(owner))})
			}
			nodes[i] = Node{Object: o, Cluster: o.Key()}
			cluster := rapid.IntRange(-1, clusters-1).Draw(t, "cluster")
			if i >= clusters {
				nodes[i].Cluster = object.Key{}
				if cluster >= 0 {
					nodes[i].Cluster = nodes[cluster].Cluster
				}
			}
		}

		order := Creation(nodes)

		var done []object.Key
		for range nodes {
			for key, before := range order {
				if !slices.Contains(done, key) && !slices.ContainsFunc(before, func(earlier object.Key) bool { return !slices.Contains(done, earlier) }) {
					done = append(done, key)
				}
			}
		}
		if len(done) != len(nodes) {
			t.Fatalf("only %v can ever start in %v", done, order)
		}
		for _, node := range nodes[clusters:] {
			if !node.Cluster.IsZero() && !slices.Contains(order.Reversed()[node.Cluster], node.Object.Key()) {
				t.Fatalf("%v may be deleted before its member %v", node.Cluster, node.Object.Key())
			}
		}
	})
}
