package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// watchPauses returns a way to learn the longest time from a Cluster's pause on the source to its waking on either side.
func watchPauses(c *lab.Case) func() time.Duration {
	ctx, stop := context.WithCancel(c.T.Context())
	var watching sync.WaitGroup
	watch := func(side lab.Space) (pausedAt, wokenAt map[string]time.Time) {
		pausedAt, wokenAt = map[string]time.Time{}, map[string]time.Time{}
		listed, err := side.Client("Cluster").List(ctx, metav1.ListOptions{Limit: 1})
		lab.Must(c.T, err)
		// A server ends a watch that falls behind, as one may on two busy cores.
		events, err := watchtools.NewRetryWatcherWithContext(ctx, listed.GetResourceVersion(), &cache.ListWatch{WatchFuncWithContext: side.Client("Cluster").Watch})
		lab.Must(c.T, err)
		watching.Go(func() {
			for event := range events.ResultChan() {
				cluster, is := event.Object.(*lab.Object)
				if !is {
					continue
				}
				name, isPaused := cluster.GetName(), lab.Text(cluster, "spec", "paused") == "true"
				if isPaused && pausedAt[name].IsZero() {
					pausedAt[name] = time.Now()
				} else if !isPaused && !pausedAt[name].IsZero() && wokenAt[name].IsZero() {
					wokenAt[name] = time.Now()
				}
			}
		})
		return pausedAt, wokenAt
	}
	pausedAt, wokenOnSource := watch(c.Source)
	_, wokenOnTarget := watch(c.Target)
	return func() (longest time.Duration) {
		stop()
		watching.Wait()
		for name, paused := range pausedAt {
			if wokenOnSource[name].IsZero() && wokenOnTarget[name].IsZero() {
				c.T.Fatalf("Cluster %s was seen paused, and never awake", name)
			}
			longest = max(longest, wokenOnSource[name].Sub(paused), wokenOnTarget[name].Sub(paused))
		}
		return longest
	}
}

// watchFirstPause delivers the moment at which a Cluster is first paused on the source.
func watchFirstPause(c *lab.Case) <-chan time.Time {
	events, err := c.Source.Client("Cluster").Watch(c.T.Context(), metav1.ListOptions{})
	lab.Must(c.T, err)
	moment := make(chan time.Time, 1)
	go func() {
		defer events.Stop()
		for event := range events.ResultChan() {
			if cluster, is := event.Object.(*lab.Object); is && lab.Text(cluster, "spec", "paused") == "true" {
				moment <- time.Now()
				return
			}
		}
	}()
	return moment
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s+(\d+)`)

// peakMemory waits for a process, and returns its peak resident KiB. Its rusage would include what this process had at the fork.
func peakMemory(process *lab.Process) (peak int64) {
	for {
		select {
		case <-process.Exited():
			return peak
		case <-time.After(20 * time.Millisecond):
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Process.Pid)) // It may just have ended.
		if match := highWaterMark.FindSubmatch(status); match != nil {
			peak, _ = strconv.ParseInt(string(match[1]), 10, 64)
		}
	}
}

// listMetadata times one listing of every kind in the source's namespace, as metadata, in pages of 500, all kinds at once.
func listMetadata(c *lab.Case, side *lab.Side) time.Duration {
	lists, err := side.Typed.Discovery().ServerPreferredNamespacedResources()
	lab.Must(c.T, err)
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists))
	lab.Must(c.T, err)
	client, err := metadata.NewForConfig(side.Config)
	lab.Must(c.T, err)
	started := time.Now()
	lab.Must(c.T, inParallel(slices.Collect(maps.Keys(resources)), func(resource schema.GroupVersionResource) error {
		_, _, err := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.Resource(resource).Namespace(c.Namespace).List(ctx, options)
		}).List(c.T.Context(), metav1.ListOptions{})
		return err
	}))
	return time.Since(started)
}
