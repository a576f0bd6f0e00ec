package pausing

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Clusterctl is the field manager of clusterctl's writes.
const Clusterctl = "clusterctl"

// exporter owns the pause of a Cluster in a backup. It is no hold, since clusterctl would restore that with the rest.
const exporter = object.Manager + "-backup"

// Exported returns an object, which must have no holds, as a backup stores it, and a Cluster's earlier spec.paused.
// A Cluster is stored paused, so that a restore does not start it before its objects are there.
func Exported(resting *object.Object) (*object.Object, *object.Displaced) {
	if !resting.Is(object.Cluster) {
		return resting, nil
	}
	displaced := Displaces(resting, object.ClusterPause, object.Mover{}, nil)
	if resting.Paused() {
		return resting, displaced
	}
	exported := resting.Clone()
	exported.Revoke(object.PausedPath)
	object.ClusterPause.TurnOn(exported)
	exported.Grant(exported.Entry(exporter), fieldpath.NewSet(object.PausedPath))
	return exported, displaced
}

// Imported returns an object of a backup without the pause that pivot or clusterctl set to take that backup.
// listed says that pivot's manifest lists the object; displaced then comes from that manifest.
func Imported(o *object.Object, listed bool, displaced *object.Displaced) *object.Object {
	imported, annotation := o.Clone(), object.AnnotationPath(clusterv1.PausedAnnotation)
	isTools := func(path fieldpath.Path) bool {
		return !slices.ContainsFunc(owners(o, path), func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager != exporter && (listed || entry.Manager != Clusterctl)
		})
	}
	switch {
	case o.Is(object.Cluster) && o.Paused() && isTools(object.PausedPath):
		imported.Revoke(object.PausedPath)
		giveBack(imported, displaced)
	case o.Is(object.ClusterClass) && !listed && o.Annotated(clusterv1.PausedAnnotation) && isTools(annotation):
		imported.Revoke(annotation)
		delete(imported.Meta.Annotations, clusterv1.PausedAnnotation)
		if len(imported.Meta.Annotations) == 0 {
			imported.Revoke(annotation[:len(annotation)-1])
		}
	}
	return imported
}
