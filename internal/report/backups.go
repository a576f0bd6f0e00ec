package report

import (
	"strconv"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// StoredBackup is one dated backup in object storage.
type StoredBackup struct {
	Address   string `json:"address"`
	Selection string `json:"selection"`
	// Series is the same for the backups that --keep counts together.
	Series     string    `json:"series"`
	Time       time.Time `json:"time"`
	Bytes      int64     `json:"bytes"`
	Incomplete bool      `json:"incomplete,omitempty"`
}

// NotePlainBackup says that the backup in a place is not encrypted.
func (r *Report) NotePlainBackup(place string) {
	r.BackupPlain = true
	r.Warn("the backup " + place + " is plain, not encrypted: whoever can read it has the Clusters' certificate authorities and credentials; --recipient encrypts a backup's file")
}

func (r *Report) backupTable() document.Section {
	return document.Table("Backups", []string{"Time", "Selection", "State", "Bytes", "Address"}, r.Backups, func(one StoredBackup) []string {
		state := "whole"
		if one.Incomplete {
			state = "incomplete"
		}
		return []string{one.Time.UTC().Format(time.RFC3339), one.Selection, state, strconv.FormatInt(one.Bytes, 10), one.Address}
	})
}
