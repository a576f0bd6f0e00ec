package rules

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// lifecycleHooks are those that Cluster API calls for a class-based Cluster once it has been created.
var lifecycleHooks = []string{
	"BeforeClusterUpgrade", "BeforeControlPlaneUpgrade", "AfterControlPlaneUpgrade", "BeforeWorkersUpgrade", "AfterWorkersUpgrade",
	"AfterClusterUpgrade", "BeforeClusterDelete",
}

// registry is what decides which extensions a side calls.
type registry struct {
	configs []*object.Object
	// namespaces has the labels of the Clusters' namespaces on that side, by their names on the source.
	namespaces map[string]labels.Set
}

// hooks refuses a Cluster for which the source has a lifecycle or in-place-update extension, and the target has none.
// Nothing names such an extension, and Cluster API takes a hook without a handler for passed: the target would start
// an upgrade that the source holds back, or replace Machines that the source updates in place.
func (s Servers) hooks(ctx context.Context, in Input) (Result, error) {
	ours, theirs, err := s.readRegistries(ctx, in)
	if fault.IsForbidden(err) { // A denied list is left to the rule about permissions.
		return Result{}, nil
	} else if err != nil {
		return Result{}, err
	}
	return judgeHooks(in, ours, theirs)
}

func (s Servers) readRegistries(ctx context.Context, in Input) (ours, theirs registry, err error) {
	if ours.configs, err = listExtensions(ctx, s.Endpoints.Source); err != nil || len(ours.configs) == 0 {
		return ours, theirs, err
	}
	if theirs.configs, err = listExtensions(ctx, s.Endpoints.Target); err != nil {
		return ours, theirs, err
	}
	ours.namespaces, theirs.namespaces = map[string]labels.Set{}, map[string]labels.Set{}
	pairs, err := s.pairNamespaces(ctx, in, func(string) bool { return true })
	for _, pair := range pairs {
		name := pair.original.Meta.Name
		ours.namespaces[name], theirs.namespaces[name] = labelsOf(pair.original), labelsOf(pair.arrival)
	}
	return ours, theirs, err
}

// labelsOf includes the label that a server gives every namespace.
func labelsOf(namespace *object.Object) labels.Set {
	return labels.Merge(namespace.Meta.Labels, labels.Set{corev1.LabelMetadataName: namespace.Meta.Name})
}

// listExtensions asks a side, which is nil in a restore.
func listExtensions(ctx context.Context, side *kube.Cluster) ([]*object.Object, error) {
	if side == nil || !side.Serves(extensionConfig) {
		return nil, nil
	}
	listing, err := side.List(ctx, extensionConfig, "", "")
	return listing.Objects, err
}

func judgeHooks(in Input, ours, theirs registry) (result Result, _ error) {
	for key, item := range in.Transfer.Items {
		if key.Is(extensionConfig) && item.Ownership <= transfer.Ours {
			theirs.configs = append(theirs.configs, in.Plan.Items[key].Object)
		}
	}
	called := calledHooks(in)
	for _, cluster := range object.SortedKeys(called) {
		here, err := ours.handlers(cluster.Namespace)
		if err != nil {
			return result, err
		}
		there, err := theirs.handlers(cluster.Namespace)
		if err != nil {
			return result, err
		}
		lacking := called[cluster]
		for _, answered := range there {
			lacking.Delete(answered...)
		}
		for _, name := range slices.Sorted(maps.Keys(here)) {
			if lost := lacking.Intersection(sets.New(here[name]...)); lost.Len() > 0 {
				result.refuse(fault.Problem{
					Rule: "extension-hook", Object: cluster.String(),
					Cause: fmt.Sprintf("on the source, ExtensionConfig %s answers %s for it, and on the target no extension would", name, strings.Join(sets.List(lost), ", ")),
					Remedy: fmt.Sprintf("install that extension on the target for the namespace %s, and wait until its status lists the handlers; "+
						"if the Cluster does not need it, take its namespace out of the namespaceSelector on the source", in.relocation().Key(cluster).Namespace),
				})
			}
		}
	}
	return result, nil
}

// handlers returns the hooks that each extension answers for a namespace.
func (r registry) handlers(namespace string) (map[string][]string, error) {
	answered := map[string][]string{}
	for _, found := range r.configs {
		var config runtimev1.ExtensionConfig // The selector and the handlers are the same in every version.
		if err := found.Into(&config); err != nil {
			return nil, fmt.Errorf("read %s: %w", found.Key(), err)
		}
		// Cluster API's webhook takes no selector for all namespaces, and its controller registers nothing under an invalid one.
		selector, err := metav1.LabelSelectorAsSelector(config.Spec.NamespaceSelector)
		if found.Terminating() || err != nil || (config.Spec.NamespaceSelector != nil && !selector.Matches(r.namespaces[namespace])) {
			continue
		}
		for _, handler := range config.Status.Handlers {
			answered[found.Meta.Name] = append(answered[found.Meta.Name], handler.RequestHook.Hook)
		}
	}
	return answered, nil
}

// calledHooks returns the hooks that Cluster API may yet call for each selected Cluster, or for its members.
func calledHooks(in Input) map[object.Key]sets.Set[string] {
	called := map[object.Key]sets.Set[string]{}
	for _, cluster := range in.Clusters() {
		called[cluster.Key()] = sets.New[string]()
	}
	for key, item := range in.Plan.Items {
		cluster := item.Cluster
		if key.Is(object.Cluster) {
			cluster = key
		}
		ahead, isSelected := called[cluster]
		if !isSelected {
			continue
		}
		ahead.Insert(strings.Split(item.Meta.Annotations[runtimev1.PendingHooksAnnotation], ",")...)
		_, isControlPlane := item.Meta.Labels[clusterv1.MachineControlPlaneLabel]
		switch {
		case key.Is(object.Cluster) && !item.Class().IsZero():
			ahead.Insert(lifecycleHooks...)
			if !item.Has("spec", "infrastructureRef") && !item.Has("spec", "controlPlaneRef") {
				ahead.Insert("BeforeClusterCreate", "AfterControlPlaneInitialized")
			}
		case key.Is(object.MachineDeployment):
			ahead.Insert("CanUpdateMachineSet", "UpdateMachine")
		case key.Is(object.Machine) && isControlPlane:
			ahead.Insert("CanUpdateMachine", "UpdateMachine")
		}
	}
	return called
}
