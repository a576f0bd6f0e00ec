// Package backups lists the dated backups in object storage, by their names alone. It needs no key and no cluster.
package backups

import (
	"context"

	"github.com/capi-pivot/capi-pivot/internal/backup/bucket"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// Step is the command backups.
var Step = flow.Step{
	Name: "backups", Group: flow.Backups, Summary: "List the backups under a prefix in object storage",
	Examples: []string{"pivot backups s3://backups/hub/"},
	Argument: "from-file", Flags: []string{"from-file", "output"},
	Main:  []string{"from-file"},
	Opens: flow.OpensNothing, DryRun: flow.DryRunOwn,
	Command: flow.Bind(list),
}

func list(ctx context.Context, p flow.Parts) error {
	options, out := p.Request.Options, p.Out
	prefix := options.FromFile
	if !bucket.IsInStore(prefix) {
		return fault.Usage("name a prefix in object storage, as in `pivot backups s3://bucket/prefix/`")
	} else if !bucket.IsPrefix(prefix) {
		prefix += "/"
	}
	place, err := bucket.Open(ctx, prefix, options.S3CA, options.Wait)
	if err != nil {
		return err
	}
	all, err := place.List(ctx)
	for _, one := range all {
		out.Report.Backups = append(out.Report.Backups, report.StoredBackup{
			Address: one.Address, Selection: one.Name, Series: one.ID, Time: one.Time, Bytes: one.Size, Incomplete: one.Incomplete,
		})
	}
	out.Sayf("%s has %s.", prefix, report.Count(len(all), "backup"))
	return err
}
