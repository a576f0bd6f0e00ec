// Package keeper writes a snapshot as a backup, to a folder, a file or object storage, and never at the cost of a better one.
package keeper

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

	"github.com/capi-pivot/capi-pivot/internal/archive"
	"github.com/capi-pivot/capi-pivot/internal/attempt"
	"github.com/capi-pivot/capi-pivot/internal/bucket"
	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/request"
	"github.com/capi-pivot/capi-pivot/internal/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/source"
)

// Keeper writes the backups of one move or one selection.
type Keeper struct {
	Request *request.Request
	Attempt *attempt.Attempt
	Source  source.Source
	Out     *report.Observer
}

// CheckPlace finds a wrong key, bucket or credential before anything is paused.
func CheckPlace(ctx context.Context, options *config.Config) error {
	if _, err := archive.ParseRecipients(options.Recipient); err != nil || !config.IsInStore(options.BackupFile()) {
		return err
	}
	place, err := bucket.Open(ctx, options.BackupFile(), options)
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
func (k Keeper) Write(ctx context.Context, s *snapshot.Snapshot) (Written, error) {
	options, file := k.Request.Options, k.Request.BackupFile()
	backup, exportErr := s.Export(ctx, k.Attempt, k.Source)
	recipients, err := archive.ParseRecipients(options.Recipient)
	if err = errors.Join(exportErr, err); err != nil {
		return Written{}, err
	}
	if err := backup.CheckLimits(); err != nil {
		return Written{}, fault.Usage("the backup was not written, since it could not be read again: %w", err)
	}
	if err := k.spareWhole(ctx, backup); err != nil {
		return Written{}, err
	}
	for _, gap := range backup.Lacks {
		k.Out.Warn("the backup is incomplete: " + gap)
	}
	written := Written{Place: cmp.Or(options.ToDirectory, file)}
	switch {
	case options.ToDirectory != "":
		err = archive.WriteDirectory(options.ToDirectory, k.name(), backup)
	case !config.IsInStore(file):
		err = archive.WriteFile(file, backup, recipients)
	default:
		var content bytes.Buffer
		if err := archive.Write(&content, backup, recipients); err != nil {
			return Written{}, err
		}
		if written, err = k.upload(ctx, content.Bytes(), bucket.Dated{Series: k.series(backup), Time: time.Now(), Incomplete: len(backup.Lacks) > 0}); err != nil {
			return Written{}, fmt.Errorf("the backup was not written: %w", err)
		}
	}
	if err != nil {
		return Written{}, fault.Usage("the backup was not written: %w; name a place that can be written", err)
	}
	k.Out.Report.Backup = written.Place
	if len(recipients) == 0 {
		k.Out.Report.NotePlainBackup(written.Place)
	}
	return written, nil
}

func (k Keeper) name() string { return strings.TrimSuffix(k.Attempt.Move, config.BackupSuffix) }

// series goes by the source and by all that decides which objects are taken, since a name can be given to any selection.
func (k Keeper) series(backup *archive.Backup) bucket.Series {
	s := k.Attempt.Selection
	var more []string
	for _, one := range s.Profiles {
		more = append(more, one.Name)
	}
	// The same options move other Clusters each time, and each such backup is their last on this side.
	for _, entry := range backup.Entries {
		if k.Request.Mode != request.Backup && entry.Is(object.Cluster) {
			more = append(more, entry.String())
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q %q %q %q", k.Source.Side().ID, s.Namespace, s.Clusters, s.Selector,
		s.Exclude, s.IncludeObjects, s.Include, s.Abandon, more))
	return bucket.Series{Name: k.name(), ID: fmt.Sprintf("%x", sum[:6])}
}

func (k Keeper) upload(ctx context.Context, content []byte, dated bucket.Dated) (written Written, err error) {
	file := k.Request.BackupFile()
	if written.store, err = bucket.Open(ctx, file, k.Request.Options); err != nil {
		return written, err
	}
	if !config.IsPrefix(file) {
		written.Place = file
		return written, written.store.Write(ctx, file, content)
	}
	written.dated, err = written.store.Add(ctx, dated, content)
	written.Place = written.dated.Address
	return written, err
}

// spareWhole refuses to put an incomplete backup in the place of one that is whole, or cannot be opened to see.
// A move has been judged by its own rules, and may replace what its last try has written.
func (k Keeper) spareWhole(ctx context.Context, backup *archive.Backup) error {
	options, file := k.Request.Options, k.Request.BackupFile()
	if len(backup.Lacks) == 0 || k.Request.Mode != request.Backup || config.IsPrefix(file) || slices.Contains(options.Allow, config.AllowIncompleteBackup) {
		return nil
	}
	var isTaken bool
	switch {
	case options.ToDirectory != "":
		isTaken = archive.HasWhole(options.ToDirectory, k.name())
	case config.IsInStore(file):
		place, err := bucket.Open(ctx, file, options)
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
func (k Keeper) Prune(ctx context.Context, written Written) (int, error) {
	if k.Request.Options.Keep == 0 {
		return 0, nil
	}
	removed, err := written.store.Prune(ctx, written.dated, k.Request.Options.Keep)
	if err != nil {
		err = fmt.Errorf("%s is written, and older backups remain: %w", written.Place, err)
	}
	return removed, err
}
