package kube

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

const (
	// manyObjects is the size from which a kind is cheaper to watch than to list again and again.
	manyObjects = 100
	// longestLag is how long a watch gets to catch up before it is given up for a new listing.
	longestLag = 2 * time.Second
)

// index is what a process knows of a server's large kinds.
type index struct {
	mutex  sync.Mutex
	caches map[Place]*watchCache
	// newest is the latest version that any reply has shown, and sizes the last count, by kind and namespace.
	newest map[Place]string
	sizes  map[Place]int
}

func newIndex() *index {
	return &index{caches: map[Place]*watchCache{}, newest: map[Place]string{}, sizes: map[Place]int{}}
}

// saw records a response's resourceVersion. A watch cache is not used until it has reached that.
func (x *index) saw(key object.Key, version string) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	for _, namespace := range []string{key.Namespace, ""} {
		if place := (Place{Kind: key.GroupKind(), Namespace: namespace}); version != "" && !reached(x.newest[place], version) {
			x.newest[place] = version
		}
	}
}

func (x *index) counted(place Place, objects int) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.sizes[Place{Kind: place.Kind, Namespace: place.Namespace}] = objects
}

func (x *index) lookUp(place Place) (f *watchCache, newest string, size int) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	either := Place{Kind: place.Kind, Namespace: place.Namespace}
	return x.caches[place], x.newest[either], x.sizes[either]
}

func (x *index) replace(place Place, f *watchCache) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if old := x.caches[place]; old != nil {
		old.stop()
	}
	x.caches[place] = f
}

// Current returns a place's objects. A large kind is listed once and then watched. The watch cache is used only if
// it has reached every resourceVersion that this process has seen, and has as many objects as the server counts
// now. It can still lack someone else's latest update: see Listing.FromWatch.
func (c *Cluster) Current(ctx context.Context, place Place) (Listing, error) {
	f, newest, _ := c.index.lookUp(place)
	if f == nil || f.kind != c.Kinds[place.Kind].InUse() {
		return c.Relist(ctx, place)
	}
	counted, err := c.count(ctx, place)
	if err != nil {
		return Listing{}, err
	}
	for deadline := time.Now().Add(longestLag); counted.objects >= 0 && time.Now().Before(deadline); {
		listing, ended := f.read(counted, newest)
		if listing != nil {
			c.addKnownBodies(listing.Objects)
			return *listing, nil
		} else if ended {
			break
		}
		if err := Sleep(ctx, 5*time.Millisecond); err != nil {
			return Listing{}, err
		}
	}
	c.Log.DebugContext(ctx, "a watch is behind, so its kind is listed again", "side", c.Side, "kind", place.Kind)
	return c.Relist(ctx, place)
}

// Relist is like Current, but always lists.
func (c *Cluster) Relist(ctx context.Context, place Place) (Listing, error) {
	listing, err := c.list(ctx, place, "")
	if err != nil {
		return Listing{}, err
	}
	var f *watchCache
	if c.MayWatch && len(listing.Objects) >= manyObjects && reached(listing.ResourceVersion, "1") {
		f = c.startWatchCache(ctx, place, listing)
	}
	c.index.replace(place, f)
	c.index.counted(place, len(listing.Objects))
	c.addKnownBodies(listing.Objects)
	return listing, nil
}

// listCount is how many objects a place has at a version, or -1 if the server does not say.
type listCount struct {
	objects int
	version string
}

func (c *Cluster) count(ctx context.Context, place Place) (listCount, error) {
	objects, page, err := c.listMetadata(ctx, place.Kind, place.Namespace, metav1.ListOptions{Limit: 1})
	if err != nil {
		return listCount{}, err
	}
	counted := listCount{objects: len(objects), version: page.ResourceVersion}
	if page.RemainingItemCount != nil {
		counted.objects += int(*page.RemainingItemCount)
	} else if page.Continue != "" {
		counted.objects = -1
	}
	return counted, nil
}

// StopWatches ends those that Current has left running. c may be nil.
func (c *Cluster) StopWatches() {
	if c == nil {
		return
	}
	c.index.mutex.Lock()
	defer c.index.mutex.Unlock()
	for _, cache := range c.index.caches {
		if cache != nil {
			cache.stop()
		}
	}
}
