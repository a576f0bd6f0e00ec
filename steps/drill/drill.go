// Package drill checks a backup's age, and runs its restore dry against a standby. It writes nothing.
package drill

import (
	"context"
	"fmt"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// clockSkew is how far a backup's time may lie ahead. One from the future would pass for the newest, and never age.
const clockSkew = 15 * time.Minute

// Step is the command drill.
var Step = flow.Step{
	Name: "drill", Group: flow.Backups, Summary: "Prove that the newest backup is recent, and would restore",
	Examples:  []string{"pivot drill --from-file s3://backups/hub/ --identity key.txt --to-kubeconfig standby.yaml"},
	Shows:     []config.Group{config.ReadingBackups, config.Selecting, config.Copying, config.Reporting},
	Flags:     []string{"to-kubeconfig", "to-kubeconfig-context", "max-age", "allow", "store"},
	Main:      []string{"from-file", "identity", "max-age"},
	OnRestore: true, DryRun: flow.OnlyDryRun,
	Command: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	backup, isNamed := p.Source.(*source.Backup)
	if !isNamed {
		return fault.Usage("name the backup with --from-file or --from-directory")
	}
	age, subject := time.Since(backup.Archive.CreatedAt).Round(time.Second), p.Out.Report.Backup
	maxAge := p.Request.Options.MaxAge
	var problems []fault.Problem
	if age > maxAge {
		problems = append(problems, fault.Problem{
			Rule: "backup-age", Object: subject, Cause: fmt.Sprintf("the backup is %s old, and --max-age is %s", age, maxAge), Remedy: "see why no newer whole one was written",
		})
	} else if age < -clockSkew {
		problems = append(problems, fault.Problem{
			Rule: "backup-age", Object: subject, Cause: fmt.Sprintf("the backup is dated %s ahead", -age), Remedy: "set the clock of what wrote it, and remove it",
		})
	}
	err := flow.OpenRestore(ctx, p)
	gaps := backup.Archive.Lacks
	if read := p.Snapshots.Cached(); len(gaps) == 0 && read != nil { // A backup from elsewhere does not say what it lacks.
		for _, cluster := range read.Clusters() {
			for _, key := range cluster.Lacks {
				gaps = append(gaps, cluster.Key().String()+" lacks "+key.String())
			}
		}
	}
	for _, gap := range gaps {
		problems = append(problems, fault.Problem{Rule: config.AllowIncompleteBackup, Object: subject, Cause: "the backup is incomplete: " + gap, Remedy: "mend that, and back up again"})
	}
	if len(problems) > 0 {
		if refusals := fault.Problems(err); len(refusals) > 0 {
			problems = append(problems, refusals...)
		} else if err != nil {
			p.Out.Warn("the restore could not be checked: " + err.Error())
		}
		return fault.WithProblems(fault.CodeFailed, "the drill has failed", problems)
	}
	p.Out.Sayf("The drill has passed: the backup is %s old. %s", age, p.Out.Report.Message)
	return err
}
