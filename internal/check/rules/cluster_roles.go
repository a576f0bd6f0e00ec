package rules

import (
	"cmp"
	"context"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

// clusterRoles doubts a RoleBinding that would grant nothing on the target, or something else than on the source.
func (s Servers) clusterRoles(ctx context.Context, in Input) (Result, error) {
	bindings := map[object.Key][]object.Key{}
	for key, item := range in.Plan.Items {
		if key.Is(object.RoleBinding) && item.Text("roleRef", "kind") == object.ClusterRole.Kind {
			role := object.KeyOf(object.ClusterRole, "", item.Text("roleRef", "name"))
			bindings[role] = append(bindings[role], key)
		}
	}
	if len(bindings) == 0 {
		return Result{}, nil
	}
	ours, oursErr := s.Originals.Objects(ctx, object.SortedKeys(bindings))
	theirs, err := s.Endpoints.Target.GetAll(ctx, object.SortedKeys(bindings))
	if err = cmp.Or(oursErr, err); fault.IsForbidden(err) {
		return Result{Problems: []fault.Problem{Denied(err)}}, nil
	}
	return judgeClusterRoles(in, bindings, ours, theirs), err
}

func judgeClusterRoles(in Input, bindings map[object.Key][]object.Key, ours, theirs map[object.Key]*object.Object) (result Result) {
	for _, role := range object.SortedKeys(bindings) {
		slices.SortFunc(bindings[role], object.Key.Compare)
		if cause := RoleShortfall(ours[role], theirs[role]); cause != "" && (ours[role] != nil || in.FromBackup) {
			result.doubt(in, fault.Problem{
				Rule: "cluster-role", Object: role.String(), Cause: cause + ", and it is granted by " + selection.List(bindings[role]),
				Remedy: "give the target the source's, or leave those bindings out with --exclude",
			})
		}
	}
	return result
}

// RoleShortfall says why the target's ClusterRole does not stand in for the source's, or is "". Either may be nil.
// The rules of one that is built in or aggregated follow each cluster's version and providers.
func RoleShortfall(original, there *object.Object) string {
	if there == nil {
		return "the target lacks it"
	}
	isDerived := there.Has("aggregationRule") || there.Annotated(rbacv1.AutoUpdateAnnotationKey)
	if original != nil && !isDerived && !equality.Semantic.DeepEqual(original.Body["rules"], there.Body["rules"]) {
		return "the target's has other rules"
	}
	return ""
}
