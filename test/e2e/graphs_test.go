package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

type graphNode struct {
	kind      string
	finalizer bool
	// owners are indexes of nodes; 0 is the Cluster. The first is an earlier node, so all descend from the Cluster.
	owners []int
}

var ownerGraphs = rapid.Custom(func(t *rapid.T) []graphNode {
	size := rapid.IntRange(3, 16).Draw(t, "size")
	anyNode := rapid.IntRange(0, size-1)
	nodes := []graphNode{{kind: "Cluster", owners: rapid.SliceOfN(rapid.IntRange(1, size-1), 0, 1).Draw(t, "owners of the Cluster")}}
	for i := 1; i < size; i++ {
		nodes = append(nodes, graphNode{
			kind:      rapid.SampledFrom([]string{"Gadget", "LabMachine", "Secret", "ConfigMap"}).Draw(t, "kind"),
			finalizer: rapid.Bool().Draw(t, "finalizer"),
			owners:    append([]int{rapid.IntRange(0, i-1).Draw(t, "parent")}, rapid.SliceOfN(anyNode, 0, 3).Draw(t, "more owners")...),
		})
	}
	// Whatever was drawn, the last two own each other.
	nodes[size-2].owners, nodes[size-1].owners = append(nodes[size-2].owners, size-1), append(nodes[size-1].owners, size-2)
	return nodes
})

func buildGraph(c *lab.Case, nodes []graphNode) {
	objects := []*lab.Object{smallCluster(c)}
	c.Env = append(c.Env, "PIVOT_PROFILE_YAML={format: 1, name: lab, kinds: {Gadget.lab.test: {pause: none}}}")
	for i, node := range nodes[1:] {
		finalizers := ""
		if node.finalizer {
			finalizers = "lab.test/keep"
		}
		objects = append(objects, c.Source.Apply("maker", fmt.Sprintf("{kind: %s, metadata: {name: n%d, finalizers: [%s]}}", node.kind, i+1, finalizers)))
	}
	for i, node := range nodes {
		seen := map[int]bool{i: true}
		for _, index := range node.owners {
			if seen[index] {
				continue
			}
			seen[index] = true
			owner := objects[index]
			reference, err := json.Marshal(metav1.OwnerReference{APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID()})
			lab.Must(c.T, err)
			// Each reference has a field manager of its own.
			c.Source.Apply(fmt.Sprint("owner-", index), fmt.Sprintf("{kind: %s, metadata: {name: %s, ownerReferences: [%s]}}", node.kind, objects[i].GetName(), reference))
		}
	}
}

// Each subtest is a search of its own, so that they run side by side. TestMain sets how many graphs each tries.
func TestGraphs_AMoveKeepsThemAndARollbackRestoresThem(t *testing.T) {
	for last := 2; last < len(untilVerified); last++ {
		t.Run("rollback after "+untilVerified[last], func(t *testing.T) {
			t.Parallel()
			rapid.Check(t, func(t *rapid.T) {
				nodes := ownerGraphs.Draw(t, "graph")
				c := rig.Case(t)
				buildGraph(c, nodes)
				originals := c.Source.Snapshot()
				c.Proxy()

				c.Steps(untilVerified[1 : last+1]...)
				c.Steps("rollback")
				c.ExpectAsFound(originals, nil)

				c.Steps("move")
				c.ExpectMoved(originals)
			})
		})
	}
}
