package move

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/survey"
)

// holds are the unrecorded attempts of one move, on either side.
type holds struct{ onSource, onTarget []Unrecorded }

// findHolds begins to search both sides.
func (m *Move) findHolds(ctx context.Context) func() (holds, error) {
	namespace, name, batchPrefix := m.Config.RecordNamespace, m.Name, m.batchPrefix()
	find := func(side *kube.Cluster) func() ([]Unrecorded, error) {
		if side != nil { // The search may outlast the caller's interest, and its use of the kinds.
			side = side.With(side.Options)
		}
		return kube.Ahead(func() ([]Unrecorded, error) {
			return FindUnrecorded(ctx, side, namespace, func(move string) bool {
				if isBatch(move, batchPrefix) {
					m.sawBatch.Store(true)
				}
				return move == name
			})
		})
	}
	findOriginals, findCopies := find(m.Source), find(m.Target)
	return func() (holds, error) {
		onSource, err := findOriginals()
		onTarget, targetErr := findCopies()
		return holds{onSource, onTarget}, cmp.Or(err, targetErr)
	}
}

// recoverFromHolds makes a Record for an attempt of this name that has lost both its record and its mirror.
func (m *Move) recoverFromHolds(ctx context.Context, found holds) error {
	isSwept := func(u Unrecorded) bool { return protocol.SweepsAttempt(m.Record.Current(), u.Mover.Attempt) }
	onSource, onTarget := slices.DeleteFunc(found.onSource, isSwept), slices.DeleteFunc(found.onTarget, isSwept)
	var originals, copies Unrecorded
	if at := slices.IndexFunc(onSource, func(u Unrecorded) bool { return !u.AreCopies() }); at >= 0 {
		originals = onSource[at]
	}
	if at := slices.IndexFunc(onTarget, func(u Unrecorded) bool {
		return u.Mover.Attempt == originals.Mover.Attempt || (originals.Held == nil && u.AreCopies())
	}); at >= 0 {
		copies = onTarget[at]
	}
	if originals.Held == nil && copies.Held == nil {
		m.seeksHolds = m.Target == nil
		return nil
	}
	if m.Source != nil && m.Target != nil && m.Source.ID == m.Target.ID { // Each original would pass for its own copy.
		return fault.Refuse(m.SameClusterProblem())
	}
	receipt := m.Record
	if err := m.rebuild(ctx, originals, copies); err != nil {
		return err
	}
	m.Report.Warn(fmt.Sprintf("move %s has lost its record, and was recovered from its holds; it has only the options given now, "+
		"and a spec.paused that was false comes back unset", m.Name))
	if originals.Held == nil && slices.Contains(receipt.Current().Undone(), m.Record.Attempt) && receipt.Target.ID != m.Target.ID {
		m.Record.Phase, receipt = protocol.RollingBack, nil // The Clusters have gone elsewhere since.
	}
	// The holds are older than a receipt of their attempt, on whichever side that is.
	for _, later := range []*record.Record{receipt, m.reading.Mirror} {
		if merged := journal.Merge(m.Record, later); later != nil && (merged.Verdict == protocol.MirrorLeads || merged.Record.Taken) {
			m.Record = merged.Record
		}
	}
	m.reading.Record, m.reading.Unsaved, m.view = m.Record, true, nil
	return nil
}

func (m *Move) rebuild(ctx context.Context, originals, copies Unrecorded) error {
	known := originals
	if known.Held == nil || (len(known.Clusters()) == 0 && len(copies.Clusters()) > 0) {
		known = copies
	}
	r := m.newRecord(m.Record)
	r.Attempt, r.Selection = known.Mover.Attempt, m.recoveredSelection(known, copies)
	m.Record, m.Selection, m.view = r, r.Selection, nil
	if m.Config.Name != "" && len(known.Clusters()) == 0 {
		r.Phase = protocol.RollingBack // A name and a class do not say what to move.
	}
	for _, cluster := range originals.Clusters() {
		r.Entries[cluster.Key()] = &record.Entry{
			Key: cluster.Key(), UID: cluster.Meta.UID, Fate: object.Moved, Cluster: cluster.Key(), Displaced: pausing.DisplacedByHold(cluster, known.Mover),
		}
	}
	released := false
	if originals.Held != nil {
		view, err := m.selectHeld(ctx)
		if err != nil {
			return err
		}
		for key, item := range view.Plan.Items {
			if pausing.IsDoomed(item.Object, known.Mover) && !pausing.IsDoomedByRival(item.Object, known.Mover) {
				released, r.Entries[key].Verified = true, item.Meta.ResourceVersion
			}
		}
	}
	if copies.Held != nil {
		if err := m.recoverCopies(ctx, copies); err != nil {
			return err
		}
		r.Mirrored, r.Essentials = m.Source != nil, true
		if r.Phase == protocol.Pausing {
			r.Phase = protocol.Paused
		}
	}
	if released && m.Target != nil && copies.Held == nil && !m.mirrorIsOf(r) {
		return fault.Fail("move %s has lost its record after it began to delete the originals, and this target has none of its copies; "+
			"name the target that has them, or restore that; nothing was changed", m.Name)
	} else if released {
		r.Phase, r.Mirrored, r.Essentials = protocol.Committed, true, true
	}
	r.ClusterCount, r.ObjectCount = len(m.Entries(isCluster)), len(r.Entries)
	return nil
}

func (m *Move) mirrorIsOf(r *record.Record) bool {
	return m.reading.Mirror != nil && m.reading.Mirror.Attempt == r.Attempt
}

// selectHeld reads the source, and lets no Cluster join that the lost attempt had not claimed.
func (m *Move) selectHeld(ctx context.Context) (*View, error) {
	held := m.Entries(isCluster)
	view, err := m.Selected(ctx)
	if err != nil {
		return nil, err
	}
	for key, entry := range m.Record.Entries {
		if !entry.Cluster.IsZero() && !slices.ContainsFunc(held, func(cluster *record.Entry) bool { return cluster.Key == entry.Cluster }) {
			delete(m.Record.Entries, key)
			delete(view.Plan.Items, key)
		}
	}
	return view, nil
}

// recoveredSelection is what the options ask for. A name alone stands for the held Clusters, and never for more.
func (m *Move) recoveredSelection(known, copies Unrecorded) record.Selection {
	c, recovered, held := m.Config, m.asked(), known.Selection()
	if m.IsRestore() && m.Origin != nil {
		return recovered
	}
	if c.Name != "" && !c.All {
		if recovered.ToNamespace == "" || recovered.ToNamespace != held.Namespace {
			recovered.Namespace = held.Namespace
		}
		if !c.Narrows() {
			recovered.Clusters = held.Clusters
		}
	}
	if there := copies.Selection().Namespace; len(copies.Clusters()) > 0 && recovered.Namespace != "" && there != recovered.Namespace {
		recovered.ToNamespace = there
	}
	return recovered
}

// ListUnknownCopies completes a record that is older than the copies found, and reports whether it was.
func (m *Move) ListUnknownCopies(ctx context.Context, found []Found) (bool, error) {
	unknown := Unrecorded{Mover: m.Record.Mover()}
	for _, one := range found {
		if one.Is(object.Cluster) && unknown.Mover.Holds(one.Object) && !unknown.Mover.Marked(one.Object) && (one.Entry == nil || one.Entry.CopyUID == "") {
			unknown.Held = append(unknown.Held, one.Object)
		}
	}
	if unknown.Held == nil {
		return false, nil
	}
	if err := m.recoverCopies(ctx, unknown); err != nil || !m.Record.IsOpen() { // Saving a closed record would shrink it again.
		return true, err
	}
	return true, m.Save(ctx)
}

// recoverCopies finds what the lost attempt created on the target, and lists it.
func (m *Move) recoverCopies(ctx context.Context, copies Unrecorded) error {
	r, relocation := m.Record, m.Relocation()
	back := selection.Relocation{From: relocation.To, To: relocation.From}
	surveyed, found, err := m.Sweep(ctx, m.Target)
	if err != nil {
		return err
	}
	plan := &selection.Plan{}
	if held := copies.Selection().Clusters; len(held) > 0 {
		if plan, err = surveyed.Select(ctx, selection.Scope{Clusters: held}); err != nil {
			return err
		}
	}
	isSelected := func(key object.Key) bool { return plan.Items[key] != nil || r.Entries[back.Key(key)] != nil }
	created := createdBy(r.Mover(), surveyed, found, isSelected)
	var unlisted []object.Key
	for key, o := range surveyed.Objects {
		isHeld, entry := r.Mover().Holds(o), r.Entries[back.Key(key)]
		if !created.Has(o.Meta.UID) && !isHeld {
			continue
		}
		if entry == nil {
			entry = &record.Entry{Key: back.Key(key), Fate: object.Shared}
			r.Entries[entry.Key], unlisted = entry, append(unlisted, entry.Key)
			if item := plan.Items[key]; item != nil {
				entry.Fate, entry.Cluster = item.Fate, back.Key(item.Cluster)
			}
		}
		entry.CopyUID, entry.Adopted, entry.Held = o.Meta.UID, !created.Has(o.Meta.UID), isHeld
		if item := plan.Items[key]; item != nil {
			for _, cluster := range item.EssentialTo {
				entry.MarkEssential(back.Key(cluster))
			}
		}
	}
	if m.Source == nil && m.Origin == nil {
		return nil
	}
	originals, err := m.SourceObjects(ctx, unlisted)
	for _, key := range unlisted {
		// A Cluster of that name which the attempt does not hold is another one.
		if original := originals[key]; original != nil && (m.Origin != nil || !key.Is(object.Cluster)) {
			r.Entries[key].UID = original.Meta.UID
		}
	}
	return err
}

// createdBy returns the copies of an attempt. Those with a hold show it themselves. One without is the attempt's if it
// was selected or descends from a copy, and is no older than the first copy: an adopted object always has a hold.
func createdBy(mover object.Mover, surveyed *survey.Survey, found []Found, isSelected func(object.Key) bool) sets.Set[types.UID] {
	created := sets.New[types.UID]()
	var first *metav1.Time
	for _, one := range found {
		if mover.Created(one.Object) {
			created.Insert(one.Meta.UID)
			if first == nil || one.Meta.CreationTimestamp.Before(first) {
				first = &one.Meta.CreationTimestamp
			}
		}
	}
	for known := 0; known < len(created); {
		known = len(created)
		for key, o := range surveyed.Objects {
			descends := slices.ContainsFunc(o.Meta.OwnerReferences, func(owner metav1.OwnerReference) bool { return created.Has(owner.UID) })
			if (descends || isSelected(key)) && !mover.Holds(o) && !key.Is(object.Cluster) && !o.Meta.CreationTimestamp.Before(first) {
				created.Insert(o.Meta.UID)
			}
		}
	}
	return created
}
