package transfer

import (
	"context"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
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

// RestoreStatus writes the status of the copies that lack their original's.
func (t *Transfer) RestoreStatus(ctx context.Context) error {
	differs := func(item *Item) bool { return len(t.statusChanges(item)) > 0 }
	t.Restless.nextRound()
	return t.each(ctx, "restoring status", differs, func(ctx context.Context, key object.Key, item *Item) error {
		if item.Copy.CarriedStatus(nil) != nil {
			t.Restless.note(key.GroupKind(), t.statusChanges(item))
		}
		status := item.Desired.CarriedStatus(t.Resolve)
		written, err := t.Target.OnConflict(ctx, item.Copy, func(current *object.Object) (*object.Object, error) {
			return t.writeStatus(ctx, item, current.WithStatus(status))
		})
		if err != nil {
			return err
		}
		item.Copy = written
		if lost := t.droppedStatus(item); len(lost) > 0 {
			return fault.Fail("the target did not keep the status of %s: %s; give the target the same CRD and webhooks, or name the field with --ignore-field",
				key, object.Summarize(lost))
		}
		t.Observer.Did(key, "status restored")
		return nil
	})
}

// droppedStatus returns what the target has not kept of the status that was just written.
func (t *Transfer) droppedStatus(item *Item) []object.Difference {
	if len(t.statusChanges(item)) == 0 {
		return nil
	}
	want, got := item.storedStatuses(t.Target.Kinds, t.Resolve)
	return item.Ignored.Of(object.Lost(map[string]any{"status": want}, map[string]any{"status": got}))
}

func (t *Transfer) writeStatus(ctx context.Context, item *Item, want *object.Object) (*object.Object, error) {
	how := kube.Write{Manager: t.Mover.Copier(), Status: t.Target.Kinds[want.Kind.GroupKind()].HasStatus(want.Kind.Version), Prune: item.IgnoresStatus()}
	written, err := t.Target.Update(ctx, want, how)
	if fillRequired(want, err) {
		written, err = t.Target.Update(ctx, want, how)
	}
	if isRejection(err) {
		return nil, fault.Fail("%w; give the target the same CRD, or say in a profile that %s has dropStatus", err, want.Kind.GroupKind())
	}
	return written, err
}

// fillRequired gives an empty value to what was left out of a status, where the error says that its schema requires that.
func fillRequired(o *object.Object, err error) (filled bool) {
	var invalid *apierrors.StatusError
	if !errors.As(err, &invalid) || invalid.ErrStatus.Details == nil {
		return false
	}
	for _, cause := range invalid.ErrStatus.Details.Causes {
		if cause.Type == metav1.CauseTypeFieldValueRequired {
			filled = o.FillLeftOut(cause.Field) || filled
		}
	}
	return filled
}

// IgnoresStatus reports whether --ignore-field names a part of the status, which the target then need not know.
func (item *Item) IgnoresStatus() bool {
	return slices.ContainsFunc(item.Ignored, func(field string) bool { return strings.HasPrefix(field, "status.") })
}

// statusChanges returns what writing the original's status would change in the copy.
func (t *Transfer) statusChanges(item *Item) []object.Difference {
	// The move that has created a shared copy may be rolled back before it writes the status.
	isLeftToUs := item.Ownership == Adopted && restoresFields(item) && item.Copy.CarriedStatus(nil) == nil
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
	return slices.DeleteFunc(t.statusChanges(item), func(d object.Difference) bool {
		isTargetsDefault := d.Change == object.Added && !item.Drifted
		return item.Status == CarryStatus && (isTargetsDefault || t.isRestless(item, d))
	})
}

// RestlessDifferences returns the changes that StatusDifferences passes over because they never end.
func (t *Transfer) RestlessDifferences(item *Item) []object.Difference {
	if item.Status != CarryStatus || !t.HasRestlessFields(item) {
		return nil
	}
	return slices.DeleteFunc(t.statusChanges(item), func(d object.Difference) bool { return !t.isRestless(item, d) })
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
	if item.Ownership != Adopted || item.Status == DropStatus || item.Kept {
		return nil
	}
	return slices.DeleteFunc(item.DiffStatus(t.Target.Kinds, nil), func(d object.Difference) bool {
		return !isMissingField(d) || strings.HasPrefix(d.Path, "status.conditions")
	})
}
