package snapshot

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// Reader reads both sides for an attempt. It keeps nothing.
type Reader struct {
	Request   *request.Request
	Source    source.Source
	Endpoints *endpoint.Endpoints
	Warn      func(string)

	restless transfer.Restless
}

// Select reads the source, and selects. remembered is source.Query's, and may be nil.
func (r *Reader) Select(ctx context.Context, a *attempt.Attempt, remembered func(*selection.Inventory)) (*Snapshot, error) {
	scope, err := a.Scope(r.Source.Kinds())
	if err != nil {
		return nil, err
	}
	scope.OnlyCopies = r.Request.Mode == request.Backup || r.Request.Mode == request.Restore || r.Request.Stages
	if !a.IsOpen() {
		mistakes, absent := a.Selection.Profiles.Unserved(r.Source.Kinds())
		if len(mistakes) > 0 && r.Request.Mode != request.Restore { // A backup brings its own profiles, which nobody can mend.
			return nil, fault.Usage("%s", strings.Join(mistakes, "\n"))
		}
		for _, text := range append(mistakes, absent...) {
			r.Warn(text)
		}
	}
	if scope.Namespaces, err = r.vacatedNamespaces(ctx, a); err != nil {
		return nil, err
	}
	s := &Snapshot{Scope: scope, FromBackup: r.Request.Mode == request.Restore}
	if s.Ignored, err = a.IgnoredFields(r.Source.Kinds()); err != nil {
		return nil, err
	}
	s.Survey, s.Plan, err = r.Source.Select(ctx, source.Query{Namespace: a.Selection.Namespace, Scope: scope, ListedKinds: a.ListedKinds(), Remembered: remembered})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// vacatedNamespaces returns, for a move of everything with --with-namespace, those whose Clusters have gone to the target already.
func (r *Reader) vacatedNamespaces(ctx context.Context, a *attempt.Attempt) (sets.Set[string], error) {
	s, target := a.Selection, r.Endpoints.Target
	if !s.WithNamespace || s.Namespace+s.Selector != "" || len(s.Clusters) > 0 || r.Request.Mode != request.Move || target == nil || a.Committed() {
		return nil, nil
	}
	departures, err := store.Departures(ctx, r.Endpoints.Source, r.Request.Options.RecordNamespace)
	namespaces := sets.New[string]()
	for _, departure := range departures {
		if departure.To == target.ID && departure.ToNamespace == "" {
			namespaces.Insert(departure.Key().Namespace)
		}
	}
	return namespaces, err
}

// Sides is what has been read of the move's objects on both sides, by their keys on the source. A nil map is a side that was not read.
type Sides struct {
	Originals, Copies map[object.Key]*object.Object
	// askedOriginals and askedCopies are the keys that were looked for.
	askedOriginals, askedCopies sets.Set[object.Key]
}

// Sides reads, side by side, which of these originals and copies exist. Of all but Clusters it reads only metadata.
// A side whose keys are nil is not read.
func (r *Reader) Sides(ctx context.Context, relocation selection.Relocation, originals, copies []object.Key) (sides Sides, err error) {
	readSource := kube.Ahead(func() (map[object.Key]*object.Object, error) {
		if r.Endpoints.Source == nil || originals == nil {
			return nil, nil
		}
		return r.Endpoints.Source.Find(ctx, originals)
	})
	if copies != nil {
		sides.Copies, err = readBySourceKey(ctx, r.Endpoints.Target.Find, relocation, copies)
	}
	var sourceErr error
	sides.Originals, sourceErr = readSource()
	sides.askedCopies = sets.New(copies...)
	if sides.Originals != nil {
		sides.askedOriginals = sets.New(originals...)
	}
	return sides, cmp.Or(err, sourceErr)
}

// ToRollBack reads the metadata of every original and, given withTarget, whatever has the name of a Cluster or a host there.
func (r *Reader) ToRollBack(ctx context.Context, a *attempt.Attempt, withTarget bool) (Sides, error) {
	keys := attempt.Keys(a.AllEntries())
	exclusive := slices.DeleteFunc(slices.Clone(keys), func(key object.Key) bool { return !withTarget || !a.IsExclusive(key) })
	readTarget := func() (map[object.Key]*object.Object, error) { return nil, nil }
	if withTarget {
		readTarget = kube.Ahead(func() (map[object.Key]*object.Object, error) { return r.Copies(ctx, a.Relocation(), exclusive) })
	}
	sides, err := r.Sides(ctx, a.Relocation(), keys, nil)
	if r.Endpoints.SourceRebuilt || (r.Endpoints.Source == nil && a.Record.FromStandby) { // A standby is kept for just this loss.
		sides.Originals, sides.askedOriginals = nil, sets.New(keys...)
	}
	var targetErr error
	sides.Copies, targetErr = readTarget()
	sides.askedCopies = sets.New(exclusive...)
	return sides, cmp.Or(err, targetErr)
}

// AddCopies adds what a survey of the target has found of the listed objects.
func (s Sides) AddCopies(found []Found) {
	for _, one := range found {
		if one.Entry != nil && !s.askedCopies.Has(one.Entry.Key) {
			s.Copies[one.Entry.Key] = one.Object
			s.askedCopies.Insert(one.Entry.Key)
		}
	}
}

// Copies reads the target's objects whole, by their keys on the source.
func (r *Reader) Copies(ctx context.Context, relocation selection.Relocation, keys []object.Key) (map[object.Key]*object.Object, error) {
	return readBySourceKey(ctx, r.Endpoints.Target.GetAll, relocation, keys)
}

// targetReader reads objects by their keys on the target.
type targetReader func(context.Context, []object.Key) (map[object.Key]*object.Object, error)

func readBySourceKey(ctx context.Context, read targetReader, relocation selection.Relocation, keys []object.Key) (map[object.Key]*object.Object, error) {
	places := make([]object.Key, len(keys))
	for i, key := range keys {
		places[i] = relocation.Key(key)
	}
	found, err := read(ctx, places)
	return bySourceKey(found, relocation, keys), err
}

func bySourceKey(found map[object.Key]*object.Object, relocation selection.Relocation, keys []object.Key) map[object.Key]*object.Object {
	copies := make(map[object.Key]*object.Object, len(keys))
	for _, key := range keys {
		if o := found[relocation.Key(key)]; o != nil {
			copies[key] = o
		}
	}
	return copies
}
