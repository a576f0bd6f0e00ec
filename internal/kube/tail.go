package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// usualLag is how long a healthy stream gets to deliver what the server has already.
const usualLag = 100 * time.Millisecond

// Tail passes on each change to a place since a listing, in order, and can show that none is still on its way.
type Tail struct {
	cluster *Cluster
	place   Place
	see     func(*Event)
	// replays takes a request for a stream that the server ends, and the channel to close after one.
	replays chan chan struct{}
	ended   chan struct{}

	mutex sync.Mutex
	// delivered is the version up to which nothing is missing, and err why the watch has ended.
	delivered string
	err       error
}

// Tail watches a place from a listing's version on, and resumes a broken stream, until ctx ends.
func (c *Cluster) Tail(ctx context.Context, place Place, since string, see func(*Event)) *Tail {
	t := &Tail{cluster: c, place: place, see: see, replays: make(chan chan struct{}), ended: make(chan struct{}), delivered: since}
	go func() {
		defer close(t.ended)
		err := t.follow(ctx, since)
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.err = fmt.Errorf("watch %s on the %s: %w", place.Kind, c.Side, err)
	}()
	return t
}

func (t *Tail) follow(ctx context.Context, since string) error {
	for {
		streaming, interrupt := context.WithCancel(ctx)
		result := make(chan error, 1)
		go func() { result <- t.stream(streaming, &since, 0) }()
		select {
		case err := <-result:
			interrupt()
			return err
		case replayed := <-t.replays:
			interrupt()
			<-result
			if err := t.stream(ctx, &since, time.Second); err != nil {
				return err
			}
			close(replayed)
		}
	}
}

// stream reads until ctx ends or the watch fails permanently. Given a length, it also returns when the server ends a watch with that timeout.
func (t *Tail) stream(ctx context.Context, since *string, length time.Duration) error {
	var lastAway time.Time
	for {
		err := t.cluster.watchOnce(ctx, t.place, since, length, func(event *Event) {
			t.see(event)
			t.advance(event.Head.ResourceVersion)
		})
		switch status := fault.HTTPStatus(err); {
		case err == nil && length > 0:
			return nil
		case errors.Is(err, ErrEventsLost), status == http.StatusGone:
			return ErrEventsLost
		case fault.Transient(err):
			lastAway = time.Now()
		case status != 0 && time.Since(lastAway) > warmUp:
			return err
		}
		if err := Sleep(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
}

func (t *Tail) advance(version string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if !reached(t.delivered, version) {
		t.delivered = version
	}
}

func (t *Tail) has(version string) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return reached(t.delivered, version)
}

// Err says why the watch has ended, or is nil while it runs.
func (t *Tail) Err() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.err
}

// LastChange returns the version of the kind's latest change in any namespace, as the cache behind its watches has it.
func (t *Tail) LastChange(ctx context.Context) (string, error) {
	// The name matches nothing, so only the version comes back.
	listing, err := t.cluster.listNamed(ctx, object.KeyOf(t.place.Kind, t.place.Namespace, "-"), "0", "")
	return listing.ResourceVersion, err
}

// CatchUp returns once every change so far has been passed on. quiet is an earlier
// LastChange, or "". If nothing has changed since then, it returns at once.
//
// A watch does not say when it is up to date. Usually it has delivered the kind's latest resourceVersion. If that change was in
// another namespace, CatchUp waits for a watch that the server ends by timeout, which takes a second.
func (t *Tail) CatchUp(ctx context.Context, quiet string) error {
	last, err := t.LastChange(ctx)
	for deadline := time.Now().Add(usualLag); err == nil && time.Now().Before(deadline); err = Sleep(ctx, 2*time.Millisecond) {
		if t.has(last) || (quiet != "" && last == quiet) {
			return nil
		}
	}
	t.cluster.Log.DebugContext(ctx, "a watch has to show that it has caught up", "side", t.cluster.Side, "kind", t.place.Kind)
	replayed := make(chan struct{})
	for ask := t.replays; ; ask = nil {
		select {
		case ask <- replayed:
		case <-replayed:
			return nil
		case <-t.ended:
			return t.Err()
		case <-ctx.Done():
			return fmt.Errorf("the watch of %s on the %s has not caught up: %w", t.place.Kind, t.cluster.Side, context.Cause(ctx))
		}
	}
}

// GetAt reads an object as it was at a version, which the store keeps for some minutes. It returns nil if there was none.
func (c *Cluster) GetAt(ctx context.Context, key object.Key, version string) (*object.Object, error) {
	listing, err := c.listNamed(ctx, key, version, "Exact")
	if len(listing.Objects) == 0 {
		return nil, err
	}
	c.RedactSecret(listing.Objects[0])
	return listing.Objects[0], nil
}

func (c *Cluster) listNamed(ctx context.Context, key object.Key, version, match string) (Listing, error) {
	objects, meta, err := c.listWhole(ctx, key.GroupKind(), key.Namespace, func(request *rest.Request) *rest.Request {
		if match != "" {
			request.Param("resourceVersionMatch", match)
		} else {
			request.SetHeader("Accept", acceptMetadataList)
		}
		return request.Param("fieldSelector", fields.OneTermEqualSelector("metadata.name", key.Name).String()).Param("resourceVersion", version).Param("limit", "1")
	})
	return Listing{Objects: objects, ResourceVersion: meta.ResourceVersion}, err
}
