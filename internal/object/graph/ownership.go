package graph

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Node is an object, and the Cluster that it belongs to, if any.
type Node struct {
	Object  *object.Object
	Cluster object.Key
	// Referents are the objects that it refers to.
	Referents []object.Key
}

// Creation returns the order in which to create objects; reversed, it is the order in which to delete them.
//
// Owners come before dependents. Above that, a Cluster comes before all that belongs to it, whatever the owner
// references say: an object whose Cluster is absent is not paused by it.
//
// Where that leaves a choice, an object comes after those that it refers to, and a Cluster's infrastructure and control
// plane come before its other members: providers' webhooks look these up on every write.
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
	g = g.Acyclic()
	g.addReferences(nodes)
	g.addFoundations(nodes)
	return g
}

func (g Graph) addReferences(nodes []Node) {
	referents := make(map[object.Key][]object.Key, len(nodes))
	for _, node := range nodes {
		referents[node.Object.Key()] = node.Referents
	}
	for _, key := range object.SortedKeys(referents) {
		for _, referent := range referents[key] {
			if _, known := g[referent]; known && !g.Ancestry(referent).Has(key) {
				g[key] = append(g[key], referent)
			}
		}
	}
}

func (g Graph) addFoundations(nodes []Node) {
	members, clusters := map[object.Key][]object.Key{}, map[object.Key]*object.Object{}
	for _, node := range nodes {
		if key := node.Object.Key(); key == node.Cluster {
			clusters[key] = node.Object
		} else {
			members[node.Cluster] = append(members[node.Cluster], key)
		}
	}
	for _, cluster := range object.SortedKeys(clusters) {
		for _, field := range []string{"infrastructureRef", "controlPlaneRef"} {
			kind, name := clusters[cluster].Text("spec", field, "kind"), clusters[cluster].Text("spec", field, "name")
			at := slices.IndexFunc(members[cluster], func(key object.Key) bool { return key.Kind == kind && key.Name == name })
			if at < 0 {
				continue
			}
			foundation := members[cluster][at]
			earlier := g.Ancestry(foundation)
			for _, member := range members[cluster] {
				if !earlier.Has(member) {
					g[member] = append(g[member], foundation)
				}
			}
		}
	}
}

// Ancestry returns nodes and all that comes before them.
func (g Graph) Ancestry(nodes ...object.Key) sets.Set[object.Key] {
	found := sets.New[object.Key]()
	for open := slices.Clone(nodes); len(open) > 0; open = open[1:] {
		if !found.Has(open[0]) {
			found.Insert(open[0])
			open = append(open, g[open[0]]...)
		}
	}
	return found
}
