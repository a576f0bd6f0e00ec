package transfer

import (
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// StatusRule says what becomes of an object's status.
type StatusRule int

// The rules.
const (
	// DropStatus leaves it to the target's controllers.
	DropStatus StatusRule = iota
	// CarryStatus copies it, and copies it again when either side's has changed.
	CarryStatus
	// KeepStatus makes it part of the content: it has to be equal, and a change on the target is tampering.
	KeepStatus
)

// IgnoresStatus reports whether --ignore-field names a part of the status, which the target then need not know.
func (item *Item) IgnoresStatus() bool {
	return slices.ContainsFunc(item.Ignored, func(field string) bool { return strings.HasPrefix(field, "status.") })
}

// StatusChanges returns what writing the original's status would change in the copy.
func (t *Transfer) StatusChanges(item *Item) []object.Difference {
	// The move that has created a shared copy may be rolled back before it writes the status.
	isLeftToUs := item.Ownership == Adopted && RestoresFields(item) && item.Copy.CarriedStatus(nil) == nil
	if item.Status == DropStatus || (item.Ownership != Ours && !isLeftToUs) {
		return nil
	}
	// After the commit, a pool or an add-on on the source sees its users go. Its status then tells of that, and not of them.
	if item.Status != KeepStatus && t.Irrevocable && (item.Shared || item.Cluster.IsZero()) && !t.Mover.Marked(item.Copy) {
		return nil
	}
	return item.DiffStatus(t.Target.Kinds, t.Resolve)
}

// StatusDifferences returns the changes that keep a copy from standing in for its original.
func (t *Transfer) StatusDifferences(item *Item) []object.Difference {
	return slices.DeleteFunc(t.StatusChanges(item), func(d object.Difference) bool {
		isTargetsDefault := d.Change == object.Added && !item.Drifted
		return item.Status == CarryStatus && (isTargetsDefault || t.isRestless(item, d))
	})
}

// RestlessDifferences returns the changes that StatusDifferences passes over because they never end.
func (t *Transfer) RestlessDifferences(item *Item) []object.Difference {
	if item.Status != CarryStatus || !t.HasRestlessFields(item) {
		return nil
	}
	return slices.DeleteFunc(t.StatusChanges(item), func(d object.Difference) bool { return !t.isRestless(item, d) })
}

// HasRestlessFields reports whether a controller keeps rewriting some of the status of the item's kind.
func (t *Transfer) HasRestlessFields(item *Item) bool {
	return t.Restless.Fields(item.Desired.Kind.GroupKind()).Len() > 0
}

func (t *Transfer) isRestless(item *Item, d object.Difference) bool {
	return !isMissingField(d) && t.Restless.Fields(item.Desired.Kind.GroupKind()).Has(d.Field())
}

// isMissingField leaves out the elements of a list, which come and go.
func isMissingField(d object.Difference) bool {
	return d.Change == object.Missing && d.Field() == d.Path
}

// StatusOnlyOnSource returns the fields of status that an adopted object lacks. A move never writes the status of one.
func (t *Transfer) StatusOnlyOnSource(item *Item) []object.Difference {
	if item.Ownership != Adopted || item.Status == DropStatus {
		return nil
	}
	return slices.DeleteFunc(item.DiffStatus(t.Target.Kinds, nil), func(d object.Difference) bool {
		return !isMissingField(d) || strings.HasPrefix(d.Path, "status.conditions")
	})
}
