// Package backups writes a snapshot as a backup, to a folder, a file or object storage, and never at the cost of a better one.
package backups

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/backup/bucket"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Writer writes the backups of one move or one selection.
type Writer struct {
	Request *request.Request
	Attempt *attempt.Attempt
	Source  source.Source
	Out     *report.Observer
}

// CheckPlace finds a wrong key, bucket or credential before anything is paused.
func CheckPlace(ctx context.Context, options *config.Config) error {
	if _, err := archive.ParseRecipients(options.Recipient); err != nil || !bucket.IsInStore(options.BackupFile()) {
		return err
	}
	place, err := bucket.Open(ctx, options.BackupFile(), options.S3CA, options.Wait)
	if err == nil {
		_, err = place.Reach(ctx)
	}
	return err
}

// Written is a backup that is in its place.
type Written struct {
	// Place is its folder, file or address.
	Place string

	store *bucket.Place
	dated bucket.Dated
}

// Write writes a snapshot to the place that the options name.
func (w Writer) Write(ctx context.Context, s *snapshot.Snapshot) (Written, error) {
	options, file := w.Request.Options, w.Request.BackupFile()
	backup, exportErr := s.Export(ctx, w.Attempt, w.Source)
	recipients, err := archive.ParseRecipients(options.Recipient)
	if err = errors.Join(exportErr, err); err != nil {
		return Written{}, err
	}
	if err := backup.CheckLimits(); err != nil {
		return Written{}, fault.Usage("the backup was not written, since it could not be read again: %w", err)
	}
	if err := w.spareWhole(ctx, backup); err != nil {
		return Written{}, err
	}
	for _, gap := range backup.Lacks {
		w.Out.Warn("the backup is incomplete: " + gap)
	}
	written := Written{Place: cmp.Or(options.ToDirectory, file)}
	switch {
	case options.ToDirectory != "":
		err = archive.WriteDirectory(options.ToDirectory, w.name(), backup)
	case !bucket.IsInStore(file):
		err = archive.WriteFile(file, backup, recipients)
	default:
		var content bytes.Buffer
		if err := archive.Write(&content, backup, recipients); err != nil {
			return Written{}, err
		}
		if written, err = w.upload(ctx, content.Bytes(), bucket.Dated{Series: w.series(backup), Time: time.Now(), Incomplete: len(backup.Lacks) > 0}); err != nil {
			return Written{}, fmt.Errorf("the backup was not written: %w", err)
		}
	}
	if err != nil {
		return Written{}, fault.Usage("the backup was not written: %w; name a place that can be written", err)
	}
	w.Out.Report.Backup = written.Place
	if len(recipients) == 0 {
		w.Out.Report.NotePlainBackup(written.Place)
	}
	return written, nil
}

func (w Writer) name() string { return strings.TrimSuffix(w.Attempt.Move, config.BackupSuffix) }

// series goes by the source and by all that decides which objects are taken, since a name can be given to any selection.
func (w Writer) series(backup *archive.Backup) bucket.Series {
	s := w.Attempt.Selection
	var more []string
	for _, one := range s.Profiles {
		more = append(more, one.Name)
	}
	if s.WithNamespace {
		more = append(more, "--with-namespace")
	}
	// The same options move other Clusters each time, and each such backup is their last on this side.
	for _, entry := range backup.Entries {
		if w.Request.Mode != request.Backup && entry.Is(object.Cluster) {
			more = append(more, entry.String())
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q %q %q %q", w.Source.Side().ID, s.Namespace, s.Clusters, s.Selector,
		s.Exclude, s.IncludeObjects, s.Include, s.Abandon, more))
	return bucket.Series{Name: w.name(), ID: fmt.Sprintf("%x", sum[:6])}
}

func (w Writer) upload(ctx context.Context, content []byte, dated bucket.Dated) (written Written, err error) {
	file := w.Request.BackupFile()
	if written.store, err = bucket.Open(ctx, file, w.Request.Options.S3CA, w.Request.Options.Wait); err != nil {
		return written, err
	}
	if !bucket.IsPrefix(file) {
		written.Place = file
		return written, written.store.Write(ctx, file, content)
	}
	written.dated, err = written.store.Add(ctx, dated, content)
	written.Place = written.dated.Address
	return written, err
}

// spareWhole refuses to put an incomplete backup in the place of one that is whole, or cannot be opened to see.
// A move has been judged by its own rules, and may replace what its last try has written.
func (w Writer) spareWhole(ctx context.Context, backup *archive.Backup) error {
	options, file := w.Request.Options, w.Request.BackupFile()
	if len(backup.Lacks) == 0 || w.Request.Mode != request.Backup || bucket.IsPrefix(file) || slices.Contains(options.Allow, config.AllowIncompleteBackup) {
		return nil
	}
	var isTaken bool
	switch {
	case options.ToDirectory != "":
		isTaken = archive.HasWhole(options.ToDirectory, w.name())
	case bucket.IsInStore(file):
		place, err := bucket.Open(ctx, file, options.S3CA, options.Wait)
		if err == nil {
			isTaken, err = place.Reach(ctx)
		}
		if err != nil {
			return err
		}
	default:
		earlier, err := archive.ReadFile(file, "")
		isTaken = !errors.Is(err, fs.ErrNotExist) && (err != nil || len(earlier.Lacks) == 0)
	}
	if !isTaken {
		return nil
	}
	return fault.Refuse(fault.Problem{
		Rule: config.AllowIncompleteBackup, Object: cmp.Or(options.ToDirectory, file),
		Cause:  "an incomplete backup would replace the one that is there: " + backup.Lacks[0],
		Remedy: "mend that, write to another place, or give --allow " + config.AllowIncompleteBackup,
	})
}

// Prune removes the older backups that --keep does not keep, and returns how many.
func (w Writer) Prune(ctx context.Context, written Written) (int, error) {
	if w.Request.Options.Keep == 0 {
		return 0, nil
	}
	removed, err := written.store.Prune(ctx, written.dated, w.Request.Options.Keep)
	if err != nil {
		err = fmt.Errorf("%s is written, and older backups remain: %w", written.Place, err)
	}
	return removed, err
}
