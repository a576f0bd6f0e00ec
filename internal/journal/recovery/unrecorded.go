package recovery

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// Unrecorded is an attempt that holds Clusters or classes on a side, and has no open record or mirror there.
type Unrecorded struct {
	Mover object.Mover
	Held  []*object.Object
}

// FindUnrecorded returns a side's unrecorded attempts among the moves that pass the test. side may be nil.
func FindUnrecorded(ctx context.Context, side *kube.Cluster, recordNamespace string, concerns func(move string) bool) ([]Unrecorded, error) {
	if side == nil {
		return nil, nil
	}
	return findUnrecorded(ctx, side, recordNamespace, concerns, false)
}

func findUnrecorded(ctx context.Context, side *kube.Cluster, recordNamespace string, concerns func(move string) bool, confirming bool) ([]Unrecorded, error) {
	listClasses := kube.Ahead(func() ([]*object.Object, error) { return listEverywhere(ctx, side, object.ClusterClass) })
	clusters, err := listEverywhere(ctx, side, object.Cluster)
	classes, classesErr := listClasses()
	var attempts []Unrecorded
	for _, o := range slices.Concat(clusters, classes) {
		for _, holder := range object.Holders(o) {
			at := slices.IndexFunc(attempts, func(known Unrecorded) bool { return known.Mover.Holder() == holder.Holder() })
			if at >= 0 {
				attempts[at].Held = append(attempts[at].Held, o)
			} else if concerns(holder.Move) {
				attempts = append(attempts, Unrecorded{Mover: holder, Held: []*object.Object{o}})
			}
		}
	}
	if err = cmp.Or(err, classesErr); err != nil || len(attempts) == 0 {
		return nil, err
	}
	// The record may be in another record namespace, or be that of a move the other way.
	records, err := store.List(ctx, side, "")
	if fault.IsForbidden(err) {
		records, err = store.List(ctx, side, recordNamespace)
	}
	attempts = slices.DeleteFunc(attempts, func(attempt Unrecorded) bool {
		return slices.ContainsFunc(records, func(listed store.Listed) bool {
			return listed.Err == nil && listed.Name == attempt.Mover.Move && listed.Phase != plan.Done &&
				(listed.Attempt == attempt.Mover.Attempt || slices.Contains(listed.Earlier, attempt.Mover.Attempt))
		})
	})
	if len(attempts) == 0 || err != nil || confirming {
		return attempts, err
	}
	// A move that has finished between the two readings looks the same.
	return findUnrecorded(ctx, side, recordNamespace, concerns, true)
}

// listEverywhere leaves a denial to the rule on permissions.
func listEverywhere(ctx context.Context, side *kube.Cluster, kind schema.GroupKind) ([]*object.Object, error) {
	if !side.Serves(kind) {
		return nil, nil
	}
	listing, err := side.ListMetadata(ctx, kind, "")
	if fault.IsForbidden(err) {
		return nil, nil
	}
	return listing.Objects, err
}

// Clusters returns the held Clusters.
func (u Unrecorded) Clusters() []*object.Object {
	return slices.DeleteFunc(slices.Clone(u.Held), func(o *object.Object) bool { return !o.Is(object.Cluster) })
}

// Selection returns the narrowest selection that has the held Clusters.
func (u Unrecorded) Selection() record.Selection {
	var held record.Selection
	objects, namespaces := u.Clusters(), sets.New[string]()
	for _, cluster := range objects {
		held.Clusters = append(held.Clusters, cluster.Key().Path())
	}
	if len(objects) == 0 {
		objects = u.Held
	}
	for _, o := range objects {
		namespaces.Insert(o.Meta.Namespace)
	}
	if len(namespaces) == 1 {
		held.Namespace = objects[0].Meta.Namespace
	}
	slices.Sort(held.Clusters)
	return held
}

// AreCopies tells a move's copies from the originals of a move the other way, which may have the same name.
func (u Unrecorded) AreCopies() bool {
	return slices.ContainsFunc(u.Held, func(o *object.Object) bool { return u.Mover.Marked(o) || u.Mover.HoldsAsCreated(o) })
}
