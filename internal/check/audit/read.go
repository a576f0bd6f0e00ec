package audit

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

var deployment = schema.GroupKind{Group: "apps", Kind: "Deployment"}

// Read lists one side once, and then reads what the listing shows to be missing from it.
func Read(ctx context.Context, cluster *kube.Cluster, namespace, recordNamespace string, scope selection.Scope) (*Side, error) {
	side := &Side{Scope: scope, ID: string(cluster.ID)}
	records := kube.Ahead(func() ([]store.Listed, error) { return store.List(ctx, cluster, recordNamespace) })
	surveyed, err := source.Live{Cluster: cluster}.Survey(ctx, source.Query{Namespace: namespace, Scope: scope})
	if err == nil {
		err = surveyed.Until(ctx, func() selection.Unseen {
			side.Inspection = selection.Inspect(surveyed.Inventory, scope)
			return side.Unseen
		})
	}
	if err != nil {
		return nil, fault.RefuseDenial(err)
	}
	if side.Records, err = records(); fault.IsForbidden(err) {
		side.Gaps = append(side.Gaps, "the "+cluster.Side+"'s records were not read: "+err.Error())
		cluster.Warn(side.Gaps[0])
	} else if err != nil {
		return nil, err
	}
	side.HasControllers, err = hasControllers(ctx, cluster, side)
	return side, err
}

func hasControllers(ctx context.Context, cluster *kube.Cluster, side *Side) (bool, error) {
	wasControlled := func(listed store.Listed) bool {
		return listed.Err == nil && slices.ContainsFunc(object.SortedKeys(listed.Entries), func(key object.Key) bool {
			return key.Is(object.Cluster) && listed.Entries[key].Controlled
		})
	}
	if slices.ContainsFunc(side.Clusters, pausing.Controlled) || slices.ContainsFunc(side.Records, wasControlled) {
		return true, nil
	}
	providers, err := cluster.List(ctx, deployment, "", clusterv1.ProviderNameLabel)
	if fault.IsForbidden(err) { // A user of one namespace may not.
		return false, nil
	}
	return len(providers.Objects) > 0, err
}
