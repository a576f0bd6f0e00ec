package move

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/transfer"
)

// Paired returns the View of both sides, reading what this process does not have.
func (m *Move) Paired(ctx context.Context) (*View, error) { return m.pair(ctx, m.Target.GetAll) }

type targetReader func(context.Context, []object.Key) (map[object.Key]*object.Object, error)

// readAhead begins to read the copies that the record lists, so that both sides are read at the same time.
func (m *Move) readAhead(ctx context.Context) targetReader {
	listed := sets.New[object.Key]()
	// After the commit the originals dwindle, and only their copies matter.
	for _, entry := range m.Entries(func(*record.Entry) bool { return !m.Committed() }) {
		listed.Insert(m.Relocation().Key(entry.Key))
	}
	target := m.Target
	ahead := kube.Ahead(func() (map[object.Key]*object.Object, error) { return target.GetAll(ctx, listed.UnsortedList()) })
	return func(ctx context.Context, wanted []object.Key) (map[object.Key]*object.Object, error) {
		found, err := target.GetAll(ctx, slices.DeleteFunc(slices.Clone(wanted), listed.Has))
		early, earlyErr := ahead()
		maps.Copy(found, early)
		return found, cmp.Or(err, earlyErr)
	}
}

func (m *Move) pair(ctx context.Context, read targetReader) (*View, error) {
	view, err := m.Selected(ctx)
	if err != nil || view.Transfer != nil {
		return view, err
	}
	t := &transfer.Transfer{Target: m.Target, Mover: m.Mover(), Observer: m, Committed: m.Committed() || m.Salvages(), Discard: m.discard}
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
	gone := m.goneEntries(view)
	for _, entry := range gone {
		wanted = append(wanted, relocation.Key(entry.Key))
	}
	found, err := read(ctx, wanted)
	if err != nil {
		return nil, err
	}
	for uid, key := range view.Plan.OutsideOwners {
		if owner := found[relocation.Key(key)]; owner != nil {
			t.Link(uid, owner.Meta.UID)
		}
	}
	if m.Record.IsOpen() {
		m.sortOutGone(view, t, gone, found)
	}
	if err := t.Pair(ctx, found); err != nil {
		return nil, err
	}
	view.Transfer = t
	view.Copies = map[object.Key]*object.Object{}
	for _, entry := range gone {
		if o := found[relocation.Key(entry.Key)]; o != nil {
			view.Copies[entry.Key] = o
		}
	}
	for key, item := range t.Items {
		if item.Copy != nil {
			view.Copies[key] = item.Copy
		}
	}
	keepClassesThatDiffer(view)
	m.list(view)
	m.keepLiveCopies(view)
	return view, nil
}

// goneEntries returns the listed objects that the source no longer has, and whose copies matter to a View.
// After the commit, those are the ones of Clusters that have originals left.
func (m *Move) goneEntries(view *View) []*record.Entry {
	begun := sets.New[object.Key]()
	for _, item := range view.Plan.Items {
		begun.Insert(item.Cluster)
	}
	return m.Entries(func(entry *record.Entry) bool {
		needed := !entry.Cluster.IsZero() && begun.Has(entry.Cluster) || slices.ContainsFunc(entry.NeededBy, begun.Has) || (!m.Record.Essentials && entry.Cluster.IsZero())
		return view.Plan.Items[entry.Key] == nil && (!m.Committed() || needed)
	})
}

// sortOutGone decides about the copies whose originals are gone. Before the commit, one that no Cluster needs follows its original.
func (m *Move) sortOutGone(view *View, t *transfer.Transfer, gone []*record.Entry, found map[object.Key]*object.Object) {
	view.Orphans = map[object.Key]*object.Object{}
	clusters := m.clusterKeys()
	for _, entry := range gone {
		current := found[m.Relocation().Key(entry.Key)]
		isOurs := current != nil && m.Created(entry, current)
		switch {
		case isOurs && t.Committed:
			entry.CopyUID = current.Meta.UID
		case m.Committed() || entry.Fate != object.Moved || entry.Cluster.IsZero() || len(m.Record.EssentialTo(entry, clusters)) > 0:
		case isOurs:
			view.Orphans[entry.Key] = current
		default:
			delete(m.Record.Entries, entry.Key)
			delete(m.outcomes, entry.Key)
		}
	}
	// Originals that are gone are still named as owners by those that are not.
	for _, entry := range m.Record.Entries {
		if t.Committed && t.Items[entry.Key] == nil {
			t.Link(entry.UID, entry.CopyUID)
		}
	}
}

func (m *Move) clusterKeys() []object.Key {
	var keys []object.Key
	for _, entry := range m.Entries(isCluster) {
		keys = append(keys, entry.Key)
	}
	return keys
}

// keepLiveCopies takes the objects of a Cluster that has been live out of the Transfer, if they have gone their own way.
func (m *Move) keepLiveCopies(view *View) {
	if !m.Record.IsOpen() {
		return
	}
	for _, entry := range m.Entries(isCluster) {
		entry.WasLive = m.wasLive(entry, view.Copies[entry.Key])
		if !entry.WasLive || m.Record.Taken {
			continue
		}
		var own []*transfer.Item
		cluster := protocol.Cluster{Key: entry.Key, WasLive: true}
		for key, selected := range view.Plan.Items {
			item := view.Transfer.Items[key]
			if selected.Cluster != entry.Key && !slices.Contains(selected.EssentialTo, entry.Key) {
				continue
			}
			own = append(own, item)
			if view.Transfer.Diverged(item) {
				cluster.Differing = append(cluster.Differing, key)
			}
		}
		view.Live = append(view.Live, m.Objections(protocol.WriteCopies, []protocol.Cluster{cluster})...)
		for _, item := range own {
			item.Kept = item.Kept || len(cluster.Differing) > 0
		}
	}
}

// Created reports whether an object on the target is a copy that this move made. entry may be nil.
func (m *Move) Created(entry *record.Entry, o *object.Object) bool {
	return m.Record.Mover().Created(o) || (entry != nil && !entry.Adopted && entry.CopyUID == o.Meta.UID)
}

func (m *Move) transferItems(view *View) (map[object.Key]*transfer.Item, error) {
	keepStatus, err := findKinds(m.SourceKinds(), "keep-status", m.Selection.KeepStatus)
	if err != nil {
		return nil, err
	}
	ignored, err := m.Ignored()
	if err != nil {
		return nil, err
	}
	mover, relocation, referents := m.Mover(), m.Relocation(), selection.Referents(m.SourceKinds())
	items := make(map[object.Key]*transfer.Item, len(view.Plan.Items))
	for key, selected := range view.Plan.Items {
		entry := m.entry(key)
		resting := relocation.Apply(pausing.Resting(selected.Object, entry.Displaced))
		resting.Meta.ManagedFields = slices.DeleteFunc(resting.Meta.ManagedFields, func(owner metav1.ManagedFieldsEntry) bool {
			return slices.Contains(m.Selection.DropManagers, owner.Manager)
		})
		resting.Meta.CreationTimestamp, resting.Meta.Generation = metav1.Time{}, 0
		if selected.Terminating() { // Its DELETE added those.
			resting.Meta.Finalizers = slices.DeleteFunc(resting.Meta.Finalizers, transfer.IsCollectors)
		}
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
			Shared: selected.Fate == object.Shared, Kept: m.Record.IsOpen() && m.Record.Taken,
			Ignored: ignored[key.GroupKind()], Referents: referents(resting),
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
