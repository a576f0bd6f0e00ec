package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

const (
	pageSize = 500
	// fewObjects is the most objects of a kind that are cheaper to get one by one than to list.
	fewObjects = 3
)

// Listing is the objects of one kind at one moment.
type Listing struct {
	Objects         []*object.Object
	ResourceVersion string
}

// Get reads one object, and returns nil if there is none.
func (c *Cluster) Get(ctx context.Context, key object.Key) (*object.Object, error) {
	if len(rest.IsValidPathSegmentName(key.Name)) > 0 || len(rest.IsValidPathSegmentName(key.Namespace)) > 0 || key.Name == "" {
		return nil, nil // Names come from users' specs, and such a one would address something else.
	}
	found, err := c.sendForObject(ctx, "get", key, func() *rest.Request {
		return c.at(c.rest.Get(), key.GroupKind(), key.Namespace, key.Name)
	})
	if isObjectAbsent(err) {
		return nil, nil
	}
	return found, err
}

// List reads the objects of a kind that match a label selector, in one namespace or, given "", in all.
func (c *Cluster) List(ctx context.Context, kind schema.GroupKind, namespace, selector string) (Listing, error) {
	return paged(func(token string) ([]*object.Object, metav1.ListMeta, error) {
		var page struct {
			Metadata metav1.ListMeta  `json:"metadata"`
			Items    []*object.Object `json:"items"`
		}
		body, err := c.send(ctx, "list", object.KeyOf(kind, namespace, ""), func() *rest.Request {
			return c.at(c.rest.Get(), kind, namespace).
				Param("limit", strconv.Itoa(pageSize)).Param("continue", token).Param("labelSelector", selector)
		})
		if err == nil && json.Unmarshal(body, &page) != nil {
			err = fmt.Errorf("the %s's list of %s is not a Kubernetes list", c.Side, kind)
		}
		for _, item := range page.Items {
			item.Kind = c.Kinds[kind].InUse() // The items of a built-in kind do not say it.
		}
		return page.Items, page.Metadata, err
	})
}

// ListMetadata is List without the objects' bodies.
func (c *Cluster) ListMetadata(ctx context.Context, groupKind schema.GroupKind, namespace string) (Listing, error) {
	kind := c.Kinds[groupKind]
	client := c.metadata.Resource(kind.InUse().GroupVersion().WithResource(kind.Resource)).Namespace(namespace)
	return paged(func(token string) ([]*object.Object, metav1.ListMeta, error) {
		var page *metav1.PartialObjectMetadataList
		err := c.retry(ctx, func(ctx context.Context) (err error) {
			page, err = client.List(ctx, metav1.ListOptions{Limit: pageSize, Continue: token})
			return err
		})
		if err != nil {
			return nil, metav1.ListMeta{}, fmt.Errorf("list %s on the %s: %w", groupKind, c.Side, err)
		}
		objects := make([]*object.Object, len(page.Items))
		for i, item := range page.Items {
			delete(item.Annotations, corev1.LastAppliedConfigAnnotation) // It holds the body, a Secret's too.
			objects[i] = c.withKnownBody(&object.Object{Kind: kind.InUse(), Meta: item.ObjectMeta})
		}
		return objects, page.ListMeta, nil
	})
}

// withKnownBody saves reading a Secret again when its resourceVersion proves that it has not changed.
func (c *Cluster) withKnownBody(listed *object.Object) *object.Object {
	stored, _ := c.data.Load(listed.Key())
	if known, ok := stored.(*object.Object); ok && known.Meta.UID == listed.Meta.UID && known.Meta.ResourceVersion == listed.Meta.ResourceVersion {
		return known
	}
	return listed
}

// paged collects all pages, and starts over when the server has forgotten the snapshot that they come from.
func paged(page func(token string) ([]*object.Object, metav1.ListMeta, error)) (Listing, error) {
	const mostRestarts = 10
	var listing Listing
	for token, restarts := "", 0; ; {
		objects, meta, err := page(token)
		if (apierrors.IsResourceExpired(err) || apierrors.IsGone(err)) && restarts < mostRestarts {
			listing, token, restarts = Listing{}, "", restarts+1
			continue
		}
		if err != nil {
			return Listing{}, err
		}
		listing.Objects, listing.ResourceVersion = append(listing.Objects, objects...), meta.ResourceVersion
		if token = meta.Continue; token == "" {
			return listing, nil
		}
	}
}

// GetAll reads many objects with few requests. Those that do not exist are not in the result.
func (c *Cluster) GetAll(ctx context.Context, keys []object.Key) (map[object.Key]*object.Object, error) {
	groups := map[object.Key][]object.Key{}
	for _, key := range keys {
		if c.Serves(key.GroupKind()) {
			group := object.KeyOf(key.GroupKind(), key.Namespace, "")
			groups[group] = append(groups[group], key)
		}
	}
	var mutex sync.Mutex
	found := make(map[object.Key]*object.Object, len(keys))
	err := Each(ctx, c.Concurrency, object.SortedKeys(groups), func(ctx context.Context, group object.Key) error {
		listed, err := c.listFor(ctx, group, len(groups[group]))
		if err != nil {
			return err
		}
		return Each(ctx, c.Concurrency, groups[group], func(ctx context.Context, key object.Key) (err error) {
			current, exists := listed[key]
			if listed == nil || (exists && current.Body == nil) {
				current, err = c.Get(ctx, key)
			}
			if current != nil {
				mutex.Lock()
				defer mutex.Unlock()
				found[key] = current
			}
			return err
		})
	})
	return found, err
}

// listFor lists a kind in a namespace if that is worth it for so many objects, and returns nil otherwise.
func (c *Cluster) listFor(ctx context.Context, group object.Key, wanted int) (map[object.Key]*object.Object, error) {
	var listing Listing
	var err error
	switch {
	case wanted <= fewObjects:
		return nil, nil
	case group.IsData():
		listing, err = c.ListMetadata(ctx, group.GroupKind(), group.Namespace)
	default:
		listing, err = c.List(ctx, group.GroupKind(), group.Namespace, "")
	}
	listed := make(map[object.Key]*object.Object, len(listing.Objects))
	for _, item := range listing.Objects {
		listed[item.Key()] = item
	}
	return listed, err
}
