package wave

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/engine"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// outcome is a batch after its turn, and the Clusters that it left out.
type outcome struct {
	record.Batch
	skipped map[string]string
	err     error
	// target is the address that it has reached.
	target string
}

// moveBatch gives a batch its turn.
func moveBatch(ctx context.Context, p flow.Parts, wave *record.Wave, batch record.Batch, note func(outcome) error) outcome {
	o := outcome{Batch: batch, skipped: map[string]string{}}
	o.Message = ""
	var outdated string
	result, err := withBatch(ctx, p, &batch, func(ctx context.Context, move flow.Parts) (err error) {
		switch {
		case move.Attempt.IsIn(plan.RollingBack):
			if err = flow.Rollback(ctx, move); err == nil {
				_, err = move.Loader.Refresh(ctx)
			}
		case !move.Attempt.IsIn(plan.Staged):
		case o.Resumed:
			err = dropStaged(ctx, move, "its run ended before its pause")
		default:
			if _, err = move.Loader.Lock(ctx); err != nil { // A move that gives up undoes only what it has locked.
				return err
			}
			if outdated, err = reasonToNarrow(ctx, move, wave); outdated != "" && err == nil {
				return dropStaged(ctx, move, outdated)
			}
		}
		if err != nil {
			return err
		}
		switch {
		case move.Attempt.IsOpen():
		case o.Resumed && !move.Attempt.IsIn(plan.Done):
			o.leaveAll("its batch was rolled back") // No limit holds for this batch, so it must not begin anew.
			return nil
		default:
			if proceed, err := o.review(ctx, move, wave); !proceed {
				return err
			}
			if len(o.Clusters()) < len(batch.Clusters()) {
				if err := note(o); err != nil {
					return err
				}
			}
		}
		return flow.Move(ctx, move)
	})
	if outdated != "" && err == nil { // A move cannot change its Clusters, so the rest begin anew.
		return moveBatch(ctx, p, wave, batch, note)
	}
	if result.Target != nil {
		o.target = result.Target.Server
	}
	o.ExitCode, o.PausedSeconds, o.LeftOpen, o.HookFailed = 0, result.PausedSeconds, result.Next != "", false
	if err != nil {
		o.fail(err, result)
	} else if o.State == record.BatchRunning {
		o.State, o.ObjectCount = record.BatchMoved, max(o.ObjectCount, result.ObjectCount)
		if o.ObjectCount+len(o.Groups) == 0 {
			o.State = record.BatchEmpty
		}
	}
	return o
}

func (o *outcome) fail(err error, result *report.Report) {
	o.State, o.Message, o.err, o.ExitCode = record.BatchFailed, record.Shortened(err.Error()), err, fault.Code(err)
	o.HookFailed = slices.ContainsFunc(fault.Problems(err), func(problem fault.Problem) bool { return problem.Rule == engine.HookRule })
	if o.HookFailed && o.ExitCode == fault.CodeFailed { // It was the one after the wake.
		o.State, o.ObjectCount = record.BatchMoved, max(o.ObjectCount, result.ObjectCount)
	}
}

// review checks a batch that has not begun against the source as it is now, since hours may have passed since it was planned.
// It reports whether anything is left to move. Preflight goes on from the same snapshot.
func (o *outcome) review(ctx context.Context, move flow.Parts, wave *record.Wave) (bool, error) {
	s, err := move.Checker.Select(ctx)
	if err != nil {
		return false, err
	}
	planned, present := o.Clusters(), sets.New[string]()
	for _, cluster := range s.Clusters() {
		present.Insert(cluster.Key().Path())
	}
	for cluster := range present.Difference(sets.New(planned...)) {
		o.skipped[cluster] = "it appeared after the plan was made"
	}
	if len(present) == 0 && len(planned) > 0 {
		if done, err := move.Loader.IsDoneHere(ctx, move.Attempt.Record); err != nil {
			return false, err
		} else if done {
			o.ObjectCount = move.Attempt.Record.ObjectCount // A process that died had moved it.
			return false, flow.AfterWake(ctx, move)
		}
	}
	reasons, err := reasonsToSkip(move.Attempt.Mover(), wave, s)
	if err != nil {
		return false, err
	}
	for cluster := range sets.New(planned...).Difference(present) {
		move.Out.Warn("Cluster " + cluster + " has left the source since the plan was made")
	}
	o.keep(present, reasons)
	switch {
	case len(o.skipped) == 0 && (o.Whole || len(o.Clusters()) == len(planned)):
		return true, nil
	case o.Last || len(o.Groups) == 0:
		o.leaveAll("it moves last, and another Cluster remains")
		return false, nil
	}
	err = move.Loader.Narrow(o.Clusters())
	return err == nil, err
}

// keep drops the Clusters that have left the source, and skips each group in which one has a reason.
func (o *outcome) keep(present sets.Set[string], reasons map[string]string) {
	var kept [][]string
	for _, group := range o.Groups {
		why := ""
		for _, cluster := range group {
			why = cmp.Or(why, reasons[cluster])
		}
		group = slices.DeleteFunc(slices.Clone(group), func(cluster string) bool { return !present.Has(cluster) })
		if why != "" {
			for _, cluster := range group {
				o.skipped[cluster] = why
			}
		} else if len(group) > 0 {
			kept = append(kept, group)
		}
	}
	o.Groups = kept
}

func (o *outcome) leaveAll(why string) {
	for _, cluster := range o.Clusters() {
		o.skipped[cluster] = why
	}
	o.State, o.Groups = record.BatchEmpty, nil
}

// reasonsToSkip says, by Cluster, why one should be left out now.
func reasonsToSkip(mover object.Mover, wave *record.Wave, s *snapshot.Snapshot) (map[string]string, error) {
	selector, err := labels.Parse(wave.Selection.Selector)
	if err != nil {
		return nil, err
	}
	reasons := map[string]string{}
	for _, item := range s.Items() {
		cluster, why := item.Cluster.Path(), ""
		switch {
		case item.Is(object.Cluster) && !selector.Matches(labels.Set(item.Meta.Labels)):
			why = item.Key().String() + ": it no longer matches --selector"
		case wave.SkipUnready && item.Unready() != "":
			why = item.Key().String() + ": " + item.Unready()
		case wave.SkipUnready && item.Is(object.Cluster):
			why = heldByOtherMove(mover, wave, item.Object)
		}
		reasons[cluster] = cmp.Or(reasons[cluster], why)
	}
	return reasons, nil
}
