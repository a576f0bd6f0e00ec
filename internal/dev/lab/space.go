package lab

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"
)

// Space is one namespace of one side. Its methods end the test on an error.
type Space struct {
	T         T
	Side      *Side
	Namespace string
}

// In returns another namespace of the same side.
func (s Space) In(namespace string) Space { return Space{T: s.T, Side: s.Side, Namespace: namespace} }

// Create creates the namespace.
func (s Space) Create() Space {
	s.T.Helper()
	s.Apply("lab", "{kind: Namespace, metadata: {name: "+s.Namespace+"}}")
	return s
}

// context outlasts the test's own, which has ended by the time that cleanups run.
func (s Space) context() context.Context { return context.WithoutCancel(s.T.Context()) }

// Client returns a client for a kind.
func (s Space) Client(kind string) dynamic.ResourceInterface {
	s.T.Helper()
	client, err := s.Side.Client(kind, s.Namespace)
	Must(s.T, err)
	return client
}

// TryApply applies a manifest without force, and its status apart. The first owner is the controller.
func (s Space) TryApply(manager, manifest string, owners ...*Object) (*Object, error) {
	parsed, err := Parse(manifest)
	if err != nil {
		return nil, err
	}
	o := parsed[0]
	o.SetNamespace(s.Namespace)
	references := o.GetOwnerReferences()
	for i, owner := range owners {
		reference := metav1.NewControllerRef(owner, owner.GroupVersionKind())
		if i > 0 {
			reference.Controller, reference.BlockOwnerDeletion = nil, nil
		}
		references = append(references, *reference)
	}
	o.SetOwnerReferences(references)
	status, hasStatus := o.Object["status"]
	delete(o.Object, "status")
	applied, err := s.Side.Apply(s.context(), o, metav1.ApplyOptions{FieldManager: manager})
	if err != nil || !hasStatus {
		return applied, err
	}
	statusOnly := &Object{Object: map[string]any{"kind": o.GetKind(), "apiVersion": o.GetAPIVersion(), "status": status}}
	statusOnly.SetNamespace(s.Namespace)
	statusOnly.SetName(o.GetName())
	return s.Side.Apply(s.context(), statusOnly, metav1.ApplyOptions{FieldManager: "manager", Force: true}, "status")
}

// Apply is TryApply that must succeed.
func (s Space) Apply(manager, manifest string, owners ...*Object) *Object {
	s.T.Helper()
	applied, err := s.TryApply(manager, manifest, owners...)
	Must(s.T, err)
	return applied
}

// Render returns manifests as a file in Git has them, each with its apiVersion and the namespace.
func (s Space) Render(manifests ...string) (file []byte) {
	s.T.Helper()
	for _, manifest := range manifests {
		parsed, err := Parse(manifest)
		Must(s.T, err)
		found, err := s.Side.resource(parsed[0].GetKind())
		Must(s.T, err)
		parsed[0].SetAPIVersion(found.GroupVersion().String())
		parsed[0].SetNamespace(s.Namespace)
		document, err := yaml.Marshal(parsed[0].Object)
		Must(s.T, err)
		file = append(append(file, "---\n"...), document...)
	}
	return file
}

// Temporary is Apply for an object that other tests must not see, such as a cluster-scoped one.
func (s Space) Temporary(manifest string, owners ...*Object) *Object {
	s.T.Helper()
	applied := s.Apply("lab", manifest, owners...)
	s.T.Cleanup(func() { s.Remove(applied.GetKind(), applied.GetName()) })
	return applied
}

// TryPatch sends a merge patch that is written as YAML.
func (s Space) TryPatch(manager, kind, name, patch string, subresources ...string) (*Object, error) {
	encoded, err := yaml.YAMLToJSON([]byte(patch))
	if err != nil {
		return nil, fmt.Errorf("%w in %s", err, patch)
	}
	return s.Client(kind).Patch(s.context(), name, types.MergePatchType, encoded, metav1.PatchOptions{FieldManager: manager}, subresources...)
}

// Patch is TryPatch that must succeed.
func (s Space) Patch(manager, kind, name, patch string, subresources ...string) *Object {
	s.T.Helper()
	patched, err := s.TryPatch(manager, kind, name, patch, subresources...)
	Must(s.T, err)
	return patched
}

// Get reads an object, and returns nil if there is none.
func (s Space) Get(kind, name string) *Object {
	s.T.Helper()
	found, err := s.Client(kind).Get(s.context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	Must(s.T, err)
	return found
}

// List reads the objects of a kind that match a label selector.
func (s Space) List(kind, selector string) []Object {
	s.T.Helper()
	list, err := s.Client(kind).List(s.context(), metav1.ListOptions{LabelSelector: selector})
	Must(s.T, err)
	return list.Items
}

// Delete sends a DELETE.
func (s Space) Delete(kind, name string) {
	s.T.Helper()
	if err := s.Client(kind).Delete(s.context(), name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		Must(s.T, err)
	}
}

// RemoveAlone is Remove for an object whose dependents must stay.
func (s Space) RemoveAlone(kind, name string) {
	s.T.Helper()
	Must(s.T, s.Client(kind).Delete(s.context(), name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationOrphan)}))
	s.AwaitOrphaned(kind, name)
	s.Remove(kind, name)
}

// AwaitOrphaned waits until the garbage collector has freed the dependents of an object that is deleted without them.
func (s Space) AwaitOrphaned(kind, name string) {
	s.T.Helper()
	Eventually(s.T, func() error {
		if o := s.Get(kind, name); o != nil && slices.Contains(o.GetFinalizers(), metav1.FinalizerOrphanDependents) {
			return fmt.Errorf("%s still has dependents", name)
		}
		return nil
	})
}

// Remove deletes an object, and does the work of the controller whose finalizers would keep it.
func (s Space) Remove(kind, name string) {
	s.T.Helper()
	s.Delete(kind, name)
	if kind == "CustomResourceDefinition" {
		Must(s.T, Poll(s.context(), func() error {
			if s.Get(kind, name) != nil {
				return fmt.Errorf("%s is still there", name)
			}
			return nil
		}))
	} else if _, err := s.TryPatch("lab", kind, name, "{metadata: {finalizers: null}}"); !apierrors.IsNotFound(err) {
		Must(s.T, err)
	}
}
