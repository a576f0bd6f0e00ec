package status

import (
	"cmp"
	"context"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// showStandby needs only the standby's own cluster. A standby keeps nothing from running, so it does not count as open.
func showStandby(ctx context.Context, p flow.Parts, r *record.Record, status *report.MoveStatus) error {
	home := p.Endpoints.Source
	status.Open, status.Next = false, "if its source is lost, fail over with `"+p.Adviser.FailOver(r.Name)+"`"
	if p.Endpoints.IsTarget(r.Target) && home.ID == r.Source.ID {
		home, status.Next = p.Endpoints.Target, p.Adviser.Next(r)
	}
	synced, err := store.OnTarget(home, p.Request.Options.RecordNamespace, r.Name, r.Source.ID).LastBeat(ctx, r.Attempt)
	status.Standby = &report.Standby{SyncedAt: synced, BehindSeconds: report.Seconds(max(0, time.Since(cmp.Or(synced, r.OpenedAt))))}
	if r.Failure != "" {
		status.Standby.Problems = []string{r.Failure}
	}
	for _, key := range object.SortedKeys(r.Entries) {
		if entry := r.Entries[key]; entry.Behind != "" {
			status.Standby.Problems = append(status.Standby.Problems, key.Path()+": "+entry.Behind)
		}
	}
	return err
}
