package snapshot

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
)

// ClassUpdate is how a class-based Cluster will differ on the target.
type ClassUpdate struct {
	// Update's NewClass is nil if neither side has it, and its OldClass if the source does not.
	class.Update
	// OnTarget says that NewClass is the target's own, and not one that the move brings.
	OnTarget bool
	Defaults []string
	// Err is why the conversion failed for this Cluster.
	Err error
}

// changeClasses gives the desired Clusters the class and the variables that they will have on the target.
func (r *Reader) changeClasses(ctx context.Context, a *attempt.Attempt, s *Snapshot) (err error) {
	if s.ClassChange, err = r.Request.ClassChange(a.Selection); err != nil {
		return err
	}
	s.Classes = map[object.Key]*ClassUpdate{}
	wanted, brought := sets.New[object.Key](), map[object.Key]*object.Object{}
	for key, item := range s.Transfer.Items {
		original := s.Plan.Items[key].Object
		if key.Is(object.ClusterClass) {
			brought[item.Desired.Key()] = item.Desired
		} else if !original.Class().IsZero() {
			update := &ClassUpdate{Update: class.Update{Old: original, OldClass: s.Survey.Objects[original.Class()]}}
			update.New, update.Err = s.ClassChange.Apply(item.Desired)
			s.Classes[key] = update
			wanted.Insert(update.New.Class())
		}
	}
	theirs, err := r.Endpoints.Target.GetAll(ctx, wanted.UnsortedList())
	if err != nil {
		return err
	}
	for key, update := range s.Classes {
		update.NewClass = theirs[update.New.Class()]
		update.OnTarget = update.NewClass != nil && !a.Mover().Marked(update.NewClass) && !isStagedCopy(a, update.NewClass)
		if !update.OnTarget {
			update.NewClass = brought[update.New.Class()]
		}
		if update.NewClass != nil && update.Err == nil && (s.ClassChange.Concerns(update.Old) || update.OldClass == nil ||
			!reflect.DeepEqual(update.OldClass.Body["spec"], update.NewClass.Body["spec"])) {
			update.New, update.Defaults = class.Default(update.New, update.NewClass)
		}
		s.Transfer.Items[key].Desired = update.New
	}
	return nil
}

// isStagedCopy reports whether a class on the target is about to be made equal to its original, whatever it says now.
func isStagedCopy(a *attempt.Attempt, class *object.Object) bool {
	return a.Record.IsOpen() && a.Record.Staged && a.Mover().HoldsAsCreated(class)
}
