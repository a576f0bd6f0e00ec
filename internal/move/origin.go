package move

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/archive"
	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/survey"
)

// IsRestore reports whether the move's origin is a backup. There is then no source.
func (m *Move) IsRestore() bool {
	return m.Config.HasOrigin() || strings.HasPrefix(m.Config.Name, config.RestorePrefix)
}

// ReadBackup reads and checks the backup that the options name.
func ReadBackup(c *config.Config) (*archive.Backup, error) {
	if c.FromDirectory != "" {
		return archive.ReadDirectory(c.FromDirectory)
	}
	if c.FromFile == "" {
		return nil, fault.Usage("name the backup with --from-file or --from-directory")
	}
	identities := c.IdentityKey
	if c.Identity != "" {
		content, err := os.ReadFile(c.Identity)
		if err != nil {
			return nil, fault.Usage("--identity: the file cannot be read; give the path of an age key file") // The value may be the key itself.
		}
		identities = string(content)
	}
	return archive.ReadFile(c.FromFile, identities)
}

// openRestore reads the backup before anything else, and then finds the restore's record on the target.
func (m *Move) openRestore(ctx context.Context) (err error) {
	if m.Config.HasOrigin() {
		if m.Origin, err = ReadBackup(m.Config); err != nil {
			return err
		}
		m.sourceConfig.Namespace = m.originNamespace()
	}
	if asked := m.asked(); asked.ToNamespace != "" && asked.Namespace == "" && m.Origin != nil {
		return fault.Usage("--to-namespace: the backup has Clusters in several namespaces; name the one to rename with --namespace")
	}
	m.Name = config.RestorePrefix + strings.TrimPrefix(nameFor(m.Config.Name, m.asked()), config.RestorePrefix)
	if err := m.ConnectTarget(ctx); err != nil {
		return err
	}
	m.journal.Store, m.seeksHolds = record.OnSource(m.Target, m.Config.RecordNamespace, m.Name), m.Origin != nil || m.Undoing
	if _, err = m.Reload(ctx); err != nil || m.Origin == nil {
		return err
	}
	if m.Record.IsOpen() && m.Record.Source.ID != m.Origin.ID() {
		return fault.Refuse(fault.Problem{
			Rule: "other-backup", Object: "move " + m.Name, Cause: "it was opened with another backup",
			Remedy: "finish it with that one, or undo it with `" + m.Command("rollback") + "`",
		})
	}
	return m.importOrigin()
}

// originNamespace is the one namespace that has the backup's Clusters, or "" for all.
func (m *Move) originNamespace() string {
	namespaces := sets.New[string]()
	for key := range m.Origin.Objects {
		if key.Is(object.Cluster) {
			namespaces.Insert(key.Namespace)
		}
	}
	if len(namespaces) == 1 {
		return namespaces.UnsortedList()[0]
	}
	return ""
}

// importOrigin lifts the backup's own pauses, and has the target speak the backup's versions.
func (m *Move) importOrigin() error {
	entries := map[object.Key]archive.Entry{}
	for _, entry := range m.Origin.Entries {
		entries[entry.Key] = entry
	}
	m.originKinds = maps.Clone(m.Target.Kinds)
	versions := map[object.Key]string{}
	for key, o := range m.Origin.Objects {
		entry, listed := entries[key]
		imported := pausing.Imported(o, listed, entry.Displaced)
		imported.Meta.ResourceVersion, imported.Meta.DeletionTimestamp = "backup", nil
		if m.Origin.Objects[key] = imported; o.Terminating() {
			m.Report.Warn(key.String() + " was being deleted when the backup was made, and is restored")
		}
		groupKind, version := key.GroupKind(), o.Kind.Version
		if other, seen := versions[object.KeyOf(groupKind, "", "")]; seen && other != version {
			return fault.Usage("the backup has %s objects in both %s and %s; restore them apart", groupKind, other, version)
		}
		versions[object.KeyOf(groupKind, "", "")] = version
		kind, served := m.Target.Kinds[groupKind]
		if served && kind.Namespaced != (key.Namespace != "") {
			return fault.Usage("the backup's %s has a namespace where its kind takes none, or lacks one; mend its metadata", key)
		}
		if served && slices.Contains(kind.Versions, version) {
			kind.Version = version
			m.Target.Kinds[groupKind] = kind
		}
		kind.GroupKind, kind.Version, kind.Versions, kind.Namespaced = groupKind, version, []string{version}, key.Namespace != ""
		kind.Custom = !key.IsData() // Whatever was worth backing up comes along.
		m.originKinds[groupKind] = kind
	}
	return nil
}

// SourceKinds returns the kinds of the source, or of the backup.
func (m *Move) SourceKinds() object.Kinds {
	if m.Origin != nil {
		return m.originKinds
	}
	return m.Source.Kinds
}

// SourceObjects reads objects from the source, or takes them from the backup.
func (m *Move) SourceObjects(ctx context.Context, keys []object.Key) (map[object.Key]*object.Object, error) {
	if m.Origin != nil {
		return m.Origin.Objects, nil
	}
	return m.Source.GetAll(ctx, keys)
}

// selectFromOrigin selects as on a source. All that a backup holds is wanted, unless the options pick some Clusters.
func (m *Move) selectFromOrigin(view *View) {
	view.Scope.Everything = true
	view.Survey = &survey.Survey{Inventory: &selection.Inventory{Kinds: m.originKinds, Objects: m.Origin.Objects}}
	if len(m.Selection.Clusters) > 0 || m.Selection.Selector != "" { // As for clusterctl, a namespace alone picks nothing.
		view.Survey.Namespace = m.Selection.Namespace
	}
	view.Plan = selection.Select(view.Survey.Inventory, view.Scope)
}

func (m *Move) originSide() record.Side {
	return record.Side{ID: m.Origin.ID(), Server: fmt.Sprint("a backup of ", m.Origin.CreatedAt.UTC().Format("2006-01-02 15:04 UTC"))}
}
