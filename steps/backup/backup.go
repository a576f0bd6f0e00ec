// Package backup writes the selected objects to a folder in clusterctl's format, or to one file, which may be in object storage.
//
// It pauses the Clusters under a record of its own, so a run that is killed is cleaned up by the next, or by rollback.
// With --no-pause it reads until two snapshots agree, and writes to the source only to lift the pauses of such a killed run.
// It leaves the source as it found it.
package backup

import (
	"context"
	"errors"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/flow/loop"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/write/backups"
)

// Step is the command backup.
var Step = flow.Step{
	Name: "backup", Group: flow.Backups, Summary: "Write the selected objects to a file, a folder or object storage",
	Examples: []string{
		"pivot backup -n fleet --to-file fleet.tar.gz.age --recipient age1...",
		"pivot backup -A --to-file s3://backups/hub/ --recipient age1... --keep 14 --no-pause",
		"pivot backup -n fleet --to-directory backups/",
	},
	Shows: []config.Group{config.WritingBackups, config.Selecting, config.Waiting, config.Reporting},
	Flags: []string{
		"kubeconfig", "kubeconfig-context", "include-kind", "abandon-kind", "include", "exclude", "profile", "strict", "ignore-field", "dry-run", "allow", "require-encryption", "store",
	},
	DryRun: flow.DryRunOwn,
	Wire: func(p flow.Parts) flow.Work {
		return step{p.Request.Options, p.Attempt, p.Checker, p.Snapshots, p.Loader, p.Journal, p.Loop, p.Loop.Backups, p.Out}.run
	},
}

type step struct {
	options   *config.Config
	attempt   *attempt.Attempt
	checker   *admit.Checker
	snapshots *snapshot.Cache
	loader    *journal.Loader
	journal   *journal.Journal
	loop      *loop.Loop
	writer    backups.Writer
	out       *report.Observer
}

func (s step) run(ctx context.Context) error {
	if !s.options.WritesBackup() {
		return fault.Usage("name the backup's place with --to-file or --to-directory")
	}
	if s.options.RequireEncryption && len(s.options.Recipient) == 0 {
		return fault.Usage("this backup must be encrypted; give an age public key as recipient")
	}
	if idle, err := s.checker.Idle(ctx); idle || err != nil {
		return err
	}
	if err := s.checker.AdmitBackup(ctx); err != nil {
		return err
	}
	if s.options.DryRun {
		s.out.Report.DryRun = true
		s.out.Sayf("Nothing was paused or written.")
		return nil
	}
	if s.attempt.IsOpen() || !s.options.NoPause {
		if _, err := s.loader.Lock(ctx); err != nil {
			return err
		}
	}
	if s.attempt.IsOpen() { // The pauses of a run that died.
		if err := s.loop.Abandon(ctx); err != nil {
			return err
		}
	}
	take := s.whilePaused
	if s.options.NoPause {
		take = s.whileRunning
	}
	written, err := take(ctx)
	if err != nil {
		return err
	}
	removed, err := s.writer.Prune(ctx, written)
	if removed > 0 {
		s.out.Report.Message += fmt.Sprintf(" Removed %s.", report.Count(removed, "older backup"))
	}
	return err
}

func (s step) write(ctx context.Context, read *snapshot.Snapshot) (backups.Written, error) {
	written, err := s.writer.Write(ctx, read)
	s.out.Sayf("Wrote %s (%s) to %s.", report.Count(len(read.Clusters()), "Cluster"), report.Count(len(read.Plan.Items), "object"), written.Place)
	return written, err
}

func (s step) whilePaused(ctx context.Context) (written backups.Written, _ error) {
	if err := s.journal.Start(ctx, s.snapshots.Cached()); err != nil {
		return written, err
	}
	_, err := s.loop.Run(ctx, plan.ToBackUp)
	if err == nil {
		written, err = s.write(ctx, s.snapshots.Cached())
		s.attempt.Record.Written = err == nil
	}
	if ctx.Err() != nil {
		return written, err
	}
	return written, errors.Join(err, s.loop.Abandon(ctx))
}

func (s step) whileRunning(ctx context.Context) (written backups.Written, _ error) {
	latest, err := s.snapshots.Selected(ctx)
	if err != nil {
		return written, err
	}
	err = kube.Await(ctx, s.options.Wait, "two readings that agree", func(*kube.Waiter) ([]fault.Problem, error) {
		earlier := latest
		s.snapshots.Invalidate()
		if latest, err = s.snapshots.Selected(ctx); err != nil {
			return nil, err
		}
		return append(changed(earlier, latest), changed(latest, earlier)...), nil
	})
	if err != nil {
		return written, err
	}
	return s.write(ctx, latest)
}

// changed ignores status, which never keeps still. The backup has that of the last reading.
func changed(one, other *snapshot.Snapshot) (pending []fault.Problem) {
	for key, item := range one.Plan.Items {
		twin := other.Plan.Items[key]
		if twin == nil || twin.Meta.UID != item.Meta.UID ||
			len(one.Ignored[key.GroupKind()].Content(item.Object, twin.Object))+len(object.DiffOwners(item.Object, twin.Object)) > 0 {
			pending = append(pending, fault.Problem{Rule: "still", Object: key.String(), Cause: "it keeps changing", Remedy: "back up without --no-pause"})
		}
	}
	return pending
}
