package kube

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/graph"
)

// Each works on up to limit items at a time. After the first error it starts no more, but lets those under way
// finish: a write that is cut off may still land, behind the back of whatever cleans up next.
func Each[T any](ctx context.Context, limit int, items []T, work func(context.Context, T) error) error {
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for _, item := range items {
		if failed.Err() != nil {
			break
		}
		group.Go(func() error {
			if failed.Err() != nil { // Another item failed while this one was queued.
				return nil
			}
			return work(ctx, item)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// Collect is Each for work that finds something. It returns all that was found, in no order, also beside an error.
func Collect[T, R any](ctx context.Context, limit int, items []T, work func(context.Context, T) ([]R, error)) (all []R, _ error) {
	var mutex sync.Mutex
	err := Each(ctx, limit, items, func(ctx context.Context, item T) error {
		found, err := work(ctx, item)
		mutex.Lock()
		defer mutex.Unlock()
		all = append(all, found...)
		return err
	})
	return all, err
}

// Walk works on each node of an acyclic graph as soon as the nodes before it are done, up to limit at a time.
// A node that fails holds back only those after it. Walk returns the errors by node.
func Walk(ctx context.Context, limit int, order graph.Graph, work func(context.Context, object.Key) error) map[object.Key]error {
	type result struct {
		node object.Key
		err  error
	}
	waitingFor, after := make(map[object.Key]int, len(order)), order.Reversed()
	// The longest chains go first, or the walk would end with one of them and the server idle.
	lengths := after.Depths()
	var ready [][]object.Key
	makeReady := func(node object.Key) {
		for len(ready) <= lengths[node] {
			ready = append(ready, nil)
		}
		ready[lengths[node]] = append(ready[lengths[node]], node)
	}
	for _, node := range object.SortedKeys(order) {
		waitingFor[node] = len(order[node])
		if waitingFor[node] == 0 {
			makeReady(node)
		}
	}
	results, failures := make(chan result), map[object.Key]error{}
	for running := 0; running > 0 || len(ready) > 0; running-- {
		for ; running < limit && len(ready) > 0; running++ {
			longest := &ready[len(ready)-1]
			node := (*longest)[0]
			*longest = (*longest)[1:]
			for len(ready) > 0 && len(ready[len(ready)-1]) == 0 {
				ready = ready[:len(ready)-1]
			}
			go func() { results <- result{node, work(ctx, node)} }()
		}
		done := <-results
		if done.err != nil {
			failures[done.node] = done.err
			continue
		}
		for _, next := range after[done.node] {
			waitingFor[next]--
			if waitingFor[next] == 0 {
				makeReady(next)
			}
		}
	}
	return failures
}

// Ahead starts work in the background, and returns a function that waits for its result. Calling that is optional.
func Ahead[T any](work func() (T, error)) func() (T, error) {
	result := sync.OnceValues(work)
	go func() { _, _ = result() }()
	return result
}
