package endpoint

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

const kubeconfigField = "value"

// Workload is the way to a target that --to-cluster names: the kubeconfig Secret of a Cluster on the source.
type Workload struct {
	Endpoints       *Endpoints
	Attempt         *attempt.Attempt
	Adviser         *advice.Adviser
	RecordNamespace string
}

// Cluster returns the Cluster that --to-cluster names.
func (w *Workload) Cluster() object.Key {
	namespace, name, _ := strings.Cut(w.Attempt.Selection.ToCluster, "/")
	return object.KeyOf(object.Cluster, namespace, name)
}

func (w *Workload) credentialKey() object.Key {
	return object.KeyOf(object.Secret, w.RecordNamespace, "target-"+cmp.Or(w.Attempt.Move, w.Endpoints.Request.MoveName()))
}

// TargetConfig returns the target's kubeconfig: the one that was given, or else the workload cluster's.
func (w *Workload) TargetConfig(ctx context.Context) (*rest.Config, error) {
	if given := w.Endpoints.targetConfig.Config; given != nil {
		return given, nil
	}
	if w.Attempt.Selection.ToCluster == "" || w.Endpoints.Source == nil {
		return nil, fault.Usage("no target is given; name it with --to-kubeconfig, --to-kubeconfig-secret, --to-in-cluster or --to-cluster")
	}
	kubeconfig, err := w.Kubeconfig(ctx)
	if err != nil {
		return nil, err
	}
	parsed, err := kube.ParseKubeconfig("the Secret of Cluster "+w.Attempt.Selection.ToCluster, kubeconfig, "")
	return parsed.Config, err
}

// Kubeconfig reads the Cluster's kubeconfig, or the copy that the move has kept.
func (w *Workload) Kubeconfig(ctx context.Context) ([]byte, error) {
	cluster := w.Cluster()
	places := []object.Key{object.KeyOf(object.Secret, cluster.Namespace, cluster.Name+"-kubeconfig"), w.credentialKey()}
	if w.Attempt.Committed() {
		slices.Reverse(places)
	}
	for _, place := range places {
		found, err := w.Endpoints.Source.Get(ctx, place)
		if err != nil {
			return nil, err
		}
		if found != nil {
			return kubeconfigIn(found)
		}
	}
	return nil, fault.Usage("--to-cluster: the source has no Secret %s-kubeconfig; check the name, or wait for the Cluster with `%s`",
		cluster.Path(), w.Adviser.Command("await-cluster"))
}

// KeepCredential copies the kubeconfig to beside the record, because release deletes the original.
func (w *Workload) KeepCredential(ctx context.Context) error {
	if w.Attempt.Selection.ToCluster == "" {
		return nil
	}
	kubeconfig, err := w.Kubeconfig(ctx)
	if err != nil {
		return err
	}
	key := w.credentialKey()
	kept, err := object.From(object.Secret.WithVersion("v1"), corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: store.Labels("credential")},
		Data:       map[string][]byte{kubeconfigField: kubeconfig},
	})
	if err != nil {
		return err
	}
	return w.Endpoints.Source.Put(ctx, kept)
}

// DropCredential deletes the kept kubeconfig, if there is one.
func (w *Workload) DropCredential(ctx context.Context) error {
	return w.Endpoints.Source.Drop(ctx, w.credentialKey())
}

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
