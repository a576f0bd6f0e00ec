package recovery

import (
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
)

// UnlistedCopies returns the finished copies of Clusters that a record does not know, because it is older than they are.
func UnlistedCopies(mover object.Mover, found []snapshot.Found) Unrecorded {
	unlisted := Unrecorded{Mover: mover}
	for _, one := range found {
		if one.Is(object.Cluster) && mover.Holds(one.Object) && !mover.Marked(one.Object) && (one.Entry == nil || one.Entry.CopyUID == "") {
			unlisted.Held = append(unlisted.Held, one.Object)
		}
	}
	return unlisted
}

// ListCopies finds what an attempt has created on the target, and lists it in the attempt's record. It does not save.
func (r *Recoverer) ListCopies(ctx context.Context, a *attempt.Attempt, copies Unrecorded) error {
	entries, mover := a.Record.Entries, a.Record.Mover()
	back := a.Relocation().Back()
	surveyed, found, err := r.Reader.Touched(ctx, a, r.Endpoints.Target)
	if err != nil {
		return err
	}
	plan := &selection.Plan{}
	if held := copies.Selection().Clusters; len(held) > 0 {
		if plan, err = surveyed.Select(ctx, selection.Scope{Clusters: held}); err != nil {
			return err
		}
	}
	created := createdBy(mover, surveyed.Objects, found, func(key object.Key) bool { return plan.Items[key] != nil || entries[back.Key(key)] != nil })
	var unlisted []object.Key
	for key, o := range surveyed.Objects {
		isHeld, entry, item := mover.Holds(o), entries[back.Key(key)], plan.Items[key]
		if !created.Has(o.Meta.UID) && !isHeld {
			continue
		}
		if entry == nil {
			entry = &record.Entry{Key: back.Key(key), Fate: object.Shared}
			entries[entry.Key], unlisted = entry, append(unlisted, entry.Key)
			if item != nil {
				entry.Fate, entry.Cluster = item.Fate, back.Key(item.Cluster)
			}
		}
		entry.CopyUID, entry.Adopted, entry.Held = o.Meta.UID, !created.Has(o.Meta.UID), isHeld
		if item != nil {
			for _, cluster := range item.NeededBy {
				entry.Need(back.Key(cluster))
			}
		}
	}
	originals, err := r.Source.Objects(ctx, unlisted)
	for _, key := range unlisted {
		// On a live source, a Cluster of that name which the attempt does not hold is another one.
		if original := originals[key]; original != nil && (r.Request.Mode == request.Restore || !key.Is(object.Cluster)) {
			entries[key].UID = original.Meta.UID
		}
	}
	return err
}

// createdBy returns the copies of an attempt. Those with a hold show it themselves. One without is the attempt's if it
// was selected or descends from a copy, and is no older than the first copy: an adopted object always has a hold.
func createdBy(mover object.Mover, objects map[object.Key]*object.Object, found []snapshot.Found, isSelected func(object.Key) bool) sets.Set[types.UID] {
	created := sets.New[types.UID]()
	var first *metav1.Time
	for _, one := range found {
		if mover.Created(one.Object) {
			created.Insert(one.Meta.UID)
			if first == nil || one.Meta.CreationTimestamp.Before(first) {
				first = &one.Meta.CreationTimestamp
			}
		}
	}
	for known := 0; known < len(created); {
		known = len(created)
		for key, o := range objects {
			descends := slices.ContainsFunc(o.Meta.OwnerReferences, func(owner metav1.OwnerReference) bool { return created.Has(owner.UID) })
			if (descends || isSelected(key)) && !mover.Holds(o) && !key.Is(object.Cluster) && !o.Meta.CreationTimestamp.Before(first) {
				created.Insert(o.Meta.UID)
			}
		}
	}
	return created
}

// ListRest gives an entry to each copy that has none, such as one whose create has landed after a rollback.
func ListRest(a *attempt.Attempt, surveyed *survey.Survey, found []snapshot.Found) {
	back, mover := a.Relocation().Back(), a.Record.Mover()
	clustersOf := sync.OnceValue(func() map[object.Key][]object.Key {
		return selection.Membership(surveyed.Inventory, a.Selection.Profiles)
	})
	for i, one := range found {
		if one.Entry != nil || !mover.Created(one.Object) {
			continue
		}
		entry := &record.Entry{Key: back.Key(one.Key()), Fate: object.Shared}
		if clusters := clustersOf()[one.Key()]; len(clusters) > 0 && a.Created(a.Record.Entries[back.Key(clusters[0])], surveyed.Objects[clusters[0]]) {
			entry.Fate, entry.Cluster = object.Moved, back.Key(clusters[0])
		}
		found[i].Entry, a.Record.Entries[entry.Key] = entry, entry
	}
}
