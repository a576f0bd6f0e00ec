// Package write carries out what plan.Decide has allowed. It asks no guard.
//
// A Copier makes copies equal their originals, a Pauser puts holds on, and a Waker takes them off.
// Each reads, compares and writes the difference, so running it again changes nothing.
package write

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
	"github.com/capi-pivot/capi-pivot/internal/write/deletion"
)

// Copier writes the copies of one snapshot.
type Copier struct {
	*transfer.Transfer
	Attempt *attempt.Attempt
	Source  source.Source
	Reader  *snapshot.Reader
	Deleter *deletion.Deleter
	Out     *report.Observer
	// Wait is how long the target gets to reconcile a class.
	Wait time.Duration

	snapshot *snapshot.Snapshot
	// keys are the objects that may be written, and ensured says of each whether Create has brought its content.
	keys    sets.Set[object.Key]
	ensured *sync.Map
}

// For returns a Copier that writes these objects of a paired snapshot, and no others.
func (c Copier) For(s *snapshot.Snapshot, keys []object.Key) *Copier {
	c.Transfer, c.snapshot, c.keys, c.ensured = s.Transfer, s, sets.New(keys...), &sync.Map{}
	return &c
}

// Create brings content to the target: first the classes and all that belongs to no Cluster, and then the Clusters.
func (c *Copier) Create(ctx context.Context) error {
	isClass := func(item *transfer.Item) bool { return item.Desired.Is(object.ClusterClass) }
	comesFirst := func(item *transfer.Item) bool { return item.Cluster.IsZero() || isClass(item) }
	if err := c.createNamespaces(ctx); err != nil {
		return err
	}
	if err := c.createAll(ctx, comesFirst); err != nil {
		return err
	}
	if err := c.awaitClasses(ctx); err != nil {
		return err
	}
	if err := c.each(ctx, "pausing", isClass, c.hold); err != nil {
		return err
	}
	return c.createAll(ctx, func(item *transfer.Item) bool { return !comesFirst(item) })
}

// DropUnfinished leaves out of all later work the items that Create has failed on, or not come to.
// Their owner may be someone else's object, whose removal would take its dependents along.
func (c *Copier) DropUnfinished() {
	maps.DeleteFunc(c.Items, func(key object.Key, _ *transfer.Item) bool {
		isEnsured, _ := c.ensured.Load(key)
		return isEnsured != true
	})
}

// awaitClasses waits until the target has reconciled each class that the source had. Until then Cluster API's
// webhooks stall on every write to a Cluster, and skip its variables.
func (c *Copier) awaitClasses(ctx context.Context) error {
	return kube.Await(ctx, c.Wait, "the target to reconcile its classes", func(wait *kube.Waiter) (pending []fault.Problem, _ error) {
		for key, item := range c.Items {
			if !key.Is(object.ClusterClass) || !c.keys.Has(key) || !c.snapshot.Plan.Items[key].Has("status", "observedGeneration") ||
				item.Copy.Annotated(clusterv1.PausedAnnotation) || class.Ready(item.Copy) {
				continue
			}
			current, err := c.Target.Get(ctx, item.Copy.Key())
			if err != nil {
				return nil, err
			}
			if current != nil && current.Meta.UID == item.Copy.Meta.UID {
				item.Copy = current
			}
			if !class.Ready(item.Copy) {
				c.Out.Doing("waiting for classes", 0)
				wait.On(c.Target, item.Copy)
				pending = append(pending, fault.Problem{
					Rule: class.Rule, Object: item.Copy.Key().String(), Cause: "it is not reconciled on the target", Remedy: "look at its conditions there",
				})
			}
		}
		return pending, nil
	})
}

// discard deletes a copy that is to be created anew. Its dependents lose their owner, and those of this move get it back from SetOwners.
func (c *Copier) discard(ctx context.Context, outdated *object.Object) error {
	surveyed, _, err := c.Reader.Touched(ctx, c.Attempt, c.Target)
	if err != nil {
		return err
	}
	candidate := deletion.NewCandidate(outdated, object.Key{}, c.Mover, c.Attempt.Selection.Profiles)
	return c.Deleter.Delete(ctx, c.Target, surveyed, []deletion.Candidate{candidate}, deletion.Options{})[object.Key{}]
}

// each works on the items that pass the test, concurrently, and shows progress.
func (c *Copier) each(ctx context.Context, activity string, concerns func(*transfer.Item) bool, work func(context.Context, object.Key, *transfer.Item) error) error {
	keys := slices.DeleteFunc(object.SortedKeys(c.Items), func(key object.Key) bool { return !c.keys.Has(key) || !concerns(c.Items[key]) })
	if len(keys) == 0 {
		return nil
	}
	c.Out.Doing(activity, len(keys))
	return kube.Each(ctx, c.Target.Concurrency, keys, func(ctx context.Context, key object.Key) error {
		defer c.Out.Tick()
		if err := work(ctx, key, c.Items[key]); err != nil {
			return &CreateError{error: err, ByObject: map[object.Key]error{key: err}}
		}
		return nil
	})
}

// amend makes a copy what edit returns, and reports the action if that took a write.
func (c *Copier) amend(ctx context.Context, key object.Key, manager, action string, edit func(*object.Object) (*object.Object, error)) error {
	item := c.Items[key]
	amended, err := c.Target.Amend(ctx, item.Copy, manager, edit)
	if err != nil {
		return err
	}
	if amended != item.Copy {
		item.Copy = amended
		c.Out.Did(key, action)
	}
	return nil
}
