package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/check/rules"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
	"github.com/capi-pivot/capi-pivot/internal/write/deletion"
)

// delete deletes an action's objects. A change to any of them only costs another round.
func (r *run) delete(ctx context.Context, action plan.Action) (err error) {
	objects := r.objects(action)
	if action.Verb == plan.DeleteUnused {
		if objects, err = r.unused(ctx, action.Side, objects); err != nil || len(objects) == 0 {
			return err
		}
	}
	if r.goal == plan.ToStage && r.Attempt.IsStanding() {
		return r.dropStaged(ctx, action, objects)
	}
	return cmp.Or(r.deleteFound(ctx, action, objects, r.confirmation(action.Side, objects)), errReadAgain)
}

func (r *run) deleteFound(ctx context.Context, action plan.Action, objects []snapshot.Found, confirm func(context.Context) (map[object.Key]error, error)) error {
	options := deletion.Options{Confirm: confirm}
	candidates, surveyed := make([]deletion.Candidate, len(objects)), r.reading.surveyed
	for i, one := range objects {
		var cluster object.Key
		if one.Entry.IsMember() {
			cluster = one.Entry.Cluster
		}
		if action.Side == plan.Source {
			candidates[i] = r.original(one, cluster)
		} else {
			candidates[i] = deletion.NewCandidate(one.Object, r.Attempt.Relocation().Key(cluster), r.Attempt.Record.Mover(), r.Attempt.Selection.Profiles)
			candidates[i].Exact = action.Verb == plan.DeleteUnused
		}
	}
	if s := r.reading.snapshot; action.Side == plan.Source {
		surveyed = s.Survey
		options.Abandons = func(o *object.Object) bool { return s.Scope.Abandon.Has(o.Kind.GroupKind()) }
		s.DropCopies()
	} else {
		// Kubernetes' own controllers know no pause: the ReplicaSets of a copied Deployment must go with it.
		options.Abandons = func(o *object.Object) bool {
			return !r.Endpoints.Target.Kinds[o.Kind.GroupKind()].Custom && !o.Key().IsData()
		}
	}
	r.catchUps = 0
	for cluster, err := range r.Deleter.Delete(ctx, r.side(action), surveyed, candidates, options) {
		switch {
		case errors.Is(err, deletion.ErrChanged):
			r.lastChange = err
		case action.Side == plan.Target:
			return err
		default:
			r.failed[cluster] = err
		}
	}
	return nil
}

func (r *run) original(one snapshot.Found, cluster object.Key) deletion.Candidate {
	r.late.Verified(one.Meta.UID)
	copies := r.reading.snapshot.Transfer
	candidate, item := deletion.NewCandidate(one.Object, cluster, r.Attempt.Mover(), r.Attempt.Selection.Profiles), copies.Items[one.Key()]
	candidate.WithStatus = item.Status == transfer.KeepStatus || (item.Status == transfer.CarryStatus && one.Entry.IsMember() && !copies.HasRestlessFields(item))
	return candidate
}

// unused returns those of the objects that nothing on their side needs.
func (r *run) unused(ctx context.Context, side plan.Side, objects []snapshot.Found) (_ []snapshot.Found, err error) {
	common, claimed, unused := sets.New[object.Key](), sets.New[object.Key](), sets.New[object.Key]()
	for _, one := range objects {
		isRelied := side == plan.Target && one.Entry.OfNamespace && r.hasNewCluster(one.Meta.Namespace, one.Meta.CreationTimestamp.Time)
		if side == plan.Target && (isRelied || r.Attempt.Record.Mover().OtherHolder(one.Object) != "") {
			claimed.Insert(one.Key())
		} else if !r.protected.Has(one.Key()) {
			common.Insert(one.Key())
		}
	}
	if s := r.reading.snapshot; side == plan.Source {
		err = s.Survey.Until(ctx, func() (unseen selection.Unseen) {
			unused, unseen = selection.Unneeded(s.Survey.Inventory, s.Scope, common)
			return unseen
		})
	} else {
		staged := sets.New[object.Key]()
		for key, o := range r.reading.surveyed.Objects {
			if r.goal <= plan.ToPause && key.Is(object.Cluster) && r.Attempt.Mover().Holds(o) {
				staged.Insert(key)
			}
		}
		err = r.reading.surveyed.Until(ctx, func() (unseen selection.Unseen) {
			unused, unseen = selection.Unused(r.reading.surveyed.Inventory, r.Attempt.Selection.Profiles, common, claimed, staged)
			return unseen
		})
	}
	return slices.DeleteFunc(objects, func(one snapshot.Found) bool { return !unused.Has(one.Key()) }), err
}

// confirmation returns the last look at the other side, once the objects are marked. Whatever their units had there when the
// deletion was decided must still be there. Otherwise the unit waits for another round, and so for another decision.
func (r *run) confirmation(side plan.Side, objects []snapshot.Found) func(context.Context) (map[object.Key]error, error) {
	a, units := r.Attempt, sets.New[object.Key]()
	for _, one := range objects {
		units.Insert(one.Entry.Units()[0])
	}
	other, read, place := r.Endpoints.Source, r.reading.sides.Originals, selection.Relocation{}
	if side == plan.Source {
		other, read, place = r.Endpoints.Target, r.reading.snapshot.Copies, a.Relocation()
	}
	reliedOn, unitsOf := map[object.Key]types.UID{}, map[object.Key][]object.Key{}
	for _, p := range r.reading.Pairs {
		if o := read[p.Key]; snapshot.Stands(a, o) && units.HasAny(p.Units()...) {
			reliedOn[place.Key(p.Key)], unitsOf[place.Key(p.Key)] = o.Meta.UID, p.Units()
		}
	}
	return func(ctx context.Context) (map[object.Key]error, error) {
		if side == plan.Source {
			if err := r.findProtected(ctx, objects); err != nil {
				return nil, err
			}
		}
		if len(reliedOn) == 0 {
			return nil, nil
		}
		now, err := other.Find(ctx, object.SortedKeys(reliedOn))
		if err == nil && side == plan.Source {
			err = r.late.RequireWatches()
		}
		byUnit, byObject := map[object.Key]error{}, map[object.Key]error{}
		for key, uid := range reliedOn {
			for _, unit := range unitsOf[key] {
				if !snapshot.Stands(a, now[key]) || now[key].Meta.UID != uid {
					byUnit[unit] = fmt.Errorf("%s on the %s: %w", key, other.Side, deletion.ErrChanged)
				}
			}
		}
		for _, one := range objects {
			byObject[one.Key()] = byUnit[one.Entry.Units()[0]]
		}
		return byObject, err
	}
}

// findProtected asks whether the shared originals may be deleted. Whether one leaves with this move is known only now.
func (r *run) findProtected(ctx context.Context, objects []snapshot.Found) error {
	shared := slices.DeleteFunc(slices.Clone(objects), func(one snapshot.Found) bool { return one.Entry.Fate != object.Shared })
	var mutex sync.Mutex
	return kube.Each(ctx, r.Endpoints.Source.Concurrency, shared, func(ctx context.Context, one snapshot.Found) error {
		denial, err := rules.DeniesDeleting(ctx, r.Endpoints.Source, one.Key())
		if denial == nil {
			return err
		}
		r.Out.Warn(fmt.Sprintf("%s was copied, and also stays on the source, which does not let it go: %v", one.Key(), denial))
		mutex.Lock()
		defer mutex.Unlock()
		r.protected.Insert(one.Key())
		return deletion.ErrChanged
	})
}
