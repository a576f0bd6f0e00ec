package main

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const floorCommand = "run-floor"

var (
	fleetKinds = map[string]string{
		"v1":                                      "Secret",
		"cluster.x-k8s.io/v1beta2":                "Cluster Machine MachineSet MachineDeployment MachineHealthCheck",
		"bootstrap.cluster.x-k8s.io/v1beta2":      "KubeadmConfig KubeadmConfigTemplate",
		"controlplane.cluster.x-k8s.io/v1beta2":   "KubeadmControlPlane",
		"infrastructure.cluster.x-k8s.io/v1beta2": "LabCluster LabMachine LabMachineTemplate",
	}
	anyUID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// floorSide returns the client for a kind on one side.
type floorSide func(schema.GroupVersionKind) dynamic.ResourceInterface

func connect(kubeconfig, namespace string) (floorSide, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	return func(kind schema.GroupVersionKind) dynamic.ResourceInterface {
		resource, _ := meta.UnsafeGuessKindToResource(kind)
		return client.Resource(resource).Namespace(namespace)
	}, err
}

func inParallel[T any](items []T, work func(T) error) error {
	var group errgroup.Group
	group.SetLimit(64)
	for _, item := range items {
		group.Go(func() error { return work(item) })
	}
	return group.Wait()
}

// floor sends only the requests that an exact move needs. It pauses and checks nothing, so it gives a lower bound on the time.
func floor(from, to, namespace string) error {
	ctx := context.Background()
	source, sourceErr := connect(from, namespace)
	target, targetErr := connect(to, namespace)
	if err := errors.Join(sourceErr, targetErr); err != nil {
		return err
	}
	layers, err := listInLayers(ctx, source)
	var uids sync.Map
	for _, layer := range layers {
		err = errors.Join(err, inParallel(layer, func(original *lab.Object) error { return copyExactly(ctx, target, original, &uids) }))
	}
	for _, layer := range slices.Backward(layers) {
		err = errors.Join(err, inParallel(layer, func(original *lab.Object) error {
			client := source(original.GroupVersionKind())
			err := client.Delete(ctx, original.GetName(), metav1.DeleteOptions{})
			if err == nil && len(original.GetFinalizers()) > 0 {
				_, err = client.Patch(ctx, original.GetName(), types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
			}
			return err
		}))
	}
	return err
}

// listInLayers returns the fleet with owners before their dependents. Each of its objects has one owner at most.
func listInLayers(ctx context.Context, source floorSide) ([][]*lab.Object, error) {
	var kinds []schema.GroupVersionKind
	for apiVersion, names := range fleetKinds {
		for _, name := range strings.Fields(names) {
			kinds = append(kinds, schema.FromAPIVersionAndKind(apiVersion, name))
		}
	}
	var mutex sync.Mutex
	dependents := map[types.UID][]*lab.Object{}
	err := inParallel(kinds, func(kind schema.GroupVersionKind) error {
		list, err := source(kind).List(ctx, metav1.ListOptions{})
		mutex.Lock()
		defer mutex.Unlock()
		for i := 0; err == nil && i < len(list.Items); i++ {
			owner := append(list.Items[i].GetOwnerReferences(), metav1.OwnerReference{})[0].UID
			dependents[owner] = append(dependents[owner], &list.Items[i])
		}
		return err
	})
	var layers [][]*lab.Object
	for layer := dependents[""]; len(layer) > 0; {
		layers, layer = append(layers, layer), nil
		for _, owner := range layers[len(layers)-1] {
			layer = append(layer, dependents[owner.GetUID()]...)
		}
	}
	return layers, err
}

func copyExactly(ctx context.Context, target floorSide, original *lab.Object, uids *sync.Map) error {
	encoded, err := original.MarshalJSON()
	want := &lab.Object{}
	if err := errors.Join(err, want.UnmarshalJSON(anyUID.ReplaceAllFunc(encoded, func(uid []byte) []byte {
		stored, _ := uids.Load(types.UID(uid))
		replacement, _ := stored.(types.UID)
		return []byte(replacement)
	}))); err != nil {
		return err
	}
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"managedFields": want.GetManagedFields()}})
	if err != nil {
		return err
	}
	want.SetResourceVersion("")
	want.SetManagedFields(nil)
	client := target(want.GroupVersionKind())
	created, err := client.Create(ctx, want, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	uids.Store(original.GetUID(), created.GetUID())
	if status, has := want.Object["status"]; has {
		created.Object["status"] = status
		if _, err := client.UpdateStatus(ctx, created, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	_, err = client.Patch(ctx, want.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}
