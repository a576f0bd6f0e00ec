package pausing

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Controlled reports whether the object shows that a controller looks after it and will acknowledge a pause.
func Controlled(o *object.Object) bool { return o.Condition(clusterv1.PausedCondition).Present }

// Blocked says why an object's provider is not ready for the move, or "" if it is.
func Blocked(o *object.Object) string {
	if o.Annotated(clusterctlv1.BlockMoveAnnotation) {
		return "its provider still has the block-move annotation on it"
	}
	return ""
}

// Unacknowledged says why a paused object may still be written by its controller, or "" if it will not.
func Unacknowledged(o *object.Object) string {
	paused, topology := o.Condition(clusterv1.PausedCondition), o.Condition(clusterv1.ClusterTopologyReconciledCondition)
	switch {
	case Blocked(o) != "":
		return Blocked(o)
	case !paused.Present:
		return ""
	case !paused.True || !paused.Current:
		return "its controller has not acknowledged the pause"
	case o.Has("spec", "topology") && topology.Present && topology.Reason != clusterv1.ClusterTopologyReconcilePausedReason:
		return "the topology controller has not acknowledged the pause"
	}
	return ""
}

// Stopped reports whether a paused object's controller is known to leave it alone, even when it is deleted:
// it is one of Cluster API's own, or has acknowledged the pause.
func Stopped(o *object.Object) bool {
	return o.Kind.Group == object.Cluster.Group || o.Is(object.ResourceSet) || o.Condition(clusterv1.PausedCondition).True
}

// WasUnpaused reports whether a Cluster that a move created paused is unpaused, or shows that it has been.
func WasUnpaused(cluster *object.Object) bool {
	current := owners(cluster, object.PausedPath)
	// The server gives a field to whoever changes it, so a pause that no move owns was lifted and set again.
	isOfMove := func(entry metav1.ManagedFieldsEntry) bool {
		return object.IsMovers(entry) || entry.Manager == object.LeftPaused
	}
	return !cluster.Paused() || (len(current) > 0 && !slices.ContainsFunc(current, isOfMove))
}

// MayOutlast returns the finalizers that may be on the object at its DELETE, because their controller is known to be stopped.
// A paused controller may put a finalizer back, but not on an object that is being deleted. Any other finalizer is removed
// first: a pause does not stop a third party, and the server fails a conditional DELETE over the garbage collector's.
func MayOutlast(current *object.Object, isStopped bool) []string {
	return slices.DeleteFunc(slices.Clone(current.Meta.Finalizers), func(finalizer string) bool {
		return !isStopped || !current.IsOwnFinalizer(finalizer)
	})
}
