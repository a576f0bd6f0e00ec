package transfer

import (
	"context"
	"maps"
	"regexp"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/graph"
)

// Create brings the content of the items that pass the test to the target, each as soon as its owners are there.
// A class is left unpaused, for its controller to reconcile; Hold pauses it.
func (t *Transfer) Create(ctx context.Context, concerns func(*Item) bool) error {
	var nodes []graph.Node
	sourceKeys := map[object.Key]object.Key{}
	for key, item := range t.Items {
		if concerns(item) && !item.Kept {
			nodes = append(nodes, graph.Node{Object: item.Desired, Cluster: item.Cluster, Referents: item.Referents})
			sourceKeys[item.Desired.Key()] = key
		}
	}
	if len(nodes) == 0 {
		return nil
	}
	t.Observer.Doing("copying", len(nodes))
	var firstFailure atomic.Pointer[error]
	failures := kube.Walk(ctx, t.Target.Concurrency, graph.Creation(nodes), func(ctx context.Context, targetKey object.Key) error {
		if failure := firstFailure.Load(); failure != nil && !t.Committed {
			return *failure
		}
		defer t.Observer.Tick()
		err := t.ensure(ctx, sourceKeys[targetKey])
		if err != nil {
			firstFailure.CompareAndSwap(nil, &err)
		}
		t.Items[sourceKeys[targetKey]].ensured = err == nil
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

// CreateError reads as the first failure of Create. After the commit, ByObject has each item's own.
type CreateError struct {
	error
	ByObject map[object.Key]error
}

func (e *CreateError) Unwrap() error { return e.error }

// DropUnfinished leaves out of all later work the items that Create has failed on, or not come to.
// Their owner may be someone else's object, whose removal would take its dependents along.
func (t *Transfer) DropUnfinished() {
	maps.DeleteFunc(t.Items, func(_ object.Key, item *Item) bool { return !item.ensured })
}

func (t *Transfer) ensure(ctx context.Context, key object.Key) error {
	item := t.Items[key]
	if item.IsNamesake() {
		return appeared(item.Copy)
	}
	isTerminating := item.Copy != nil && item.Copy.Terminating()
	// A deletion cannot be cancelled, so it is finished and the object created again. Before
	// the commit, a terminating adopted object stops the move instead.
	if isTerminating && (item.Ownership == Ours || (item.Ownership == Adopted && t.Irrevocable)) {
		if err := t.Discard(ctx, item.Copy); err != nil {
			return err
		}
		if item.Ownership == Adopted {
			t.Target.Warn(item.Copy.Key().String() + " was being deleted on the target, and was created anew from its original; it no longer owns objects that are not of this move")
		}
		item.Ownership = Absent
	}
	if item.Ownership == Absent {
		if err := t.create(ctx, key, item); err != nil {
			return err
		}
	}
	// Once deleting has begun, a shared copy may serve Clusters that are awake.
	if item.Ownership == Ours && len(item.Differences) > 0 && (!item.DeletionStarted || !item.Shared || !t.Committed) {
		if err := t.update(ctx, key, item); err != nil {
			return err
		}
	}
	if item.Ownership == Foreign && !item.Shared {
		return fault.Fail("%s appeared on the target during the move with other content (%s); delete or rename it there",
			item.Copy.Key(), object.Summarize(item.Differences))
	}
	if item.Desired.Is(object.ClusterClass) {
		return nil
	}
	return t.hold(ctx, key, item)
}

// ForCreate returns an item as it is sent to be created, with the owners that resolve knows.
func (t *Transfer) ForCreate(item *Item, resolve func(types.UID) types.UID) *object.Object {
	request := item.Want()
	if request.Is(object.ClusterClass) {
		request = item.Desired
	}
	request = request.Clone()
	request.Meta.ManagedFields = nil
	request = request.Reowned(resolve)
	delete(request.Body, "status")
	if item.Status != DropStatus && !t.Target.Kinds[request.Kind.GroupKind()].HasStatus(request.Kind.Version) {
		if status := item.Desired.CarriedStatus(resolve); status != nil {
			request.Body["status"] = status
		}
	}
	request.Meta.UID, request.Meta.ResourceVersion = "", ""
	// On create, the server gives every field to the caller. These entries survive because their fields do not exist.
	request.Grant(request.Entry(t.Mover.Copier()), fieldpath.NewSet(object.MarkPath))
	if item.IsHeld() {
		request.Grant(request.Entry(t.Mover.Holder()), fieldpath.NewSet(object.MarkPath, object.CreatedPath))
	}
	return request
}

var mayMissParent = regexp.MustCompile(`(?i)found|find|locate|exist|missing|no such|parent|own(er|ing)|\byet\b`)

func (t *Transfer) create(ctx context.Context, key object.Key, item *Item) error {
	created, err := t.Target.Create(ctx, t.ForCreate(item, t.Resolve), kube.Write{Manager: t.Mover.Copier()})
	// A webhook looks for an object's parent in a cache, which may not have it yet.
	for delay := 50 * time.Millisecond; delay < time.Second && kube.IsWebhookDenial(err) && mayMissParent.MatchString(err.Error()); delay *= 2 {
		if err = kube.Sleep(ctx, delay); err == nil {
			created, err = t.Target.Create(ctx, t.ForCreate(item, t.Resolve), kube.Write{Manager: t.Mover.Copier()})
		}
	}
	if apierrors.IsAlreadyExists(err) { // This move created it and the response was lost, or another move did.
		if created, err = t.Target.Get(ctx, item.Desired.Key()); err == nil && created == nil {
			return fault.Temporary("%s came and went on the target; run the command again", item.Desired.Key())
		}
	}
	if err != nil {
		return err
	}
	if err := t.judge(ctx, item, created); err != nil {
		return err
	}
	if item.Ownership == Ours {
		t.Observer.Did(key, "created")
	} else if item.Exclusive {
		return appeared(created)
	}
	return nil
}

func appeared(namesake *object.Object) error {
	return fault.Fail("%s appeared on the target during the move; stop whatever created it, and remove it there without its dependents, as \"A Cluster came back\" in docs/runbook.md shows", namesake.Key())
}

func (t *Transfer) update(ctx context.Context, key object.Key, item *Item) error {
	updated, err := t.Target.OnConflict(ctx, item.Copy, func(current *object.Object) (*object.Object, error) {
		item.Copy = current
		want := item.content()
		// The mark tells RestoreFields that there is work, even where this write only removes fields.
		want.Meta.ManagedFields = current.Clone().Meta.ManagedFields
		want.Grant(want.Entry(t.Mover.Copier()), fieldpath.NewSet(object.MarkPath))
		return t.Target.Update(ctx, want, kube.Write{Manager: t.Mover.Copier()})
	})
	if isRejection(err) && key.IsInert() {
		updated, err = t.replace(ctx, item, err)
	}
	if err != nil {
		return err
	}
	t.Observer.Did(key, "mended")
	return t.judge(ctx, item, updated)
}

func isRejection(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err)
}

// replace changes an immutable copy as its original was changed: by deleting it, and creating it anew.
func (t *Transfer) replace(ctx context.Context, item *Item, rejection error) (*object.Object, error) {
	request := t.ForCreate(item, t.Resolve)
	// The server checks the name after validation and admission, so AlreadyExists shows that it would accept the new content.
	if _, err := t.Target.Create(ctx, request, kube.Write{Manager: t.Mover.Copier(), DryRun: true}); !apierrors.IsAlreadyExists(err) {
		return nil, rejection
	}
	if err := t.Discard(ctx, item.Copy); err != nil {
		return nil, err
	}
	return t.Target.Create(ctx, request, kube.Write{Manager: t.Mover.Copier()})
}

// Hold pauses or claims the copies that pass the test.
func (t *Transfer) Hold(ctx context.Context, concerns func(*Item) bool) error {
	return t.each(ctx, "pausing", concerns, t.hold)
}

func (t *Transfer) hold(ctx context.Context, key object.Key, item *Item) error {
	// The target's own version is never replaced. If a Cluster cannot do without it, the guards say so.
	isLeaving := t.Irrevocable && item.Ownership == Foreign && item.Copy.Terminating()
	if !item.IsHeld() || isLeaving {
		return nil
	}
	return t.amend(ctx, key, t.Mover.Holder(), "held", func(current *object.Object) (*object.Object, error) {
		if current.Terminating() || (metav1.HasAnnotation(current.Meta, clusterctlv1.DeleteForMoveAnnotation) && t.Mover.OtherHolder(current) != "") {
			return nil, fault.Temporary("%s is being deleted on the target; run the command again", current.Key())
		}
		// A new copy is paused already. Its copier entry owns the pause until RestoreFields, so no write is needed.
		isPaused := item.Pause.IsZero() || item.Pause.IsOn(current)
		if isPaused && t.Mover.Marked(current) && t.Mover.Holds(current) {
			return current, nil
		}
		return item.Hold(current), nil
	})
}
