package snapshot

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Export returns the snapshot's objects as a backup, without any move's holds.
func (s *Snapshot) Export(ctx context.Context, a *attempt.Attempt, from source.Source) (*archive.Backup, error) {
	manifest := archive.Manifest{Profiles: a.Selection.Profiles, Lacks: s.lacks(a.Mover())}
	objects, displaced, namespaces := map[object.Key]*object.Object{}, map[object.Key]*object.Displaced{}, sets.New("")
	for _, item := range s.Items() {
		key := item.Key()
		objects[key], displaced[key] = pausing.Exported(pausing.WithoutMoves(item.Object, a.Entry(key).Displaced))
		if namespaces.Has(key.Namespace) {
			continue
		}
		namespaces.Insert(key.Namespace)
		meta, err := from.Namespace(ctx, key.Namespace)
		if err != nil {
			return nil, err
		}
		manifest.Namespaces = append(manifest.Namespaces, meta)
	}
	var err error
	if manifest.Providers, err = from.Providers(ctx); fault.IsForbidden(err) { // A user of one namespace may still back it up.
		err = nil
	}
	backup := archive.New(manifest, objects, displaced)
	for i, entry := range backup.Entries {
		backup.Entries[i].OfNamespace = s.Plan.Items[entry.Key].OfNamespace
	}
	return backup, err
}

// lacks says what keeps a backup of the snapshot from being whole. What the user has kept out does not count.
func (s *Snapshot) lacks(mover object.Mover) (gaps []string) {
	for _, key := range object.SortedKeys(s.Plan.Omitted) {
		if !s.Scope.Excludes(key) && !s.Scope.Abandon.Has(key.GroupKind()) && s.Survey.Objects[key] == nil {
			gaps = append(gaps, s.Plan.Omitted[key].String()+" lacks "+key.String())
		}
	}
	for _, item := range s.Items() {
		if holder := mover.OtherHolder(item.Object); holder != "" && item.Is(object.Cluster) && !strings.HasSuffix(holder, config.BackupSuffix) {
			gaps = append(gaps, item.Key().String()+" is in the middle of move "+holder)
		}
		for _, key := range item.Missing() {
			if !s.Scope.Excludes(key) {
				gaps = append(gaps, item.Key().String()+" refers to "+key.String()+", which does not exist")
			}
		}
	}
	return slices.Compact(gaps)
}
