package snapshot

import (
	"context"
	"maps"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// inTargetVersions returns, as the source converts them, the originals whose complete version the target does not serve.
func (r *Reader) inTargetVersions(ctx context.Context, s *Snapshot) (map[object.Key]*object.Object, error) {
	var originals []*object.Object
	from, targetKinds := r.Endpoints.Source, r.Endpoints.Target.Kinds
	for key, item := range s.Plan.Items {
		version := targetKinds[key.GroupKind()].Version
		if from != nil && version != item.Kind.Version && slices.Contains(from.Kinds[key.GroupKind()].Versions, version) && !IsRemembered(item.Object) {
			originals = append(originals, item.Object)
		}
	}
	if len(originals) == 0 {
		return nil, nil
	}
	return from.Converted(ctx, originals, targetKinds)
}

func lostFields(original, converted *object.Object, item *transfer.Item) []object.Difference {
	travelling := func(o *object.Object) map[string]any {
		body := maps.Clone(o.Body)
		if body["status"] = o.CarriedStatus(nil); item.Status == transfer.DropStatus {
			delete(body, "status")
		}
		return body
	}
	return item.Ignored.Of(object.Lost(travelling(original), travelling(converted)))
}
