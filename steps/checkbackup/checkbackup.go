// Package checkbackup reads a backup as a restore would, without any cluster, and says what it holds.
package checkbackup

import (
	"context"
	"fmt"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Run checks the backup.
func Run(_ context.Context, m *move.Move) error {
	backup, err := move.ReadBackup(m.Config)
	if err != nil {
		return err
	}
	for key := range backup.Objects {
		m.Report.Objects = append(m.Report.Objects, report.Outcome{Key: key, Fate: object.Moved})
	}
	m.Report.BackupTime = backup.CreatedAt
	m.Report.Message = fmt.Sprintf("The backup is %s old. It has %s, and %d of them match a checksum.",
		time.Since(backup.CreatedAt).Round(time.Second), report.Count(len(backup.Objects), "object"), len(backup.Entries))
	for _, provider := range backup.Providers {
		m.Report.Message += fmt.Sprintf("\nIts source had %s %s.", provider.Label, provider.Version)
	}
	return nil
}
