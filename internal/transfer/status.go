package transfer

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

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
	// RestlessStatus is CarryStatus for one that a running controller keeps rewriting. Only its new fields still have to arrive.
	RestlessStatus
	// KeepStatus makes it part of the content: it has to be equal, and a change on the target is tampering.
	KeepStatus
)

// RestoreStatus writes the status of the copies that lack their original's.
func (t *Transfer) RestoreStatus(ctx context.Context) error {
	differs := func(item *Item) bool { return len(t.statusChanges(item)) > 0 }
	return t.each(ctx, "restoring status", differs, func(ctx context.Context, key object.Key, item *Item) error {
		status := item.Desired.CarriedStatus(t.Resolve)
		written, err := t.Target.OnConflict(ctx, item.Copy, func(current *object.Object) (*object.Object, error) {
			return t.writeStatus(ctx, item, current.WithStatus(status))
		})
		if err != nil {
			return err
		}
		item.Copy = written
		t.Observer.Did(key, "status restored")
		t.WroteStatus(key)
		return nil
	})
}

func (t *Transfer) writeStatus(ctx context.Context, item *Item, want *object.Object) (*object.Object, error) {
	how := kube.Write{Manager: t.Mover.Copier(), Status: t.Target.Kinds[want.Kind.GroupKind()].HasStatus, Prune: item.IgnoresStatus()}
	written, err := t.Target.Update(ctx, want, how)
	if apierrors.IsInvalid(err) && strings.Contains(err.Error(), "status.observedGeneration: Required") {
		want.SetField(int64(0), "status", "observedGeneration")
		written, err = t.Target.Update(ctx, want, how)
	}
	if isRejection(err) {
		return nil, fault.Fail("%w; give the target the same CRD, or say in a profile that %s has dropStatus", err, want.Kind.GroupKind())
	}
	return written, err
}

// IgnoresStatus reports whether --ignore-field names a part of the status, which the target then need not know.
func (item *Item) IgnoresStatus() bool {
	return slices.ContainsFunc(item.Ignored, func(field string) bool { return strings.HasPrefix(field, "status.") })
}

// statusChanges returns what writing the original's status would change in the copy.
func (t *Transfer) statusChanges(item *Item) []object.Difference {
	if item.Status == DropStatus || item.Ownership != Ours {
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
		switch item.Status {
		case CarryStatus:
			return d.Change == object.Added && !item.Drifted // It is the target's default.
		case RestlessStatus:
			return d.Change != object.Missing || !item.Drifted
		}
		return false
	})
}
