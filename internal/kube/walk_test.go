package kube

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/graph"
)

func TestWalk_KeepsOrderAndLimitAndHoldsBackOnlyWhatFollowsAFailure(t *testing.T) {
	failure := errors.New("failed")
	rapid.Check(t, func(t *rapid.T) {
		order, limit := graph.Graph{}, rapid.IntRange(1, 4).Draw(t, "limit")
		takes, fails := map[object.Key]time.Duration{}, map[object.Key]bool{}
		wantDone, wantFailed := map[object.Key]bool{}, map[object.Key]error{}
		var nodes []object.Key
		for i := range rapid.IntRange(0, 12).Draw(t, "size") {
			node := object.Key{Name: fmt.Sprint(i)}
			order[node] = nil
			if i > 0 {
				order[node] = rapid.SliceOfNDistinct(rapid.SampledFrom(nodes), 0, min(i, 3), rapid.ID).Draw(t, "before")
			}
			nodes = append(nodes, node)
			takes[node], fails[node] = time.Duration(rapid.IntRange(1, 5).Draw(t, "takes")), rapid.IntRange(0, 5).Draw(t, "fails at 5") == 5
			starts := !slices.ContainsFunc(order[node], func(before object.Key) bool { return !wantDone[before] })
			if starts && fails[node] {
				wantFailed[node] = failure
			} else if starts {
				wantDone[node] = true
			}
		}

		rapid.SyncTest(t, func(t *rapid.T) {
			var mutex sync.Mutex
			running, done := 0, map[object.Key]bool{}
			failed := Walk(t.Context(), limit, order, func(_ context.Context, node object.Key) error {
				mutex.Lock()
				running++
				if running > limit || done[node] || slices.ContainsFunc(order[node], func(before object.Key) bool { return !done[before] }) {
					t.Errorf("%v started as one of %d, when %v were done", node, running, done)
				}
				mutex.Unlock()
				time.Sleep(takes[node])
				mutex.Lock()
				defer mutex.Unlock()
				running--
				if fails[node] {
					return failure
				}
				done[node] = true
				return nil
			})
			if !maps.Equal(done, wantDone) || !maps.Equal(failed, wantFailed) {
				t.Errorf("%v were done and %v failed, want %v and %v", done, failed, wantDone, wantFailed)
			}
		})
	})
}

func TestWalk_StartsANodeAsSoonAsItsOwnPredecessorsAreDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow, first, second := object.Key{Name: "slow"}, object.Key{Name: "first"}, object.Key{Name: "second"}
		takes, started := map[object.Key]time.Duration{slow: 3 * time.Second, first: time.Second, second: 2 * time.Second}, time.Now()

		Walk(t.Context(), 2, graph.Graph{slow: nil, first: nil, second: {first}}, func(_ context.Context, node object.Key) error {
			time.Sleep(takes[node])
			return nil
		})

		if took := time.Since(started); took != 3*time.Second {
			t.Errorf("took %s, want the chain to run beside the slow node, in 3s", took)
		}
	})
}
