package source

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
)

// Backup is a backup that stands in for the source of a restore.
type Backup struct {
	Archive *archive.Backup
	// kinds are the target's, with the backup's own in the versions that it has.
	kinds object.Kinds
	side  record.Side
}

// NewBackup notes what tells the backup from others, before Import changes its objects.
func NewBackup(read *archive.Backup) *Backup {
	server := "a backup of " + read.CreatedAt.UTC().Format("2006-01-02 15:04 UTC")
	return &Backup{Archive: read, side: record.Side{ID: read.ID(), Server: server, Revision: read.Revision(), Time: read.CreatedAt.UTC()}}
}

// ClustersNamespace returns the one namespace that has the backup's Clusters, or "" for several.
func (b *Backup) ClustersNamespace() string {
	namespaces := sets.New[string]()
	for key := range b.Archive.Objects {
		if key.Is(object.Cluster) {
			namespaces.Insert(key.Namespace)
		}
	}
	if len(namespaces) == 1 {
		return namespaces.UnsortedList()[0]
	}
	return ""
}

// Import lifts the backup's own pauses, and sets the target's kinds to the backup's versions. It comes before any selection.
func (b *Backup) Import(target object.Kinds, warn func(string)) error {
	entries := map[object.Key]archive.Entry{}
	for _, entry := range b.Archive.Entries {
		entries[entry.Key] = entry
	}
	b.kinds = maps.Clone(target)
	versions := map[schema.GroupKind]string{}
	for key, o := range b.Archive.Objects {
		entry, listed := entries[key]
		imported := pausing.Imported(o, listed, entry.Displaced)
		imported.Meta.ResourceVersion, imported.Meta.DeletionTimestamp = "backup", nil
		b.Archive.Objects[key] = imported
		if o.Terminating() {
			warn(key.String() + " was being deleted when the backup was made, and is restored")
		}
		groupKind, apiVersion := key.GroupKind(), o.Kind.Version
		if other, seen := versions[groupKind]; seen && other != apiVersion {
			return fault.Usage("the backup has %s objects in both %s and %s; restore them apart", groupKind, other, apiVersion)
		}
		versions[groupKind] = apiVersion
		kind, served := target[groupKind]
		if served && kind.Namespaced != (key.Namespace != "") {
			return fault.Usage("the backup's %s has a namespace where its kind takes none, or lacks one; mend its metadata", key)
		}
		if served && slices.Contains(kind.Versions, apiVersion) {
			kind.Version = apiVersion
			target[groupKind] = kind
		}
		kind.GroupKind, kind.Version, kind.Versions, kind.Namespaced = groupKind, apiVersion, []string{apiVersion}, key.Namespace != ""
		if !served || !b.Archive.Unselected {
			kind.Custom = !key.IsData() // Whatever was worth backing up comes along.
		}
		b.kinds[groupKind] = kind
	}
	return nil
}

// Kinds returns the kinds that Import has worked out.
func (b *Backup) Kinds() object.Kinds { return b.kinds }

// Side identifies the backup by its content.
func (b *Backup) Side() record.Side { return b.side }

// RequireNamespace accepts any: as for clusterctl, a namespace alone picks nothing in a backup.
func (*Backup) RequireNamespace(context.Context, string) error { return nil }

// Select selects all that the backup holds, unless the query picks some Clusters. Of whole namespaces it selects what a move would.
func (b *Backup) Select(_ context.Context, query Query) (*survey.Survey, *selection.Plan, error) {
	query.Scope.FromBackup, query.Scope.FromDump, query.Scope.Everything = true, len(b.Archive.Entries) == 0, !b.Archive.Unselected
	inventory := &selection.Inventory{Kinds: b.kinds, Objects: maps.Clone(b.Archive.Objects)}
	if len(query.Scope.Clusters) > 0 || query.Scope.Selector != nil {
		inventory.Namespace = query.Namespace
	}
	var unasked []object.Key
	for _, entry := range b.Archive.Entries {
		if entry.OfNamespace && !query.Scope.WithNamespace && !query.Scope.Includes(entry.Key) {
			unasked = append(unasked, entry.Key)
			delete(inventory.Objects, entry.Key)
		}
	}
	plan := selection.Select(inventory, query.Scope)
	plan.NamespaceObjects = slices.DeleteFunc(append(plan.NamespaceObjects, unasked...), func(key object.Key) bool {
		return plan.Items[key] != nil || !plan.Namespaces.Has(key.Namespace)
	})
	return &survey.Survey{Inventory: inventory}, plan, nil
}

// Objects returns all that it has.
func (b *Backup) Objects(context.Context, []object.Key) (map[object.Key]*object.Object, error) {
	return b.Archive.Objects, nil
}

// Namespace returns what the backup has noted of a namespace.
func (b *Backup) Namespace(_ context.Context, name string) (metav1.ObjectMeta, error) {
	for _, noted := range b.Archive.Namespaces {
		if noted.Name == name {
			return noted, nil
		}
	}
	return metav1.ObjectMeta{Name: name}, nil
}

// Providers returns the inventory that the backup has noted.
func (b *Backup) Providers(context.Context) ([]archive.Provider, error) {
	return b.Archive.Providers, nil
}
