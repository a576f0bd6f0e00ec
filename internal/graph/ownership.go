package graph

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Node is an object, and the Cluster that it belongs to, if any.
type Node struct {
	Object  *object.Object
	Cluster object.Key
}

// Creation returns the order in which to create objects; reversed, it is the order in which to delete them.
//
// Owners come before dependents. Above that, a Cluster comes before all that belongs to it, whatever the owner
// references say: an object whose Cluster is absent is not paused by it.
func Creation(nodes []Node) Graph {
	byUID := make(map[types.UID]Node, len(nodes))
	for _, node := range nodes {
		byUID[node.Object.Meta.UID] = node
	}
	g := make(Graph, len(nodes))
	for _, node := range nodes {
		key := node.Object.Key()
		isMember := !node.Cluster.IsZero() && node.Cluster != key
		var before []object.Key
		if isMember {
			before = append(before, node.Cluster)
		}
		for _, reference := range node.Object.Meta.OwnerReferences {
			// Only members wait for members, so no cycle passes through a Cluster.
			if owner, known := byUID[reference.UID]; known && (isMember || owner.Cluster.IsZero()) {
				before = append(before, owner.Object.Key())
			}
		}
		g[key] = before
	}
	return g.Acyclic()
}
