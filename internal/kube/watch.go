package kube

import (
	"context"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Watch passes each state of a kind's objects since a listing to see, until ctx ends.
// It resumes a broken stream, and gives up quietly when the server no longer has the events.
func (c *Cluster) Watch(ctx context.Context, kind schema.GroupKind, namespace, since string, see func(*object.Object)) {
	for since != "" {
		since = c.watchOnce(ctx, kind, namespace, since, see)
		if Sleep(ctx, 50*time.Millisecond) != nil {
			return
		}
	}
}

// watchOnce returns the resourceVersion to go on from, or "" if there is none.
func (c *Cluster) watchOnce(ctx context.Context, kind schema.GroupKind, namespace, since string, see func(*object.Object)) string {
	stream, err := c.at(c.rest.Get(), kind, namespace).Param("watch", "true").Param("resourceVersion", since).Stream(ctx)
	if err != nil {
		_ = Sleep(ctx, time.Second)
		return since
	}
	defer func() { _ = stream.Close() }()
	for events := json.NewDecoder(stream); ; {
		var event struct {
			Type   watch.EventType `json:"type"`
			Object *object.Object  `json:"object"`
		}
		if events.Decode(&event) != nil {
			return since
		}
		if event.Type == watch.Error || event.Object == nil {
			return ""
		}
		since = event.Object.Meta.ResourceVersion
		see(event.Object)
	}
}
