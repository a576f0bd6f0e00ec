// Package survey reads as much of a cluster as a selection needs, and no more.
//
// It starts from every kind that the garbage collector could take in one namespace. Cluster API's kinds are read
// whole and all others as metadata, so a Secret's data is fetched only once the Secret is selected.
package survey

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// Survey is one reading of a cluster.
type Survey struct {
	*selection.Inventory
	// Since holds the resourceVersion at which each kind was listed.
	Since map[schema.GroupKind]string

	cluster           *kube.Cluster
	read              reader
	tolerance         Tolerance
	everywhere, whole sets.Set[schema.GroupKind]
	// watched are the places that were read from a watch.
	watched []kube.Place
}

// Tolerance says what a survey does about a kind that the server cannot list.
type Tolerance struct {
	// Awaited are the kinds whose conversion webhook is waited for, if it is down.
	Awaited sets.Set[schema.GroupKind]
	// Skips reports whether the survey goes without a kind, given the server's answer.
	Skips func(schema.GroupKind, error) bool
}

// Take reads a namespace, or all of them given "", and the cluster-scoped custom objects. Large kinds may come from a watch.
func Take(ctx context.Context, cluster *kube.Cluster, namespace string, tolerance Tolerance) (*Survey, error) {
	return take(ctx, cluster, namespace, (*kube.Cluster).Current, tolerance)
}

// TakeAfresh is like Take, but never uses a watch, which may lack a write whose response was lost.
func TakeAfresh(ctx context.Context, cluster *kube.Cluster, namespace string, tolerance Tolerance) (*Survey, error) {
	return take(ctx, cluster, namespace, (*kube.Cluster).Relist, tolerance)
}

type reader func(*kube.Cluster, context.Context, kube.Place) (kube.Listing, error)

func take(ctx context.Context, cluster *kube.Cluster, namespace string, read reader, tolerance Tolerance) (*Survey, error) {
	s := &Survey{
		Inventory: &selection.Inventory{
			Kinds: cluster.Kinds, Namespace: namespace, Objects: map[object.Key]*object.Object{}, Absent: sets.New[object.Key](),
			Unreadable: sets.New[schema.GroupKind](),
		},
		Since: map[schema.GroupKind]string{}, cluster: cluster, read: read, tolerance: tolerance, everywhere: sets.New[schema.GroupKind](),
		whole: sets.New[schema.GroupKind](),
	}
	return s, s.list(ctx, cluster.Kinds.Surveyed(), namespace)
}

// ReadsWhole reports whether a survey reads more than the metadata of a kind.
func ReadsWhole(kind object.Kind) bool {
	_, labelled := kind.Labels[clusterctlv1.ClusterctlLabel]
	return kind.Custom && (labelled || strings.HasSuffix(kind.Group, object.Cluster.Group))
}

func (s *Survey) list(ctx context.Context, kinds []schema.GroupKind, namespace string) error {
	var mutex sync.Mutex
	return kube.Each(ctx, s.cluster.Concurrency, kinds, func(ctx context.Context, groupKind schema.GroupKind) error {
		place := kube.Place{Kind: groupKind, Whole: ReadsWhole(s.Kinds[groupKind])}
		if s.Kinds[groupKind].Namespaced {
			place.Namespace = namespace
		}
		if !s.tolerance.Awaited.Has(groupKind) {
			ctx = kube.WithoutAwaitingConversion(ctx)
		}
		listing, err := s.read(s.cluster, ctx, place)
		mutex.Lock()
		defer mutex.Unlock()
		// No deletion in a namespace can take a cluster-scoped object with it. The selection refuses if it needs one.
		isOthers := fault.IsForbidden(err) && !s.Kinds[groupKind].Namespaced && !s.tolerance.Awaited.Has(groupKind)
		if fault.HTTPStatus(err) != 0 && (isOthers || s.tolerance.Skips(groupKind, err)) {
			s.Unreadable.Insert(groupKind)
			s.cluster.Warn(fmt.Sprintf("the %s cannot list %s, so its objects were not looked at: %v", s.cluster.Side, groupKind, errors.Unwrap(err)))
			return nil
		} else if kube.IsConversionFailure(err) {
			return unreadable(s.cluster.Side, groupKind, err)
		}
		if listing.FromWatch {
			s.watched = append(s.watched, place)
		}
		_, again := s.Since[groupKind]
		for _, o := range listing.Objects {
			// A second listing only adds other namespaces, because a watch continues from the first one's resourceVersion.
			if (!again || o.Meta.Namespace != s.Namespace) && s.Objects[o.Key()] == nil {
				s.Objects[o.Key()] = o
			}
		}
		if !again {
			s.Since[groupKind] = listing.ResourceVersion
		}
		return err
	})
}

func unreadable(side string, kind schema.GroupKind, err error) error {
	return fault.WithProblems(fault.CodeTemporary, "a kind cannot be read", []fault.Problem{{
		Rule: "unreadable", Object: kind.String(), Cause: fmt.Sprintf("the %s cannot list it, and the garbage collector could take one with its owner: %v", side, err),
		Remedy: "mend its conversion webhook, or go without its objects by --abandon-kind " + kind.String(),
	}})
}

// Until calls decide, reads what it has not seen yet, and calls it again, until it has seen all.
func (s *Survey) Until(ctx context.Context, decide func() selection.Unseen) error {
	for {
		unseen := decide()
		var kinds []schema.GroupKind
		for kind := range unseen.Everywhere.Difference(s.everywhere) {
			s.everywhere.Insert(kind)
			if s.Namespace != "" && s.Kinds[kind].Namespaced && !s.Unreadable.Has(kind) {
				kinds = append(kinds, kind)
			}
		}
		known, whole := len(s.Objects), unseen.Whole.Difference(s.whole).UnsortedList()
		keys := unseen.Objects.UnsortedList()
		read := s.beginReading(ctx, keys)
		if err := s.list(ctx, kinds, ""); err != nil || (len(s.Objects) == known && len(unseen.Objects)+len(whole) == 0) {
			return err
		}
		if err := s.addBodies(ctx, whole); err != nil {
			return err
		}
		found, err := read()
		if err != nil {
			return err
		}
		s.takeIn(keys, found)
	}
}

// beginReading asks for objects in the background, and returns the way to wait for them.
func (s *Survey) beginReading(ctx context.Context, keys []object.Key) func() (map[object.Key]*object.Object, error) {
	get := s.cluster.GetListed
	if slices.ContainsFunc(keys, func(key object.Key) bool { return s.Objects[key] == nil }) {
		get = s.cluster.GetAll
	}
	return kube.Ahead(func() (map[object.Key]*object.Object, error) { return get(ctx, keys) })
}

// addBodies lists kinds whole of which only metadata has been read.
func (s *Survey) addBodies(ctx context.Context, kinds []schema.GroupKind) error {
	s.whole.Insert(kinds...)
	listed, err := kube.Collect(ctx, s.cluster.Concurrency, kinds, func(ctx context.Context, kind schema.GroupKind) ([]*object.Object, error) {
		listing, err := s.cluster.List(ctx, kind, s.Namespace, "")
		return listing.Objects, err
	})
	for _, o := range listed {
		if known := s.Objects[o.Key()]; known != nil && known.Body == nil {
			s.Objects[o.Key()] = o
		}
	}
	return err
}

// Read reads these objects whole, and forgets those that are not there.
func (s *Survey) Read(ctx context.Context, keys []object.Key) error {
	found, err := s.cluster.GetAll(ctx, keys)
	if err == nil {
		s.takeIn(keys, found)
	}
	return err
}

func (s *Survey) takeIn(keys []object.Key, found map[object.Key]*object.Object) {
	for _, key := range keys {
		if found[key] == nil {
			delete(s.Objects, key)
			s.Absent.Insert(key)
		}
	}
	maps.Copy(s.Objects, found)
}

// Select selects among the surveyed objects.
func (s *Survey) Select(ctx context.Context, scope selection.Scope) (plan *selection.Plan, err error) {
	decide := func() selection.Unseen {
		plan = selection.Select(s.Inventory, scope)
		return plan.Unseen
	}
	if err := s.Until(ctx, decide); err != nil {
		return nil, err
	}
	if changed, err := s.confirmShared(ctx, plan); !changed || err != nil {
		return plan, err
	}
	err = s.Until(ctx, decide)
	return plan, err
}
