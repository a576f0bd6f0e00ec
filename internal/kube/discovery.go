package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Discover learns the kinds that the cluster serves now. Nothing else may use the cluster meanwhile.
func (c *Cluster) Discover(ctx context.Context) error {
	c.Kinds[object.CRD] = object.Kind{GroupKind: object.CRD, Resource: "customresourcedefinitions", Version: "v1"}
	listDefinitions := Ahead(func() (Listing, error) { return c.ListMetadata(ctx, object.CRD, "") })
	var resources []*metav1.APIResourceList
	readResources := func(ctx context.Context) (err error) {
		resources, err = c.readResources(ctx)
		return err
	}
	isRead := c.once(ctx, readResources) == nil // The first try runs beside the listing, and any others after it.
	definitions, err := listDefinitions()
	if err != nil {
		return err
	}
	var kinds object.Kinds
	err = c.retry(ctx, func(ctx context.Context) error {
		if !isRead {
			if err := readResources(ctx); err != nil {
				return err
			}
		}
		kinds, isRead = kindsOf(resources, definitions.Objects), false
		return c.checkComplete(ctx, kinds, definitions.Objects)
	})
	if err == nil {
		err = c.findCompleteVersions(ctx, kinds)
	}
	if err != nil {
		return fmt.Errorf("discover the %s's kinds: %w", c.Side, err)
	}
	c.Kinds = kinds
	return nil
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (c *Cluster) readResources(ctx context.Context) ([]*metav1.APIResourceList, error) {
	// The discovery client takes no context, so its transport is given one.
	config := new(*c.Config) // rest.CopyConfig writes to the exec plugin's settings, which other batches read.
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) { return next.RoundTrip(request.WithContext(ctx)) })
	})
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	_, lists, err := client.ServerGroupsAndResources()
	if partial, ok := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); ok {
		for failed := range partial.Groups {
			if !strings.Contains(failed.Group, ".") { // Only Kubernetes' own groups have no dot.
				return nil, apierrors.NewServiceUnavailable("discovery of " + failed.String() + " failed")
			}
			c.Warn(fmt.Sprintf("the %s's API %s is down, so its objects were not looked at", c.Side, failed))
		}
	} else if err != nil {
		return nil, err
	}
	return lists, nil
}

func kindsOf(resources []*metav1.APIResourceList, definitions []*object.Object) object.Kinds {
	labels := map[string]map[string]string{}
	for _, definition := range definitions {
		labels[definition.Meta.Name] = definition.Meta.Labels
	}
	kinds := object.Kinds{}
	for _, list := range resources {
		addKinds(kinds, list, labels)
	}
	return kinds
}

func addKinds(kinds object.Kinds, list *metav1.APIResourceList, definitionLabels map[string]map[string]string) {
	groupVersion, err := schema.ParseGroupVersion(list.GroupVersion)
	if err != nil {
		return
	}
	for _, resource := range list.APIResources {
		if strings.Contains(resource.Name, "/") {
			continue
		}
		groupKind := groupVersion.WithKind(resource.Kind).GroupKind()
		kind := kinds[groupKind]
		kind.Versions = append(kind.Versions, groupVersion.Version)
		slices.SortFunc(kind.Versions, newestFirst)
		if slices.ContainsFunc(list.APIResources, func(other metav1.APIResource) bool { return other.Name == resource.Name+"/status" }) {
			kind.StatusVersions = append(kind.StatusVersions, groupVersion.Version)
		}
		if kind.Versions[0] == groupVersion.Version {
			kind.GroupKind, kind.Resource, kind.Version, kind.Complete = groupKind, resource.Name, groupVersion.Version, groupVersion.Version
			kind.Aliases, kind.Namespaced = append(slices.Clone(resource.ShortNames), resource.SingularName), resource.Namespaced
			kind.Collectable = slices.Contains(resource.Verbs, "list") && slices.Contains(resource.Verbs, "delete")
			kind.Labels, kind.Custom = definitionLabels[resource.Name+"."+groupVersion.Group]
		}
		kinds[groupKind] = kind
	}
}

// checkComplete fails while discovery lacks an established CRD, as it does just after a start.
// The objects of a kind that went unseen would be left to the garbage collector.
func (c *Cluster) checkComplete(ctx context.Context, kinds object.Kinds, definitions []*object.Object) error {
	seen := map[string]bool{}
	for _, kind := range kinds {
		seen[kind.Resource+"."+kind.Group] = true
	}
	for _, listed := range definitions {
		if seen[listed.Meta.Name] || listed.Terminating() {
			continue
		}
		result := c.at(c.rest.Get(), object.CRD, "", listed.Meta.Name).Do(ctx)
		if err := result.Error(); isObjectAbsent(err) {
			continue
		} else if err != nil {
			return err
		}
		body, _ := result.Raw()
		definition := &object.Object{}
		if err := definition.UnmarshalJSON(body); err != nil {
			return err
		}
		versions := definition.Elements("spec", "versions")
		served := slices.ContainsFunc(versions, func(version *object.Object) bool { return version.True("served") })
		if served && definition.Condition("Established").True {
			return apierrors.NewServiceUnavailable("discovery does not list " + listed.Meta.Name + " yet")
		}
	}
	return nil
}
