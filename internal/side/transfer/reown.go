package transfer

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// OwnerDifferences returns what giving the copy its original's owners would change.
func (t *Transfer) OwnerDifferences(item *Item) []object.Difference {
	want := t.WithOwners(item, item.Copy)
	if differences := object.DiffOwners(want, item.Copy); len(differences) > 0 || item.Ownership != Adopted {
		return differences
	}
	return object.DiffFieldOwners(want.Meta.ManagedFields, item.Copy.Meta.ManagedFields)
}

// WithOwners returns the copy with the owners that it should have. Where others may have added owners, it only adds.
func (t *Transfer) WithOwners(item *Item, current *object.Object) *object.Object {
	if item.Ownership == Foreign {
		return current
	}
	var wanted []metav1.OwnerReference
	for _, owner := range item.Desired.Meta.OwnerReferences {
		owner.UID = t.Resolve(owner.UID)
		if owner.UID != "" {
			wanted = append(wanted, owner)
		}
	}
	reowned := current.Clone()
	if item.Ownership == Ours && !item.Shared && !t.Committed {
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
	if item.Ownership == Adopted {
		t.grantAddedOwners(item, reowned)
	}
	return reowned
}

// grantAddedOwners gives the references that this move has added to an adopted object to the managers that own them
// on the source. The write that adds one gives it to the move's hold, so this takes effect with the write after that.
func (t *Transfer) grantAddedOwners(item *Item, reowned *object.Object) {
	holds := slices.DeleteFunc(slices.Clone(reowned.Meta.ManagedFields), func(entry metav1.ManagedFieldsEntry) bool { return !t.Mover.IsHold(entry) })
	added := ownerFields(holds, reowned.OwnedBy)
	if added.Empty() {
		return
	}
	for _, entry := range item.Desired.Reowned(t.Resolve).Meta.ManagedFields {
		owned := ownerFields([]metav1.ManagedFieldsEntry{entry}, func(uid types.UID) bool { return added.Has(object.OwnerPath(uid)) })
		if owned.Empty() {
			continue
		}
		if object.Owns(entry, object.OwnersPath) && slices.ContainsFunc(holds, func(hold metav1.ManagedFieldsEntry) bool { return object.Owns(hold, object.OwnersPath) }) {
			owned.Insert(object.OwnersPath)
		}
		reowned.Grant(entry, owned)
	}
}

// ownerFields returns what the entries own of the references to the owners that pass the test.
func ownerFields(entries []metav1.ManagedFieldsEntry, concerns func(types.UID) bool) *fieldpath.Set {
	fields := fieldpath.NewSet()
	for _, entry := range entries {
		if !object.NamesOwners(entry) {
			continue
		}
		object.FieldsOf(entry).Iterate(func(path fieldpath.Path) {
			if uid := object.OwnerIn(path); uid != "" && concerns(uid) {
				fields.Insert(path.Copy())
			}
		})
	}
	return fields
}

// Dropped returns the owners that an item's copy goes without, because they will not be on the target.
func (t *Transfer) Dropped(item *Item, coming func(types.UID) bool) []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(item.Desired.Meta.OwnerReferences), func(owner metav1.OwnerReference) bool {
		return coming(owner.UID) || t.Resolve(owner.UID) != ""
	})
}
