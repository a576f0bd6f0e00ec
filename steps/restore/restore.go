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
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Step is the command restore.
var Step = flow.Step{
	Name: "restore", Group: flow.Backups, Summary: "Restore a backup, and leave its Clusters paused until unpause",
	Examples:  []string{"pivot restore --from-file fleet.tar.gz.age --identity key.txt --to-kubeconfig target.yaml"},
	Shows:     []config.Group{config.ReadingBackups, config.Selecting, config.Copying, config.Reporting},
	Flags:     []string{"to-kubeconfig", "to-kubeconfig-context", "wait", "dry-run", "allow", "no-rollback", "store", "kubeconfig", "kubeconfig-context", "lease"},
	Main:      []string{"from-file", "from-directory", "identity", "to-namespace"},
	OnRestore: true,
	Wire:      flow.Bind(run),
	Command:   flow.Bind(flow.Restore),
}

// run opens the restore, unless it is open or done.
func run(ctx context.Context, p flow.Parts) error {
	backup, isNamed := p.Source.(*source.Backup)
	if !isNamed {
		return fault.Usage("name the backup with --from-file or --from-directory")
	}
	p.Out.Report.BackupTime = backup.Archive.CreatedAt
	p.Out.Doing(fmt.Sprintf("the backup is %s old", time.Since(backup.Archive.CreatedAt).Round(time.Second)), 0)
	if p.Attempt.IsOpen() && !p.Request.Options.DryRun {
		if !isRecorded(p, backup) {
			p.Out.Warn("the restore was opened with " + p.Attempt.Record.Source.Server + ", and goes on with another backup of the same objects")
		}
		return nil
	}
	if done, err := alreadyThere(ctx, p, backup); done || err != nil {
		return err
	}
	if err := p.Checker.Admit(ctx); errors.Is(err, admit.ErrOvertaken) {
		return run(ctx, p)
	} else if err != nil {
		return err
	}
	if p.Request.Options.DryRun {
		p.Out.Sayf("No rule refuses the restore. Nothing was changed.")
		return nil
	}
	if changed, err := p.Loader.Lock(ctx); err != nil {
		return err
	} else if changed {
		return run(ctx, p)
	}
	return p.Journal.Start(ctx, p.Snapshots.Cached())
}

// isRecorded reports whether the record is of this very backup. One from before there were revisions has only the minute.
func isRecorded(p flow.Parts, backup *source.Backup) bool {
	recorded, given := p.Attempt.Record.Source, backup.Side()
	if recorded.Revision == "" {
		return recorded.ID == given.ID && (backup.Archive.Format == 0 || recorded.Server == given.Server)
	}
	return recorded.ID == given.ID && recorded.Revision == given.Revision
}

// alreadyThere reports whether this backup has been restored, and its objects are still on the target.
// It refuses another backup of Clusters that a restore has woken.
func alreadyThere(ctx context.Context, p flow.Parts, backup *source.Backup) (bool, error) {
	if !p.Attempt.IsIn(plan.Done) {
		return false, nil
	}
	paired, err := p.Snapshots.Paired(ctx)
	if err != nil {
		return false, err
	}
	isAbsent := func(item *selection.Item) bool { return paired.Transfer.Items[item.Key()].Copy == nil }
	if isRecorded(p, backup) {
		if slices.ContainsFunc(paired.Items(), isAbsent) {
			return false, nil
		}
		p.Out.Sayf("This backup has been restored already.")
		return true, p.Checker.RequireArrived(ctx, p.Attempt.Record)
	}
	var problems []fault.Problem
	for _, cluster := range slices.DeleteFunc(paired.Clusters(), isAbsent) {
		if p.Attempt.Record.Entries[cluster.Key()] != nil {
			problems = append(problems, fault.Problem{
				Rule: "other-backup", Object: cluster.Key().String(),
				Cause:  "it was restored from " + p.Attempt.Record.Source.Server + ", and this is another backup, " + backup.Side().Server,
				Remedy: "a Cluster that has been live is never overwritten, so restore only other Clusters with --cluster, or restore to another target",
			})
		}
	}
	if len(problems) > 0 {
		return false, fault.Refuse(problems...)
	}
	return false, nil
}
