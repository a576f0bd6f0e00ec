package endpoint

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// A workload cluster is often out of the operator's reach, and must not hold a restore up for long.
const (
	nodesRetry   = 3 * time.Second
	nodesTimeout = 20 * time.Second
)

// NodesOf lists the Nodes of the workload cluster that a Cluster's kubeconfig Secret leads to. The Secret may be nil.
func (e *Endpoints) NodesOf(ctx context.Context, secret *object.Object) ([]*object.Object, error) {
	if secret == nil {
		return nil, errors.New("it has no kubeconfig Secret")
	}
	data, err := kubeconfigIn(secret)
	parsed, parseErr := kube.ParseKubeconfig(secret.Key().String(), data, "")
	if err != nil || parseErr != nil {
		return nil, errors.New(secret.Key().String() + " has no kubeconfig that works by itself")
	}
	options := e.options("workload cluster")
	options.RetryTimeout, options.AsksUser = nodesRetry, false
	workload, err := kube.New(parsed.Config, options)
	if err != nil {
		return nil, err
	}
	node := schema.GroupKind{Kind: "Node"}
	workload.Kinds[node] = object.Kind{GroupKind: node, Resource: "nodes", Version: "v1"}
	ctx, cancel := context.WithTimeout(ctx, nodesTimeout)
	defer cancel()
	listing, err := workload.List(ctx, node, "", "")
	return listing.Objects, err
}
