package lab

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

// Object is an object as the lab handles it.
type Object = unstructured.Unstructured

type resource struct {
	schema.GroupVersionResource
	namespaced bool
}

// Parse reads the objects of a YAML stream.
func Parse(manifest string) ([]*Object, error) {
	var objects []*Object
	for documents := yaml.NewYAMLReader(bufio.NewReader(strings.NewReader(manifest))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		parsed := &Object{}
		if err := yaml.Unmarshal(document, &parsed.Object); err != nil {
			return nil, fmt.Errorf("%w in:\n%.2000s", err, document)
		}
		if len(parsed.Object) > 0 {
			objects = append(objects, parsed)
		}
	}
}

// MustParse is Parse that must succeed.
func MustParse(t T, manifest string) []*Object {
	t.Helper()
	objects, err := Parse(manifest)
	Must(t, err)
	return objects
}

// resource finds a kind by its bare name. Custom and core kinds win over Kubernetes' other namesakes.
func (s *Side) resource(kind string) (resource, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if found, known := s.resources[kind]; known {
		return found, nil
	}
	lists, err := s.Typed.Discovery().ServerPreferredResources()
	s.resources = map[string]resource{}
	for _, list := range lists {
		version, _ := schema.ParseGroupVersion(list.GroupVersion) // The server's own.
		for _, served := range list.APIResources {
			if _, taken := s.resources[served.Kind]; !taken || !strings.HasSuffix(version.Group, ".k8s.io") {
				s.resources[served.Kind] = resource{version.WithResource(served.Name), served.Namespaced}
			}
		}
	}
	if found, known := s.resources[kind]; known {
		return found, nil
	}
	return resource{}, errors.Join(fmt.Errorf("the %s does not serve %s", s.Name, kind), err)
}

func (s *Side) client(found resource, namespace string) dynamic.ResourceInterface {
	if !found.namespaced {
		namespace = ""
	}
	return s.Dynamic.Resource(found.GroupVersionResource).Namespace(namespace)
}

// Client returns a client for a kind in a namespace.
func (s *Side) Client(kind, namespace string) (dynamic.ResourceInterface, error) {
	found, err := s.resource(kind)
	return s.client(found, namespace), err
}

// Apply writes an object by server-side apply. Without an apiVersion, it is of the kind's preferred one.
func (s *Side) Apply(ctx context.Context, o *Object, options metav1.ApplyOptions, subresources ...string) (*Object, error) {
	found, err := s.resource(o.GetKind())
	if err != nil {
		return nil, err
	}
	if o.GetAPIVersion() == "" {
		o.SetAPIVersion(found.GroupVersion().String())
	}
	found.Version = o.GroupVersionKind().Version
	if !found.namespaced {
		o.SetNamespace("")
	}
	applied, err := s.client(found, o.GetNamespace()).Apply(ctx, o.GetName(), o, options, subresources...)
	if err != nil {
		return nil, fmt.Errorf("apply %s %s on the %s: %w", o.GetKind(), o.GetName(), s.Name, err)
	}
	return applied, nil
}

// Install applies objects in order, and waits until each CRD among them is served.
func (s *Side) Install(ctx context.Context, objects ...*Object) error {
	var kinds []string
	for _, o := range objects {
		if _, err := s.Apply(ctx, o.DeepCopy(), metav1.ApplyOptions{FieldManager: "lab", Force: true}); err != nil {
			return err
		}
		if o.GetKind() == "CustomResourceDefinition" {
			kinds = append(kinds, Text(o, "spec", "names", "kind"))
		}
	}
	return Poll(ctx, func() error {
		s.mutex.Lock()
		if len(kinds) > 0 {
			s.resources = nil
		}
		s.mutex.Unlock()
		for _, kind := range kinds {
			found, err := s.resource(kind)
			if err != nil {
				return err
			}
			if _, err := s.client(found, "").List(ctx, metav1.ListOptions{Limit: 1}); err != nil {
				return err
			}
		}
		return nil
	})
}

// Text returns the value at a path, as text, or "" if there is none.
func Text(o *Object, path ...string) string {
	if o == nil {
		return ""
	}
	if value, found, _ := unstructured.NestedFieldNoCopy(o.Object, path...); found && value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// Condition returns the status and the message of one of an object's conditions.
func Condition(o *Object, conditionType string) (status, message string) {
	conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	for _, condition := range conditions {
		if fields, _ := condition.(map[string]any); fields["type"] == conditionType {
			return fmt.Sprint(fields["status"]), fmt.Sprint(fields["message"])
		}
	}
	return "", ""
}
