package move

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/survey"
)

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
