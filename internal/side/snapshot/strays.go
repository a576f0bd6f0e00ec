package snapshot

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// Strays returns, for each Cluster whose copy has never been live, the members that it has on the target and never had on the source.
// copies are the target's objects by their keys on the source, and need hold only the Clusters.
func (r *Reader) Strays(ctx context.Context, a *attempt.Attempt, copies map[object.Key]*object.Object) (map[object.Key][]object.Key, error) {
	relocation, sleeping := a.Relocation(), map[object.Key]object.Key{}
	for _, entry := range a.Clusters() {
		if current := copies[entry.Key]; current != nil && a.Created(entry, current) && !wasLive(a, entry, current) && !a.Record.Taken {
			sleeping[current.Key()] = entry.Key
		}
	}
	if len(sleeping) == 0 {
		return nil, nil
	}
	known, clusterOf, kinds := sets.New[object.Key](), map[types.UID]object.Key{}, sets.New(object.Machine, object.MachineSet)
	for key, entry := range a.Record.Entries {
		known.Insert(relocation.Key(key))
		if _, sleeps := sleeping[relocation.Key(entry.Cluster)]; sleeps && entry.IsMember() {
			clusterOf[entry.CopyUID] = entry.Cluster
			// The target's own add-ons may select the Cluster, and a template does nothing.
			if profile.IsClusterAPIs(key.Group) && key.Group != object.AddonsGroup && !key.IsInert() && !key.Is(object.Cluster) {
				kinds.Insert(key.GroupKind())
			}
		}
	}
	listed, err := r.listMembers(ctx, kinds, object.SortedKeys(sleeping))
	scope, _ := a.Scope(r.Source.Kinds()) // An option that no longer resolves excludes nothing.
	strays := map[object.Key][]object.Key{}
	for _, o := range listed {
		cluster := sleeping[object.KeyOf(object.Cluster, o.Meta.Namespace, o.ClusterName())]
		for _, owner := range o.Meta.OwnerReferences {
			if cluster.IsZero() {
				cluster = clusterOf[owner.UID]
			}
		}
		onSource := object.KeyOf(o.Kind.GroupKind(), cluster.Namespace, o.Meta.Name)
		if !cluster.IsZero() && !known.Has(o.Key()) && !a.Mover().Created(o) && !scope.Excludes(onSource) && !scope.Abandon.Has(onSource.GroupKind()) {
			strays[cluster] = append(strays[cluster], o.Key())
		}
	}
	for _, keys := range strays {
		slices.SortFunc(keys, object.Key.Compare)
	}
	return strays, err
}

// listMembers lists every Machine of the Clusters' namespaces, and of other kinds what has their label.
func (r *Reader) listMembers(ctx context.Context, kinds sets.Set[schema.GroupKind], clusters []object.Key) ([]*object.Object, error) {
	const maxNamesInSelector = 50
	target, names := r.Endpoints.Target, map[string][]string{}
	for _, cluster := range clusters {
		names[cluster.Namespace] = append(names[cluster.Namespace], cluster.Name)
	}
	var places []kube.Place
	for namespace := range names {
		for kind := range kinds {
			if target.Serves(kind) {
				places = append(places, kube.Place{Kind: kind, Namespace: namespace})
			}
		}
	}
	return kube.Collect(ctx, target.Concurrency, places, func(ctx context.Context, place kube.Place) ([]*object.Object, error) {
		selector, wanted := "", names[place.Namespace]
		areValues := !slices.ContainsFunc(wanted, func(name string) bool { return len(validation.IsValidLabelValue(name)) > 0 })
		if place.Kind != object.Machine && len(wanted) <= maxNamesInSelector && areValues {
			selector = clusterv1.ClusterNameLabel + " in (" + strings.Join(wanted, ",") + ")"
		}
		return target.ListCached(ctx, place.Kind, place.Namespace, selector)
	})
}
