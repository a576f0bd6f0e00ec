// Package transfer pairs what each object should be on the target with what is there, and says how the two differ:
// in content, owners, status and field managers. Package write then mends each of those.
package transfer

import (
	"context"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Ownership says whether the target has an object of the name, and who created it.
type Ownership int

// The kinds of ownership.
const (
	// Absent says that the name is free.
	Absent Ownership = iota
	// Ours says that this move created the object.
	Ours
	// Adopted says that an equal object was there.
	Adopted
	// Foreign says that a different object was there. It is never changed.
	Foreign
)

// Item is one object's transfer.
type Item struct {
	// Desired is the original as it would be without any move, in its place on the target. Its UIDs are the source's.
	Desired *object.Object
	// Cluster is the Cluster that it belongs to, on the target.
	Cluster object.Key
	// Pause holds the object, where it needs one.
	Pause object.Pause
	// Exclusive says that it must never be live on both sides.
	Exclusive bool
	// Hold returns an object with this move's hold on it.
	Hold func(*object.Object) *object.Object
	// Created is the UID that the record has for a copy that this move made.
	Created types.UID
	// Shared says that the copy may have owners that the original lacks.
	Shared bool
	// Fenced says that the target protects what is held.
	Fenced bool
	// DeletionStarted says that release has begun to remove owner references from originals, so their managedFields are no longer copied.
	DeletionStarted bool
	Status          StatusRule
	// Drifted says that the original has been written since it was copied.
	Drifted bool
	// Lost are the original's fields that the version in which the target takes it has no place for.
	Lost []object.Difference
	// Ignored are the fields that are not compared, and Referents what the object refers to.
	Ignored   object.Ignored
	Referents []object.Key

	// Copy is the object on the target as last seen, or nil.
	Copy      *object.Object
	Ownership Ownership
	// Restored says that Copy is the answer to the write that put its field owners back.
	Restored bool
	// Differences are those of content, and Defaults the fields that the target adds by itself.
	Differences, Defaults []object.Difference
	// Tolerated are the differences in metadata with which the target's own Secret, ConfigMap or identity is adopted.
	Tolerated []object.Difference
}

// IsNamesake reports whether someone else's Cluster or host is in the copy's place. Even an equal one may have driven machines already.
func (item *Item) IsNamesake() bool { return item.Exclusive && item.Ownership >= Adopted }

// IsHeld reports whether the move holds the copy: it has a pause, or must not vanish because it is another's, shared or fenced.
func (item *Item) IsHeld() bool {
	return !item.Pause.IsZero() || item.Shared || item.Ownership >= Adopted || item.Fenced
}

// Want is the object as it should be on the target while the move lasts, but for its owners' UIDs.
func (item *Item) Want() *object.Object { return item.held(item.Desired) }

func (item *Item) held(o *object.Object) *object.Object {
	if item.IsHeld() {
		return item.Hold(o)
	}
	return o
}

// withCreatedMark records in the hold that this move created the copy, in case both the record and the mirror are lost.
func (t *Transfer) withCreatedMark(item *Item, o *object.Object) {
	at := slices.IndexFunc(o.Meta.ManagedFields, t.Mover.IsHold)
	if at >= 0 && item.Ownership <= Ours {
		o.Grant(o.Meta.ManagedFields[at], fieldpath.NewSet(object.CreatedPath))
	}
}

// Transfer is the objects of one move, by their key on the source.
type Transfer struct {
	Target *kube.Cluster
	Mover  object.Mover
	Items  map[object.Key]*Item
	// Committed says that originals are being deleted. An original may then lack an owner only because that
	// was deleted first, and one object's failure must not stop unrelated ones.
	Committed bool
	// Irrevocable says that the commit itself has been made. Committed also holds where copies stand in for lost originals before that.
	Irrevocable bool
	// Restless outlives the Transfer.
	Restless *Restless

	// uids maps the source's UIDs to the target's.
	uids sync.Map
}

// Link says which object of the target stands for an owner that is not among the items.
func (t *Transfer) Link(source, target types.UID) { t.uids.Store(source, target) }

// Resolve returns the target's UID for a UID of the source, or "" while there is none.
func (t *Transfer) Resolve(source types.UID) types.UID {
	stored, _ := t.uids.Load(source)
	target, _ := stored.(types.UID)
	return target
}

// Pair gives each item the object that the target has under its name, and judges it.
func (t *Transfer) Pair(ctx context.Context, found map[object.Key]*object.Object) error {
	return kube.Each(ctx, t.Target.Concurrency, object.SortedKeys(t.Items), func(ctx context.Context, key object.Key) error {
		item := t.Items[key]
		return t.Judge(ctx, item, found[item.Desired.Key()])
	})
}

// Judge gives an item the object that the target has under its name, which may be nil.
func (t *Transfer) Judge(ctx context.Context, item *Item, found *object.Object) error {
	item.Copy, item.Ownership, item.Differences, item.Defaults, item.Tolerated = found, Absent, nil, nil, nil
	if found == nil {
		return nil
	}
	item.Ownership = Adopted
	if found.Meta.UID == item.Created || t.Mover.Created(found) {
		item.Ownership = Ours
	}
	if _, err := t.Target.OnConflict(ctx, found, func(current *object.Object) (*object.Object, error) {
		item.Copy = current
		return current, t.findDifferences(ctx, item)
	}); err != nil {
		return err
	}
	if item.Ownership == Adopted && len(item.Differences) > 0 {
		item.Ownership = Foreign
	}
	if !item.IsNamesake() { // Its removal must take no copy along.
		t.Link(item.Desired.Meta.UID, found.Meta.UID)
	}
	return nil
}

func (t *Transfer) findDifferences(ctx context.Context, item *Item) error {
	want := item.Content()
	item.Differences = ContentDifferences(t.Target.Kinds, item.Ignored, want, item.Copy)
	if key := want.Key(); item.Ownership == Adopted && (key.IsData() || key.IsCredential()) && !slices.ContainsFunc(item.Differences, matters) {
		item.Differences, item.Tolerated = nil, item.Differences
	}
	if len(item.Differences) == 0 || !object.OnlyAdded(item.Differences) {
		return nil
	}
	// A dry-run update tells the two kinds of added field apart: the target's defaults come back, and someone's edits do not.
	defaulted, err := t.Target.Update(ctx, want, kube.Write{Manager: t.Mover.Copier(), DryRun: true})
	if fault.Transient(err) || apierrors.IsConflict(err) || ctx.Err() != nil {
		return err
	}
	if err == nil && len(ContentDifferences(t.Target.Kinds, item.Ignored, defaulted, item.Copy)) == 0 {
		item.Differences, item.Defaults = nil, slices.DeleteFunc(item.Differences, isConversionData)
	}
	return nil
}

// matters reports whether a difference changes what Cluster API makes of a Secret, a ConfigMap or an identity.
func matters(d object.Difference) bool {
	if strings.HasPrefix(d.Path, "metadata.labels.") {
		return d.Change != object.Added && strings.Contains(d.Path, object.Cluster.Group+"/")
	}
	return !strings.HasPrefix(d.Path, "metadata.")
}

// Content returns the copy with the wanted content. Holds are the concern of Hold, so the copy keeps those it has.
func (item *Item) Content() *object.Object {
	want, found := item.Desired.Clone(), item.Copy
	want.Meta.UID, want.Meta.ResourceVersion = found.Meta.UID, found.Meta.ResourceVersion
	want.Meta.OwnerReferences, want.Meta.ManagedFields = found.Meta.OwnerReferences, nil
	for _, finalizer := range found.Meta.Finalizers {
		if !slices.Contains(want.Meta.Finalizers, finalizer) {
			want.Meta.Finalizers = append(want.Meta.Finalizers, finalizer)
		}
	}
	delete(want.Body, "status")
	if found.Has("status") {
		want.Body["status"] = found.Body["status"]
	}
	isUsers := item.Ownership == Ours && item.Pause.IsOn(want) && !want.Is(object.Cluster)
	if !item.Pause.IsZero() && !isUsers {
		item.Pause.Copy(want, found)
	}
	return want
}

// ForCreate returns an item as it is sent to be created, with the owners that resolve knows.
func (t *Transfer) ForCreate(item *Item, resolve func(types.UID) types.UID) *object.Object {
	request := item.Want()
	if request.Is(object.ClusterClass) {
		request = item.Desired
	}
	request = request.Clone()
	request.Meta.ManagedFields = nil
	request = request.Reowned(resolve)
	delete(request.Body, "status")
	if item.Status != DropStatus && !t.Target.Kinds[request.Kind.GroupKind()].HasStatus(request.Kind.Version) {
		if status := item.Desired.CarriedStatus(resolve); status != nil {
			request.Body["status"] = status
		}
	}
	request.Meta.UID, request.Meta.ResourceVersion = "", ""
	// On create, the server gives every field to the caller. These entries survive because their fields do not exist.
	request.Grant(request.Entry(t.Mover.Copier()), fieldpath.NewSet(object.MarkPath))
	if item.IsHeld() {
		request.Grant(request.Entry(t.Mover.Holder()), fieldpath.NewSet(object.MarkPath, object.CreatedPath))
	}
	return request
}
