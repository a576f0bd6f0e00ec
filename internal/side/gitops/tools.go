// Package gitops finds what applies an object from Git, and whether that has stopped.
//
// Read lists a cluster's Flux and Argo CD objects. All else is pure: Track pairs them with a selection, and follows
// each to whatever would start it again. Suspended and Resumed are the edits of --suspend-gitops.
package gitops

import (
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// The kinds that can be looked at.
var (
	Kustomization  = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	HelmRelease    = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	ResourceSet    = schema.GroupKind{Group: "fluxcd.controlplane.io", Kind: "ResourceSet"}
	Application    = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	ApplicationSet = schema.GroupKind{Group: "argoproj.io", Kind: "ApplicationSet"}
)

// Tools are one cluster's Flux and Argo CD objects.
type Tools struct {
	// Objects also has Argo CD's settings.
	Objects map[object.Key]*object.Object
	// Unreadable are the kinds that the cluster serves, and did not list.
	Unreadable sets.Set[schema.GroupKind]

	address                string
	applications, settings []*object.Object
	// listing has, for each object, the tools whose status lists it.
	listing map[object.Key][]*object.Object
}

// NewTools indexes the objects of the cluster at an address.
func NewTools(objects map[object.Key]*object.Object, address string) *Tools {
	t := &Tools{Objects: objects, Unreadable: sets.New[schema.GroupKind](), address: address, listing: map[object.Key][]*object.Object{}}
	for _, key := range object.SortedKeys(objects) {
		var listed []object.Key
		switch o := objects[key]; {
		case isFlux(key) && !o.Has("spec", "kubeConfig"):
			listed = inventoryOf(o)
		case key.Is(Application):
			t.applications = append(t.applications, o)
			if t.isLocal(o) {
				listed = slices.Collect(maps.Keys(resourcesOf(o)))
			}
		case key.Is(object.ConfigMap) && key.Name == settingsName:
			t.settings = append(t.settings, o)
		}
		for _, one := range listed {
			t.listing[one] = append(t.listing[one], objects[key])
		}
	}
	return t
}

// Read lists the tools in all namespaces. A cluster that serves none of their kinds gets no request.
func Read(ctx context.Context, cluster *kube.Cluster) (*Tools, error) {
	kinds := slices.DeleteFunc([]schema.GroupKind{Kustomization, HelmRelease, ResourceSet, Application, ApplicationSet}, func(kind schema.GroupKind) bool {
		return !cluster.Serves(kind)
	})
	if cluster.Serves(Application) {
		kinds = append(kinds, object.ConfigMap)
	}
	var mutex sync.Mutex
	objects, unreadable := map[object.Key]*object.Object{}, sets.New[schema.GroupKind]()
	err := kube.Each(ctx, cluster.Concurrency, kinds, func(ctx context.Context, kind schema.GroupKind) error {
		selector := ""
		if kind == object.ConfigMap {
			selector = settingsSelector
		}
		listing, err := cluster.List(kube.WithoutAwaitingConversion(ctx), kind, "", selector)
		mutex.Lock()
		defer mutex.Unlock()
		if fault.IsForbidden(err) || kube.IsConversionFailure(err) {
			unreadable.Insert(kind)
			return nil
		}
		for _, o := range listing.Objects {
			objects[o.Key()] = o
		}
		return err
	})
	t := NewTools(objects, cluster.Config.Host)
	t.Unreadable = unreadable
	return t, err
}

// Describe names a tool's object as messages do.
func Describe(key object.Key) string {
	if key.Is(ResourceSet) {
		return "Flux Operator's " + key.String()
	} else if isFlux(key) {
		return "Flux's " + key.String()
	}
	return "Argo CD's " + key.Kind + " " + key.Name
}
