package status

import (
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

func describe(listed store.Listed, next string) report.MoveStatus {
	status := report.MoveStatus{
		Name: listed.Name, Phase: string(listed.Phase), Open: listed.IsOpen(), Mirror: listed.Mirror, Backup: backupEnding(listed.Record),
		OpenedAt: listed.OpenedAt, CommittedAt: listed.CommittedAt, WokenAt: listed.WokenAt, ClosedAt: listed.ClosedAt, MayPause: listed.MayPause(),
		Clusters: clustersOf(listed.Record), ClusterCount: listed.ClusterCount, ObjectCount: listed.ObjectCount,
		PausedSeconds: report.Seconds(listed.PausedFor()), Next: next, Source: sideOf(listed.Source), Target: sideOf(listed.Target), Plan: listed.Plan,
		Wave: listed.Wave, Failure: failureOf(listed.Record),
	}
	for _, operator := range listed.Operators {
		status.Operators = append(status.Operators, report.Operator(operator))
	}
	return status
}

// failureOf says why a move was turned back.
func failureOf(r *record.Record) string {
	switch {
	case r.Backup || !r.Phase.Undoing():
		return ""
	case r.Failure != "":
		return r.Failure
	case len(r.Operators) > 0 && r.Operators[len(r.Operators)-1].Reason != "":
		return "a rollback was run, with the reason " + r.Operators[len(r.Operators)-1].Reason
	}
	return "a rollback was run"
}

func sideOf(side record.Side) *report.Side {
	if side.Server == "" {
		return nil
	}
	return &report.Side{Server: side.Server, ID: string(side.ID)}
}

func backupEnding(r *record.Record) string {
	switch {
	case !r.Backup || r.Phase != plan.RolledBack:
		return ""
	case r.Written:
		return "backed-up"
	case len(r.Operators) == 0: // Its pivot did not record whether it was written.
		return "backup-ended"
	}
	return "backup-failed"
}

func clustersOf(r *record.Record) (clusters []string) {
	for _, key := range object.SortedKeys(r.Entries) {
		if key.Is(object.Cluster) {
			clusters = append(clusters, key.Path())
		}
	}
	return clusters
}

// touches reports whether a move takes Clusters from a namespace, or brings them to it.
func touches(listed store.Listed, namespace string) bool {
	return listed.Selection.Namespace == namespace || listed.Selection.ToNamespace == namespace ||
		slices.ContainsFunc(clustersOf(listed.Record), func(path string) bool { return strings.HasPrefix(path, namespace+"/") })
}
