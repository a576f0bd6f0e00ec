//go:build providers

package providers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// readProviderCRDs reads the Lists in the folder that PROVIDER_CRDS names. A relative path starts at the checkout.
func readProviderCRDs(ctx context.Context) ([]*lab.Object, error) {
	dir := os.Getenv("PROVIDER_CRDS")
	if dir == "" {
		return nil, errors.New("PROVIDER_CRDS is not set; give it the folder with the providers' CRDs, as docs/testing.md describes")
	}
	if !filepath.IsAbs(dir) {
		root, err := lab.Root(ctx)
		if err != nil {
			return nil, err
		}
		dir = filepath.Join(root, dir)
	}
	lists, err := lab.ReadManifests(filepath.Join(dir, "*.json"))
	if err != nil {
		return nil, fmt.Errorf("PROVIDER_CRDS: %w", err)
	}
	var crds []*lab.Object
	for _, list := range lists {
		err := list.EachListItem(func(item runtime.Object) error {
			crds = append(crds, item.(*unstructured.Unstructured))
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("PROVIDER_CRDS: each file must be a List of CRDs: %w", err)
		}
	}
	return crds, nil
}

// kind is a kind in its storage version. The lab's own client goes by bare names, which real providers have in common.
type kind struct {
	schema.GroupVersionKind
	plural        string
	clusterScoped bool
	schema        *apiextensionsv1.JSONSchemaProps
}

func (k *kind) client(side *lab.Side, namespace string) dynamic.ResourceInterface {
	return side.Dynamic.Resource(k.GroupVersion().WithResource(k.plural)).Namespace(namespace)
}

type kindTable map[schema.GroupKind]*kind

var dataKinds = kindTable{
	{Kind: "Secret"}:    {GroupVersionKind: schema.GroupVersionKind{Version: "v1", Kind: "Secret"}, plural: "secrets"},
	{Kind: "ConfigMap"}: {GroupVersionKind: schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}, plural: "configmaps"},
}

// with returns the table with the kinds of more CRDs.
func (table kindTable) with(crds []*lab.Object) (kindTable, error) {
	table = maps.Clone(table)
	for _, o := range crds {
		var crd apiextensionsv1.CustomResourceDefinition
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &crd); err != nil {
			return nil, fmt.Errorf("%s: %w", o.GetName(), err)
		}
		for _, version := range crd.Spec.Versions {
			if version.Storage {
				name := schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
				table[name] = &kind{name.WithVersion(version.Name), crd.Spec.Names.Plural, crd.Spec.Scope == apiextensionsv1.ClusterScoped, version.Schema.OpenAPIV3Schema}
			}
		}
	}
	return table, nil
}

// find takes Kind.group, or a bare name that is Cluster API's own or the only one.
func (table kindTable) find(t lab.T, name string) *kind {
	t.Helper()
	for _, suffix := range []string{"", ".cluster.x-k8s.io"} {
		if found := table[schema.ParseGroupKind(name+suffix)]; found != nil {
			return found
		}
	}
	var namesakes []*kind
	for _, one := range table {
		if one.Kind == name {
			namesakes = append(namesakes, one)
		}
	}
	if len(namesakes) != 1 {
		t.Fatalf("%d CRDs have the kind %s; check PROVIDER_CRDS, or write Kind.group", len(namesakes), name)
	}
	return namesakes[0]
}
