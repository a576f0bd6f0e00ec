package deletion

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// maxStrips is how often an object's finalizers are removed before the deletion gives up on a controller that puts them back.
const maxStrips = 8

// isLastResort reports whether finalizers that keep coming back may stay for the DELETE: a profile calls the kind's own harmless,
// or it is a stopped provider's only one, and comes from whoever writes the status, so only its name is unusual.
func (candidate *Candidate) isLastResort(current *object.Object) bool {
	if !slices.ContainsFunc(current.Meta.Finalizers, func(finalizer string) bool { return !current.IsOwnFinalizer(finalizer) }) {
		return candidate.Harmless
	}
	if len(current.Meta.Finalizers) > 1 || current.Kind.Group == object.Cluster.Group {
		return false
	}
	writers := object.Writers(current.Meta.ManagedFields, "metadata.finalizers")
	// Any controller that was made with kubebuilder may be called manager.
	isControllers := len(writers) == 1 && writers[0].Manager != "manager" &&
		slices.ContainsFunc(object.Writers(current.Meta.ManagedFields, "status"), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == writers[0].Manager })
	return (candidate.Stopped && (isControllers || candidate.Harmless)) || (candidate.Harmless && !profile.IsClusterAPIs(current.Kind.Group))
}

// delete strips and deletes a marked object, each write on the condition that it is as the last one left it.
func (d *round) delete(ctx context.Context, candidate *Candidate) (err error) {
	marked, strips := candidate.Object, 0
	next := func(current *object.Object) (*object.Object, error) {
		if current != marked {
			if changes := candidate.changes(marked, current); len(changes) > 0 {
				return nil, d.changed(current, changes)
			}
		}
		var kept []string
		if !current.Terminating() {
			kept = pausing.MayOutlast(current, candidate.Stopped)
		}
		if len(kept) == len(current.Meta.Finalizers) || (strips == maxStrips-1 && !current.Terminating() && candidate.isLastResort(current)) {
			return d.deleteWithRetry(ctx, candidate, current)
		}
		if strips == maxStrips {
			return nil, d.keepsFinalizer(current, kept)
		}
		stripped, err := d.strip(ctx, current, kept)
		if err == nil {
			strips++
			marked = stripped // A webhook may add to any write.
		}
		return stripped, err
	}
	for remains := marked; remains != nil && err == nil; {
		remains, err = d.Cluster.OnConflict(ctx, remains, next)
	}
	if err == nil && d.Cluster.Side == kube.Source {
		d.Attempt.NoteDeleted(candidate.Object.Key())
	}
	if err == nil || errors.Is(err, kube.ErrGone) {
		d.Out.Did(candidate.Object.Key(), "deleted")
	}
	return err
}

// strip removes an object's finalizers but those kept, and returns nil if the object is then gone.
func (d *round) strip(ctx context.Context, current *object.Object, kept []string) (*object.Object, error) {
	want := current.Clone()
	want.Meta.Finalizers = kept
	stripped, err := d.Cluster.Patch(ctx, current, want, kube.Write{Manager: d.Mover.Holder()})
	if err == nil && current.Terminating() && len(stripped.Meta.Finalizers) == 0 {
		return nil, nil
	}
	return stripped, err
}

func (d *round) keepsFinalizer(current *object.Object, kept []string) error {
	back := slices.DeleteFunc(slices.Clone(current.Meta.Finalizers), func(finalizer string) bool { return slices.Contains(kept, finalizer) })
	writer := object.WrittenBy(d.Cluster.Side, object.Writers(current.Meta.ManagedFields, "metadata.finalizers"))
	if writer == "" {
		writer = "no field manager owns it, so it comes from an admission webhook"
	}
	return fault.Fail("%s was not deleted: its finalizer %s keeps coming back (%s), and its controller would see the deletion; "+
		"stop that controller, and run the command again", current.Key(), strings.Join(back, ", "), writer)
}

// deleteWithRetry waits for the webhook of a class or a pool, whose cache may still hold the users just deleted.
func (d *round) deleteWithRetry(ctx context.Context, candidate *Candidate, current *object.Object) (*object.Object, error) {
	const cacheLag = 20 * time.Second
	for deadline := time.Now().Add(min(cacheLag, d.Cluster.RetryTimeout)); ; {
		remains, err := d.Cluster.Delete(ctx, current)
		if err == nil || !candidate.Cluster.IsZero() || !kube.IsWebhookDenial(err) || time.Now().After(deadline) {
			return remains, err
		}
		if err := kube.Sleep(ctx, 200*time.Millisecond); err != nil {
			return nil, err
		}
	}
}
