package move

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/pausing"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// MayStayPaused reports whether the move may end although the guards keep some Clusters from being woken.
func (m *Move) MayStayPaused(action protocol.Action) bool {
	return slices.Contains(m.Accepted(action), protocol.StayPaused)
}

// WarnOfPaused reports why Clusters were not woken, and returns them.
func (m *Move) WarnOfPaused(objections []protocol.Objection) sets.Set[object.Key] {
	clusters := sets.New[object.Key]()
	for _, objection := range objections {
		clusters.Insert(objection.Cluster)
		m.Report.Warn(fmt.Sprintf("%s was not woken, because of %s: %s", objection.Cluster, objection.Object, objection.Cause))
	}
	return clusters
}

// HandOver takes the move's marks off objects but leaves their pauses, and says how to lift each.
func (m *Move) HandOver(ctx context.Context, side *kube.Cluster, objects []Found) error {
	mover := m.Record.Mover()
	return kube.Each(ctx, m.Config.Concurrency, objects, func(ctx context.Context, found Found) error {
		if !mover.Holds(found.Object) {
			return nil
		}
		_, err := side.Amend(ctx, found.Object, mover.Holder(), func(current *object.Object) (*object.Object, error) {
			return pausing.HandedOver(current, mover), nil
		})
		if errors.Is(err, kube.ErrGone) {
			return nil
		}
		if command := m.unpauseByHand(side, found.Object); command != "" && err == nil {
			m.Report.Warn(fmt.Sprintf("%s stays paused on the %s; when it is safe, run `%s`", found.Key(), side.Side, command))
		}
		return err
	})
}

func (m *Move) unpauseByHand(side *kube.Cluster, o *object.Object) string {
	key := o.Key()
	subject := []string{strings.TrimSuffix(side.Kinds[key.GroupKind()].Resource+"."+key.Group, "."), key.Name}
	if key.Namespace != "" {
		subject = append(subject, "-n", key.Namespace)
	}
	if key.Is(object.Cluster) {
		return m.Kubectl(side, slices.Concat([]string{"patch"}, subject, []string{"--type", "merge", "-p", `{"spec":{"paused":null}}`})...)
	}
	for _, annotation := range []string{selection.TraitsOf(key.GroupKind()).Pause, clusterv1.PausedAnnotation} {
		if o.Annotated(annotation) {
			return m.Kubectl(side, slices.Concat([]string{"annotate"}, subject, []string{annotation + "-"})...)
		}
	}
	return ""
}
