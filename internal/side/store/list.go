package store

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// Listed is a record, or the reason why it cannot be read.
type Listed struct {
	*record.Record
	Mirror bool
	Err    error
}

// List returns a cluster's records and mirrors, in one namespace or, given "", in all.
func List(ctx context.Context, cluster *kube.Cluster, namespace string) ([]Listed, error) {
	selector := fmt.Sprintf("%s=%s,%s in (%s,%s)", managedByLabel, object.Manager, componentLabel, recordComponent, mirrorComponent)
	listing, err := cluster.List(ctx, object.ConfigMap, namespace, selector)
	var all []Listed
	for _, found := range listing.Objects {
		one, stored := Listed{Mirror: found.Meta.Labels[componentLabel] == mirrorComponent}, &corev1.ConfigMap{}
		if err := found.Into(stored); err != nil {
			return nil, err
		}
		store := &Store{cluster: cluster, namespace: stored.Namespace, name: stored.Name}
		one.Record, one.Err = store.assemble(ctx, stored)
		if errors.Is(one.Err, errTorn) {
			one.Record, one.Err = store.Load(ctx)
		}
		if fault.Code(one.Err) == fault.CodeTemporary {
			return nil, one.Err
		} else if one.Record != nil || one.Err != nil {
			all = append(all, one)
		}
	}
	return all, err
}

// Departures returns what a cluster's records and mirrors say of Clusters that have left it, or have come to it.
func Departures(ctx context.Context, cluster *kube.Cluster, namespace string) (all []record.Departure, _ error) {
	records, err := List(ctx, cluster, namespace)
	for _, listed := range records {
		all = append(all, listed.Departures()...)
	}
	return all, err
}
