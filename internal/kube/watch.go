package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

const (
	acceptMetadata     = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
	acceptMetadataList = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
)

// ErrEventsLost says that a watch cannot go on from where it was.
var ErrEventsLost = errors.New("the server no longer has the events")

// Place is the objects of one kind in one namespace or, given "", in all, and whether their bodies are wanted.
type Place struct {
	Kind      schema.GroupKind
	Namespace string
	Whole     bool
	// name keeps a watch to one object.
	name string
}

// Event is one change. Most are the move's own writes, so only a head is decoded until Object is asked for.
type Event struct {
	Type watch.EventType
	Head struct {
		Namespace       string                  `json:"namespace"`
		Name            string                  `json:"name"`
		UID             types.UID               `json:"uid"`
		ResourceVersion string                  `json:"resourceVersion"`
		OwnerReferences []metav1.OwnerReference `json:"ownerReferences"`
	}
	raw json.RawMessage
}

// Object decodes the object as the event left it.
func (e *Event) Object() (*object.Object, error) {
	o := &object.Object{}
	return o, o.UnmarshalJSON(e.raw)
}

// Follow passes on each change to a place since a version until the watch breaks, and returns why it has.
// Without a version it begins with the objects as they are. What it has passed on, Current does not leave out.
func (c *Cluster) Follow(ctx context.Context, place Place, since string, see func(object.Key, *Event)) error {
	err := c.watchUntilBroken(ctx, place, &since, func(event *Event) {
		if key := object.KeyOf(place.Kind, event.Head.Namespace, event.Head.Name); event.Type != watch.Bookmark {
			c.index.saw(key, event.Head.ResourceVersion)
			see(key, event)
		}
	})
	return fmt.Errorf("watch %s on the %s: %w", place.Kind, c.Side, err)
}

// watchUntilBroken watches again whenever the server closes the stream without an error, as it does periodically.
func (c *Cluster) watchUntilBroken(ctx context.Context, place Place, since *string, see func(*Event)) error {
	for {
		if err := c.watchOnce(ctx, place, since, 0, see); err != nil {
			return err
		}
		if err := Sleep(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

// watchOnce reads one stream, and keeps since at its last event. Given a length, the server ends the stream after that.
func (c *Cluster) watchOnce(ctx context.Context, place Place, since *string, length time.Duration, see func(*Event)) error {
	request := c.at(c.rest.Get(), place.Kind, place.Namespace).
		Param("watch", "true").Param("resourceVersion", *since).Param("allowWatchBookmarks", "true")
	if length > 0 {
		request.Param("timeoutSeconds", strconv.Itoa(int(length.Seconds())))
	}
	if place.name != "" {
		request.Param("fieldSelector", fields.OneTermEqualSelector("metadata.name", place.name).String())
	}
	if !place.Whole {
		request.SetHeader("Accept", acceptMetadata)
	}
	stream, err := request.MaxRetries(0).Stream(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	for events := json.NewDecoder(stream); ; {
		var frame struct {
			Type   watch.EventType `json:"type"`
			Object json.RawMessage `json:"object"`
		}
		if err := events.Decode(&frame); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		event := &Event{Type: frame.Type, raw: frame.Object}
		if frame.Type == watch.Error || json.Unmarshal(frame.Object, &struct {
			Metadata any `json:"metadata"`
		}{&event.Head}) != nil || event.Head.ResourceVersion == "" {
			return ErrEventsLost
		}
		*since = event.Head.ResourceVersion
		see(event)
	}
}
