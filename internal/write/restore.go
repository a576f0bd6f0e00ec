package write

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// SetOwners gives each copy its original's owners, by their UIDs on the target.
func (c *Copier) SetOwners(ctx context.Context) error {
	differs := func(item *transfer.Item) bool { return item.Copy != nil && len(c.OwnerDifferences(item)) > 0 }
	return c.each(ctx, "setting owners", differs, func(ctx context.Context, key object.Key, item *transfer.Item) error {
		manager := c.Mover.Copier()
		if item.Ownership != transfer.Ours {
			manager = c.Mover.Holder() // The copier's name would mark it as created by this move, and a rollback would delete it.
		}
		return c.amend(ctx, key, manager, "reowned", func(current *object.Object) (*object.Object, error) {
			return c.WithOwners(item, current), nil
		})
	})
}

// SetFields puts back status and field managers. That removes the mark which shows a copy to be ours, so the record must have its UID.
func (c *Copier) SetFields(ctx context.Context) error {
	if err := c.restoreStatus(ctx); err != nil {
		return err
	}
	return c.restoreFieldOwners(ctx)
}

// restoreFieldOwners gives each copy's fields back to the managers that own them on the source.
func (c *Copier) restoreFieldOwners(ctx context.Context) error {
	return c.each(ctx, "restoring field owners", transfer.RestoresFields, func(ctx context.Context, key object.Key, item *transfer.Item) error {
		want := item.Want().Reowned(c.Resolve)
		before := item.Copy
		defer func() { item.Restored = item.Copy != before }()
		return c.amend(ctx, key, c.Mover.Copier(), "field owners restored", func(current *object.Object) (*object.Object, error) {
			restored := c.WithFieldOwners(item, want, current)
			differences := object.DiffFieldOwners(restored.Meta.ManagedFields, current.Meta.ManagedFields)
			// The server ignores a write that changes only the entries' timestamps, so a temporary entry is added to force it.
			if len(differences) > 0 && !slices.ContainsFunc(differences, func(d object.Difference) bool { return d.Change != object.Changed }) {
				restored.Grant(restored.Entry(c.Mover.Copier()), fieldpath.NewSet(object.MarkPath))
			}
			return restored, nil
		})
	})
}

// restoreStatus writes the status of the copies that lack their original's.
func (c *Copier) restoreStatus(ctx context.Context) error {
	differs := func(item *transfer.Item) bool { return len(c.StatusChanges(item)) > 0 }
	c.Restless.NextRound()
	return c.each(ctx, "restoring status", differs, func(ctx context.Context, key object.Key, item *transfer.Item) error {
		if item.Copy.CarriedStatus(nil) != nil {
			c.Restless.Note(key.GroupKind(), c.StatusChanges(item))
		}
		status := item.Desired.CarriedStatus(c.Resolve)
		written, err := c.Target.OnConflict(ctx, item.Copy, func(current *object.Object) (*object.Object, error) {
			return c.writeStatus(ctx, item, current.WithStatus(status))
		})
		if err != nil {
			return err
		}
		item.Copy = written
		if lost := c.droppedStatus(item); len(lost) > 0 {
			return fault.Fail("the target did not keep the status of %s: %s; give the target the same CRD and webhooks, or name the field with --ignore-field",
				key, object.Summarize(lost))
		}
		c.Out.Did(key, "status restored")
		return nil
	})
}

// droppedStatus returns what the target has not kept of the status that was just written.
func (c *Copier) droppedStatus(item *transfer.Item) []object.Difference {
	if len(c.StatusChanges(item)) == 0 {
		return nil
	}
	want, got := item.StoredStatuses(c.Target.Kinds, c.Resolve)
	return item.Ignored.Of(object.Lost(map[string]any{"status": want}, map[string]any{"status": got}))
}

func (c *Copier) writeStatus(ctx context.Context, item *transfer.Item, want *object.Object) (*object.Object, error) {
	how := kube.Write{Manager: c.Mover.Copier(), Status: c.Target.Kinds[want.Kind.GroupKind()].HasStatus(want.Kind.Version), Prune: item.IgnoresStatus()}
	written, err := c.Target.Update(ctx, want, how)
	if fillRequired(want, err) {
		written, err = c.Target.Update(ctx, want, how)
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
