// Package restore checks a backup against the target, and opens the record under which it is restored.
//
// It stands in for preflight and pause: copy, reown, patch-fields and verify then run as in a move, with the
// backup as their source. The Clusters stay paused until unpause, since the backup's own source may still live.
package restore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/rules"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// Run opens the restore, unless it is open or done.
func Run(ctx context.Context, m *move.Move) error {
	if m.Origin == nil {
		return fault.Usage("name the backup with --from-file or --from-directory")
	}
	m.Report.BackupTime = m.Origin.CreatedAt
	m.Doing(fmt.Sprintf("the backup is %s old", time.Since(m.Origin.CreatedAt).Round(time.Second)), 0)
	if m.Record.IsOpen() && !m.Config.DryRun {
		return nil
	}
	if done, err := alreadyThere(ctx, m); done || err != nil {
		return err
	}
	if err := rules.Admit(ctx, m); errors.Is(err, rules.ErrOvertaken) {
		return Run(ctx, m)
	} else if err != nil {
		return err
	}
	if m.Config.DryRun {
		m.Report.Message = "No rule refuses the restore. Nothing was changed."
		return nil
	}
	if changed, err := m.Lock(ctx); err != nil {
		return err
	} else if changed {
		return Run(ctx, m)
	}
	return m.Start(ctx)
}

// alreadyThere reports whether this backup has been restored, and its objects are still on the target.
func alreadyThere(ctx context.Context, m *move.Move) (bool, error) {
	if m.Record == nil || m.Record.Phase != protocol.Done || m.Record.Source.ID != m.Origin.ID() {
		return false, nil
	}
	view, err := m.Paired(ctx)
	if err != nil || slices.ContainsFunc(view.Items(), func(item *selection.Item) bool { return view.Transfer.Items[item.Key()].Copy == nil }) {
		return false, err
	}
	m.Report.Message = "This backup has been restored already."
	return true, nil
}
