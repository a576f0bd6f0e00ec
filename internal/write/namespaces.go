package write

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// createNamespaces creates those that the target lacks. With --with-namespace, one that it has gets the labels that it lacks.
func (c *Copier) createNamespaces(ctx context.Context) error {
	target, namespaces := c.Target, c.snapshot.Namespaces()
	return kube.Each(ctx, target.Concurrency, slices.Sorted(maps.Keys(namespaces)), func(ctx context.Context, name string) error {
		isCarried := c.Attempt.Selection.WithNamespace && c.snapshot.Plan.Namespaces.Has(namespaces[name])
		there, err := target.HasNamespace(ctx, name)
		if err != nil || (there && !isCarried) {
			return err
		}
		meta, err := c.Source.Namespace(ctx, namespaces[name])
		if err != nil {
			return err
		}
		if meta.Name = name; there {
			return c.label(ctx, meta)
		}
		return target.EnsureNamespace(ctx, meta)
	})
}

// labeller is the field manager of the labels that an attempt adds, by which a rollback finds them.
func labeller(mover object.Mover) string { return object.Manager + "-labels-" + mover.Attempt }

func (c *Copier) label(ctx context.Context, wanted metav1.ObjectMeta) error {
	key := object.KeyOf(object.Namespace, "", wanted.Name)
	current, err := c.Target.Get(ctx, key)
	if current == nil {
		return err
	}
	added, isLacking := map[string]string{}, false
	for name, value := range wanted.Labels {
		theirs, has := current.Meta.Labels[name]
		isOurs := slices.ContainsFunc(current.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == labeller(c.Mover) && object.Owns(entry, fieldpath.MakePathOrDie("metadata", "labels", name))
		})
		switch {
		case name == corev1.LabelMetadataName:
		case !has || isOurs:
			added[name], isLacking = value, isLacking || !has
		case theirs != value:
			c.Out.Warn(fmt.Sprintf("%s keeps the target's own value of the label %s", key, name))
		}
	}
	if !isLacking {
		return nil
	}
	_, err = c.Target.Apply(ctx, &object.Object{Kind: current.Kind, Meta: metav1.ObjectMeta{Name: wanted.Name, Labels: added}}, kube.Write{Manager: labeller(c.Mover)})
	return err
}

// Unlabel takes back the labels that the attempt has added to the target's namespaces. isInUse reports whether a Cluster has come to one since.
func (w *Waker) Unlabel(ctx context.Context, target *kube.Cluster, isInUse func(namespace string, since time.Time) bool) error {
	a, namespaces := w.Attempt, sets.New[object.Key]()
	if !a.Selection.WithNamespace {
		return nil
	}
	for key := range a.Record.Entries {
		namespaces.Insert(object.KeyOf(object.Namespace, "", a.Relocation().Key(key).Namespace))
	}
	manager := labeller(a.Record.Mover())
	return kube.Each(ctx, target.Concurrency, namespaces.UnsortedList(), func(ctx context.Context, key object.Key) error {
		current, err := target.Get(ctx, key)
		if current == nil || !slices.ContainsFunc(current.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == manager && (entry.Time == nil || !isInUse(key.Name, entry.Time.Time))
		}) {
			return err
		}
		_, err = target.Apply(ctx, &object.Object{Kind: current.Kind, Meta: metav1.ObjectMeta{Name: key.Name}}, kube.Write{Manager: manager})
		return err
	})
}
