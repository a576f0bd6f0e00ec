package kube

import (
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

const dryRunPrefix = "dry-run "

// Write says who writes, and how.
type Write struct {
	Manager string
	DryRun  bool
	// Status sends the write to the status subresource.
	Status bool
	// Prune lets the server drop the fields that it does not know.
	Prune bool
}

// Create creates an object, strictly: a field that the server does not know is an error, not a silent loss.
func (c *Cluster) Create(ctx context.Context, o *object.Object, how Write) (*object.Object, error) {
	return c.writeWhole(ctx, "create", o, how, func() *rest.Request {
		return c.at(c.rest.Post(), o.Kind.GroupKind(), o.Meta.Namespace)
	})
}

// Update replaces an object, strictly, if it still has the UID and resourceVersion that o names.
func (c *Cluster) Update(ctx context.Context, o *object.Object, how Write) (*object.Object, error) {
	below := []string{o.Meta.Name}
	if how.Status {
		below = append(below, "status")
	}
	return c.writeWhole(ctx, "update", o, how, func() *rest.Request {
		return c.at(c.rest.Put(), o.Kind.GroupKind(), o.Meta.Namespace, below...)
	})
}

// Put creates or replaces something that the mover keeps for itself, whatever is there.
func (c *Cluster) Put(ctx context.Context, o *object.Object) error {
	_, err := c.Create(ctx, o, Write{Manager: object.Manager})
	if apierrors.IsAlreadyExists(err) {
		_, err = c.Update(ctx, o, Write{Manager: object.Manager})
	}
	return err
}

// Drop deletes something that the mover keeps for itself, if it is there.
func (c *Cluster) Drop(ctx context.Context, key object.Key) error {
	found, err := c.Get(ctx, key)
	if found != nil {
		_, err = c.Delete(ctx, found)
	}
	return err
}

func (c *Cluster) writeWhole(ctx context.Context, verb string, o *object.Object, how Write, start func() *rest.Request) (*object.Object, error) {
	body, err := o.MarshalJSON()
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", o.Key(), err)
	}
	validation := metav1.FieldValidationStrict
	if how.Prune {
		validation = metav1.FieldValidationIgnore
	}
	return c.sendForObject(ctx, how.verb(verb), o.Key(), func() *rest.Request {
		return how.apply(start()).SetHeader("Content-Type", runtime.ContentTypeJSON).Param("fieldValidation", validation).Body(body)
	})
}

func (w Write) verb(verb string) string {
	if w.DryRun {
		return dryRunPrefix + verb
	}
	return verb
}

func (w Write) apply(request *rest.Request) *rest.Request {
	if w.DryRun {
		request.Param("dryRun", metav1.DryRunAll)
	}
	return request.Param("fieldManager", w.Manager)
}

// Patch changes live's annotations, owners, finalizers, field owners and spec.paused to those of want,
// if live is still current. It sends nothing, and returns live itself, when they do not differ.
func (c *Cluster) Patch(ctx context.Context, live, want *object.Object, how Write) (*object.Object, error) {
	if _, _, differ := differingParts(live, want); !differ {
		return live, nil // Fitting the versions is no reason for a write.
	}
	key, fitted := live.Key(), want.Clone()
	kind := c.Kinds[key.GroupKind()]
	fitted.FitVersions(kind.Versions)
	// A move's own copy came in the version in use. Any other object may have fields that a patch in that version would drop.
	inComplete := kind.Complete != "" && kind.Complete != kind.Version && !object.IsHeldCopy(live)
	if inComplete {
		fitted.HoldIn(kind.Complete)
	}
	body, err := mergePatch(live, fitted)
	if body == nil || err != nil {
		return live, err
	}
	if inComplete {
		return c.patchInCompleteVersion(ctx, key, body, how)
	}
	return c.MergePatch(ctx, key, body, how)
}

// MergePatch sends a JSON merge patch, which should name the UID and resourceVersion that it was made for.
func (c *Cluster) MergePatch(ctx context.Context, key object.Key, body []byte, how Write) (*object.Object, error) {
	patched, err := c.sendForObject(ctx, how.verb("patch"), key, func() *rest.Request {
		return how.apply(c.at(c.rest.Patch(types.MergePatchType), key.GroupKind(), key.Namespace, key.Name)).Body(body)
	})
	if isObjectAbsent(err) {
		return nil, fmt.Errorf("%s on the %s: %w", key, c.Side, ErrGone)
	}
	return patched, err
}

// Apply writes an object's metadata by server-side apply, without force. It takes away what the manager had applied before and o lacks.
func (c *Cluster) Apply(ctx context.Context, o *object.Object, how Write) (*object.Object, error) {
	body, err := o.MarshalJSON()
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", o.Key(), err)
	}
	return c.sendForObject(ctx, how.verb("apply"), o.Key(), func() *rest.Request {
		return how.apply(c.at(c.rest.Patch(types.ApplyYAMLPatchType), o.Kind.GroupKind(), o.Meta.Namespace, o.Meta.Name)).Body(body)
	})
}

// Delete deletes an object if it is still as it was read. It returns what finalizers keep of it, or nil.
func (c *Cluster) Delete(ctx context.Context, live *object.Object) (*object.Object, error) {
	return c.delete(ctx, live.Key(), "delete", metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &live.Meta.UID, ResourceVersion: &live.Meta.ResourceVersion},
	})
}

// TryDelete asks the server, in a dry run, whether it would delete an object.
func (c *Cluster) TryDelete(ctx context.Context, key object.Key) error {
	// The server takes a DELETE's options from its body. The query says the same to proxies and audit logs.
	// The fence knows the mover's by their preconditions, even empty ones.
	_, err := c.delete(ctx, key, dryRunPrefix+"delete", metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}, Preconditions: &metav1.Preconditions{}})
	return err
}

func (c *Cluster) delete(ctx context.Context, key object.Key, verb string, options metav1.DeleteOptions) (*object.Object, error) {
	options.PropagationPolicy = new(metav1.DeletePropagationBackground)
	body, err := json.Marshal(options)
	if err != nil {
		return nil, err
	}
	answer, err := c.sendForObject(ctx, verb, key, func() *rest.Request {
		request := c.at(c.rest.Delete(), key.GroupKind(), key.Namespace, key.Name)
		for _, value := range options.DryRun {
			request.Param("dryRun", value)
		}
		return request.SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body)
	})
	switch {
	case isObjectAbsent(err):
		return nil, nil
	case err != nil:
		return nil, err
	case len(answer.Meta.Finalizers) == 0:
		return nil, nil
	}
	return answer, nil
}

// HasNamespace reports whether there is a namespace of the name. One that this move has found is not asked for again.
func (c *Cluster) HasNamespace(ctx context.Context, name string) (bool, error) {
	if _, known := c.namespaces.Load(name); known {
		return true, nil
	}
	found, err := c.Get(ctx, object.KeyOf(object.Namespace, "", name))
	if found != nil && !found.Terminating() {
		c.namespaces.Store(name, true)
	}
	return found != nil, err
}

// LookUpNamespaces asks for namespaces in the background, so that HasNamespace knows those that are there.
func (c *Cluster) LookUpNamespaces(ctx context.Context, names ...string) {
	reader := c.With(c.Options) // The kinds may change meanwhile.
	for _, name := range names {
		go func() {
			if found, _ := reader.Get(ctx, object.KeyOf(object.Namespace, "", name)); found != nil && !found.Terminating() {
				c.namespaces.Store(name, true)
			}
		}()
	}
}

// EnsureNamespace creates a namespace with the given metadata, unless there is one of its name.
func (c *Cluster) EnsureNamespace(ctx context.Context, meta metav1.ObjectMeta) error {
	namespace := &object.Object{Kind: c.Kinds[object.Namespace].InUse(), Meta: meta}
	if there, err := c.HasNamespace(ctx, meta.Name); there || err != nil {
		return err
	}
	_, err := c.Create(ctx, namespace, Write{Manager: object.Manager})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
