package write

import (
	"context"
	"regexp"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/graph"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// createAll brings the content of the items that pass the test to the target, each as soon as its owners are there.
// A class is left unpaused, for its controller to reconcile.
func (c *Copier) createAll(ctx context.Context, concerns func(*transfer.Item) bool) error {
	var nodes []graph.Node
	sourceKeys := map[object.Key]object.Key{}
	for key, item := range c.Items {
		if concerns(item) && c.keys.Has(key) {
			nodes = append(nodes, graph.Node{Object: item.Desired, Cluster: item.Cluster, Referents: item.Referents})
			sourceKeys[item.Desired.Key()] = key
		}
	}
	if len(nodes) == 0 {
		return nil
	}
	c.Out.Doing("copying", len(nodes))
	var firstFailure atomic.Pointer[error]
	failures := kube.Walk(ctx, c.Target.Concurrency, graph.Creation(nodes), func(ctx context.Context, targetKey object.Key) error {
		if failure := firstFailure.Load(); failure != nil && !c.Committed && !c.Attempt.IsStanding() {
			return *failure
		}
		defer c.Out.Tick()
		err := c.ensure(ctx, sourceKeys[targetKey])
		if err != nil {
			firstFailure.CompareAndSwap(nil, &err)
		}
		c.ensured.Store(sourceKeys[targetKey], err == nil)
		return err
	})
	first := firstFailure.Load()
	if first == nil {
		return nil
	}
	failed := &CreateError{error: *first, ByObject: map[object.Key]error{}}
	for targetKey, err := range failures {
		failed.ByObject[sourceKeys[targetKey]] = err
	}
	return failed
}

// CreateError reads as the first failure of Create. After the commit and on a standby, ByObject has each item's own.
type CreateError struct {
	error
	ByObject map[object.Key]error
}

func (e *CreateError) Unwrap() error { return e.error }

func (c *Copier) ensure(ctx context.Context, key object.Key) error {
	item := c.Items[key]
	isTerminating := item.Copy != nil && item.Copy.Terminating()
	// A deletion cannot be cancelled, so it is finished and the object created again. Before
	// the commit, a terminating adopted object stops the move instead.
	if isTerminating && (item.Ownership == transfer.Ours || (item.Ownership == transfer.Adopted && c.Irrevocable)) {
		if err := c.discard(ctx, item.Copy); err != nil {
			return err
		}
		if item.Ownership == transfer.Adopted {
			c.Target.Warn(item.Copy.Key().String() + " was being deleted on the target, and was created anew from its original; it no longer owns objects that are not of this move")
		}
		item.Ownership = transfer.Absent
	}
	if item.Ownership == transfer.Absent {
		if err := c.create(ctx, key, item); err != nil {
			return err
		}
	}
	// Once deleting has begun, a shared copy may serve Clusters that are awake.
	if item.Ownership == transfer.Ours && len(item.Differences) > 0 && (!item.DeletionStarted || !item.Shared || !c.Committed) {
		if err := c.update(ctx, key, item); err != nil {
			return err
		}
	}
	if item.Ownership == transfer.Foreign && !item.Shared {
		return fault.Fail("%s appeared on the target during the move with other content (%s); delete or rename it there",
			item.Copy.Key(), object.Summarize(item.Differences))
	}
	if item.Desired.Is(object.ClusterClass) {
		return nil
	}
	return c.hold(ctx, key, item)
}

var mayMissParent = regexp.MustCompile(`(?i)found|find|locate|exist|missing|no such|parent|own(er|ing)|\byet\b`)

func (c *Copier) create(ctx context.Context, key object.Key, item *transfer.Item) error {
	created, err := c.Target.Create(ctx, c.ForCreate(item, c.Resolve), kube.Write{Manager: c.Mover.Copier()})
	// A webhook looks for an object's parent in a cache, which may not have it yet.
	for delay := 50 * time.Millisecond; delay < time.Second && kube.IsWebhookDenial(err) && mayMissParent.MatchString(err.Error()); delay *= 2 {
		if err = kube.Sleep(ctx, delay); err == nil {
			created, err = c.Target.Create(ctx, c.ForCreate(item, c.Resolve), kube.Write{Manager: c.Mover.Copier()})
		}
	}
	if apierrors.IsAlreadyExists(err) { // This move created it and the response was lost, or another move did.
		if created, err = c.Target.Get(ctx, item.Desired.Key()); err == nil && created == nil {
			return fault.Temporary("%s came and went on the target; run the command again", item.Desired.Key())
		}
	}
	if err != nil {
		return err
	}
	if err := c.Judge(ctx, item, created); err != nil {
		return err
	}
	if item.Ownership == transfer.Ours {
		c.Out.Did(key, "created")
	} else if item.Exclusive {
		return fault.Fail("%s appeared on the target during the move; stop whatever created it, and remove it there without its dependents, "+
			"as \"A Cluster came back\" in docs/runbook.md shows", created.Key())
	}
	return nil
}

func (c *Copier) update(ctx context.Context, key object.Key, item *transfer.Item) error {
	updated, err := c.Target.OnConflict(ctx, item.Copy, func(current *object.Object) (*object.Object, error) {
		item.Copy = current
		want := item.Content()
		// The mark tells SetFields that there is work, even where this write only removes fields.
		want.Meta.ManagedFields = current.Clone().Meta.ManagedFields
		want.Grant(want.Entry(c.Mover.Copier()), fieldpath.NewSet(object.MarkPath))
		return c.Target.Update(ctx, want, kube.Write{Manager: c.Mover.Copier()})
	})
	// A staged copy may have missed changes that were each allowed, and together are not.
	if isRejection(err) && (key.IsInert() || (c.Attempt.Record.Staged && !item.Exclusive && !c.Committed)) {
		updated, err = c.replace(ctx, item, err)
	}
	if err != nil {
		return err
	}
	c.Out.Did(key, "mended")
	return c.Judge(ctx, item, updated)
}

func isRejection(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err)
}

// replace changes an immutable copy as its original was changed: by deleting it, and creating it anew.
func (c *Copier) replace(ctx context.Context, item *transfer.Item, rejection error) (*object.Object, error) {
	request := c.ForCreate(item, c.Resolve)
	// The server checks the name after validation and admission, so AlreadyExists shows that it would accept the new content.
	if _, err := c.Target.Create(ctx, request, kube.Write{Manager: c.Mover.Copier(), DryRun: true}); !apierrors.IsAlreadyExists(err) {
		return nil, rejection
	}
	if err := c.discard(ctx, item.Copy); err != nil {
		return nil, err
	}
	return c.Target.Create(ctx, request, kube.Write{Manager: c.Mover.Copier()})
}

func (c *Copier) hold(ctx context.Context, key object.Key, item *transfer.Item) error {
	// The target's own version is never replaced. If a Cluster cannot do without it, the guards say so.
	isLeaving := c.Irrevocable && item.Ownership == transfer.Foreign && item.Copy.Terminating()
	if !item.IsHeld() || isLeaving {
		return nil
	}
	return c.amend(ctx, key, c.Mover.Holder(), "held", func(current *object.Object) (*object.Object, error) {
		if current.Terminating() || (metav1.HasAnnotation(current.Meta, clusterctlv1.DeleteForMoveAnnotation) && c.Mover.OtherHolder(current) != "") {
			return nil, fault.Temporary("%s is being deleted on the target; run the command again", current.Key())
		}
		// A new copy is paused already. Its copier entry owns the pause until SetFields, so no write is needed.
		isPaused := item.Pause.IsZero() || item.Pause.IsOn(current)
		if isPaused && c.Mover.Marked(current) && c.Mover.Holds(current) {
			return current, nil
		}
		return item.Hold(current), nil
	})
}
