package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// Waker lifts the holds of one move.
type Waker struct {
	Attempt *attempt.Attempt
	Adviser *advice.Adviser
	Out     *report.Observer
}

// Lift takes the holds off objects: classes, which Clusters need, then Clusters, then the rest.
// Lifting a Machine's hold after its Cluster's is what wakes its controller.
func (w *Waker) Lift(ctx context.Context, side *kube.Cluster, objects []snapshot.Found) error {
	mover := w.Attempt.Record.Mover()
	var classes, clusters, others []snapshot.Found
	for _, found := range objects {
		switch {
		case !mover.Holds(found.Object):
		case found.Is(object.ClusterClass):
			classes = append(classes, found)
		case found.Is(object.Cluster):
			clusters = append(clusters, found)
		default:
			others = append(others, found)
		}
	}
	if total := len(classes) + len(clusters) + len(others); total > 0 {
		w.Out.Doing("unpausing", total)
	}
	for _, stage := range [][]snapshot.Found{classes, clusters, others} {
		err := kube.Each(ctx, side.Concurrency, stage, func(ctx context.Context, found snapshot.Found) error {
			defer w.Out.Tick()
			entry := cmp.Or(found.Entry, &record.Entry{Key: found.Key()})
			if found.Body == nil && pausing.HoldsField(found.Object, mover) {
				whole, err := side.Get(ctx, found.Key())
				if whole == nil {
					return err
				}
				found.Object = whole
			}
			_, err := side.Amend(ctx, found.Object, mover.Holder(), func(current *object.Object) (*object.Object, error) {
				return pausing.Lifting(current, mover, entry.Displaced), nil
			})
			if errors.Is(err, kube.ErrGone) {
				return nil
			} else if err == nil {
				w.Out.Did(entry.Key, "unpaused on the "+side.Side)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Nudge makes controllers look at objects, by putting on and taking off a hold that owns no field.
func (w *Waker) Nudge(ctx context.Context, side *kube.Cluster, objects []*object.Object) error {
	mover := w.Attempt.Record.Mover()
	return kube.Each(ctx, side.Concurrency, objects, func(ctx context.Context, o *object.Object) error {
		held, err := setEmptyHold(ctx, side, o, mover, true)
		if held != nil && err == nil {
			_, err = setEmptyHold(ctx, side, held, mover, false)
		}
		return err
	})
}

// setEmptyHold puts on, or takes off, a hold that owns no field. It returns nil if the object is gone.
func setEmptyHold(ctx context.Context, side *kube.Cluster, o *object.Object, mover object.Mover, on bool) (*object.Object, error) {
	written, err := side.Amend(ctx, o, mover.Holder(), func(current *object.Object) (*object.Object, error) {
		if on {
			return pausing.Held(current, mover), nil
		}
		return pausing.Lifted(current, mover, nil), nil
	})
	if errors.Is(err, kube.ErrGone) {
		return nil, nil
	}
	return written, err
}

// HandOver takes the holds off objects but leaves their pauses, and says how to lift each.
func (w *Waker) HandOver(ctx context.Context, side *kube.Cluster, objects []snapshot.Found) error {
	mover := w.Attempt.Record.Mover()
	return kube.Each(ctx, side.Concurrency, objects, func(ctx context.Context, found snapshot.Found) error {
		if !mover.Holds(found.Object) {
			return nil
		}
		_, err := side.Amend(ctx, found.Object, mover.Holder(), func(current *object.Object) (*object.Object, error) {
			return pausing.HandedOver(current, mover), nil
		})
		if errors.Is(err, kube.ErrGone) {
			return nil
		}
		if words := unpauseByHand(side.Kinds, found.Object, w.Attempt.Selection.Profiles); words != nil && err == nil {
			command := w.Adviser.Kubectl(side.Side == kube.Source, words...)
			w.Out.Warn(fmt.Sprintf("%s stays paused on the %s; when it is safe, run `%s`", found.Key(), side.Side, command))
		}
		return err
	})
}

// unpauseByHand returns the arguments with which kubectl lifts an object's pause, or nil if it has none.
func unpauseByHand(kinds object.Kinds, o *object.Object, profiles profile.Set) []string {
	key := o.Key()
	subject := []string{strings.TrimSuffix(kinds[key.GroupKind()].Resource+"."+key.Group, "."), key.Name}
	if key.Namespace != "" {
		subject = append(subject, "-n", key.Namespace)
	}
	pause := profiles.Of(key.GroupKind()).Pause
	if pause.Field != "" {
		patch := "null"
		for _, name := range slices.Backward(strings.Split(pause.Field, ".")) {
			patch = fmt.Sprintf("{%q:%s}", name, patch)
		}
		return slices.Concat([]string{"patch"}, subject, []string{"--type", "merge", "-p", patch})
	}
	for _, annotation := range []string{pause.Annotation, clusterv1.PausedAnnotation} {
		if o.Annotated(annotation) {
			return slices.Concat([]string{"annotate"}, subject, []string{annotation + "-"})
		}
	}
	return nil
}
