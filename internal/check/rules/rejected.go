package rules

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/kube/admission"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// TargetDryRuns creates each object on the target as a strict dry run, and refuses what would be rejected or altered.
type TargetDryRuns struct {
	Endpoints *endpoint.Endpoints
	Mutators  *admission.Mutators
	Out       *report.Observer
	// WillStage says that real creates will come before any pause, so that a sample of each kind is enough.
	WillStage bool

	hasSampled bool
	// passed holds what each object was when it passed, so that it is tried again only if that changes.
	passed map[object.Key]tried
}

// sampleSize keeps a small move's dry runs whole. They go out together, so they cost it no time.
const sampleSize = 8

// tried is an original's resourceVersion, and a digest of what was sent for it.
type tried struct {
	version string
	content [sha256.Size]byte
}

// dryRunOf returns what is sent for an object. No garbage collector sees a dry run, so the source's UIDs can stand in for the owners.
func dryRunOf(in Input, key object.Key) *object.Object {
	item := in.Transfer.Items[key]
	sent := in.Transfer.ForCreate(item, func(uid types.UID) types.UID { return uid })
	// A create stores no status, but does reject a field of it that the target does not know.
	if status := item.Desired.CarriedStatus(nil); status != nil && item.Status != transfer.DropStatus && !item.IgnoresStatus() {
		sent.Body["status"] = status
	}
	return sent
}

// contentOf leaves out the mover's marks, which name the attempt and the time, and the status, which the pause changes.
func contentOf(sent *object.Object) [sha256.Size]byte {
	unmarked := sent.Clone()
	unmarked.Meta.ManagedFields = nil
	delete(unmarked.Body, "status")
	encoded, _ := unmarked.MarshalJSON() // If it cannot be encoded, its dry run fails too.
	return sha256.Sum256(encoded)
}

// hasPassed looks beyond the resourceVersion, because the pause and its acknowledgement change that of many objects.
func (d *TargetDryRuns) hasPassed(in Input, key object.Key) bool {
	earlier, passed := d.passed[key]
	return passed && (earlier.version == in.Plan.Items[key].Meta.ResourceVersion || earlier.content == contentOf(dryRunOf(in, key)))
}

// Passed returns the objects that have passed, and whose names were therefore free.
func (d *TargetDryRuns) Passed() []object.Key { return slices.Collect(maps.Keys(d.passed)) }

// HasSampled reports whether some objects are still left to their real creates.
func (d *TargetDryRuns) HasSampled() bool { return d.WillStage && d.hasSampled }

// Forget makes every object be tried again.
func (d *TargetDryRuns) Forget() { d.passed = nil }

func (d *TargetDryRuns) untried(in Input) []object.Key {
	counts := map[schema.GroupKind]int{}
	stagesAll := d.WillStage && !slices.ContainsFunc(in.Items(), func(item *selection.Item) bool { return !in.IsKnownToRest(item, in.Selection.Profiles) })
	return slices.DeleteFunc(object.SortedKeys(in.Transfer.Items), func(key object.Key) bool {
		if in.Transfer.Items[key].Ownership != transfer.Absent || !in.targetTakes(key.GroupKind()) {
			return true
		}
		// A real create that lost its pause would be a second driver.
		item := in.Transfer.Items[key]
		isSpared := !item.Exclusive && item.Pause.IsZero()
		if counts[key.GroupKind()]++; stagesAll && isSpared && counts[key.GroupKind()] > sampleSize {
			d.hasSampled = true
			return true
		}
		return d.hasPassed(in, key)
	})
}

func (d *TargetDryRuns) check(ctx context.Context, in Input) (result Result, _ error) {
	keys := d.untried(in)
	if len(keys) == 0 {
		return result, nil
	}
	target := d.Endpoints.Target
	standIns, err := standInNamespaces(ctx, target, in.Snapshot)
	if err != nil {
		return result, err
	}
	if d.passed == nil {
		d.passed = map[object.Key]tried{}
	}
	var mutex sync.Mutex
	onSource := sync.OnceValue(func() (controllers admission.Controllers) {
		if d.Endpoints.Source != nil {
			controllers, _ = admission.Read(ctx, d.Endpoints.Source) // Without them, a denial is judged by its words alone.
		}
		return controllers
	})
	d.Out.Doing("asking the target", len(keys))
	err = kube.Each(ctx, target.Concurrency, keys, func(ctx context.Context, key object.Key) error {
		defer d.Out.Tick()
		sent := dryRunOf(in, key)
		passing := tried{in.Plan.Items[key].Meta.ResourceVersion, contentOf(sent)}
		sent = standIns[sent.Meta.Namespace].Apply(sent, in.Plan.References)
		answer, err := target.Create(ctx, sent, kube.Write{Manager: in.Mover.Copier(), DryRun: true})
		found, err := judgeCreate(in, key, sent, answer, err, witnesses{
			suspects:   func() string { return d.Mutators.Suspects(ctx, target, key.GroupKind()) },
			isOnSource: func(denial error) bool { return onSource().Behind(denial).OfProvider },
		})
		mutex.Lock()
		defer mutex.Unlock()
		result.Add(found)
		if len(found.Problems) == 0 && err == nil {
			d.passed[key] = passing
		}
		return err
	})
	if err == nil && len(result.Problems) > 0 && d.HasSampled() { // A refusal names every object.
		d.WillStage = false
		return d.check(ctx, in)
	}
	slices.SortFunc(result.Problems, func(a, b fault.Problem) int { return strings.Compare(a.Object, b.Object) })
	return result, err
}

// standInNamespaces sends the dry runs for a namespace that is not there yet to one that is.
func standInNamespaces(ctx context.Context, target *kube.Cluster, s *snapshot.Snapshot) (map[string]selection.Relocation, error) {
	standIns := map[string]selection.Relocation{}
	for name := range s.Namespaces() {
		there, err := target.HasNamespace(ctx, name)
		if err != nil {
			return nil, err
		}
		if !there {
			standIns[name] = selection.Relocation{From: name, To: metav1.NamespaceDefault}
		}
	}
	return standIns, nil
}

// witnesses are asked only about a dry run that went wrong.
type witnesses struct {
	// suspects words who may have altered the object.
	suspects func() string
	// isOnSource reports whether the webhook that a denial names is a provider's, which the source has too.
	isOnSource func(denial error) bool
}

// judgeCreate judges the target's reply to one dry run.
func judgeCreate(in Input, key object.Key, sent, answer *object.Object, err error, ask witnesses) (result Result, _ error) {
	refuse := func(cause, orElse string) {
		result.refuse(fault.Problem{Rule: "rejected", Object: key.String(), Cause: cause, Remedy: "give the target the same CRDs and policies, or " + orElse})
	}
	switch {
	case err == nil:
		altered := transfer.ContentDifferences(in.TargetKinds, in.Ignored[key.GroupKind()], sent, answer)
		altered = slices.DeleteFunc(altered, func(d object.Difference) bool { return d.Change == object.Added })
		if len(altered) > 0 {
			refuse("the target would alter it: "+object.Summarize(altered)+ask.suspects(), "if the field does not matter, name it with --ignore-field Kind.group:path")
		}
	case apierrors.IsAlreadyExists(err): // A namesake in the stand-in namespace. Validation comes before that.
	case fault.HTTPStatus(err) == 0 || fault.Transient(err):
		return result, err
	case strings.Contains(err.Error(), "cannot create resource"):
		result.warnf("not every object could be tried on the target: its user may not create %s objects in %s", key.Kind, sent.Meta.Namespace)
	case waitsForAnother(in.Transfer, key, err, ask.isOnSource):
		result.warnf("%s objects cannot be tried on the target before the objects that they name are there", key.Kind)
	case strings.Contains(err.Error(), `unknown field "status.`):
		refuse("the target would reject it: "+err.Error(), "if the field does not matter, name it with --ignore-field Kind.group:path")
	default:
		refuse("the target would reject it: "+err.Error(), "change the object")
	}
	return result, nil
}
