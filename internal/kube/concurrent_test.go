package kube

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/graph"
)

func TestEach_StartsNothingAfterAnError(t *testing.T) {
	failure := errors.New("failed")
	var started []int

	err := Each(t.Context(), 1, []int{1, 2, 3}, func(_ context.Context, item int) error {
		started = append(started, item)
		return failure
	})

	if !errors.Is(err, failure) || !slices.Equal(started, []int{1}) {
		t.Errorf("got %v after starting %v, want the failure after the first", err, started)
	}
}

func TestWalk_TakesTheLongestChainFirst(t *testing.T) {
	key := func(name string) object.Key { return object.Key{Name: name} }
	order := graph.Graph{key("root"): nil, key("a-leaf"): {key("root")}, key("b"): {key("root")}, key("c"): {key("b")}}
	var visited []string

	Walk(t.Context(), 1, order, func(_ context.Context, node object.Key) error {
		visited = append(visited, node.Name)
		return nil
	})

	if want := []string{"root", "b", "a-leaf", "c"}; !slices.Equal(visited, want) {
		t.Errorf("visited %v, want %v", visited, want)
	}
}
