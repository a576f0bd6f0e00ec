package waves

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// pack fills batches with groups, in order. A group that has failed before goes alone and late, so that it holds back no other.
func pack(m *move.Move, wave *record.Wave, groups [][]string, hasRoots bool) {
	failures := func(group []string) (most int) {
		for _, cluster := range group {
			most = max(most, wave.Failures[cluster])
		}
		return most
	}
	// The Cluster that --to-cluster names takes the way to the target with it.
	isTarget := func(group []string) bool { return slices.Contains(group, m.Selection.ToCluster) }
	slices.SortStableFunc(groups, func(a, b []string) int { return cmp.Compare(failures(a), failures(b)) })
	if at := slices.IndexFunc(groups, isTarget); at >= 0 {
		groups = slices.Concat(groups[:at], groups[at+1:], groups[at:at+1])
	}
	final := &record.Batch{Last: true, Whole: hasRoots}
	var batches []*record.Batch
	for _, group := range withinLimit(m, wave, groups) {
		switch n := len(batches); {
		case isTarget(group):
			final.Groups = [][]string{group}
		case n > 0 && failures(group) == 0 && len(batches[n-1].Clusters())+len(group) <= m.Config.Batch:
			batches[n-1].Groups = append(batches[n-1].Groups, group)
		default:
			batches = append(batches, &record.Batch{Groups: [][]string{group}})
		}
	}
	if final.Whole || len(final.Groups) > 0 {
		batches = append(batches, final)
	}
	for _, batch := range batches {
		batch.Name, batch.State = m.BatchName(batch.Clusters()), record.BatchWaiting
		if !slices.ContainsFunc(wave.Batches, func(open *record.Batch) bool { return open.Name == batch.Name && open.Whole }) {
			wave.Batches = append(wave.Batches, batch)
		}
	}
}

// withinLimit returns the groups that --max-clusters admits, and defers the others.
func withinLimit(m *move.Move, wave *record.Wave, groups [][]string) [][]string {
	room := m.Config.MaxClusters
	if room == 0 {
		return groups
	}
	for _, open := range wave.Batches {
		room -= len(open.Clusters())
	}
	return slices.DeleteFunc(groups, func(group []string) bool {
		if len(group) <= room {
			room -= len(group)
			return false
		}
		if wave.Deferred = append(wave.Deferred, group...); len(group) > m.Config.MaxClusters {
			m.Report.Warn(fmt.Sprintf("%s must move together, so they stay until --max-clusters is at least %d", strings.Join(group, ", "), len(group)))
		}
		return true
	})
}
