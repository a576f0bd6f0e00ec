package rules

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	admissions "github.com/capi-pivot/capi-pivot/internal/admission"
	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/transfer"
)

// trial is one round of dry runs on the source.
type trial struct {
	m           *move.Move
	controllers admissions.Controllers
	// blind says that the controllers cannot be listed, so any object may meet one.
	blind bool
	// final says that the source is paused, so an object may be marked for real.
	final bool
	// deferred says that a denial may only be for want of the marks, which a dry run of a DELETE cannot carry.
	deferred atomic.Bool
}

func newTrial(ctx context.Context, m *move.Move) (*trial, error) {
	controllers, err := admissions.Read(ctx, m.Source)
	if fault.HTTPStatus(err) == http.StatusForbidden {
		return &trial{m: m, blind: true}, nil
	}
	return &trial{m: m, controllers: controllers}, err
}

func (t *trial) fingerprint(view *move.View) string {
	return fmt.Sprint(t.controllers.Fingerprint(), len(view.Plan.Items), len(view.Plan.Bystanders))
}

// run tries every object that a webhook or a policy may see, and one of each other kind.
func (t *trial) run(ctx context.Context, view *move.View) ([]fault.Problem, error) {
	type attempt struct {
		key object.Key
		try func(context.Context) (string, error)
	}
	var attempts []attempt
	sampled, leaving := sets.New[schema.GroupKind](), sets.New[types.UID]()
	for _, item := range view.Items() {
		// Once the Clusters are paused, release itself finds out whether a shared object leaves.
		if !item.Leaves() || item.Terminating() || (view.Scope.Fixed && item.Fate != object.Moved) {
			continue
		}
		leaving.Insert(item.Meta.UID)
		kind := t.m.Source.Kinds[item.Kind.GroupKind()]
		isSample := t.blind || !sampled.Has(kind.GroupKind)
		sampled.Insert(kind.GroupKind)
		if isSample || len(t.controllers.For(admissionv1.Update, kind)) > 0 {
			attempts = append(attempts, attempt{item.Key(), func(ctx context.Context) (string, error) { return t.tryUpdate(ctx, item) }})
		}
		if isSample || len(t.controllers.For(admissionv1.Delete, kind)) > 0 {
			attempts = append(attempts, attempt{item.Key(), func(ctx context.Context) (string, error) { return t.tryDelete(ctx, item) }})
		}
	}
	for _, bystander := range view.Plan.Bystanders {
		attempts = append(attempts, attempt{bystander.Key(), func(ctx context.Context) (string, error) { return t.tryFreeing(ctx, bystander, leaving) }})
	}
	var mutex sync.Mutex
	var problems []fault.Problem
	err := kube.Each(ctx, t.m.Config.Concurrency, attempts, func(ctx context.Context, one attempt) error {
		cause, err := one.try(ctx)
		if cause != "" && t.m.Allows(config.AllowDeniedDelete) {
			t.m.Report.Warn(one.key.String() + ": " + cause)
		} else if cause != "" {
			mutex.Lock()
			defer mutex.Unlock()
			problems = append(problems, fault.Problem{
				Rule: config.AllowDeniedDelete, Object: one.key.String(), Cause: cause,
				Remedy: "exempt this user from that policy or webhook; if it lets go of what is marked delete-for-move, or no longer in use, give --allow denied-delete",
			})
		}
		return err
	})
	slices.SortFunc(problems, func(a, b fault.Problem) int { return strings.Compare(a.Object+a.Cause, b.Object+b.Cause) })
	return problems, err
}

func (t *trial) doomed(item *selection.Item) transfer.Doomed {
	return t.m.Doom(item.Object, item.Cluster)
}

// tryUpdate tries the deletion marks and the removal of the finalizers, in one write.
func (t *trial) tryUpdate(ctx context.Context, item *selection.Item) (string, error) {
	doomed := t.doomed(item)
	doomed.Stopped = doomed.Stopped || (!t.final && pausing.Controlled(item.Object)) // It will have acknowledged the pause.
	var answer *object.Object
	denial, err := t.tryMarked(ctx, item, func(current *object.Object) (err error) {
		answer, err = t.tryPatch(ctx, current, func(o *object.Object) *object.Object {
			stripped := doomed.Mark(o)
			stripped.Meta.Finalizers = nil
			return stripped
		})
		// Such an object loses its finalizers only after its DELETE, which a policy may be asking for.
		if err != nil && !doomed.StripsFirst(current) && t.mayWantDeletion(err) {
			answer, err = t.tryPatch(ctx, current, doomed.Mark)
		}
		return err
	})
	switch {
	case denial != nil:
		return "the source would not let release mark it and remove its finalizers: " + denial.Error(), nil
	case answer != nil && len(answer.Meta.Finalizers) > 0 && !doomed.Stopped:
		return "the source's admission puts back its finalizer " + strings.Join(answer.Meta.Finalizers, ", "), nil
	}
	return "", err
}

func (t *trial) mayWantDeletion(denial error) bool {
	behind := t.controllers.Behind(denial)
	return behind.OfProvider || strings.Contains(behind.Expressions+denial.Error(), "deletionTimestamp")
}

func (t *trial) tryDelete(ctx context.Context, item *selection.Item) (string, error) {
	denial, err := t.tryMarked(ctx, item, func(*object.Object) error {
		err := t.m.Source.TryDelete(ctx, item.Key())
		if err != nil && t.isOnlyInUse(item, err) {
			return nil
		}
		return err
	})
	if denial != nil {
		return "the source would not let release delete it: " + denial.Error(), nil
	}
	return "", err
}

// isOnlyInUse recognises a webhook that keeps an object for its users, which will be gone by then.
func (t *trial) isOnlyInUse(item *selection.Item, denial error) bool {
	return saysInUse(denial) || (item.Cluster.IsZero() && kube.IsWebhookDenial(denial) && t.controllers.Behind(denial).OfProvider)
}

func saysInUse(denial error) bool {
	return kube.IsWebhookDenial(denial) && (strings.Contains(denial.Error(), "used by") || strings.Contains(denial.Error(), "in use"))
}

// DeniesDeleting returns the source's denial of deleting a marked object, unless that is only for its users' sake.
func DeniesDeleting(ctx context.Context, m *move.Move, key object.Key) (denial, err error) {
	denial, err = (&trial{final: true}).judge(m.Source.TryDelete(ctx, key))
	if denial != nil && saysInUse(denial) {
		return nil, nil
	}
	return denial, err
}

// tryMarked returns the denial of a dry run, unless the object's deletion marks overcome it, or may yet.
func (t *trial) tryMarked(ctx context.Context, item *selection.Item, try func(*object.Object) error) (denial, err error) {
	denial, err = t.judge(try(item.Object))
	if denial == nil {
		return nil, err
	}
	if !t.mayWantMarks(item, denial) {
		return denial, nil
	}
	if !t.final {
		t.deferred.Store(true)
		return nil, nil
	}
	marked, err := t.m.Source.Amend(ctx, item.Object, t.m.Mover().Holder(), func(current *object.Object) (*object.Object, error) {
		return t.doomed(item).Mark(current), nil
	})
	if err != nil {
		return t.judge(err)
	}
	return t.judge(try(marked))
}

// mayWantMarks reports whether a denial may be meant only for objects that no move has marked.
func (t *trial) mayWantMarks(item *selection.Item, denial error) bool {
	behind := t.controllers.Behind(denial)
	mentions := func(word string) bool { return strings.Contains(behind.Expressions+denial.Error(), word) }
	return behind.OfProvider || len(selection.TraitsOf(item.Kind.GroupKind()).Unlock) > 0 || mentions("delete-for-move") || mentions("paused")
}

func (t *trial) tryFreeing(ctx context.Context, bystander *object.Object, leaving sets.Set[types.UID]) (string, error) {
	_, err := t.tryPatch(ctx, bystander, func(o *object.Object) *object.Object {
		return o.Reowned(func(uid types.UID) types.UID {
			if leaving.Has(uid) {
				return ""
			}
			return uid
		})
	})
	denial, err := t.judge(err)
	if denial != nil {
		return "it stays, and the source would not let release take from it an owner that leaves: " + denial.Error(), nil
	}
	return "", err
}

func (t *trial) tryPatch(ctx context.Context, o *object.Object, edit func(*object.Object) *object.Object) (*object.Object, error) {
	return t.m.Source.OnConflict(ctx, o, func(current *object.Object) (*object.Object, error) {
		return t.m.Source.Patch(ctx, current, edit(current), kube.Write{Manager: t.m.Mover().Holder(), DryRun: true})
	})
}

// judge tells the source's denial from a failure to ask. Before the pause, the rule on permissions names what RBAC denies.
func (t *trial) judge(err error) (denial, failure error) {
	switch status := fault.HTTPStatus(err); {
	case err == nil, errors.Is(err, kube.ErrGone), apierrors.IsConflict(err):
		return nil, nil
	case status == 0 || fault.Transient(err):
		return nil, err
	case !t.final && byRBAC.MatchString(err.Error()):
		return nil, nil
	}
	return err, nil
}

var byRBAC = regexp.MustCompile(`cannot [a-z]+ resource "`)
