package kube

import (
	"context"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Watcher receives a watch's objects. Most events are the move's own deletions, which Wants saves decoding.
type Watcher interface {
	Wants(types.UID) bool
	See(*object.Object)
}

// Watch passes each state of a kind's objects since a listing to a watcher, until ctx ends.
// It resumes a broken stream, and gives up quietly when the server no longer has the events.
func (c *Cluster) Watch(ctx context.Context, kind schema.GroupKind, namespace, since string, watcher Watcher) {
	for since != "" {
		since = c.watchOnce(ctx, kind, namespace, since, watcher)
		if Sleep(ctx, 50*time.Millisecond) != nil {
			return
		}
	}
}

// watchOnce returns the resourceVersion to go on from, or "" if there is none.
func (c *Cluster) watchOnce(ctx context.Context, kind schema.GroupKind, namespace, since string, watcher Watcher) string {
	stream, err := c.at(c.rest.Get(), kind, namespace).Param("watch", "true").Param("resourceVersion", since).Stream(ctx)
	if err != nil {
		_ = Sleep(ctx, time.Second)
		return since
	}
	defer func() { _ = stream.Close() }()
	for events := json.NewDecoder(stream); ; {
		var event struct {
			Type   watch.EventType `json:"type"`
			Object json.RawMessage `json:"object"`
		}
		if events.Decode(&event) != nil {
			return since
		}
		var head struct {
			Metadata struct {
				UID             types.UID `json:"uid"`
				ResourceVersion string    `json:"resourceVersion"`
			} `json:"metadata"`
		}
		if event.Type == watch.Error || json.Unmarshal(event.Object, &head) != nil {
			return ""
		}
		since = head.Metadata.ResourceVersion
		if o := new(object.Object); watcher.Wants(head.Metadata.UID) && o.UnmarshalJSON(event.Object) == nil {
			watcher.See(o)
		}
	}
}
