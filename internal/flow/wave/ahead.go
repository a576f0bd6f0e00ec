package wave

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// runStagingAhead moves one batch at a time, and stages each while the one before it is cut over.
// Staging gives a batch no claim to its turn: it still counts as waiting, and every limit is asked again.
func (r *runner) runStagingAhead(ctx context.Context, batches []int) error {
	var turn errgroup.Group
	isFirstBlocked := true
	for _, at := range batches {
		wave, blocked := r.waiting(at)
		mayBeStaged := blocked == "" || isFirstBlocked // By an earlier try of this run.
		isFirstBlocked = isFirstBlocked && blocked == ""
		var failure error
		if wave != nil && blocked == "" {
			batch := *wave.Batches[at]
			_, failure = inBatch(ctx, r.parts, &batch, func(ctx context.Context, move flow.Parts) error { return stageAhead(ctx, move, wave, batch) })
		}
		if err := cmp.Or(turn.Wait(), context.Cause(ctx)); err != nil {
			return err
		}
		turn.Go(func() error {
			if err := r.runBatch(ctx, at); err != nil || !mayBeStaged {
				return err
			}
			return r.dropIfPassedOver(ctx, at)
		})
		if failure != nil { // Its turn meets that failure again and reports it, which may end the wave.
			_ = turn.Wait()
		}
	}
	return turn.Wait()
}

// waiting returns the wave plan if a batch is waiting in it, and why that batch may not start now.
func (r *runner) waiting(at int) (wave *record.Wave, blocked string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if batch := r.plan.Batches[at]; batch.State == record.BatchWaiting {
		return r.plan, r.plan.BlockedReason(batch, time.Now())
	}
	return nil, ""
}

func (r *runner) dropIfPassedOver(ctx context.Context, at int) error {
	wave, blocked := r.waiting(at)
	if wave == nil {
		return nil
	}
	o := outcome{Batch: *wave.Batches[at]}
	result, err := withBatch(ctx, r.parts, &o.Batch, func(ctx context.Context, move flow.Parts) error {
		if !move.Attempt.IsIn(plan.Staged) {
			return nil
		}
		return dropStaged(ctx, move, "its turn did not come: "+blocked)
	})
	if err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	o.fail(err, result)
	return r.note(ctx, at, o)
}

// stageAhead leaves alone a batch that its turn would narrow or wait for, or that needs a copy which an open move has made.
func stageAhead(ctx context.Context, move flow.Parts, wave *record.Wave, batch record.Batch) error {
	if move.Attempt.IsOpen() {
		return nil
	}
	s, err := move.Checker.Select(ctx)
	if err != nil || len(s.Clusters()) != len(batch.Clusters()) || slices.ContainsFunc(s.Items(), func(item *selection.Item) bool { return item.Unready() != "" }) {
		return err
	}
	if why, err := reasonToNarrow(ctx, move, wave); why != "" || err != nil {
		return err
	}
	if s, err = move.Snapshots.Paired(ctx); err != nil {
		return err
	}
	for _, item := range s.Transfer.Items {
		if item.Copy != nil && item.Copy.IsHeldAsCreated() { // Once this batch uses it, the other's rollback would leave it for good.
			return nil
		}
	}
	return flow.StageAhead(ctx, move)
}

// reasonToNarrow says why a batch has to leave out one of its Clusters, or is "".
func reasonToNarrow(ctx context.Context, move flow.Parts, wave *record.Wave) (why string, _ error) {
	s, err := move.Checker.Select(ctx)
	if err != nil {
		return "", err
	}
	reasons, err := reasonsToSkip(move.Attempt.Mover(), wave, s)
	for _, key := range object.SortedKeys(s.Plan.Items) {
		why = cmp.Or(why, reasons[s.Plan.Items[key].Cluster.Path()])
	}
	return why, err
}

// dropStaged rolls a batch back, whichever run has opened it, unless it has meanwhile begun its pause.
func dropStaged(ctx context.Context, move flow.Parts, why string) error {
	if _, err := move.Loader.Lock(ctx); err != nil || !move.Attempt.IsIn(plan.Staged) {
		return err
	}
	staged := move.Attempt.Record
	staged.Run, staged.Failure = move.Request.Options.RunID, record.Shortened(why)
	return flow.Rollback(ctx, move)
}
