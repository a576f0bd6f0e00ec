package transfer

import (
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Compare lists all that keeps an item's copy from standing in for its original.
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
	if item.Standing == Foreign && item.Shared {
		return differences
	}
	differences = slices.Concat(differences, item.Differences, t.ownerDifferences(item), item.statusDifferences())
	if restoresFields(item) {
		restored := t.withFieldOwners(item, item.Want().Reowned(t.Resolve), item.Copy)
		differences = append(differences, object.DiffFieldOwners(lasting(restored), lasting(item.Copy))...)
	}
	return differences
}
