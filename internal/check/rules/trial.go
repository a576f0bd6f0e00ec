package rules

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/kube/admission"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// trialRound is one round of dry runs on the source.
type trialRound struct {
	source      *kube.Cluster
	controllers admission.Controllers
	// blind says that the controllers cannot be listed, so any object may meet one.
	blind bool
	// final says that the source is paused, so an object may be marked for real.
	final bool
	// deferred says that a denial may only be for want of the marks, which a dry run of a DELETE cannot carry.
	deferred atomic.Bool
}

func newTrialRound(ctx context.Context, from *kube.Cluster) (*trialRound, error) {
	controllers, err := admission.Read(ctx, from)
	if fault.IsForbidden(err) {
		return &trialRound{source: from, blind: true}, nil
	}
	return &trialRound{source: from, controllers: controllers}, err
}

func (t *trialRound) fingerprint(in Input) string {
	return fmt.Sprint(t.controllers.Fingerprint(), len(in.Plan.Items), len(in.Plan.Bystanders))
}

// probe is one dry run. try returns why release would fail, or "".
type probe struct {
	key object.Key
	try func(context.Context) (string, error)
}

// probes has every object that a webhook or a policy may see, and one of each other kind.
func (t *trialRound) probes(in Input) []probe {
	var probes []probe
	sampled, leaving := sets.New[schema.GroupKind](), sets.New[types.UID]()
	for _, item := range in.Items() {
		// Once the Clusters are paused, release itself finds out whether a shared object leaves.
		if !item.Leaves() || item.Terminating() || (in.Scope.Fixed && item.Fate != object.Moved) {
			continue
		}
		leaving.Insert(item.Meta.UID)
		kind := in.SourceKinds[item.Kind.GroupKind()]
		isSample := t.blind || !sampled.Has(kind.GroupKind)
		sampled.Insert(kind.GroupKind)
		if isSample || len(t.controllers.For(admissionv1.Update, kind)) > 0 {
			probes = append(probes, probe{item.Key(), func(ctx context.Context) (string, error) { return t.tryUpdate(ctx, in.Mover, item) }})
		}
		if isSample || len(t.controllers.For(admissionv1.Delete, kind)) > 0 {
			probes = append(probes, probe{item.Key(), func(ctx context.Context) (string, error) { return t.tryDelete(ctx, in.Mover, item) }})
		}
	}
	for _, bystander := range in.Plan.Bystanders {
		probes = append(probes, probe{bystander.Key(), func(ctx context.Context) (string, error) { return t.tryFreeing(ctx, in.Mover, bystander, leaving) }})
	}
	return probes
}

func (t *trialRound) run(ctx context.Context, in Input) (result Result, _ error) {
	var mutex sync.Mutex
	err := kube.Each(ctx, t.source.Concurrency, t.probes(in), func(ctx context.Context, one probe) error {
		cause, err := one.try(ctx)
		if cause != "" {
			mutex.Lock()
			defer mutex.Unlock()
			result.risk(in, one.key, fault.Problem{
				Rule: config.AllowDeniedDelete, Cause: cause,
				Remedy: "exempt this user from that policy or webhook; if it lets go of what is marked delete-for-move, or no longer in use, give",
			})
		}
		return err
	})
	slices.SortFunc(result.Problems, func(a, b fault.Problem) int { return strings.Compare(a.Object+a.Cause, b.Object+b.Cause) })
	return result, err
}

// tryUpdate tries the deletion marks and the removal of the finalizers, in one write.
func (t *trialRound) tryUpdate(ctx context.Context, mover object.Mover, item *selection.Item) (string, error) {
	// One that has a controller will have acknowledged the pause by then.
	isStopped := item.Traits.StopsWhenPaused || pausing.Stopped(item.Object) || (!t.final && pausing.Controlled(item.Object))
	keeping := func(finalizers []string) func(*object.Object) *object.Object {
		return func(o *object.Object) *object.Object {
			stripped := pausing.MarkForDeletion(o, mover, item.Traits.DeletionMarks()...)
			stripped.Meta.Finalizers = finalizers
			return stripped
		}
	}
	var answer *object.Object
	denial, err := t.tryMarked(ctx, mover, item, func(current *object.Object) (err error) {
		answer, err = t.tryPatch(ctx, mover, current, keeping(nil))
		// A stopped controller's finalizers go only after the DELETE, which a policy may be asking for.
		if kept := pausing.MayOutlast(current, isStopped); err != nil && len(kept) > 0 && t.mayWantDeletion(err) {
			answer, err = t.tryPatch(ctx, mover, current, keeping(kept))
		}
		return err
	})
	switch {
	case denial != nil:
		return "the source would not let release mark it and remove its finalizers: " + denial.Error(), nil
	case answer != nil && len(answer.Meta.Finalizers) > len(pausing.MayOutlast(answer, isStopped)):
		return "the source's admission puts back its finalizer " + strings.Join(answer.Meta.Finalizers, ", "), nil
	}
	return "", err
}

func (t *trialRound) mayWantDeletion(denial error) bool {
	behind := t.controllers.Behind(denial)
	return behind.OfProvider || strings.Contains(behind.Expressions+denial.Error(), "deletionTimestamp")
}

func (t *trialRound) tryDelete(ctx context.Context, mover object.Mover, item *selection.Item) (string, error) {
	denial, err := t.tryMarked(ctx, mover, item, func(*object.Object) error {
		err := t.source.TryDelete(ctx, item.Key())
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
func (t *trialRound) isOnlyInUse(item *selection.Item, denial error) bool {
	return saysInUse(denial) || (item.Cluster.IsZero() && kube.IsWebhookDenial(denial) && t.controllers.Behind(denial).OfProvider)
}

// tryMarked returns the denial of a dry run, unless the object's deletion marks overcome it, or may yet.
func (t *trialRound) tryMarked(ctx context.Context, mover object.Mover, item *selection.Item, try func(*object.Object) error) (denial, err error) {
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
	marked, err := t.source.Amend(ctx, item.Object, mover.Holder(), func(current *object.Object) (*object.Object, error) {
		return pausing.MarkForDeletion(current, mover, item.Traits.DeletionMarks()...), nil
	})
	if err != nil {
		return t.judge(err)
	}
	return t.judge(try(marked))
}

// mayWantMarks reports whether a denial may be meant only for objects that no move has marked.
func (t *trialRound) mayWantMarks(item *selection.Item, denial error) bool {
	behind := t.controllers.Behind(denial)
	mentions := func(word string) bool { return strings.Contains(behind.Expressions+denial.Error(), word) }
	return behind.OfProvider || len(item.Traits.Unlock) > 0 || mentions("delete-for-move") || mentions("paused")
}

func (t *trialRound) tryFreeing(ctx context.Context, mover object.Mover, bystander *object.Object, leaving sets.Set[types.UID]) (string, error) {
	_, err := t.tryPatch(ctx, mover, bystander, func(o *object.Object) *object.Object {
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

func (t *trialRound) tryPatch(ctx context.Context, mover object.Mover, o *object.Object, edit func(*object.Object) *object.Object) (*object.Object, error) {
	return t.source.OnConflict(ctx, o, func(current *object.Object) (*object.Object, error) {
		return t.source.Patch(ctx, current, edit(current), kube.Write{Manager: mover.Holder(), DryRun: true})
	})
}

var byRBAC = regexp.MustCompile(`cannot [a-z]+ resource "`)

// judge is asDenial, but before the pause it leaves what RBAC denies to the rule on permissions.
func (t *trialRound) judge(err error) (denial, failure error) {
	denial, failure = asDenial(err)
	if denial != nil && !t.final && byRBAC.MatchString(denial.Error()) {
		return nil, nil
	}
	return denial, failure
}
