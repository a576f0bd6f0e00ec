package transfer

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Reown gives each copy its original's owners, by their UIDs on the target.
func (t *Transfer) Reown(ctx context.Context) error {
	differs := func(item *Item) bool { return item.Copy != nil && len(t.ownerDifferences(item)) > 0 }
	return t.each(ctx, "setting owners", differs, func(ctx context.Context, key object.Key, item *Item) error {
		manager := t.Mover.Copier()
		if item.Standing != Ours {
			manager = t.Mover.Holder() // The copier's name would mark it as ours to delete.
		}
		return t.amend(ctx, key, manager, "reowned", func(current *object.Object) (*object.Object, error) {
			return t.withOwners(item, current), nil
		})
	})
}

func (t *Transfer) ownerDifferences(item *Item) []object.Difference {
	return object.DiffOwners(t.withOwners(item, item.Copy), item.Copy)
}

// withOwners returns the copy with the owners that it should have. Where others may have added owners, it only adds.
func (t *Transfer) withOwners(item *Item, current *object.Object) *object.Object {
	if item.Standing == Foreign {
		return current
	}
	var wanted []metav1.OwnerReference
	for _, owner := range item.Resting.Meta.OwnerReferences {
		if owner.UID = t.Resolve(owner.UID); owner.UID != "" {
			wanted = append(wanted, owner)
		}
	}
	reowned := current.Clone()
	if item.Standing == Ours && !item.Shared && !t.Committed {
		reowned.Meta.OwnerReferences = wanted
		return reowned
	}
	for _, owner := range wanted {
		if current.OwnedBy(owner.UID) {
			continue
		}
		if metav1.GetControllerOfNoCopy(&reowned.Meta) != nil {
			owner.Controller = nil // An object has one controller at most.
		}
		reowned.Meta.OwnerReferences = append(reowned.Meta.OwnerReferences, owner)
	}
	return reowned
}

// Dropped returns the owners that an item's copy goes without, because they will not be on the target.
func (t *Transfer) Dropped(item *Item, coming func(types.UID) bool) []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(item.Resting.Meta.OwnerReferences), func(owner metav1.OwnerReference) bool {
		return coming(owner.UID) || t.Resolve(owner.UID) != ""
	})
}
