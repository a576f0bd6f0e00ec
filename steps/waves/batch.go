package waves

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// outcome is a batch after its turn, and the Clusters that it left out.
type outcome struct {
	record.Batch
	skipped map[string]string
	err     error
}

// inFork does some work on a batch as a move of its own, and returns that move's report.
func inFork(ctx context.Context, m *move.Move, batch *record.Batch, work func(context.Context, *move.Move) error) (*report.Report, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	fork, err := m.Fork(ctx, batch, stop)
	if err != nil {
		return report.New(""), err
	}
	if err = work(ctx, fork); err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	fork.Close()
	fork.Report.Close(err)
	for _, warning := range fork.Report.Warnings {
		m.Report.Warn(warning)
	}
	if next := fork.Report.Next; err != nil && next != "" && !errors.Is(err, move.ErrHalted) {
		err = fmt.Errorf("%w\nIt is %s: %s", err, fork.Report.Phase, next)
	}
	return fork.Report, err
}

// moveBatch gives a batch its turn. note is called before a batch begins with fewer Clusters than were planned.
func (s Steps) moveBatch(ctx context.Context, m *move.Move, wave *record.Wave, batch record.Batch, note func(outcome) error) outcome {
	o := outcome{Batch: batch, skipped: map[string]string{}}
	o.Message = ""
	result, err := inFork(ctx, m, &batch, func(ctx context.Context, fork *move.Move) error {
		if fork.Record.IsOpen() && fork.Record.Phase == protocol.RollingBack {
			if err := s.Undo(ctx, fork); err != nil {
				return err
			}
			if _, err := fork.Refresh(ctx); err != nil {
				return err
			}
		}
		switch {
		case fork.Record.IsOpen():
		case o.Resumed && (fork.Record == nil || fork.Record.Phase != protocol.Done):
			o.leaveAll("its batch was rolled back") // No limit holds for this batch, so it must not begin anew.
			return nil
		default:
			if proceed, err := o.review(ctx, fork, wave); !proceed {
				return err
			}
			if len(o.Clusters()) < len(batch.Clusters()) {
				if err := note(o); err != nil {
					return err
				}
			}
		}
		return s.Move(ctx, fork)
	})
	o.err, o.ExitCode, o.PausedSeconds, o.LeftOpen = err, fault.Code(err), result.PausedSeconds, result.Next != ""
	if err != nil {
		o.State, o.Message = record.BatchFailed, shortened(err.Error())
	} else if o.State == record.BatchRunning {
		o.State = record.BatchMoved
		if o.ObjectCount = max(o.ObjectCount, result.ObjectCount); o.ObjectCount+len(o.Groups) == 0 {
			o.State = record.BatchEmpty
		}
	}
	return o
}

// review holds a batch that has not begun against the source as it is now, since hours may have passed since the plan.
// It reports whether anything is left to move. Preflight goes on from the same reading.
func (o *outcome) review(ctx context.Context, fork *move.Move, wave *record.Wave) (bool, error) {
	view, err := fork.Selected(ctx)
	if err != nil {
		return false, err
	}
	planned, present := o.Clusters(), map[string]bool{}
	for _, cluster := range view.Clusters() {
		if present[cluster.Key().Path()] = true; !slices.Contains(planned, cluster.Key().Path()) {
			o.skipped[cluster.Key().Path()] = "it appeared after the plan was made"
		}
	}
	if len(present) == 0 && len(planned) > 0 {
		if done, err := fork.IsDone(ctx, fork.Record); err != nil {
			return false, err
		} else if done {
			o.ObjectCount = fork.Record.ObjectCount // A process that died had moved it.
			return false, nil
		}
	}
	objections, err := objectionsTo(fork, wave, view)
	if err != nil {
		return false, err
	}
	var kept [][]string
	for _, group := range o.Groups {
		why := ""
		for _, cluster := range group {
			why = cmp.Or(why, objections[cluster])
		}
		group = slices.DeleteFunc(slices.Clone(group), func(cluster string) bool {
			if !present[cluster] {
				fork.Report.Warn("Cluster " + cluster + " has left the source since the plan was made")
			} else if why != "" {
				o.skipped[cluster] = why
			}
			return !present[cluster] || why != ""
		})
		if len(group) > 0 {
			kept = append(kept, group)
		}
	}
	o.Groups = kept
	switch {
	case len(o.skipped) == 0 && (o.Whole || len(o.Clusters()) == len(planned)):
		return true, nil
	case o.Last || len(kept) == 0:
		o.leaveAll("it moves last, and another Cluster remains")
		return false, nil
	}
	err = fork.Narrow(o.Clusters())
	return err == nil, err
}

func (o *outcome) leaveAll(why string) {
	for _, cluster := range o.Clusters() {
		o.skipped[cluster] = why
	}
	o.State, o.Groups = record.BatchEmpty, nil
}

// objectionsTo says, by Cluster, why one should be left out now.
func objectionsTo(fork *move.Move, wave *record.Wave, view *move.View) (map[string]string, error) {
	selector, err := labels.Parse(wave.Selection.Selector)
	if err != nil {
		return nil, err
	}
	objections := map[string]string{}
	for _, item := range view.Items() {
		cluster, why := item.Cluster.Path(), ""
		switch {
		case item.Is(object.Cluster) && !selector.Matches(labels.Set(item.Meta.Labels)):
			why = item.Key().String() + ": it no longer matches --selector"
		case wave.SkipUnready && item.Unready() != "":
			why = item.Key().String() + ": " + item.Unready()
		case wave.SkipUnready && item.Is(object.Cluster):
			why = heldByRival(fork, wave, item.Object)
		}
		objections[cluster] = cmp.Or(objections[cluster], why)
	}
	return objections, nil
}

// shortened keeps a plan with many failures within its ConfigMap.
func shortened(message string) string {
	const most = 600
	if len(message) <= most {
		return message
	}
	return strings.ToValidUTF8(message[:most], "") + "... (the batch's log has the rest)"
}
