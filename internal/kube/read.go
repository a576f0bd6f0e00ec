package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

const pageSize = 500

// Listing is the objects of one kind at one moment.
type Listing struct {
	Objects         []*object.Object
	ResourceVersion string
	// FromWatch says that the objects come from a watch. They include this process's own writes, but may lack others' latest.
	FromWatch bool
}

// Get reads one object, and returns nil if there is none.
func (c *Cluster) Get(ctx context.Context, key object.Key) (*object.Object, error) {
	if !isAddressable(key) {
		return nil, nil
	}
	found, err := c.sendForObject(ctx, "get", key, func() *rest.Request {
		return c.at(c.rest.Get(), key.GroupKind(), key.Namespace, key.Name)
	})
	if isObjectAbsent(err) {
		return nil, nil
	}
	return found, err
}

// getMetadata is Get without the object's body.
func (c *Cluster) getMetadata(ctx context.Context, key object.Key) (*object.Object, error) {
	if !isAddressable(key) {
		return nil, nil
	}
	kind := c.Kinds[key.GroupKind()]
	var found *metav1.PartialObjectMetadata
	err := c.retry(ctx, func(ctx context.Context) (err error) {
		found, err = c.metadataClient(kind, key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
		return err
	})
	if isObjectAbsent(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("get %s on the %s: %w", key, c.Side, err)
	}
	return metadataOnly(kind.InUse(), found.ObjectMeta), nil
}

// isAddressable is needed because names come from users' specs, and one with a slash would address something else.
func isAddressable(key object.Key) bool {
	return len(rest.IsValidPathSegmentName(key.Name)) == 0 && len(rest.IsValidPathSegmentName(key.Namespace)) == 0 && key.Name != ""
}

func (c *Cluster) metadataClient(kind object.Kind, namespace string) metadata.ResourceInterface {
	return c.metadata.Resource(kind.InUse().GroupVersion().WithResource(kind.Resource)).Namespace(namespace)
}

// List reads the objects of a kind that match a label selector, in one namespace or, given "", in all.
func (c *Cluster) List(ctx context.Context, kind schema.GroupKind, namespace, selector string) (Listing, error) {
	return c.list(ctx, Place{Kind: kind, Namespace: namespace, Whole: true}, selector)
}

// ListMetadata is List without the objects' bodies.
func (c *Cluster) ListMetadata(ctx context.Context, kind schema.GroupKind, namespace string) (Listing, error) {
	return c.list(ctx, Place{Kind: kind, Namespace: namespace}, "")
}

// ListCached reads the metadata of the objects that match a label selector from the server's cache, which may lag by a moment.
// To be current, the server may have to fetch and decode every object of the kind.
func (c *Cluster) ListCached(ctx context.Context, kind schema.GroupKind, namespace, selector string) ([]*object.Object, error) {
	listing, err := paged(func(token string) ([]*object.Object, metav1.ListMeta, error) {
		options := metav1.ListOptions{LabelSelector: selector, Limit: pageSize, Continue: token} // A server without a cache heeds the limit.
		if token == "" {
			options.ResourceVersion = "0"
		}
		return c.listMetadata(ctx, kind, namespace, options)
	})
	return listing.Objects, err
}

// Visit passes on the whole objects of a kind page by page, until see returns false. It reports whether it has reached the end.
func (c *Cluster) Visit(ctx context.Context, kind schema.GroupKind, namespace string, see func([]*object.Object) bool) (bool, error) {
	const smallPage = 250
	for token := ""; ; {
		objects, meta, err := c.page(ctx, Place{Kind: kind, Namespace: namespace, Whole: true}, "", smallPage, token)
		if err != nil {
			return false, err
		}
		if goOn := see(objects); !goOn || meta.Continue == "" {
			return meta.Continue == "", nil
		}
		token = meta.Continue
	}
}

func (c *Cluster) list(ctx context.Context, place Place, selector string) (Listing, error) {
	return paged(func(token string) ([]*object.Object, metav1.ListMeta, error) {
		return c.page(ctx, place, selector, pageSize, token)
	})
}

func (c *Cluster) page(ctx context.Context, place Place, selector string, limit int, token string) ([]*object.Object, metav1.ListMeta, error) {
	if !place.Whole {
		return c.listMetadata(ctx, place.Kind, place.Namespace, metav1.ListOptions{Limit: int64(limit), Continue: token, LabelSelector: selector})
	}
	return c.listWhole(ctx, place.Kind, place.Namespace, func(request *rest.Request) *rest.Request {
		return request.Param("limit", strconv.Itoa(limit)).Param("continue", token).Param("labelSelector", selector)
	})
}

func (c *Cluster) listWhole(ctx context.Context, kind schema.GroupKind, namespace string, narrow func(*rest.Request) *rest.Request) ([]*object.Object, metav1.ListMeta, error) {
	var page struct {
		Metadata metav1.ListMeta  `json:"metadata"`
		Items    []object.Encoded `json:"items"`
	}
	body, err := c.send(ctx, "list", object.KeyOf(kind, namespace, ""), func() *rest.Request { return narrow(c.at(c.rest.Get(), kind, namespace)) })
	if err != nil {
		return nil, metav1.ListMeta{}, err
	}
	err = json.Unmarshal(body, &page)
	objects := make([]*object.Object, len(page.Items))
	for i, item := range page.Items {
		objects[i] = &object.Object{}
		err = cmp.Or(err, objects[i].Decode(item))
		objects[i].Kind = c.Kinds[kind].InUse() // The items of a built-in kind do not say it.
	}
	if err != nil {
		return nil, metav1.ListMeta{}, fmt.Errorf("the %s's list of %s is not a Kubernetes list", c.Side, kind)
	}
	return objects, page.Metadata, nil
}

func (c *Cluster) listMetadata(ctx context.Context, kind schema.GroupKind, namespace string, options metav1.ListOptions) ([]*object.Object, metav1.ListMeta, error) {
	client := c.metadataClient(c.Kinds[kind], namespace)
	var page *metav1.PartialObjectMetadataList
	err := c.retry(ctx, func(ctx context.Context) (err error) {
		page, err = client.List(ctx, options)
		return err
	})
	if err != nil {
		return nil, metav1.ListMeta{}, fmt.Errorf("list %s on the %s: %w", kind, c.Side, err)
	}
	objects, inUse := make([]*object.Object, len(page.Items)), c.Kinds[kind].InUse()
	for i, item := range page.Items {
		objects[i] = metadataOnly(inUse, item.ObjectMeta)
	}
	return objects, page.ListMeta, nil
}

func metadataOnly(kind schema.GroupVersionKind, meta metav1.ObjectMeta) *object.Object {
	delete(meta.Annotations, corev1.LastAppliedConfigAnnotation) // It holds the body, a Secret's too.
	return &object.Object{Kind: kind, Meta: meta}
}

// addKnownBodies saves reading a Secret again when its resourceVersion proves that it has not changed.
func (c *Cluster) addKnownBodies(listed []*object.Object) {
	for i, o := range listed {
		if o.Body != nil || !o.Key().IsData() {
			return
		}
		stored, _ := c.data.Load(o.Meta.UID)
		if known, ok := stored.(*object.Object); ok && known.Meta.ResourceVersion == o.Meta.ResourceVersion && known.Key() == o.Key() {
			listed[i] = known
		}
	}
}

// paged collects all pages, and starts over when the server has forgotten the snapshot that they come from.
func paged(page func(token string) ([]*object.Object, metav1.ListMeta, error)) (Listing, error) {
	const maxRestarts = 10
	var listing Listing
	for token, restarts := "", 0; ; {
		objects, meta, err := page(token)
		if (apierrors.IsResourceExpired(err) || apierrors.IsGone(err)) && restarts < maxRestarts {
			listing, token, restarts = Listing{}, "", restarts+1
			continue
		}
		if err != nil {
			return Listing{}, err
		}
		listing.Objects, listing.ResourceVersion = append(listing.Objects, objects...), meta.ResourceVersion
		token = meta.Continue
		if token == "" {
			return listing, nil
		}
	}
}
