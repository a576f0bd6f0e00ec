package wave

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/check/breakage"
	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// review looks at the whole selection before any batch does: for a dry run's summary, and so that a wave which is not
// the approved plan moves nothing. Skipped and deferred Clusters are part of it, since a later run takes them under the same plan.
func review(ctx context.Context, p flow.Parts, plan *record.Wave, fleet *selection.Fleet, batches []*record.Record) error {
	options := p.Request.Options
	planned := sets.New[string]()
	for _, batch := range plan.Batches {
		planned.Insert(batch.Clusters()...)
	}
	whole := record.Batch{Name: plan.Name, Whole: len(plan.Selection.Clusters) == 0 && plan.Selection.Selector == ""}
	for _, group := range fleet.Groups {
		whole.Groups = append(whole.Groups, paths(group.Clusters))
	}
	// An open batch has half of its objects on either side. The batches after it are each compared when their turn comes.
	isResumed := slices.ContainsFunc(plan.Batches, func(batch *record.Batch) bool { return batch.Resumed })
	if !isResumed && len(whole.Groups) == 0 {
		if err := cmp.Or(p.Checker.RequireNoneLost(ctx), p.Checker.RequireNoOtherOpen(ctx), requireArrived(ctx, p, batches, fleet.HasRoots)); err != nil {
			return err
		}
	}
	if isResumed || (len(whole.Groups) == 0 && !fleet.HasRoots) || (!options.DryRun && options.Plan == "" && !p.Checker.HasOpenRisks()) {
		p.Checker.NoteBreaks(ctx, breakage.OfClusters(fleet, func(cluster object.Key) bool { return planned.Has(cluster.Path()) }))
		return nil
	}
	result, err := withBatch(ctx, p, &whole, func(ctx context.Context, move flow.Parts) error {
		err := move.Checker.ReviewWave(ctx)
		// A risk that is accepted without an object must not come to cover what a later batch finds.
		plan.Selection.Covered, p.Attempt.Selection.Covered = move.Attempt.Selection.Covered, move.Attempt.Selection.Covered
		return err
	})
	if options.DryRun {
		p.Out.Report.Objects = result.Objects
	}
	return err
}

// requireRoom counts all new batches together, since the first ones would fit where the last do not. Any other failure is theirs to meet.
func requireRoom(ctx context.Context, p flow.Parts, plan *record.Wave) error {
	all := record.Batch{Name: plan.Name}
	for _, batch := range plan.Batches {
		if !batch.Resumed {
			all.Groups = append(all.Groups, batch.Groups...)
		}
	}
	// An open batch must be finished whatever comes after it.
	if len(all.Groups) < 2 || plan.Batches[0].Resumed || !p.Request.HasTarget(plan.Selection) {
		return nil
	}
	_, err := withBatch(ctx, p, &all, func(ctx context.Context, move flow.Parts) error { return move.Checker.RequireRoom(ctx) })
	if slices.ContainsFunc(fault.Problems(err), func(problem fault.Problem) bool { return problem.Rule == rules.Quota }) {
		return err
	}
	return context.Cause(ctx)
}
