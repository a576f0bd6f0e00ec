package snapshot

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/survey"
)

// Found is an object on either side, with its entry in the record, if it has one.
type Found struct {
	*object.Object
	Entry *record.Entry
}

// Touched surveys one side for all that the recorded attempt may have written there, listed in the record or not.
// Of a kind that cannot be listed, it reads by name what the record has.
func (r *Reader) Touched(ctx context.Context, a *attempt.Attempt, side *kube.Cluster) (*survey.Survey, []Found, error) {
	onTarget := side.Side == kube.Target
	var relocation selection.Relocation
	if onTarget {
		relocation = a.Relocation()
	}
	namespace := relocation.Key(object.Key{Namespace: a.Selection.Namespace}).Namespace
	listed := a.ListedKinds()
	surveyed, err := survey.TakeAfresh(ctx, side, namespace, survey.Tolerance{Awaited: sets.New(object.Cluster), Skips: func(kind schema.GroupKind, err error) bool {
		return !listed.Has(kind) || (kube.IsConversionFailure(err) && kind != object.Cluster)
	}})
	if err != nil {
		return nil, nil, err
	}
	entries := make(map[object.Key]*record.Entry, len(a.Record.Entries))
	var unread, unlistable []object.Key
	for key, entry := range a.Record.Entries {
		key = relocation.Key(key)
		entries[key] = entry
		if surveyed.Unreadable.Has(key.GroupKind()) {
			unlistable = append(unlistable, key)
		} else if namespace != "" && key.Namespace != "" && key.Namespace != namespace {
			unread = append(unread, key)
		}
	}
	isTouched := func(o *object.Object) bool {
		return slices.ContainsFunc(o.Meta.ManagedFields, a.Record.Mover().Wrote) || (onTarget && a.Created(entries[o.Key()], o))
	}
	for key, o := range surveyed.Objects {
		if o.Body == nil && isTouched(o) {
			unread = append(unread, key)
		}
	}
	if err := surveyed.Read(ctx, unread); err != nil {
		return nil, nil, err
	}
	for _, key := range unlistable {
		if err := surveyed.Read(kube.WithoutAwaitingConversion(ctx), []object.Key{key}); kube.IsConversionFailure(err) {
			r.Warn(fmt.Sprintf("%s cannot be read on the %s, and was left as it is; once it can, run the same command again", key, side.Side))
		} else if err != nil {
			return nil, nil, err
		}
	}
	var found []Found
	for _, key := range object.SortedKeys(surveyed.Objects) {
		if o := surveyed.Objects[key]; isTouched(o) {
			found = append(found, Found{Object: o, Entry: entries[key]})
		}
	}
	return surveyed, found, nil
}
