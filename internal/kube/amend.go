package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Amend patches an object until it is what edit makes of it, and returns it so.
//
// edit is called again after each conflict and each write, until it changes nothing. Changing both a value and its
// field manager takes two writes, because the server gives a changed field to the writer.
func (c *Cluster) Amend(ctx context.Context, live *object.Object, manager string, edit func(*object.Object) (*object.Object, error)) (*object.Object, error) {
	const maxWrites = 5
	for range maxWrites {
		var before *object.Object
		after, err := c.OnConflict(ctx, live, func(current *object.Object) (*object.Object, error) {
			before = current
			want, err := edit(current)
			if err != nil {
				return nil, err
			}
			return c.Patch(ctx, current, want, Write{Manager: manager})
		})
		if err != nil || after == before {
			return after, err
		}
		live = after
	}
	return nil, fmt.Errorf("the %s does not keep the metadata written to %s; look for a webhook or a controller that rewrites it", c.Side, live.Key())
}

// OnConflict runs a conditional write, and runs it again on a fresh read for as long as it meets a conflict.
// It returns ErrGone if the object is deleted or replaced meanwhile.
func (c *Cluster) OnConflict(ctx context.Context, live *object.Object, write func(*object.Object) (*object.Object, error)) (*object.Object, error) {
	started, backoff := time.Now(), newBackoff()
	for {
		written, err := write(live)
		if !apierrors.IsConflict(err) || time.Since(started) > max(c.RetryTimeout, firstContact) {
			return written, err
		}
		if err := Sleep(ctx, backoff()/4); err != nil {
			return nil, err
		}
		fresh, err := c.Get(ctx, live.Key())
		if err != nil {
			return nil, err
		}
		if fresh == nil || fresh.Meta.UID != live.Meta.UID {
			return nil, fmt.Errorf("%s on the %s: %w", live.Key(), c.Side, ErrGone)
		}
		live = fresh
	}
}

// parts is what a merge patch is made from.
type parts struct {
	Metadata map[string]any `json:"metadata"`
	Spec     *any           `json:"spec,omitempty"`
}

// differingParts returns only what differs, so that nothing else is encoded. A patch replaces a list whole, so from needs none.
func differingParts(live, want *object.Object) (from, to parts, differ bool) {
	from.Metadata, to.Metadata = map[string]any{}, map[string]any{}
	if !maps.Equal(live.Meta.Annotations, want.Meta.Annotations) {
		from.Metadata["annotations"], to.Metadata["annotations"] = live.Meta.Annotations, want.Meta.Annotations
		if want.Meta.Annotations == nil {
			to.Metadata["annotations"] = struct{}{} // The patch names each one that goes.
		}
	}
	if !equality.Semantic.DeepEqual(live.Meta.OwnerReferences, want.Meta.OwnerReferences) {
		to.Metadata["ownerReferences"] = want.Meta.OwnerReferences
	}
	if !slices.Equal(live.Meta.Finalizers, want.Meta.Finalizers) {
		to.Metadata["finalizers"] = want.Meta.Finalizers
	}
	if len(object.DiffFieldOwners(want.Meta.ManagedFields, live.Meta.ManagedFields)) > 0 {
		to.Metadata["managedFields"] = want.Meta.ManagedFields
		if len(want.Meta.ManagedFields) == 0 {
			to.Metadata["managedFields"] = []metav1.ManagedFieldsEntry{{}} // The server ignores an empty list.
		}
	}
	if old, spec := live.Body["spec"], want.Body["spec"]; !reflect.DeepEqual(old, spec) {
		from.Spec, to.Spec = &old, &spec
	}
	return from, to, len(to.Metadata) > 0 || to.Spec != nil
}

// mergePatch returns the conditional JSON merge patch from live to want, or nil if none is needed.
func mergePatch(live, want *object.Object) ([]byte, error) {
	from, to, differ := differingParts(live, want)
	if !differ {
		return nil, nil
	}
	to.Metadata["uid"], to.Metadata["resourceVersion"] = live.Meta.UID, live.Meta.ResourceVersion
	before, beforeErr := json.Marshal(from)
	after, afterErr := json.Marshal(to)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	return jsonpatch.CreateMergePatch(before, after)
}
