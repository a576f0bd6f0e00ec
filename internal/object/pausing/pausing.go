// Package pausing holds objects still, and lets them go again without a trace.
//
// A hold is an entry in the object's managedFields under the attempt's name. It owns the pause: spec.paused on a
// Cluster, an annotation or a field on kinds that ignore their Cluster, or nothing on an object that is only claimed.
// A pause goes when its last owner does, so a user's pause and another move's both survive ours.
//
// The functions here are pure. kube's Amend writes their results to the server.
package pausing

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Held returns the object with the mover's hold on it, and with these pauses. A Cluster always gets its own.
func Held(o *object.Object, mover object.Mover, pauses ...object.Pause) *object.Object {
	held, fields := o.Clone(), fieldpath.NewSet(object.MarkPath)
	if o.Is(object.Cluster) {
		pauses = append(slices.Clip(pauses), object.ClusterPause)
	}
	// The server keeps ten Update entries and merges older ones, so a hold that sets no value is an Apply entry.
	operation := metav1.ManagedFieldsOperationApply
	for _, pause := range pauses {
		switch {
		case pause.IsZero():
		case !pause.IsOn(held):
			fields = fields.Union(traces(held, pause))
			held.Revoke(pause.Path())
			pause.TurnOn(held)
			operation = metav1.ManagedFieldsOperationUpdate
		case isClusters(o, pause):
			fields.Insert(object.PausedPath)
		case len(owners(held, pause.Path())) > 0: // A pause without a field manager is the user's. Owning it would make Lifted remove it.
			fields = fields.Union(traces(held, pause))
		}
	}
	for _, entry := range held.Meta.ManagedFields {
		if entry.Manager == mover.Holder() {
			fields = fields.Difference(object.FieldsOf(entry))
		}
	}
	if !fields.Empty() {
		hold := o.Entry(mover.Holder())
		hold.Operation = operation
		held.Grant(hold, fields)
	}
	return held
}

func isClusters(o *object.Object, pause object.Pause) bool {
	return o.Is(object.Cluster) && pause == object.ClusterPause
}

// MarkForDeletion returns the object marked for deletion: paused in its own right, and known to providers as moving.
func MarkForDeletion(o *object.Object, mover object.Mover, more ...object.Pause) *object.Object {
	return Held(o, mover, append(slices.Clip(more), object.AnnotationPause, object.Pause{Annotation: clusterctlv1.DeleteForMoveAnnotation})...)
}

// IsMarkedForDeletion reports whether this move has marked the object for deletion.
func IsMarkedForDeletion(o *object.Object, mover object.Mover) bool {
	return o.Annotated(clusterctlv1.DeleteForMoveAnnotation) && mover.Holds(o)
}

// IsMarkedByOtherMove reports whether another move has marked the object for deletion.
func IsMarkedByOtherMove(o *object.Object, mover object.Mover) bool {
	return o.Annotated(clusterctlv1.DeleteForMoveAnnotation) &&
		slices.ContainsFunc(owners(o, object.AnnotationPath(clusterctlv1.DeleteForMoveAnnotation)), func(entry metav1.ManagedFieldsEntry) bool {
			return object.IsHold(entry) && !mover.Wrote(entry)
		})
}

// HandedOver returns the object without this move's entries and deletion mark, but still paused.
func HandedOver(o *object.Object, mover object.Mover) *object.Object {
	left := o.Clone()
	if IsMarkedForDeletion(o, mover) {
		delete(left.Meta.Annotations, clusterctlv1.DeleteForMoveAnnotation)
	}
	left.Meta.ManagedFields = slices.DeleteFunc(left.Meta.ManagedFields, mover.Wrote)
	if o.Is(object.Cluster) && o.Paused() && len(owners(o, object.PausedPath)) > 0 && len(owners(left, object.PausedPath)) == 0 {
		left.Grant(left.Entry(object.LeftPaused), fieldpath.NewSet(object.PausedPath))
	}
	return left
}

// IsHeld reports whether Held would change nothing.
func IsHeld(o *object.Object, mover object.Mover, pause object.Pause) bool {
	return (pause.IsZero() || pause.IsOn(o)) && len(object.DiffFieldOwners(Held(o, mover, pause).Meta.ManagedFields, o.Meta.ManagedFields)) == 0
}

// Lifted returns the object without this move's hold.
func Lifted(o *object.Object, mover object.Mover, displaced *object.Displaced) *object.Object {
	return withoutHolds(o, mover.IsHold, displaced)
}

// WithoutMoves returns the object as it would be if no move had touched it.
func WithoutMoves(o *object.Object, displaced *object.Displaced) *object.Object {
	plain := withoutHolds(o, object.IsHold, displaced)
	plain.Meta.ManagedFields = slices.DeleteFunc(plain.Meta.ManagedFields, object.IsMovers)
	return plain
}

func withoutHolds(o *object.Object, lifts func(metav1.ManagedFieldsEntry) bool, displaced *object.Displaced) *object.Object {
	lifted, ours := o.Clone(), fieldpath.NewSet()
	lifted.Meta.ManagedFields = slices.DeleteFunc(lifted.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		if lifts(entry) {
			ours = ours.Union(object.FieldsOf(entry))
		}
		return lifts(entry)
	})
	onlyOurs := func(path fieldpath.Path) bool { return ours.Has(path) && len(owners(lifted, path)) == 0 }
	for _, pause := range pausesIn(ours) {
		switch {
		case !onlyOurs(pause.Path()):
		case isClusters(o, pause):
			giveBack(lifted, displaced)
		default:
			turnOff(lifted, pause, ours, displaced)
		}
	}
	return lifted
}

func giveBack(cluster *object.Object, displaced *object.Displaced) {
	if displaced == nil {
		cluster.SetField(nil, "spec", "paused")
		return
	}
	cluster.SetField(displaced.Paused, "spec", "paused")
	grant(cluster, object.ClusterPause, displaced)
}

func grant(o *object.Object, pause object.Pause, displaced *object.Displaced) {
	for _, owner := range displaced.Owners {
		o.Grant(owner, fieldpath.NewSet(pause.Path()))
	}
}

// Displaces returns the managers, and a Cluster's value, of the pause that a hold would overwrite, for Lifted
// to restore. If the move holds the object already, it returns recorded.
func Displaces(o *object.Object, pause object.Pause, mover object.Mover, recorded *object.Displaced) *object.Displaced {
	if pause.IsZero() || !pause.IsSet(o) {
		return nil
	}
	current := owners(o, pause.Path())
	switch {
	case slices.ContainsFunc(current, mover.IsHold):
		return recorded
	case pause.IsOn(o) && (len(current) > 0 || !isClusters(o, pause)):
		return nil
	}
	for i := range current {
		current[i].FieldsType, current[i].FieldsV1 = "", nil
	}
	return &object.Displaced{Paused: pause.IsOn(o), Owners: current}
}

// DisplacedByHold stands in for a lost record. A hold that is an Apply entry set no value, so spec.paused was true before it.
func DisplacedByHold(cluster *object.Object, mover object.Mover) *object.Displaced {
	current := owners(cluster, object.PausedPath)
	if len(current) == 1 && mover.IsHold(current[0]) && current[0].Operation == metav1.ManagedFieldsOperationApply {
		return &object.Displaced{Paused: true}
	}
	return nil
}

// OtherOwners names the managers, other than moves, that own a Cluster's spec.paused.
func OtherOwners(cluster *object.Object) []string {
	var managers []string
	for _, entry := range owners(cluster, object.PausedPath) {
		if !object.IsMovers(entry) {
			managers = append(managers, entry.Manager)
		}
	}
	return managers
}

func owners(o *object.Object, path fieldpath.Path) []metav1.ManagedFieldsEntry {
	return slices.DeleteFunc(slices.Clone(o.Meta.ManagedFields), func(entry metav1.ManagedFieldsEntry) bool { return !object.Owns(entry, path) })
}
