package request

import (
	"path"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/backup/bucket"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// ForBatch returns the request of one batch of this wave, as if its options had been given for that batch alone.
// The wave's selection is passed in because it may come from a record or a stored wave plan, and not from the options.
func (r *Request) ForBatch(batch *record.Batch, s record.Selection) *Request {
	c := r.optionsNamed(batch.Name)
	c.Namespace, c.AllNamespaces, c.ToNamespace, c.ToCluster = s.Namespace, s.Namespace == "", s.ToNamespace, s.ToCluster
	c.KeepStatus, c.IncludeKind, c.AbandonKind, c.Exclude, c.Allow = s.KeepStatus, s.Include, s.Abandon, s.Exclude, union(s.Allow, c.Allow)
	c.IgnoreField, c.DropManager, c.ClassMap = s.IgnoreFields, s.DropManagers, s.ClassMap
	c.Include, c.Strict, c.SuspendGitOps = s.IncludeObjects, s.Strict, s.SuspendGitOps || c.SuspendGitOps
	c.WithNamespace = s.WithNamespace
	c.Cluster, c.All = batch.Clusters(), batch.Whole
	if batch.Whole {
		c.Cluster = nil
	}
	return &Request{
		Options: &c, Mode: r.Mode, Name: batch.Name, Wave: r.Name, Undoing: r.Undoing, DefaultNamespace: r.DefaultNamespace,
		Conversion: s.Conversion, Profiles: s.Profiles, Covered: s.Covered, Backup: s.Backup, Run: r.Run,
	}
}

// FitBatch completes the request of a batch once its record, which may be nil, has been read.
func (r *Request) FitBatch(wave *Request, batch *record.Batch, stored *record.Record) error {
	switch {
	case stored.IsOpen() || (stored != nil && batch.Resumed): // Its own record says what it moves.
		*r.Options = wave.optionsNamed(batch.Name)
		r.Profiles, r.Options.WithNamespace = nil, false
		r.pick(stored.Selection.Clusters)
	case batch.Whole:
		r.Options.Allow = union(r.Options.Allow, []string{config.AllowEmpty})
		r.pick(nil)
	default:
		return r.Narrow(batch.Clusters())
	}
	return nil
}

// Narrow makes a batch that has not begun ask for only these Clusters.
func (r *Request) Narrow(clusters []string) error {
	if len(clusters) == 0 {
		return fault.Fail("batch %s names no Cluster; plan the wave again", r.Name)
	}
	r.pick(clusters)
	return nil
}

func (r *Request) pick(clusters []string) {
	r.Options.Cluster, r.Options.All = slices.Clone(clusters), len(clusters) == 0
}

func (r *Request) optionsNamed(name string) config.Config {
	options := *r.Options
	options.Name, options.Selector = name, ""
	return options
}

// BackupFile returns the single file or the address to write a backup to. A batch must not replace that of another.
func (r *Request) BackupFile() string {
	file := r.Options.BackupFile()
	if file == "" || r.Wave == "" || bucket.IsPrefix(file) {
		return file
	}
	dir, base := path.Split(file)
	stem, ending, _ := strings.Cut(base, ".")
	return dir + strings.Trim(stem+"."+r.Name+"."+ending, ".")
}
