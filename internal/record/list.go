package record

import (
	"context"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Head is a record without its entries, or the reason why it cannot be read.
type Head struct {
	*Record
	Mirror bool
	Err    error
}

// List returns the heads of a cluster's records and mirrors.
func List(ctx context.Context, cluster *kube.Cluster, namespace string) ([]Head, error) {
	selector := fmt.Sprintf("%s=%s,%s in (%s,%s)", managedByLabel, object.Manager, componentLabel, recordComponent, mirrorComponent)
	listing, err := cluster.List(ctx, object.ConfigMap, namespace, selector)
	var heads []Head
	for _, stored := range listing.Objects {
		head := Head{Mirror: stored.Meta.Labels[componentLabel] == mirrorComponent}
		if head.Record, head.Err = decodeHead(stored.Text("data", headKey)); head.Err != nil {
			head.Err = unreadable(cluster, stored.Meta, head.Err)
		}
		heads = append(heads, head)
	}
	return heads, err
}
