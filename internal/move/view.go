package move

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/survey"
	"github.com/capi-pivot/capi-pivot/internal/transfer"
)

// View is one reading of the source, the selection made from it, and the target's side of each selected object.
type View struct {
	Survey *survey.Survey
	Scope  selection.Scope
	Plan   *selection.Plan
	// Transfer is nil until the target has been read.
	Transfer *transfer.Transfer
	// Classes says for each class-based Cluster how it will differ on the target.
	Classes map[object.Key]*ClassUpdate
	// Orphans are copies of members that have left the source before the commit.
	Orphans map[object.Key]*object.Object
}

// Items returns the selected objects in order.
func (v *View) Items() []*selection.Item {
	items := make([]*selection.Item, 0, len(v.Plan.Items))
	for _, key := range object.SortedKeys(v.Plan.Items) {
		items = append(items, v.Plan.Items[key])
	}
	return items
}

// Clusters returns the selected Clusters.
func (v *View) Clusters() []*selection.Item {
	return slices.DeleteFunc(v.Items(), func(item *selection.Item) bool { return !item.Is(object.Cluster) })
}

// MovesAny reports whether any object would leave the source.
func (v *View) MovesAny() bool {
	return slices.ContainsFunc(v.Items(), func(item *selection.Item) bool { return item.Fate == object.Moved })
}

// Forget makes the next View a fresh reading of both sides.
func (m *Move) Forget() { m.view = nil }

// Selected returns the View of the source, reading it unless this process has one.
func (m *Move) Selected(ctx context.Context) (*View, error) {
	if m.view != nil {
		return m.view, nil
	}
	if m.Source == nil && m.Origin == nil {
		return nil, fault.Usage("this step needs the backup; name it with --from-file or --from-directory")
	}
	scope, err := m.scope()
	if err != nil {
		return nil, err
	}
	view := &View{Scope: scope}
	if m.Origin != nil {
		m.selectFromOrigin(view)
	} else if err := m.selectFromSource(ctx, view); err != nil {
		return nil, err
	}
	m.view = view
	m.list(view)
	return view, nil
}

func (m *Move) selectFromSource(ctx context.Context, view *View) (err error) {
	if view.Survey, err = survey.Take(ctx, m.Source, m.Selection.Namespace); err != nil {
		return err
	}
	m.latecomers.addTo(view.Survey.Inventory)
	view.Plan, err = view.Survey.Select(ctx, view.Scope)
	return err
}

// Paired returns the View of both sides, reading what this process does not have.
func (m *Move) Paired(ctx context.Context) (*View, error) {
	view, err := m.Selected(ctx)
	if err != nil || view.Transfer != nil {
		return view, err
	}
	t := &transfer.Transfer{Target: m.Target, Mover: m.Mover(), Observer: m, Committed: m.Committed()}
	if t.Items, err = m.transferItems(view); err != nil {
		return nil, err
	}
	if err := m.changeClasses(ctx, view, t.Items); err != nil {
		return nil, err
	}
	relocation := m.Relocation()
	var wanted []object.Key
	for _, item := range t.Items {
		wanted = append(wanted, item.Resting.Key())
	}
	for _, key := range view.Plan.OutsideOwners {
		wanted = append(wanted, relocation.Key(key))
	}
	gone := m.Entries(func(entry *record.Entry) bool { return t.Items[entry.Key] == nil && entry.CopyUID != "" })
	for _, entry := range gone {
		if m.Committed() {
			t.Link(entry.UID, entry.CopyUID)
		}
	}
	vanished := m.Entries(func(entry *record.Entry) bool {
		return t.Items[entry.Key] == nil && !m.Committed() && entry.Fate == object.Moved && !entry.Cluster.IsZero()
	})
	for _, entry := range vanished {
		wanted = append(wanted, relocation.Key(entry.Key))
	}
	found, err := m.Target.GetAll(ctx, wanted)
	if err != nil {
		return nil, err
	}
	for uid, key := range view.Plan.OutsideOwners {
		if owner := found[relocation.Key(key)]; owner != nil {
			t.Link(uid, owner.Meta.UID)
		}
	}
	view.Orphans = map[object.Key]*object.Object{}
	for _, entry := range vanished {
		if orphan := found[relocation.Key(entry.Key)]; orphan != nil && m.Created(entry, orphan) {
			view.Orphans[entry.Key] = orphan
		} else if !entry.Is(object.Cluster) {
			delete(m.Record.Entries, entry.Key)
			delete(m.outcomes, entry.Key)
		}
	}
	if err := t.Pair(ctx, found); err != nil {
		return nil, err
	}
	view.Transfer = t
	keepClassesThatDiffer(view)
	m.list(view)
	return view, nil
}

// Created reports whether an object on the target is a copy that this move made. entry may be nil.
func (m *Move) Created(entry *record.Entry, o *object.Object) bool {
	return m.Record.Mover().Marked(o) || (entry != nil && !entry.Adopted && entry.CopyUID == o.Meta.UID)
}

func (m *Move) transferItems(view *View) (map[object.Key]*transfer.Item, error) {
	keepStatus, err := findKinds(m.SourceKinds(), "keep-status", m.Selection.KeepStatus)
	if err != nil {
		return nil, err
	}
	mover, relocation := m.Mover(), m.Relocation()
	items := make(map[object.Key]*transfer.Item, len(view.Plan.Items))
	for key, selected := range view.Plan.Items {
		entry := m.entry(key)
		resting := relocation.Apply(pausing.Resting(selected.Object, entry.Displaced))
		resting.Meta.ManagedFields = slices.DeleteFunc(resting.Meta.ManagedFields, func(owner metav1.ManagedFieldsEntry) bool {
			return slices.Contains(m.Selection.DropManagers, owner.Manager)
		})
		resting.Meta.CreationTimestamp, resting.Meta.Generation = metav1.Time{}, 0
		resting.Meta.DeletionTimestamp, resting.Meta.DeletionGracePeriodSeconds = nil, nil
		if kind, served := m.Target.Kinds[key.GroupKind()]; served {
			for _, manager := range resting.FitVersions(kind.Versions) {
				m.Report.Warn(fmt.Sprintf("the target does not serve the version of field manager %s on %s objects; it owns the same fields in %s",
					manager, key.Kind, resting.Kind.Version))
			}
		}
		if key.Is(object.Secret) {
			m.Target.Withhold(selected.Object)
		}
		item := &transfer.Item{
			Resting: resting, Cluster: relocation.Key(selected.Cluster), Pause: selected.Pause,
			Hold:   func(o *object.Object) *object.Object { return pausing.Held(o, mover, selected.Pause) },
			Shared: selected.Fate == object.Shared,
			// A host's provider saves its state only for a pause, which a backup may have done without.
			KeepStatus: keepStatus.Has(key.GroupKind()) || (m.Origin != nil && isHost(selected)),
			Spent:      m.Committed() && entry.Verified != "" && (selected.Fate == object.Shared || pausing.IsDoomed(selected.Object, mover)),
		}
		if !entry.Adopted {
			item.Created = entry.CopyUID
		}
		items[key] = item
	}
	return items, nil
}

// keepClassesThatDiffer lets the target keep its version of a class or a template, and the source keep its own.
func keepClassesThatDiffer(view *View) {
	for key, item := range view.Transfer.Items {
		selected := view.Plan.Items[key]
		if item.Standing == transfer.Foreign && (selected.OfClass || item.Shared) {
			selected.Fate, selected.MayLeave, item.Shared = object.Shared, false, true
		}
	}
	for key, selected := range view.Plan.Items {
		if class := view.Plan.Items[selected.Via]; selected.OfClass && class != nil && class.Fate == object.Shared && !class.MayLeave && class.OfClass {
			selected.Fate, selected.MayLeave, view.Transfer.Items[key].Shared = object.Shared, false, true
		}
	}
}

// entry returns the open move's entry for an object, or an empty one.
func (m *Move) entry(key object.Key) *record.Entry {
	if m.Record.IsOpen() && m.Record.Entries[key] != nil {
		return m.Record.Entries[key]
	}
	return &record.Entry{Key: key}
}

func isCluster(entry *record.Entry) bool { return entry.Is(object.Cluster) }

// Entries returns, in order, the open move's entries that pass the test.
func (m *Move) Entries(test func(*record.Entry) bool) []*record.Entry {
	if !m.Record.IsOpen() {
		return nil
	}
	var entries []*record.Entry
	for _, entry := range m.Record.Entries {
		if test(entry) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b *record.Entry) int { return a.Compare(b.Key) })
	return entries
}

// list brings the record's entries and the report up to date with a View. It does not save.
func (m *Move) list(view *View) {
	m.describe(view)
	if !m.Record.IsOpen() {
		return
	}
	for key, selected := range view.Plan.Items {
		entry := m.entry(key)
		m.Record.Entries[key] = entry
		entry.UID, entry.Fate, entry.Cluster, entry.MayLeave = selected.Meta.UID, selected.Fate, selected.Cluster, selected.MayLeave
		entry.HadNode = selected.Is(object.Machine) && selected.HasNode() && pausing.Controlled(selected.Object)
		if m.Origin != nil && key.Is(object.Cluster) {
			entry.Displaced = pausing.Displaces(selected.Object, m.Mover(), nil)
		}
		entry.Controlled = selected.Is(object.Cluster) && pausing.Controlled(selected.Object)
		if view.Transfer == nil {
			continue
		}
		item := view.Transfer.Items[key]
		entry.CopyUID, entry.Adopted, entry.Held = types.UID(""), item.Standing >= transfer.Adopted, entry.Held || item.IsHeld()
		if item.Copy != nil {
			entry.CopyUID = item.Copy.Meta.UID
			entry.WasLive = entry.WasLive || (item.Standing == transfer.Ours && key.Is(object.Cluster) && !item.Copy.Paused())
		}
	}
	m.Record.ClusterCount, m.Record.ObjectCount = len(m.Entries(isCluster)), len(m.Record.Entries)
}
