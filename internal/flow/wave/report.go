package wave

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Describe puts what has become of each Cluster into the report.
func Describe(r *report.Report, plan *record.Wave) {
	w := &report.Wave{Batches: []report.Batch{}, Moved: []string{}, Skipped: []report.Skipped{}, Failed: []string{}, Remaining: []string{}}
	for at, batch := range plan.Batches {
		w.Batches = append(w.Batches, report.Batch{
			Number: at + 1, Move: batch.Name, State: stateOf(plan, batch), Clusters: append([]string{}, batch.Clusters()...),
			Note: noteOn(plan, batch), Message: batch.Message, PausedSeconds: batch.PausedSeconds,
		})
		r.PausedSeconds, r.ObjectCount = max(r.PausedSeconds, batch.PausedSeconds), r.ObjectCount+batch.ObjectCount
		switch batch.State {
		case record.BatchMoved:
			w.Moved = append(w.Moved, batch.Clusters()...)
		case record.BatchFailed:
			w.Failed = append(w.Failed, batch.Clusters()...)
		case record.BatchWaiting, record.BatchRunning:
			w.Remaining, w.Stopped = append(w.Remaining, batch.Clusters()...), cmp.Or(w.Stopped, plan.BlockedReason(batch, time.Now()))
		}
	}
	w.Remaining = append(w.Remaining, plan.Deferred...)
	for _, cluster := range slices.Sorted(maps.Keys(plan.Skipped)) {
		w.Skipped = append(w.Skipped, report.Skipped{Cluster: cluster, Reason: plan.Skipped[cluster]})
	}
	r.Wave, r.Clusters = w, w.Moved
	r.Message = fmt.Sprintf("Wave %s: %s moved, %d skipped, %d failed, %d remaining.",
		plan.Name, report.Count(len(w.Moved), "Cluster"), len(w.Skipped), len(w.Failed), len(w.Remaining))
	if plan.Rebase != nil {
		r.Message = fmt.Sprintf("%s %s; %d skipped, %d failed, %d remaining.",
			map[bool]string{false: "Rebased", true: "Rolled back"}[plan.Rebase.Undoing], report.Count(len(w.Moved), "Cluster"), len(w.Skipped), len(w.Failed), len(w.Remaining))
	}
	if w.Stopped != "" {
		r.Message += " No more batches start, because " + w.Stopped + "."
	}
	if len(w.Skipped)+len(w.Failed)+len(w.Remaining) > 0 || w.Stopped != "" {
		r.Next = "the same command goes on from here"
	}
}

func stateOf(plan *record.Wave, batch *record.Batch) string {
	if plan.Rebase != nil && batch.State == record.BatchMoved {
		return "done"
	}
	return string(batch.State)
}

func noteOn(plan *record.Wave, batch *record.Batch) string {
	switch {
	case batch.Resumed:
		return "left open by an earlier run"
	case batch.Whole:
		return "last, with what belongs to no Cluster"
	case batch.Last:
		return "last, because it is the target"
	case batch == plan.Canary():
		return "the canary"
	}
	return ""
}

// describePlan is Describe for a wave that has not run.
func describePlan(r *report.Report, plan *record.Wave) {
	Describe(r, plan)
	w := r.Wave
	r.Next, w.Stopped = "", ""
	r.Message = fmt.Sprintf("Wave %s would move %s in %s, skip %d and leave %d for a later run. No Cluster was changed.", plan.Name,
		report.Count(len(w.Remaining)-len(plan.Deferred), "Cluster"), report.Count(len(plan.Batches), "batch"), len(w.Skipped), len(plan.Deferred))
}

// Verdict fails if any of the batches has. Only failures that are all temporary are worth a retry,
// and only a wave that has changed nothing counts as refused. met has the whole errors that this process knows, by batch.
func Verdict(r *report.Report, batches []*record.Batch, met map[string]error) error {
	var problems []fault.Problem
	var codes []int
	for _, batch := range batches {
		if batch.State != record.BatchFailed && !batch.HookFailed {
			continue
		}
		problem := fault.Problem{Rule: "batch", Object: "batch " + batch.Name, Cause: batch.Message}
		if clusters := batch.Clusters(); len(clusters) > 0 {
			problem.Object += " (" + strings.Join(clusters, ", ") + ")"
		}
		if err := met[batch.Name]; err != nil {
			problem.Cause = err.Error()
		}
		problems, codes = append(problems, problem), append(codes, batch.ExitCode)
	}
	if len(problems) == 0 {
		return nil
	}
	code := codes[0]
	changed := slices.ContainsFunc(batches, func(batch *record.Batch) bool { return batch.State == record.BatchMoved })
	if len(slices.Compact(codes)) > 1 || (changed && code != fault.CodeTemporary) {
		code = fault.CodeFailed
	}
	return fault.WithProblems(code, r.Message+" What failed", problems)
}
