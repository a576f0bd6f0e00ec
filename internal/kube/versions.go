package kube

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// newestFirst is Kubernetes' order of versions, but puts the latest first among those that are named otherwise, as by a date.
func newestFirst(a, b string) int {
	if !object.IsOrderedVersion(a) && !object.IsOrderedVersion(b) {
		return cmp.Compare(b, a)
	}
	return version.CompareKubeAwareVersionStrings(b, a)
}

// findCompleteVersions gives each custom kind the version that holds all its fields. A write in any other may drop some, even if it only sets an annotation.
func (c *Cluster) findCompleteVersions(ctx context.Context, kinds object.Kinds) error {
	asked := map[schema.GroupVersion][]object.Kind{}
	for _, kind := range kinds {
		if kind.Custom && len(kind.Versions) > 1 {
			asked[kind.InUse().GroupVersion()] = append(asked[kind.InUse().GroupVersion()], kind)
		}
	}
	var mutex sync.Mutex
	return Each(ctx, c.Concurrency, slices.Collect(maps.Keys(asked)), func(ctx context.Context, groupVersion schema.GroupVersion) error {
		var listed metav1.APIResourceList
		if err := c.getJSON(ctx, c.rest.Get().AbsPath("apis", groupVersion.Group, groupVersion.Version), &listed); err != nil {
			return err
		}
		return Each(ctx, c.Concurrency, asked[groupVersion], func(ctx context.Context, kind object.Kind) error {
			// Discovery names the storage version by a hash, which spares reading a CRD of up to a megabyte.
			kind.Complete = storageVersion(kind, listed.APIResources)
			if kind.Complete == "" {
				var read definition
				if err := c.getJSON(ctx, c.at(c.rest.Get(), object.CRD, "", kind.Resource+"."+kind.Group), &read); err != nil {
					return err
				}
				kind.Complete, kind.Lacks = read.fullest(kind.Versions)
			}
			mutex.Lock()
			defer mutex.Unlock()
			kind.Version = kind.Complete
			kinds[kind.GroupKind] = kind
			return nil
		})
	})
}

// getJSON leaves into as it is if there is nothing at the path any more.
func (c *Cluster) getJSON(ctx context.Context, request *rest.Request, into any) error {
	return c.retry(ctx, func(ctx context.Context) error {
		body, err := request.DoRaw(ctx)
		if apierrors.IsNotFound(err) {
			return nil
		} else if err != nil {
			return err
		}
		return json.Unmarshal(body, into)
	})
}

// storageVersion returns the served version in which a kind is stored, or "" if discovery shows none.
func storageVersion(kind object.Kind, resources []metav1.APIResource) string {
	for _, served := range kind.Versions {
		sum := sha256.Sum256([]byte(kind.Group + "/" + served + "/" + kind.Kind))
		hash := base64.StdEncoding.EncodeToString(sum[:8])
		if slices.ContainsFunc(resources, func(resource metav1.APIResource) bool { return resource.StorageVersionHash == hash }) {
			return served
		}
	}
	return ""
}

// definition is what a CRD says of its versions.
type definition struct {
	Spec struct {
		Versions []struct {
			Name    string
			Storage bool
			Schema  struct{ OpenAPIV3Schema fieldSchema }
		}
	}
}

type fieldSchema struct {
	Properties map[string]fieldSchema
	Items      *fieldSchema
	KeepsAny   bool `json:"x-kubernetes-preserve-unknown-fields"`
}

// lacks returns the paths of another schema's fields that this one would drop.
func (s fieldSchema) lacks(other fieldSchema, path string) sets.Set[string] {
	lacking := sets.New[string]()
	if s.Items != nil && other.Items != nil {
		return s.Items.lacks(*other.Items, path)
	}
	for name, field := range other.Properties {
		if own, has := s.Properties[name]; has {
			lacking = lacking.Union(own.lacks(field, path+name+"."))
		} else if !s.KeepsAny {
			lacking.Insert(path + name)
		}
	}
	if other.KeepsAny && !s.KeepsAny {
		lacking.Insert(path + "*")
	}
	return lacking
}

// fullest returns the storage version or, if that is not served, the served one that lacks the fewest of its fields.
// lacks are the fields that this lacks, and that a client can set in another.
func (d definition) fullest(served []string) (best string, lacks []string) {
	schemas, stored := map[string]fieldSchema{}, ""
	for _, one := range d.Spec.Versions {
		if schemas[one.Name] = one.Schema.OpenAPIV3Schema; one.Storage {
			stored = one.Name
		}
	}
	if slices.Contains(served, stored) {
		return stored, nil
	}
	lacking := func(name string) sets.Set[string] { return schemas[name].lacks(schemas[stored], "") }
	best = slices.MinFunc(served, func(a, b string) int { return lacking(a).Len() - lacking(b).Len() })
	for _, path := range sets.List(lacking(best)) {
		if slices.ContainsFunc(served, func(other string) bool { return schemas[best].lacks(schemas[other], "").Has(path) }) {
			lacks = append(lacks, path)
		}
	}
	return best, lacks
}

// Agree makes the target take each kind in the source's complete version. If it does not serve that,
// it takes its own complete one or the newest that both serve, and each object has to be checked for what that loses.
func Agree(source, target *Cluster) {
	for groupKind, theirs := range target.Kinds {
		ours := source.Kinds[groupKind]
		for _, candidate := range slices.Concat([]string{ours.Complete, theirs.Complete}, ours.Versions) {
			if slices.Contains(ours.Versions, candidate) && slices.Contains(theirs.Versions, candidate) {
				theirs.Version = candidate
				target.Kinds[groupKind] = theirs
				break
			}
		}
	}
}

// Converted reads objects again, each as it was then, in the version that another cluster uses for its kind.
func (c *Cluster) Converted(ctx context.Context, originals []*object.Object, other object.Kinds) (map[object.Key]*object.Object, error) {
	converter := c.With(c.Options)
	var keys []object.Key
	for _, o := range originals {
		kind := converter.Kinds[o.Kind.GroupKind()]
		kind.Version = other[kind.GroupKind].Version
		converter.Kinds[kind.GroupKind], keys = kind, append(keys, o.Key())
	}
	found, err := converter.GetAll(ctx, keys)
	for _, o := range originals {
		if current := found[o.Key()]; err == nil && (current == nil || current.Meta.ResourceVersion != o.Meta.ResourceVersion) {
			found[o.Key()], err = converter.GetAt(ctx, o.Key(), o.Meta.ResourceVersion)
		}
	}
	return found, err
}

// patchInCompleteVersion returns the patched object in the version in use.
func (c *Cluster) patchInCompleteVersion(ctx context.Context, key object.Key, body []byte, how Write) (*object.Object, error) {
	complete, kind := c.With(c.Options), c.Kinds[key.GroupKind()]
	kind.Version = kind.Complete
	complete.Kinds[kind.GroupKind], complete.secrets = kind, c.secrets
	patched, err := complete.MergePatch(ctx, key, body, how)
	if err != nil || how.DryRun || (patched.Terminating() && len(patched.Meta.Finalizers) == 0) {
		return patched, err
	}
	converted, err := c.GetAt(ctx, key, patched.Meta.ResourceVersion)
	if converted == nil && err == nil {
		err = fmt.Errorf("%s on the %s: %w", key, c.Side, ErrGone)
	}
	return converted, err
}
