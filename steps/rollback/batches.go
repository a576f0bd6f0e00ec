package rollback

import (
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/side/store"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/rebase"
	"github.com/capi-pivot/capi-pivot/internal/flow/wave"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// undoMoveOrBatches undoes a move or, since a wave has the name of its selection too, that wave's open batches.
func undoMoveOrBatches(ctx context.Context, p flow.Parts) error {
	if p.Request.Options.Rebase && p.Request.Mode != request.Move {
		return fault.Usage("--rebase works on one cluster; leave out the options of a restore or a lost side")
	} else if p.Request.Options.Rebase {
		return rebase.Undo(ctx, p)
	}
	if p.Attempt.IsOpen() || !p.Request.Mode.HasSource() || len(p.Loader.Uncleared()) > 0 {
		return flow.Rollback(ctx, p)
	}
	open, err := p.Directory.Batches(ctx, p.Attempt.Move)
	if len(open) == 0 && err == nil && p.Attempt.Record == nil && p.Request.IsRollbackByHand() {
		if isMeant, err := meansRebase(ctx, p); err != nil {
			return err
		} else if isMeant {
			return rebase.Undo(ctx, p)
		}
	}
	open = slices.DeleteFunc(open, func(r *record.Record) bool { return !r.IsOpen() && (!r.Uncleared || !p.Endpoints.IsTarget(r.Target)) })
	if err != nil && !fault.IsForbidden(err) { // A user who may not list records cannot have run a wave.
		return err
	}
	if len(open) == 0 {
		err = flow.Rollback(ctx, p)
	} else {
		err = wave.Undo(ctx, p, open)
	}
	// A name means one move. A selection means its Clusters, which a move of another name may have paused.
	if err != nil || !p.Request.IsRollbackByHand() || p.Request.Options.Name != "" {
		return err
	}
	err = p.Directory.RequireNoneOpenIn(ctx, p.Attempt.Selection, p.Attempt.Move)
	if problems := fault.Problems(err); len(problems) > 0 && (len(open) > 0 || p.Attempt.Record != nil) {
		return fault.WithProblems(fault.CodeFailed, "another move still has Clusters of this selection paused", problems)
	}
	return err
}

// meansRebase reports whether a rollback of a selection that has had no move is for its rebase. It must not replace Machines
// where it may be the answer to a refused move or to a backup, unless it has that rebase's --class-map. A program's is never for one.
func meansRebase(ctx context.Context, p flow.Parts) (bool, error) {
	options := p.Request.Options
	stored, err := rebase.Stored(ctx, p)
	if stored == nil || options.Source != nil {
		return false, err
	}
	backup, err := store.OnSource(p.Endpoints.Source, options.RecordNamespace, p.Attempt.Move+config.BackupSuffix).Load(ctx)
	if err != nil || (!options.HasTarget() && backup == nil) || slices.Equal(p.Request.Asked().ClassMap, stored.Selection.ClassMap) {
		return err == nil, err
	}
	if !stored.Rebase.Undoing {
		p.Out.Warn("the selection has had a rebase, which `" + p.Adviser.UndoRebase(stored.Name) + "` undoes")
	}
	return false, nil
}
