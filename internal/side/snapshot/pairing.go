package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// pair returns a snapshot of the source with the target's side of each object.
func (r *Reader) pair(ctx context.Context, a *attempt.Attempt, selected *Snapshot, read targetReader) (_ *Snapshot, err error) {
	s := new(*selected)
	t := &transfer.Transfer{
		Target: r.Endpoints.Target, Mover: a.Mover(), Committed: a.Committed() || a.CopiesStandIn(), Irrevocable: a.Committed(), Restless: &r.restless,
	}
	if a.IsIn(plan.Staged) { // On a running source any field changes again and again, and still has to follow.
		t.Restless = &transfer.Restless{}
	}
	for _, entry := range s.settled {
		t.Link(entry.UID, entry.CopyUID)
	}
	s.Transfer = t
	if t.Items, err = r.transferItems(ctx, a, s); err != nil {
		return nil, err
	}
	if err := r.changeClasses(ctx, a, s); err != nil {
		return nil, err
	}
	relocation, gone := a.Relocation(), s.goneEntries(a)
	var wanted []object.Key
	for _, item := range t.Items {
		wanted = append(wanted, item.Desired.Key())
	}
	for _, key := range slices.AppendSeq(attempt.Keys(gone), maps.Values(s.Plan.OutsideOwners)) {
		wanted = append(wanted, relocation.Key(key))
	}
	found, err := read(ctx, wanted)
	if err != nil {
		return nil, err
	}
	s.paired = slices.AppendSeq(attempt.Keys(gone), maps.Keys(t.Items))
	s.Copies = bySourceKey(found, relocation, s.paired)
	for uid, key := range s.Plan.OutsideOwners {
		if owner := found[relocation.Key(key)]; owner != nil {
			t.Link(uid, owner.Meta.UID)
		}
	}
	if t.Committed {
		s.linkGoneOwners(a, gone)
	}
	if err := t.Pair(ctx, found); err != nil {
		return nil, err
	}
	s.keepClassesThatDiffer()
	return s, nil
}

func (r *Reader) transferItems(ctx context.Context, a *attempt.Attempt, s *Snapshot) (map[object.Key]*transfer.Item, error) {
	keepStatus, err := a.StatusKinds(r.Source.Kinds())
	if err != nil {
		return nil, err
	}
	converted, err := r.inTargetVersions(ctx, s)
	if err != nil {
		return nil, err
	}
	target, mover, relocation := r.Endpoints.Target, a.Mover(), a.Relocation()
	items := make(map[object.Key]*transfer.Item, len(s.Plan.Items))
	for key, selected := range s.Plan.Items {
		entry := a.Entry(key)
		desired := relocation.Apply(asNew(cmp.Or(converted[key], selected.Object), entry.Displaced, a.Selection.DropManagers), s.Plan.References)
		if kind, served := target.Kinds[key.GroupKind()]; served {
			for _, manager := range desired.FitVersions(kind.Versions) {
				r.Warn(fmt.Sprintf("the target does not serve the version of field manager %s on %s objects; it owns the same fields in %s",
					manager, key.Kind, desired.Kind.Version))
			}
		}
		if key.Is(object.Secret) {
			target.RedactSecret(selected.Object)
		}
		item := &transfer.Item{
			Desired: desired, Cluster: relocation.Key(selected.Cluster), Pause: selected.Pause, Exclusive: a.IsExclusive(key),
			Hold:   func(o *object.Object) *object.Object { return pausing.Held(o, mover, selected.Pause) },
			Shared: selected.Fate == object.Shared, Fenced: a.Fenced().Target,
			Ignored:         s.Ignored[key.GroupKind()],
			Status:          statusRule(selected, s.Survey.Kinds[key.GroupKind()], keepStatus),
			Drifted:         cmp.Or(entry.Copied, entry.Verified) != selected.Meta.ResourceVersion,
			DeletionStarted: a.Committed() && entry.Verified != "" && (selected.Fate == object.Shared || pausing.IsMarkedForDeletion(selected.Object, mover)),
		}
		if converted[key] != nil {
			item.Lost = lostFields(selected.Object, converted[key], item)
		}
		for _, referent := range selected.Referents {
			item.Referents = append(item.Referents, relocation.Key(referent))
		}
		if !entry.Adopted {
			item.Created = entry.CopyUID
		}
		items[key] = item
	}
	return items, nil
}

func statusRule(selected *selection.Item, kind object.Kind, keepStatus sets.Set[schema.GroupKind]) transfer.StatusRule {
	switch {
	case keepStatus.Has(kind.GroupKind) || selected.Traits.KeepStatus:
		return transfer.KeepStatus
	// Kubernetes' own controllers know no pause, and the target has to reconcile a class before any Cluster comes.
	case !strings.Contains(kind.Group, ".") || !kind.Custom || selected.Is(object.ClusterClass) || selected.Traits.DropStatus.On(selected.Object) != "":
		return transfer.DropStatus
	}
	return transfer.CarryStatus
}

// asNew returns an original without what any move, the server or a DELETE has added to it.
func asNew(original *object.Object, displaced *object.Displaced, dropManagers []string) *object.Object {
	o := pausing.WithoutMoves(original, displaced)
	o.Meta.ManagedFields = slices.DeleteFunc(o.Meta.ManagedFields, func(owner metav1.ManagedFieldsEntry) bool {
		return slices.Contains(dropManagers, owner.Manager)
	})
	if original.Terminating() {
		o.Meta.Finalizers = slices.DeleteFunc(o.Meta.Finalizers, object.IsGarbageCollectorFinalizer)
	}
	o.Meta.CreationTimestamp, o.Meta.Generation = metav1.Time{}, 0
	o.Meta.DeletionTimestamp, o.Meta.DeletionGracePeriodSeconds = nil, nil
	return o
}

// keepClassesThatDiffer lets the target keep its version of a class or a template, and the source keep its own.
// It corrects the fates in the Plan, which the unpaired snapshot has too.
func (s *Snapshot) keepClassesThatDiffer() {
	share := func(key object.Key) {
		s.Plan.Items[key].Fate, s.Plan.Items[key].MayLeave, s.Transfer.Items[key].Shared = object.Shared, false, true
	}
	for key, item := range s.Transfer.Items {
		if item.Ownership == transfer.Foreign && (s.Plan.Items[key].OfClass || item.Shared) {
			share(key)
		}
	}
	for key, selected := range s.Plan.Items {
		if via := s.Plan.Items[selected.Via]; selected.OfClass && via != nil && via.Fate == object.Shared && !via.MayLeave && via.OfClass {
			share(key)
		}
	}
}

// inTargetVersions returns, as the source converts them, the originals whose complete version the target does not serve.
func (r *Reader) inTargetVersions(ctx context.Context, s *Snapshot) (map[object.Key]*object.Object, error) {
	var originals []*object.Object
	from, targetKinds := r.Endpoints.Source, r.Endpoints.Target.Kinds
	for key, item := range s.Plan.Items {
		version := targetKinds[key.GroupKind()].Version
		if from != nil && version != item.Kind.Version && slices.Contains(from.Kinds[key.GroupKind()].Versions, version) && !IsRemembered(item.Object) {
			originals = append(originals, item.Object)
		}
	}
	if len(originals) == 0 {
		return nil, nil
	}
	return from.Converted(ctx, originals, targetKinds)
}

func lostFields(original, converted *object.Object, item *transfer.Item) []object.Difference {
	travelling := func(o *object.Object) map[string]any {
		body := maps.Clone(o.Body)
		if body["status"] = o.CarriedStatus(nil); item.Status == transfer.DropStatus {
			delete(body, "status")
		}
		return body
	}
	return item.Ignored.Of(object.Lost(travelling(original), travelling(converted)))
}

// goneEntries returns the listed objects that the source no longer has, and whose copies matter.
// After the commit, those are the owners of what is left, and the objects of units that have originals left.
func (s *Snapshot) goneEntries(a *attempt.Attempt) []*record.Entry {
	remaining, owners := sets.New[object.Key](), sets.New[types.UID]()
	for _, item := range s.Plan.Items {
		remaining.Insert(cmp.Or(item.Cluster, item.Key()))
		for _, owner := range item.Meta.OwnerReferences {
			owners.Insert(owner.UID)
		}
	}
	return a.Entries(func(entry *record.Entry) bool {
		return s.Plan.Items[entry.Key] == nil && s.settled[entry.Key] == nil &&
			(!a.Committed() || owners.Has(entry.UID) || slices.ContainsFunc(entry.Units(), remaining.Has))
	})
}

// linkGoneOwners finds the copies of originals that are gone, but still named as owners.
// One that is lost on the target too gets no dependents, which the garbage collector would take.
func (s *Snapshot) linkGoneOwners(a *attempt.Attempt, gone []*record.Entry) {
	for key, entry := range a.Record.Entries {
		if s.Transfer.Items[key] == nil {
			s.Transfer.Link(entry.UID, entry.CopyUID)
		}
	}
	for _, entry := range gone {
		var uid types.UID
		if current := s.Copies[entry.Key]; current != nil && !current.Terminating() && !s.judge(a).isStranger(entry) {
			uid = current.Meta.UID
		}
		s.Transfer.Link(entry.UID, uid)
	}
}
