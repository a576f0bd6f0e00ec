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
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan"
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
		"kubeconfig", "kubeconfig-context", "with-namespace", "include-kind", "abandon-kind", "include", "exclude", "profile", "strict", "ignore-field", "dry-run", "allow", "require-encryption", "store",
		"keep-status",
	},
	Main:   []string{"to-file", "to-directory", "recipient", "keep", "no-pause"},
	DryRun: flow.DryRunOwn,
	Wire:   flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	options := p.Request.Options
	if !options.WritesBackup() {
		return fault.Usage("name the backup's place with --to-file or --to-directory")
	}
	if options.RequireEncryption && len(options.Recipient) == 0 {
		return fault.Usage("this backup must be encrypted; give an age public key as recipient")
	}
	if idle, err := p.Checker.Idle(ctx); idle || err != nil {
		return err
	}
	if err := p.Checker.AdmitBackup(ctx); err != nil {
		return err
	}
	if options.DryRun {
		p.Out.Report.DryRun = true
		p.Out.Sayf("Nothing was paused or written.")
		return nil
	}
	if p.Attempt.IsOpen() || !options.NoPause {
		if _, err := p.Loader.Lock(ctx); err != nil {
			return err
		}
	}
	if p.Attempt.IsOpen() { // The pauses of a run that died.
		if err := p.Abandon(ctx); err != nil {
			return err
		}
	}
	take := whilePaused
	if options.NoPause {
		take = whileRunning
	}
	written, err := take(ctx, p)
	if err != nil {
		return err
	}
	removed, err := p.Backups.Prune(ctx, written)
	if removed > 0 {
		p.Out.Report.Message += fmt.Sprintf(" Removed %s.", report.Count(removed, "older backup"))
	}
	return err
}

func write(ctx context.Context, p flow.Parts, read *snapshot.Snapshot) (backups.Written, error) {
	written, err := p.Backups.Write(ctx, read)
	p.Out.Sayf("Wrote %s (%s) to %s.", report.Count(len(read.Clusters()), "Cluster"), report.Count(len(read.Plan.Items), "object"), written.Place)
	return written, err
}

func whilePaused(ctx context.Context, p flow.Parts) (written backups.Written, _ error) {
	if err := p.Journal.Start(ctx, p.Snapshots.Cached()); err != nil {
		return written, err
	}
	_, err := p.Run(ctx, plan.ToBackUp)
	if err == nil {
		written, err = write(ctx, p, p.Snapshots.Cached())
		p.Attempt.Record.Written = err == nil
	}
	if ctx.Err() != nil {
		return written, err
	}
	return written, errors.Join(err, p.Abandon(ctx))
}

func whileRunning(ctx context.Context, p flow.Parts) (written backups.Written, _ error) {
	latest, err := p.Snapshots.Selected(ctx)
	if err != nil {
		return written, err
	}
	err = kube.Await(ctx, p.Request.Options.Wait, "two readings that agree", func(*kube.Waiter) ([]fault.Problem, error) {
		earlier := latest
		p.Snapshots.Invalidate()
		if latest, err = p.Snapshots.Selected(ctx); err != nil {
			return nil, err
		}
		return append(changed(earlier, latest), changed(latest, earlier)...), nil
	})
	if err != nil {
		return written, err
	}
	return write(ctx, p, latest)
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
