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
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Step is the command restore.
var Step = flow.Step{
	Name: "restore", Group: flow.Backups, Summary: "Restore a backup, and leave its Clusters paused until unpause",
	Examples:  []string{"pivot restore --from-file fleet.tar.gz.age --identity key.txt --to-kubeconfig target.yaml"},
	Shows:     []config.Group{config.ReadingBackups, config.Selecting, config.Copying, config.Reporting},
	Flags:     []string{"to-kubeconfig", "to-kubeconfig-context", "wait", "dry-run", "allow", "no-rollback", "store"},
	OnRestore: true,
	Wire: func(p flow.Parts) flow.Work {
		backup, _ := p.Source.(*source.Backup)
		return step{backup, p.Request.Options.DryRun, p.Attempt, p.Snapshots, p.Checker, p.Loader, p.Journal, p.Out}.run
	},
	Command: func(p flow.Parts) flow.Work { return p.Runner.Restore },
}

type step struct {
	// backup is nil if the options name none.
	backup    *source.Backup
	dryRun    bool
	attempt   *attempt.Attempt
	snapshots *snapshot.Cache
	checker   *admit.Checker
	loader    *journal.Loader
	journal   *journal.Journal
	out       *report.Observer
}

// run opens the restore, unless it is open or done.
func (s step) run(ctx context.Context) error {
	if s.backup == nil {
		return fault.Usage("name the backup with --from-file or --from-directory")
	}
	s.out.Report.BackupTime = s.backup.Archive.CreatedAt
	s.out.Doing(fmt.Sprintf("the backup is %s old", time.Since(s.backup.Archive.CreatedAt).Round(time.Second)), 0)
	if s.attempt.IsOpen() && !s.dryRun {
		if !s.isRecorded() {
			s.out.Warn("the restore was opened with " + s.attempt.Record.Source.Server + ", and goes on with another backup of the same objects")
		}
		return nil
	}
	if done, err := s.alreadyThere(ctx); done || err != nil {
		return err
	}
	if err := s.checker.Admit(ctx); errors.Is(err, admit.ErrOvertaken) {
		return s.run(ctx)
	} else if err != nil {
		return err
	}
	if s.dryRun {
		s.out.Sayf("No rule refuses the restore. Nothing was changed.")
		return nil
	}
	if changed, err := s.loader.Lock(ctx); err != nil {
		return err
	} else if changed {
		return s.run(ctx)
	}
	return s.journal.Start(ctx, s.snapshots.Cached())
}

// isRecorded reports whether the record is of this very backup. One from before there were revisions has only the minute.
func (s step) isRecorded() bool {
	recorded, given := s.attempt.Record.Source, s.backup.Side()
	if recorded.Revision == "" {
		return recorded.ID == given.ID && (s.backup.Archive.Format == 0 || recorded.Server == given.Server)
	}
	return recorded.ID == given.ID && recorded.Revision == given.Revision
}

// alreadyThere reports whether this backup has been restored, and its objects are still on the target.
// It refuses another backup of Clusters that a restore has woken.
func (s step) alreadyThere(ctx context.Context) (bool, error) {
	if !s.attempt.IsIn(plan.Done) {
		return false, nil
	}
	paired, err := s.snapshots.Paired(ctx)
	if err != nil {
		return false, err
	}
	isAbsent := func(item *selection.Item) bool { return paired.Transfer.Items[item.Key()].Copy == nil }
	if s.isRecorded() {
		if slices.ContainsFunc(paired.Items(), isAbsent) {
			return false, nil
		}
		s.out.Sayf("This backup has been restored already.")
		return true, nil
	}
	var problems []fault.Problem
	for _, cluster := range slices.DeleteFunc(paired.Clusters(), isAbsent) {
		if s.attempt.Record.Entries[cluster.Key()] != nil {
			problems = append(problems, fault.Problem{
				Rule: "other-backup", Object: cluster.Key().String(),
				Cause:  "it was restored from " + s.attempt.Record.Source.Server + ", and this is another backup, " + s.backup.Side().Server,
				Remedy: "a Cluster that has been live is never overwritten, so restore only other Clusters with --cluster, or restore to another target",
			})
		}
	}
	if len(problems) > 0 {
		return false, fault.Refuse(problems...)
	}
	return false, nil
}
