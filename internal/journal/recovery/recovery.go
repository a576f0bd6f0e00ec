// Package recovery rebuilds the record of an attempt that has lost both record and mirror, from its holds on the objects.
//
// It only reads. Package journal saves what it finds.
package recovery

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Recoverer looks for one move's lost attempt.
type Recoverer struct {
	Request   *request.Request
	Endpoints *endpoint.Endpoints
	Source    source.Source
	Reader    *snapshot.Reader
	Outcomes  *snapshot.Outcomes
}

// Holds are unrecorded attempts on either side.
type Holds struct{ OnSource, OnTarget []Unrecorded }

// Search begins to search both sides for the moves that pass the test, which is called concurrently. It returns the way to wait for the result.
func Search(ctx context.Context, sides *endpoint.Endpoints, recordNamespace string, concerns func(move string) bool) func() (Holds, error) {
	find := func(side *kube.Cluster) func() ([]Unrecorded, error) {
		if side != nil { // The search may still run when the caller changes the connection's kinds.
			side = side.With(side.Options)
		}
		return kube.Ahead(func() ([]Unrecorded, error) { return FindUnrecorded(ctx, side, recordNamespace, concerns) })
	}
	findOriginals, findCopies := find(sides.Source), find(sides.Target)
	return func() (Holds, error) {
		onSource, err := findOriginals()
		onTarget, targetErr := findCopies()
		return Holds{onSource, onTarget}, cmp.Or(err, targetErr)
	}
}

// Lost is what one attempt holds on each side. Either may be empty.
type Lost struct{ Originals, Copies Unrecorded }

// IsZero reports whether there is no such attempt.
func (l Lost) IsZero() bool { return l.Originals.Held == nil && l.Copies.Held == nil }

// Lost picks the attempt to recover. It passes over those that a rollback under the closed state, which may be nil, clears anyway.
func (h Holds) Lost(closed *plan.State) (lost Lost) {
	isDue := func(u Unrecorded) bool { return !plan.ClearsAttempt(closed, u.Mover.Attempt) }
	if at := slices.IndexFunc(h.OnSource, func(u Unrecorded) bool { return isDue(u) && !u.AreCopies() }); at >= 0 {
		lost.Originals = h.OnSource[at]
	}
	at := slices.IndexFunc(h.OnTarget, func(u Unrecorded) bool {
		return isDue(u) && (u.Mover.Attempt == lost.Originals.Mover.Attempt || (lost.Originals.Held == nil && u.AreCopies()))
	})
	if at >= 0 {
		lost.Copies = h.OnTarget[at]
	}
	return lost
}

// Rebuild makes a new record that of the lost attempt. mirror is the target's, or nil.
func (r *Recoverer) Rebuild(ctx context.Context, fresh *record.Record, lost Lost, mirror *record.Record) error {
	originals, copies := lost.Originals, lost.Copies
	known := originals
	if known.Held == nil || (len(known.Clusters()) == 0 && len(copies.Clusters()) > 0) {
		known = copies
	}
	fresh.Attempt, fresh.Selection = known.Mover.Attempt, selectionOf(r.Request, known, copies)
	a := &attempt.Attempt{Move: fresh.Name, Record: fresh, Selection: fresh.Selection}
	if r.Request.Options.Name != "" && len(known.Clusters()) == 0 {
		fresh.Phase = plan.RollingBack // A name and a class do not say what to move.
	}
	deletionBegan := false
	if originals.Held != nil {
		var err error
		if deletionBegan, err = r.listOriginals(ctx, a, originals, known.Mover); err != nil {
			return err
		}
	}
	if copies.Held != nil {
		if err := r.ListCopies(ctx, a, copies); err != nil {
			return err
		}
		fresh.Mirrored, fresh.Listed = r.Request.Mode.HasSource(), true
		if fresh.Phase == plan.Pausing {
			fresh.Phase = plan.Paused
		}
	}
	isMirrored := mirror != nil && mirror.Attempt == fresh.Attempt
	if deletionBegan && r.Endpoints.Target != nil && copies.Held == nil && !isMirrored {
		return fault.Fail("move %s has lost its record after it began to delete the originals, and this target has none of its copies; "+
			"name the target that has them, or restore that; nothing was changed", fresh.Name)
	} else if deletionBegan {
		fresh.Phase, fresh.Mirrored, fresh.Listed = plan.Committed, true, true
	}
	a.Count()
	return nil
}

// listOriginals lists the held Clusters and what goes with them, and reports whether any is marked for deletion.
func (r *Recoverer) listOriginals(ctx context.Context, a *attempt.Attempt, originals Unrecorded, mover object.Mover) (marked bool, _ error) {
	entries, held := a.Record.Entries, sets.New[object.Key]()
	for _, cluster := range originals.Clusters() {
		held.Insert(cluster.Key())
		entries[cluster.Key()] = &record.Entry{
			Key: cluster.Key(), UID: cluster.Meta.UID, Fate: object.Moved, Cluster: cluster.Key(), Displaced: pausing.DisplacedByHold(cluster, mover),
		}
	}
	selected, err := r.Reader.Select(ctx, a, nil)
	if err != nil {
		return false, err
	}
	selected.ListIn(a)
	r.Outcomes.Describe(selected)
	// No Cluster may join that the lost attempt had not claimed.
	maps.DeleteFunc(entries, func(_ object.Key, entry *record.Entry) bool {
		return !entry.Cluster.IsZero() && !held.Has(entry.Cluster)
	})
	for key, item := range selected.Plan.Items {
		if entries[key] != nil && pausing.IsMarkedForDeletion(item.Object, mover) && !pausing.IsMarkedByOtherMove(item.Object, mover) {
			marked, entries[key].Verified = true, item.Meta.ResourceVersion
		}
	}
	return marked, nil
}

// selectionOf returns what the options ask for. A name alone stands for the held Clusters, and never for more.
func selectionOf(r *request.Request, known, copies Unrecorded) record.Selection {
	c, recovered, held := r.Options, r.Asked(), known.Selection()
	if c.ReadsBackup() {
		return recovered
	}
	if c.Name != "" && !c.All {
		if recovered.ToNamespace == "" || recovered.ToNamespace != held.Namespace {
			recovered.Namespace = held.Namespace
		}
		if !c.Narrows() {
			recovered.Clusters = held.Clusters
		}
	}
	if there := copies.Selection().Namespace; len(copies.Clusters()) > 0 && recovered.Namespace != "" && there != recovered.Namespace {
		recovered.ToNamespace = there
	}
	return recovered
}
