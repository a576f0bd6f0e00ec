package source

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/backup/bucket"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// ReadBackup reads and checks the backup that the options name.
func ReadBackup(ctx context.Context, r *request.Request, out *report.Observer) (*archive.Backup, error) {
	backup, err := readBackup(ctx, r, out)
	if err != nil {
		return nil, err
	}
	out.WarnAll(backup.Warnings)
	if !backup.Encrypted {
		out.Report.NotePlainBackup(cmp.Or(r.Options.FromDirectory, r.Options.FromFile))
	}
	for _, gap := range backup.Lacks {
		out.Warn("the backup is incomplete: " + gap)
	}
	return backup, nil
}

func readBackup(ctx context.Context, r *request.Request, out *report.Observer) (backup *archive.Backup, _ error) {
	options := r.Options
	if options.FromDirectory != "" {
		return archive.ReadDirectory(options.FromDirectory)
	}
	if options.FromFile == "" {
		return nil, fault.Usage("name the backup with --from-file or --from-directory")
	}
	identities := options.IdentityKey
	if options.Identity != "" {
		content, err := os.ReadFile(options.Identity)
		if err != nil {
			return nil, fault.Usage("--identity: the file cannot be read; give the path of an age key file") // The value may be the key itself.
		}
		identities = string(content)
	}
	if !bucket.IsInStore(options.FromFile) {
		return archive.ReadFile(options.FromFile, identities)
	}
	place, err := bucket.Open(ctx, options.FromFile, options.S3CA, options.Wait)
	if err != nil {
		return nil, err
	}
	if bucket.IsPrefix(options.FromFile) {
		all, err := place.List(ctx)
		if err != nil {
			return nil, err
		} else if len(all) == 0 {
			return nil, fault.Usage("there is no backup right under %s; check the prefix, or name one file", options.FromFile)
		}
		newest, warnings := bucket.Newest(all, r.CoveringNames())
		out.WarnAll(warnings)
		options.PinBackup(newest.Address)
	}
	out.Report.Backup = options.FromFile
	err = place.Read(ctx, options.FromFile, func(content io.Reader) (err error) {
		backup, err = archive.Read(options.FromFile, content, identities)
		return err
	})
	return backup, err
}
