package wave

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// limits are the options that decide a wave's batches.
type limits struct {
	// batch is the most Clusters in a batch, and clusters in this run; 0 is no limit for those.
	batch, clusters int
}

// PackAlone fills batches with Clusters that do not depend on each other. Given withCanary, the first has only one.
func PackAlone(plan *record.Wave, options *config.Config, size int, clusters []string, withCanary bool) {
	clusters = slices.SortedStableFunc(slices.Values(clusters), func(a, b string) int { return cmp.Compare(plan.Failures[a], plan.Failures[b]) })
	groups, most := slices.Collect(slices.Chunk(clusters, 1)), limits{size, options.MaxClusters}
	if withCanary && len(groups) > 0 {
		pack(plan, most, groups[:1], false)
		groups = groups[1:]
	}
	pack(plan, most, groups, false)
}

// pack fills batches with groups, in order, and returns its warnings.
// A group that has failed before goes alone and late, so that it holds back no other.
func pack(plan *record.Wave, most limits, groups [][]string, hasRoots bool) (warnings []string) {
	failures := func(group []string) (worst int) {
		for _, cluster := range group {
			worst = max(worst, plan.Failures[cluster])
		}
		return worst
	}
	// The Cluster that --to-cluster names takes the kubeconfig of the target with it.
	isTarget := func(group []string) bool { return slices.Contains(group, plan.Selection.ToCluster) }
	groups = slices.SortedStableFunc(slices.Values(groups), func(a, b []string) int { return cmp.Compare(failures(a), failures(b)) })
	if at := slices.IndexFunc(groups, isTarget); at >= 0 {
		groups = slices.Concat(groups[:at], groups[at+1:], groups[at:at+1])
	}
	groups, warnings = withinLimit(plan, most.clusters, groups)
	final := &record.Batch{Last: true, Whole: hasRoots}
	var batches []*record.Batch
	for _, group := range groups {
		switch n := len(batches); {
		case isTarget(group):
			final.Groups = [][]string{group}
		case n > 0 && failures(group) == 0 && len(batches[n-1].Clusters())+len(group) <= most.batch:
			batches[n-1].Groups = append(batches[n-1].Groups, group)
		default:
			batches = append(batches, &record.Batch{Groups: [][]string{group}})
		}
	}
	if final.Whole || len(final.Groups) > 0 {
		batches = append(batches, final)
	}
	for _, batch := range batches {
		batch.Name, batch.State = request.BatchName(plan.Name, batch.Clusters()), record.BatchWaiting
		if !slices.ContainsFunc(plan.Batches, func(open *record.Batch) bool { return open.Name == batch.Name && open.Whole }) {
			plan.Batches = append(plan.Batches, batch)
		}
	}
	return warnings
}

// withinLimit returns the groups that --max-clusters admits beside the open batches, and defers the others.
func withinLimit(plan *record.Wave, limit int, groups [][]string) (admitted [][]string, warnings []string) {
	if limit == 0 {
		return groups, nil
	}
	room := limit
	for _, open := range plan.Batches {
		room -= len(open.Clusters())
	}
	for _, group := range groups {
		if len(group) <= room {
			admitted, room = append(admitted, group), room-len(group)
			continue
		}
		plan.Deferred = append(plan.Deferred, group...)
		if len(group) > limit {
			warnings = append(warnings, fmt.Sprintf("%s must move together, so they stay until --max-clusters is at least %d", strings.Join(group, ", "), len(group)))
		}
	}
	return admitted, warnings
}
