// Package replicate makes the copies, and proves that they can stand in for their originals.
//
// A Copier writes them from a QuiescedSnapshot. A Verifier compares both sides afresh, and has the Copier catch up with a source that has changed.
package replicate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/guard"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/quiesce"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
	"github.com/capi-pivot/capi-pivot/internal/write/deletion"
)

// Copier writes one move's copies.
type Copier struct {
	Attempt   *attempt.Attempt
	Source    source.Source
	Snapshots *snapshot.Cache
	Reader    *snapshot.Reader
	Outcomes  *snapshot.Outcomes
	Pauser    *quiesce.Pauser
	Guard     *guard.Guard
	Journal   *journal.Journal
	Deleter   *deletion.Deleter
	Out       *report.Observer
	// Wait is how long the target gets to reconcile a class.
	Wait time.Duration
}

// QuiescedSnapshot pauses what is not paused yet, and returns a paired snapshot whose Transfer may be written.
func (c *Copier) QuiescedSnapshot(ctx context.Context) (*snapshot.Snapshot, error) {
	if _, err := c.Pauser.PauseAndWait(ctx); err != nil {
		return nil, err
	}
	s, err := c.Snapshots.Paired(ctx)
	if err != nil {
		return nil, err
	}
	s.ListIn(c.Attempt)
	target := s.Transfer.Target
	s.Transfer.Observer = c.Out
	// A discarded copy's dependents lose their owner. Those of this move get it back in the next pass.
	s.Transfer.Discard = func(ctx context.Context, outdated *object.Object) error {
		return c.deleteCopies(ctx, target, deletion.NewCandidate(outdated, object.Key{}, c.Attempt.Mover(), c.Attempt.Selection.Profiles))
	}
	if err := c.requireWritable(ctx, s); err != nil || !c.Attempt.IsIn(plan.Verified) || c.Attempt.Record.Mending {
		return s, err
	}
	for _, item := range s.Transfer.Items {
		if len(s.Transfer.Compare(item)) > 0 {
			return s, c.Journal.Apply(ctx, plan.Mend)
		}
	}
	return s, c.Journal.Save(ctx)
}

// requireWritable stops a move before its commit at a live copy or a namesake. After it, either holds back only its own Cluster.
func (c *Copier) requireWritable(ctx context.Context, s *snapshot.Snapshot) error {
	objections := append(c.Guard.Objections(plan.WriteCopies, s.Live), c.Guard.Objections(plan.CreateCopies, s.Namesakes)...)
	if c.Attempt.Committed() || len(objections) == 0 {
		return nil
	}
	return cmp.Or(c.Journal.Save(ctx), c.Guard.Halt(objections))
}

// Copy brings the content of every selected object to the target, and lists the copies' UIDs in the record.
func (c *Copier) Copy(ctx context.Context, s *snapshot.Snapshot) error {
	// The mirror comes before the first copy, so that the target alone can undo whatever it holds.
	if err := c.Journal.Apply(ctx, plan.StartCopying); err != nil {
		return err
	}
	if err := c.createNamespaces(ctx, s); err != nil {
		return err
	}
	err := c.create(ctx, s)
	// Also after a failure: the copies made so far are ours.
	s.ListIn(c.Attempt)
	c.Outcomes.Describe(s)
	if err != nil {
		return err
	}
	for key, selected := range s.Plan.Items {
		c.Attempt.Record.Entries[key].Copied = selected.Meta.ResourceVersion
	}
	return c.deleteOrphans(ctx, s)
}

// create makes the classes and all that belongs to no Cluster first, and then the Clusters.
func (c *Copier) create(ctx context.Context, s *snapshot.Snapshot) error {
	isClass := func(item *transfer.Item) bool { return item.Desired.Is(object.ClusterClass) }
	comesFirst := func(item *transfer.Item) bool { return item.Cluster.IsZero() || isClass(item) }
	if err := s.Transfer.Create(ctx, comesFirst); err != nil {
		return err
	}
	if err := c.awaitClasses(ctx, s); err != nil {
		return err
	}
	if err := s.Transfer.Hold(ctx, isClass); err != nil {
		return err
	}
	return s.Transfer.Create(ctx, func(item *transfer.Item) bool { return !comesFirst(item) })
}

// RestoreFields puts back status and field owners. That removes the copies' marks, so their UIDs are saved first.
func (c *Copier) RestoreFields(ctx context.Context, s *snapshot.Snapshot) error {
	if err := c.Journal.Save(ctx); err != nil {
		return err
	}
	if err := s.Transfer.RestoreStatus(ctx); err != nil {
		return err
	}
	return s.Transfer.RestoreFields(ctx)
}

// CatchUp does the work of pause, copy, reown and patch-fields for whatever has changed on the source.
func (c *Copier) CatchUp(ctx context.Context) error {
	defer c.Snapshots.Invalidate()
	s, err := c.QuiescedSnapshot(ctx)
	if err != nil {
		return err
	}
	copyErr := c.Copy(ctx, s)
	if copyErr != nil && (!c.Attempt.Committed() || ctx.Err() != nil) {
		return copyErr
	}
	if copyErr != nil {
		s.Transfer.DropUnfinished()
	}
	if err := s.Transfer.Reown(ctx); err != nil {
		return err
	}
	return cmp.Or(c.RestoreFields(ctx, s), copyErr)
}

func (c *Copier) createNamespaces(ctx context.Context, s *snapshot.Snapshot) error {
	target, namespaces := s.Transfer.Target, s.Namespaces()
	return kube.Each(ctx, target.Concurrency, slices.Sorted(maps.Keys(namespaces)), func(ctx context.Context, name string) error {
		if there, err := target.HasNamespace(ctx, name); there || err != nil {
			return err
		}
		meta, err := c.Source.Namespace(ctx, namespaces[name])
		if err != nil {
			return err
		}
		meta.Name = name
		return target.EnsureNamespace(ctx, meta)
	})
}

// awaitClasses waits until the target has reconciled each class that the source had. Until then Cluster API's
// webhooks stall on every write to a Cluster, and skip its variables.
func (c *Copier) awaitClasses(ctx context.Context, s *snapshot.Snapshot) error {
	return kube.Await(ctx, c.Wait, "the target to reconcile its classes", func() (pending []fault.Problem, _ error) {
		for key, item := range s.Transfer.Items {
			if !key.Is(object.ClusterClass) || item.Kept || !s.Plan.Items[key].Has("status", "observedGeneration") ||
				item.Copy.Annotated(clusterv1.PausedAnnotation) || class.Ready(item.Copy) {
				continue
			}
			current, err := s.Transfer.Target.Get(ctx, item.Copy.Key())
			if err != nil {
				return nil, err
			}
			if current != nil && current.Meta.UID == item.Copy.Meta.UID {
				item.Copy = current
			}
			if !class.Ready(item.Copy) {
				c.Out.Doing("waiting for classes", 0)
				pending = append(pending, fault.Problem{
					Rule: class.Rule, Object: item.Copy.Key().String(), Cause: "it is not reconciled on the target", Remedy: "look at its conditions there",
				})
			}
		}
		return pending, nil
	})
}

// deleteOrphans deletes the copies of objects that were deleted on the source, which must not come back to life.
func (c *Copier) deleteOrphans(ctx context.Context, s *snapshot.Snapshot) error {
	if len(s.Orphans) == 0 {
		return nil
	}
	defer c.Snapshots.Invalidate()
	a := c.Attempt
	var candidates []deletion.Candidate
	for key, orphan := range s.Orphans {
		candidates = append(candidates, deletion.NewCandidate(orphan, a.Relocation().Key(a.Record.Entries[key].Cluster), a.Mover(), a.Selection.Profiles))
	}
	if err := c.deleteCopies(ctx, s.Transfer.Target, candidates...); err != nil {
		return fmt.Errorf("remove the copy of a deleted object: %w", err)
	}
	for key := range s.Orphans {
		delete(a.Record.Entries, key)
	}
	a.Count()
	return nil
}

func (c *Copier) deleteCopies(ctx context.Context, target *kube.Cluster, candidates ...deletion.Candidate) error {
	surveyed, _, err := c.Reader.Touched(ctx, c.Attempt, target)
	if err != nil {
		return err
	}
	failures := c.Deleter.Delete(ctx, target, surveyed, candidates, deletion.Options{})
	if len(failures) > 0 {
		return failures[object.SortedKeys(failures)[0]]
	}
	return nil
}
