package transfer

import (
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Compare lists how an item's copy differs from its original: in content, hold, owners, field managers and status.
func (t *Transfer) Compare(item *Item) []object.Difference {
	switch {
	case item.Copy == nil:
		return []object.Difference{{Path: "the copy", Change: object.Missing}}
	case item.Copy.Terminating():
		return []object.Difference{{Path: "the copy", Change: "is being deleted"}}
	}
	differences := object.DiffContent(item.held(item.Copy), item.Copy)
	if item.IsHeld() && !t.Mover.Holds(item.Copy) {
		differences = append(differences, object.Difference{Path: "metadata.managedFields[" + t.Mover.Holder() + "]", Change: object.Missing})
	}
	if item.Ownership == Foreign && item.Shared {
		return differences
	}
	differences = slices.Concat(differences, item.Differences, item.Lost, t.OwnerDifferences(item), t.StatusDifferences(item))
	if RestoresFields(item) {
		restored := t.WithFieldOwners(item, item.Want().Reowned(t.Resolve), item.Copy)
		differences = append(differences, item.Ignored.FieldOwners(StableManagedFields(restored), StableManagedFields(item.Copy))...)
	}
	return differences
}

// Diverged reports whether the copy is gone or has changes of its own, apart from being unpaused, that copying again would overwrite.
func (t *Transfer) Diverged(item *Item) bool {
	if item.Copy == nil || item.Copy.Terminating() {
		return true
	}
	gainedOwner := slices.ContainsFunc(t.OwnerDifferences(item), func(d object.Difference) bool { return d.Change != object.Missing })
	return item.Ownership == Ours && (len(item.Differences) > 0 || gainedOwner || (item.Copy.CarriedStatus(nil) != nil && len(t.StatusChanges(item)) > 0))
}
