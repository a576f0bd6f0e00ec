package gitops

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// requestedAt is echoed in status when a run ends. Runs never overlap, so an echo shows that every earlier one is over.
const requestedAt = "reconcile.fluxcd.io/requestedAt"

var fluxKinds = []schema.GroupKind{Kustomization, HelmRelease, ResourceSet}

func isFlux(key object.Key) bool { return slices.Contains(fluxKinds, key.GroupKind()) }

// appliedBy returns the tool of a kind that an object's labels name. Its name is empty if they name none.
func appliedBy(kind schema.GroupKind, o *object.Object) object.Key {
	prefix := kind.Group
	if kind == ResourceSet {
		prefix = "resourceset." + prefix
	}
	return object.KeyOf(kind, o.Meta.Labels[prefix+"/namespace"], o.Meta.Labels[prefix+"/name"])
}

// inventoryOf returns what the last run has applied. An ID is NAMESPACE_NAME_GROUP_KIND.
func inventoryOf(flux *object.Object) (keys []object.Key) {
	for _, entry := range flux.Elements("status", "inventory", "entries") {
		if parts := strings.Split(entry.Text("id"), "_"); len(parts) == 4 {
			keys = append(keys, object.Key{Namespace: parts[0], Name: parts[1], Group: parts[2], Kind: parts[3]})
		}
	}
	return keys
}

// requestFor is the request that pivot makes of a generation, so that the echo is known to have come after the suspension.
func requestFor(generation int64) string { return fmt.Sprint(object.Manager, "-", generation) }

// isOwnRequest reports whether the last request came with or after the suspension. A ResourceSet's raises no generation,
// so it is asked only in the write that suspends it.
func isOwnRequest(flux *object.Object) bool {
	request := flux.Meta.Annotations[requestedAt]
	if flux.Is(ResourceSet) {
		return strings.HasPrefix(request, object.Manager) && SuspendedByPivot(flux)
	}
	return request == requestFor(flux.Meta.Generation)
}

func fluxState(flux *object.Object) (State, string) {
	request, echo := flux.Meta.Annotations[requestedAt], flux.Text("status", "lastHandledReconcileAt")
	reconciling := flux.Condition("Reconciling")
	switch {
	case !isSuspended(flux):
		return Running, "it is not suspended"
	case request == echo && isOwnRequest(flux):
		return Stopped, ""
	case reconciling.True && reconciling.Reason != "ProgressingWithRetry":
		return Busy, "a run is under way"
	case request != "" && request != echo:
		return Silent, "its controller has not answered the last request for a run"
	}
	return Stopped, ""
}

// optsOut reports whether an object is marked so that kustomize-controller does not change it.
func optsOut(o *object.Object) bool {
	return says(o, Kustomization.Group+"/reconcile", "disabled") || says(o, Kustomization.Group+"/ssa", "Ignore")
}

// says reports whether an annotation or a label has a value, as Flux compares them.
func says(o *object.Object, name, value string) bool {
	return strings.EqualFold(o.Meta.Annotations[name], value) || strings.EqualFold(o.Meta.Labels[name], value)
}
