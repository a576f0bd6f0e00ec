package source

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
)

// Live is a management cluster.
type Live struct{ Cluster *kube.Cluster }

// Kinds returns the kinds that it serves.
func (l Live) Kinds() object.Kinds { return l.Cluster.Kinds }

// Side returns its identity.
func (l Live) Side() record.Side { return endpoint.SideOf(l.Cluster) }

// RequireNamespace fails if it lacks Cluster API, or the namespace.
func (l Live) RequireNamespace(ctx context.Context, name string) error {
	if !l.Cluster.Serves(object.Cluster) {
		return fault.Usage("the source at %s does not serve Cluster API's Cluster kind; check --kubeconfig and its context", l.Cluster.Config.Host)
	}
	if name == "" {
		return nil
	}
	there, err := l.Cluster.HasNamespace(ctx, name)
	if !there && err == nil {
		return fault.Usage("the source has no namespace %q; name the Clusters' namespace with --namespace", name)
	}
	return err
}

// Survey reads the query's namespace. It goes without an abandoned kind that cannot be listed.
func (l Live) Survey(ctx context.Context, query Query) (*survey.Survey, error) {
	return survey.Take(ctx, l.Cluster, query.Namespace, survey.Tolerance{Awaited: query.ListedKinds, Skips: func(kind schema.GroupKind, _ error) bool {
		return query.Scope.Abandon.Has(kind) && kind.Group != object.Cluster.Group && kind.Group != ""
	}})
}

// Select surveys, and selects.
func (l Live) Select(ctx context.Context, query Query) (*survey.Survey, *selection.Plan, error) {
	surveyed, err := l.Survey(ctx, query)
	if err != nil {
		return nil, nil, err
	}
	if query.Remembered != nil {
		query.Remembered(surveyed.Inventory)
	}
	plan, err := surveyed.Select(ctx, query.Scope)
	return surveyed, plan, err
}

// Objects reads objects.
func (l Live) Objects(ctx context.Context, keys []object.Key) (map[object.Key]*object.Object, error) {
	return l.Cluster.GetAll(ctx, keys)
}

// Namespace reads a namespace's labels and annotations.
func (l Live) Namespace(ctx context.Context, name string) (metav1.ObjectMeta, error) {
	meta := metav1.ObjectMeta{Name: name}
	original, err := l.Cluster.Get(ctx, object.KeyOf(object.Namespace, "", name))
	if original != nil {
		meta.Labels, meta.Annotations = original.Meta.Labels, original.Meta.Annotations
		delete(meta.Labels, corev1.LabelMetadataName)
	}
	return meta, err
}
