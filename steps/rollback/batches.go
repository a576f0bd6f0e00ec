package rollback

import (
	"context"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/wave"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
)

// moveOrBatches undoes a move or, since a wave has the name of its selection too, that wave's open batches.
type moveOrBatches struct {
	request   *request.Request
	attempt   *attempt.Attempt
	sides     *endpoint.Endpoints
	loader    *journal.Loader
	directory *journal.Directory
	undoMove  flow.Work
	batches   wave.Undoer
}

func (c moveOrBatches) run(ctx context.Context) error {
	if c.attempt.IsOpen() || !c.request.Mode.HasSource() || len(c.loader.Uncleared()) > 0 {
		return c.undoMove(ctx)
	}
	open, err := c.directory.Batches(ctx, c.attempt.Move)
	open = slices.DeleteFunc(open, func(r *record.Record) bool { return !r.IsOpen() && (!r.Uncleared || !c.sides.IsTarget(r.Target)) })
	if err != nil && !fault.IsForbidden(err) { // A user who may not list records cannot have run a wave.
		return err
	}
	if len(open) == 0 {
		err = c.undoMove(ctx)
	} else {
		err = c.batches.Undo(ctx, open)
	}
	// A name means one move. A selection means its Clusters, which a move of another name may have paused.
	if err != nil || !c.request.IsRollbackByHand() || c.request.Options.Name != "" {
		return err
	}
	err = c.directory.RequireNoneOpenIn(ctx, c.attempt.Selection, c.attempt.Move)
	if problems := fault.Problems(err); len(problems) > 0 && (len(open) > 0 || c.attempt.Record != nil) {
		return fault.WithProblems(fault.CodeFailed, "another move still has Clusters of this selection paused", problems)
	}
	return err
}
