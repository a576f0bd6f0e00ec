package rules

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// quotas refuses a move whose copies would not fit. A dry run cannot tell, since each is counted alone.
func (s Servers) quotas(ctx context.Context, in Input) (Result, error) {
	quotas, err := QuotasOn(ctx, s.Endpoints.Target, in.Selection)
	if err != nil {
		return Result{}, err
	}
	adds := map[object.Key]int64{}
	for _, item := range in.Transfer.Items {
		if item.Ownership != transfer.Absent {
			continue
		}
		adds[object.KeyOf(item.Desired.Kind.GroupKind(), item.Desired.Meta.Namespace, "")]++
		if item.Desired.Is(object.Quota) {
			brought := item.Desired.Clone()
			delete(brought.Body, "status") // It counts the source's objects.
			quotas = append(quotas, brought)
		}
	}
	return judgeQuotas(in.TargetKinds, quotas, adds, func(place object.Key) (int64, error) {
		listing, err := s.Endpoints.Target.ListMetadata(ctx, place.GroupKind(), place.Namespace)
		return int64(len(listing.Objects)), err
	})
}

// QuotasOn lists the target's quotas that may count a selection's copies. A denial is left to the rule on permissions.
func QuotasOn(ctx context.Context, target *kube.Cluster, s record.Selection) ([]*object.Object, error) {
	listing, err := target.List(ctx, object.Quota, "", "")
	if fault.IsForbidden(err) {
		listing, err = target.List(ctx, object.Quota, cmp.Or(s.ToNamespace, s.Namespace), "")
	}
	if fault.IsForbidden(err) {
		return nil, nil
	}
	return listing.Objects, err
}

// judgeQuotas is given the number of new objects by kind and namespace. count is asked where a quota's status does not say what is there.
func judgeQuotas(kinds object.Kinds, quotas []*object.Object, adds map[object.Key]int64, count func(object.Key) (int64, error)) (result Result, err error) {
	byNamespace := map[string][]*object.Object{}
	for _, quota := range quotas {
		byNamespace[quota.Meta.Namespace] = append(byNamespace[quota.Meta.Namespace], quota)
	}
	for _, place := range object.SortedKeys(adds) {
		kind := kinds[place.GroupKind()]
		resourceName := schema.GroupResource{Group: kind.Group, Resource: kind.Resource}.String()
		names := []string{"count/" + resourceName}
		if kind.Group == "" {
			names = append(names, resourceName)
		}
		for _, quota := range byNamespace[place.Namespace] {
			for _, name := range names {
				hard, isLimited := quantity(quota, "spec", "hard", name)
				if !isLimited {
					continue
				}
				used, isKnown := quantity(quota, "status", "used", name)
				if !isKnown {
					if used, err = count(place); err != nil {
						return result, err
					}
				}
				if used+adds[place] > hard {
					result.refuse(fault.Problem{
						Rule: Quota, Object: quota.Key().String(), Remedy: fmt.Sprintf("raise its %s to at least %d, or move fewer Clusters", name, used+adds[place]),
						Cause: fmt.Sprintf("it allows %d %s on the target, where %d are in use and the move adds %d", hard, kind.Resource, used, adds[place]),
					})
				}
			}
		}
	}
	return result, nil
}

func quantity(o *object.Object, path ...string) (int64, bool) {
	parsed, err := resource.ParseQuantity(o.Text(path...))
	return parsed.Value(), err == nil
}
