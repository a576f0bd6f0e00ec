package status

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// showWaves adds each wave and each rebase that the options ask for. isWhole says that clusters are all that the source has.
func showWaves(ctx context.Context, p flow.Parts, records []store.Listed, clusters []*object.Object, isWhole bool) error {
	options, onSource := p.Request.Options, sets.New[string]()
	for _, cluster := range clusters {
		onSource.Insert(cluster.Key().Path())
	}
	waves, unreadable, err := store.Waves(ctx, p.Endpoints.Source, options.RecordNamespace)
	for _, why := range unreadable {
		p.Out.Warn(why.Error())
	}
	for _, wave := range waves {
		status := describeWave(wave, records, func(cluster string) bool { return !isWhole || onSource.Has(cluster) })
		if wave.Rebase != nil {
			status.Next = p.Adviser.NextForRebase(wave)
		}
		inNamespace := func(cluster string) bool { return strings.HasPrefix(cluster, options.Namespace+"/") }
		touches := cmp.Or(options.Namespace, wave.Selection.Namespace) == wave.Selection.Namespace || slices.ContainsFunc(slices.Concat(status.Done, status.Remaining), inNamespace)
		if wave.Name == options.Name || (options.Name == "" && touches) {
			p.Out.Report.Waves = append(p.Out.Report.Waves, status)
		}
	}
	return err
}

// describeWave goes by the batches' own records where there are any, since a wave plan knows only its run.
func describeWave(wave *record.Wave, records []store.Listed, isOnSource func(cluster string) bool) report.WaveStatus {
	status := report.WaveStatus{Name: wave.Name, Target: wave.Target}
	done, moving, failures := sets.New[string](), sets.New[string](), map[string]report.Failure{}
	for _, listed := range records {
		if listed.Err != nil || listed.Mirror || listed.Wave != wave.Name || wave.Rebase != nil {
			continue
		}
		status.Target, status.Reason = cmp.Or(status.Target, listed.Target.Server), cmp.Or(listed.Reason(), status.Reason)
		switch clusters := clustersOf(listed.Record); {
		case listed.Phase == plan.Done:
			done.Insert(clusters...)
		case listed.IsOpen():
			moving.Insert(clusters...)
			status.Open = true
		default:
			failures[listed.Name] = report.Failure{Batch: listed.Name, Clusters: clusters, RolledBack: true, Message: failureOf(listed.Record)}
		}
	}
	remaining := sets.New(slices.DeleteFunc(wave.Remaining(), func(cluster string) bool { return !isOnSource(cluster) })...).Union(moving)
	if rebase := wave.Rebase; rebase != nil {
		status.Rebase, status.Undoing, status.Reason = wave.Selection.ClassMap, rebase.Undoing, rebase.Operators.Reason()
		done.Insert(wave.Rebased()...)
	}
	for _, batch := range wave.Batches {
		// The last batch has no Cluster, and takes what belongs to none.
		isDone := slices.ContainsFunc(records, func(listed store.Listed) bool {
			return listed.Err == nil && listed.Phase == plan.Done && (listed.Name == batch.Name || listed.Name == wave.Name)
		})
		status.Open = status.Open || (batch.Whole && batch.State == record.BatchWaiting && !isDone)
		switch batch.State {
		case record.BatchFailed:
			isRolledBack := failures[batch.Name].RolledBack && batch.ExitCode != fault.CodeRefused
			failures[batch.Name] = report.Failure{Batch: batch.Name, Clusters: batch.Clusters(), RolledBack: isRolledBack, Message: batch.Message}
		case record.BatchWaiting:
			status.Stopped = cmp.Or(status.Stopped, wave.BlockedReason(batch, time.Now()))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(failures)) {
		if failure := failures[name]; remaining.HasAny(failure.Clusters...) || (len(failure.Clusters) == 0 && !failure.RolledBack) {
			status.Failures = append(status.Failures, failure)
		}
	}
	status.Done, status.Remaining = sets.List(done.Difference(remaining)), sets.List(remaining)
	if status.Open = status.Open || len(remaining)+len(status.Failures) > 0; status.Open {
		status.Next = "the same command goes on from here"
	} else {
		status.Stopped = ""
	}
	return status
}
