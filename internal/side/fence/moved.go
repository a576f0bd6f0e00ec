package fence

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// The moved Clusters of a namespace are in the ConfigMap moved-NAMESPACE, each under its name as "MOVE SERVER".
const (
	listPrefix               = "moved-"
	componentLabel           = "app.kubernetes.io/component"
	listComponent            = "moved-clusters"
	formatAnnotation, format = object.Manager + "/format", "1"
)

// Moved is a Cluster that may not be created again.
type Moved struct {
	Cluster      object.Key
	Move, Server string
}

// Add lists Clusters as moved. Without the policy that reads the list, it does nothing.
func (f Fence) Add(ctx context.Context, side *kube.Cluster, clusters []object.Key, move, server string) error {
	return f.write(ctx, side, clusters, new(move+" "+server))
}

// Remove takes Clusters off the list.
func (f Fence) Remove(ctx context.Context, side *kube.Cluster, clusters []object.Key) error {
	return f.write(ctx, side, clusters, nil)
}

func (f Fence) write(ctx context.Context, side *kube.Cluster, clusters []object.Key, value *string) error {
	if f.Namespace == "" {
		return nil
	}
	changes := map[object.Key]map[string]*string{}
	for _, cluster := range clusters {
		list := object.KeyOf(object.ConfigMap, f.Namespace, listPrefix+cluster.Namespace)
		if changes[list] == nil {
			changes[list] = map[string]*string{}
		}
		changes[list][cluster.Name] = value
	}
	return kube.Each(ctx, side.Concurrency, object.SortedKeys(changes), func(ctx context.Context, list object.Key) error {
		// A patch of single keys needs no condition, so batches that run side by side do not conflict.
		patch, _ := json.Marshal(map[string]map[string]*string{"data": changes[list]}) // Strings always encode.
		_, err := side.MergePatch(ctx, list, patch, kube.Write{Manager: object.Manager})
		if !errors.Is(err, kube.ErrGone) {
			return err
		} else if value == nil {
			return nil
		}
		if err := create(ctx, side, list); err != nil {
			return err
		}
		_, err = side.MergePatch(ctx, list, patch, kube.Write{Manager: object.Manager})
		return err
	})
}

func create(ctx context.Context, side *kube.Cluster, list object.Key) error {
	if err := side.EnsureNamespace(ctx, metav1.ObjectMeta{Name: list.Namespace}); err != nil {
		return err
	}
	empty, err := object.From(object.ConfigMap.WithVersion("v1"), corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Namespace: list.Namespace, Name: list.Name, Annotations: map[string]string{formatAnnotation: format},
		Labels: map[string]string{"app.kubernetes.io/managed-by": object.Manager, componentLabel: listComponent},
	}})
	if err == nil {
		_, err = side.Create(ctx, empty, kube.Write{Manager: object.Manager})
	}
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// List returns the moved Clusters, in order.
func (f Fence) List(ctx context.Context, side *kube.Cluster) (all []Moved, _ error) {
	listing, err := side.List(ctx, object.ConfigMap, f.Namespace, componentLabel+"="+listComponent)
	for _, list := range listing.Objects {
		moved, err := movedIn(list)
		if err != nil {
			return nil, err
		}
		all = append(all, moved...)
	}
	return all, err
}

func movedIn(list *object.Object) (moved []Moved, _ error) {
	if written := list.Meta.Annotations[formatAnnotation]; written != format {
		return nil, fault.Fail("%s has the format %q, and this pivot reads %s; use the release that wrote it", list.Key(), written, format)
	}
	data, _ := object.Field[map[string]any](list, "data")
	for _, name := range slices.Sorted(maps.Keys(data)) {
		move, server, _ := strings.Cut(list.Text("data", name), " ")
		moved = append(moved, Moved{Cluster: object.KeyOf(object.Cluster, strings.TrimPrefix(list.Meta.Name, listPrefix), name), Move: move, Server: server})
	}
	return moved, nil
}
