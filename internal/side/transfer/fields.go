package transfer

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// RestoresFields leaves an adopted object's field owners alone, unless it is another move's unfinished copy:
// that move may be rolled back, and leave it to us.
func RestoresFields(item *Item) bool {
	if item.Copy == nil || item.Ownership == Foreign {
		return false
	}
	unfinished := slices.ContainsFunc(item.Copy.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return object.IsMovers(entry) && !object.IsHold(entry)
	})
	return unfinished || (item.Ownership == Ours && !item.DeletionStarted)
}

// WithFieldOwners returns the copy with want's entries, and with those that belong on the target:
// other moves' holds, their owner references, and what its controllers own of status and of the finalizers that they added.
func (t *Transfer) WithFieldOwners(item *Item, want, current *object.Object) *object.Object {
	restored := current.Clone()
	restored.Meta.ManagedFields = slices.Clone(want.Meta.ManagedFields)
	t.withCreatedMark(item, restored)
	added := fieldpath.NewSet()
	if item.Shared || item.Ownership == Adopted || t.Committed { // Then the copy keeps owners that others have added.
		added = ownerFields(current.Meta.ManagedFields, func(uid types.UID) bool { return current.OwnedBy(uid) && !want.OwnedBy(uid) })
	}
	for _, finalizer := range current.Meta.Finalizers {
		if !slices.Contains(want.Meta.Finalizers, finalizer) {
			added.Insert(append(object.FinalizersPath.Copy(), fieldpath.PathElement{Value: new(value.NewValueInterface(finalizer))}))
			if len(want.Meta.Finalizers) == 0 {
				added.Insert(object.FinalizersPath)
			}
		}
	}
	for _, entry := range current.Meta.ManagedFields {
		switch {
		case object.IsHold(entry) && !t.Mover.Wrote(entry):
			fields := object.FieldsOf(entry)
			if !item.Pause.IsZero() && item.Pause.IsOn(current) {
				fields.Insert(item.Pause.Path()) // Until now the other move's copier, whose entry is dropped, may have owned it.
			}
			restored.Grant(entry, fields)
		case object.IsMovers(entry):
		case isStatus(entry) && current.Has("status"):
			isSame := func(wanted metav1.ManagedFieldsEntry) bool { return object.Describe(wanted) == object.Describe(entry) }
			if item.Status == DropStatus || !slices.ContainsFunc(restored.Meta.ManagedFields, isSame) {
				restored.Meta.ManagedFields = append(slices.DeleteFunc(restored.Meta.ManagedFields, isSame), entry)
			}
		case !added.Empty():
			if owned := object.FieldsOf(entry).Intersection(added); !owned.Empty() {
				restored.Grant(entry, owned)
			}
		}
	}
	return restored
}

func isStatus(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "status" }

// StableManagedFields returns the entries that verify compares. Status entries and holds change during a move, and are left out.
func StableManagedFields(o *object.Object) []metav1.ManagedFieldsEntry {
	return slices.DeleteFunc(slices.Clone(o.Meta.ManagedFields), func(entry metav1.ManagedFieldsEntry) bool {
		return isStatus(entry) || object.IsHold(entry)
	})
}
