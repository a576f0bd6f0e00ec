// Package graph orders objects that depend on each other. It is pure: the caller does the work.
//
// A Graph says for each node which nodes must be done before it. Owners form cycles now and then,
// so Acyclic cuts the edges that would block; the caller mends what those edges stood for afterwards.
package graph

import "github.com/capi-pivot/capi-pivot/internal/object"

// Graph maps each node to the nodes that come before it. An edge to a node that is not in the map is ignored.
type Graph map[object.Key][]object.Key

// Acyclic returns the graph without unknown nodes, and with one edge cut from each cycle, the same one every time.
func (g Graph) Acyclic() Graph {
	acyclic := make(Graph, len(g))
	onPath := map[object.Key]bool{}
	var visit func(node object.Key)
	visit = func(node object.Key) {
		if _, done := acyclic[node]; done {
			return
		}
		onPath[node] = true
		var kept []object.Key
		for _, earlier := range g[node] {
			if _, known := g[earlier]; known && !onPath[earlier] {
				visit(earlier)
				kept = append(kept, earlier)
			}
		}
		delete(onPath, node)
		acyclic[node] = kept
	}
	for _, node := range object.SortedKeys(g) {
		visit(node)
	}
	return acyclic
}

// Reversed returns the graph with every edge turned round: the order for undoing it.
func (g Graph) Reversed() Graph {
	reversed := make(Graph, len(g))
	for node := range g {
		reversed[node] = nil
	}
	for node, before := range g {
		for _, earlier := range before {
			reversed[earlier] = append(reversed[earlier], node)
		}
	}
	return reversed
}

// Depths returns the length of the longest chain before each node of an acyclic graph.
func (g Graph) Depths() map[object.Key]int {
	depths := make(map[object.Key]int, len(g))
	var visit func(node object.Key) int
	visit = func(node object.Key) int {
		depth, known := depths[node]
		if !known {
			for _, earlier := range g[node] {
				depth = max(depth, visit(earlier)+1)
			}
			depths[node] = depth
		}
		return depth
	}
	for node := range g {
		visit(node)
	}
	return depths
}
