// Package checkbackup reads a backup as a restore would, without any cluster, and says what it holds.
package checkbackup

import (
	"context"
	"fmt"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Step is the command check-backup.
var Step = flow.Step{
	Name: "check-backup", Group: flow.Backups, Summary: "Check a backup, without any cluster",
	Examples: []string{"pivot check-backup --from-file fleet.tar.gz.age --identity key.txt"},
	Shows:    []config.Group{config.ReadingBackups}, Flags: []string{"output"},
	Main:  []string{"from-file", "from-directory", "identity"},
	Opens: flow.OpensNothing, DryRun: flow.DryRunOwn,
	Command: flow.Bind(check),
}

func check(ctx context.Context, p flow.Parts) error {
	result := p.Out.Report
	backup, err := source.ReadBackup(ctx, p.Request, p.Out)
	if err != nil {
		return err
	}
	for key := range backup.Objects {
		result.Objects = append(result.Objects, report.Outcome{Key: key, Fate: object.Moved})
	}
	result.BackupTime = backup.CreatedAt
	result.Message = fmt.Sprintf("The backup is %s old. It has %s, and %d of them match a checksum.",
		time.Since(backup.CreatedAt).Round(time.Second), report.Count(len(backup.Objects), "object"), len(backup.Entries))
	if result.Backup != "" {
		result.Message += "\nIt is " + result.Backup
	}
	for _, provider := range backup.Providers {
		result.Message += fmt.Sprintf("\nIts source had %s %s.", provider.Label, provider.Version)
	}
	return nil
}
