package kube

import (
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

const (
	// listedPerGet is how many listed objects cost the server as much as one that is asked for by name.
	listedPerGet = 2
	// fewestListed is the least that is worth a listing, which may turn out to be too long.
	fewestListed = 4
)

// GetAll reads many objects with few requests. Those that do not exist are not in the result.
func (c *Cluster) GetAll(ctx context.Context, keys []object.Key) (map[object.Key]*object.Object, error) {
	return c.getAll(ctx, keys, always, always)
}

// GetListed is GetAll for objects that a listing has just shown. Another of Secrets or ConfigMaps would again bring no bodies.
func (c *Cluster) GetListed(ctx context.Context, keys []object.Key) (map[object.Key]*object.Object, error) {
	return c.getAll(ctx, keys, always, func(key object.Key) bool { return !key.IsData() })
}

// Find is like GetAll, but reads only the metadata of objects other than Clusters.
func (c *Cluster) Find(ctx context.Context, keys []object.Key) (map[object.Key]*object.Object, error) {
	return c.getAll(ctx, keys, func(key object.Key) bool { return key.Is(object.Cluster) }, always)
}

func always(object.Key) bool { return true }

func (c *Cluster) getAll(ctx context.Context, keys []object.Key, wantsBody, mayList func(object.Key) bool) (map[object.Key]*object.Object, error) {
	groups := map[object.Key][]object.Key{}
	for _, key := range keys {
		if c.Serves(key.GroupKind()) {
			group := object.KeyOf(key.GroupKind(), key.Namespace, "")
			groups[group] = append(groups[group], key)
		}
	}
	var mutex sync.Mutex
	found := make(map[object.Key]*object.Object, len(keys))
	err := Each(ctx, c.Concurrency, object.SortedKeys(groups), func(ctx context.Context, group object.Key) (err error) {
		whole := wantsBody(group)
		var listed map[object.Key]*object.Object
		if mayList(group) {
			listed, err = c.listFor(ctx, Place{Kind: group.GroupKind(), Namespace: group.Namespace, Whole: whole && !group.IsData()}, len(groups[group]))
		}
		if err != nil {
			return err
		}
		listAll := sync.OnceValues(func() (Listing, error) { return c.List(ctx, group.GroupKind(), group.Namespace, "") })
		return Each(ctx, c.Concurrency, groups[group], func(ctx context.Context, key object.Key) (err error) {
			current, exists := listed[key]
			if listed == nil && !whole {
				current, err = c.getMetadata(ctx, key)
			} else if listed == nil || (whole && exists && current.Body == nil) {
				current, err = c.Get(ctx, key)
			}
			// The roles list every kind, and get only those that move.
			if fault.IsForbidden(err) && !key.IsData() {
				if all, listErr := listAll(); listErr == nil {
					current, err = all.find(key), nil
				}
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

func (l Listing) find(key object.Key) *object.Object {
	if at := slices.IndexFunc(l.Objects, func(o *object.Object) bool { return o.Key() == key }); at >= 0 {
		return l.Objects[at]
	}
	return nil
}

// listFor lists a kind in a namespace if that is worth it for so many objects, and returns nil otherwise.
func (c *Cluster) listFor(ctx context.Context, place Place, wanted int) (map[object.Key]*object.Object, error) {
	worth := wanted * listedPerGet
	if _, _, size := c.index.lookUp(place); wanted < fewestListed || size > worth {
		return nil, nil
	}
	tooMany := false
	listing, err := paged(func(token string) ([]*object.Object, metav1.ListMeta, error) {
		objects, meta, err := c.page(WithoutAwaitingConversion(ctx), place, "", min(worth, pageSize), token)
		if token == "" && meta.RemainingItemCount != nil {
			size := len(objects) + int(*meta.RemainingItemCount)
			c.index.counted(place, size)
			tooMany = size > worth
			if tooMany {
				meta.Continue = ""
			}
		}
		return objects, meta, err
	})
	if tooMany || IsConversionFailure(err) { // One object in an old version fails a list, and may not be among those wanted.
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	c.addKnownBodies(listing.Objects)
	listed := make(map[object.Key]*object.Object, len(listing.Objects))
	for _, item := range listing.Objects {
		listed[item.Key()] = item
	}
	return listed, nil
}
