// Package backup writes the selected objects to a folder in clusterctl's format, or to one file.
//
// It pauses the Clusters under a record of its own, so a run that is killed is cleaned up by the next, or by rollback.
// With --no-pause it writes to no cluster, and reads until two readings agree. It leaves the source as it found it.
package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/rules"
)

// Run makes the backup.
func Run(ctx context.Context, m *move.Move) error {
	c := m.Config
	place := cmp.Or(c.ToDirectory, c.ToFile)
	if place == "" {
		return fault.Usage("name the backup's place with --to-file or --to-directory")
	}
	if c.RequireEncryption && len(c.Recipient) == 0 {
		return fault.Usage("this backup must be encrypted; give an age public key as recipient")
	}
	if idle, err := m.Idle(ctx); idle || err != nil {
		return err
	}
	if err := rules.AdmitBackup(ctx, m); err != nil {
		return err
	}
	if c.DryRun {
		m.Report.DryRun, m.Report.Message = true, "Nothing was paused or written."
		return nil
	}
	write := func(view *move.View) error {
		m.Report.Message = fmt.Sprintf("Wrote %s (%s) to %s.", report.Count(len(view.Clusters()), "Cluster"), report.Count(len(view.Plan.Items), "object"), place)
		return m.WriteBackup(ctx, view, c.ToDirectory, c.ToFile)
	}
	if m.Record.IsOpen() || !c.NoPause {
		if _, err := m.Lock(ctx); err != nil {
			return err
		}
	}
	if m.Record.IsOpen() { // The pauses of a run that died.
		if err := m.Unhold(ctx); err != nil {
			return err
		}
	}
	if c.NoPause {
		return whileRunning(ctx, m, write)
	}
	return whilePaused(ctx, m, write)
}

func whilePaused(ctx context.Context, m *move.Move, write func(*move.View) error) error {
	if err := m.Start(ctx); err != nil {
		return err
	}
	view, err := m.Still(ctx)
	if err == nil {
		err = write(view)
	}
	if ctx.Err() != nil {
		return err
	}
	return errors.Join(err, m.Unhold(ctx))
}

func whileRunning(ctx context.Context, m *move.Move, write func(*move.View) error) error {
	view, err := m.Selected(ctx)
	if err != nil {
		return err
	}
	ignored, err := m.Ignored()
	if err != nil {
		return err
	}
	err = kube.Await(ctx, m.Config.Wait, "two readings that agree", func() ([]fault.Problem, error) {
		earlier := view
		m.Forget()
		if view, err = m.Selected(ctx); err != nil {
			return nil, err
		}
		return append(changed(earlier, view, ignored), changed(view, earlier, ignored)...), nil
	})
	if err != nil {
		return err
	}
	return write(view)
}

// changed ignores status, which never keeps still, and is not restored.
func changed(one, other *move.View, ignored map[schema.GroupKind]object.Ignored) (pending []fault.Problem) {
	for key, item := range one.Plan.Items {
		twin := other.Plan.Items[key]
		if twin == nil || twin.Meta.UID != item.Meta.UID || len(ignored[key.GroupKind()].Content(item.Object, twin.Object))+len(object.DiffOwners(item.Object, twin.Object)) > 0 {
			pending = append(pending, fault.Problem{Rule: "still", Object: key.String(), Cause: "it keeps changing", Remedy: "back up without --no-pause"})
		}
	}
	return pending
}
