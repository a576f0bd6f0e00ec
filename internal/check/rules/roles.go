package rules

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// roles doubts a RoleBinding that would grant nothing on the target, or something else than on the source.
func (s Servers) roles(ctx context.Context, in Input) (Result, error) {
	bindings := map[object.Key][]object.Key{}
	for key, item := range in.Plan.Items {
		if !key.Is(object.RoleBinding) {
			continue
		}
		if role := RoleOf(item.Object); in.Plan.Items[role] == nil { // One that travels is compared like any copy.
			bindings[role] = append(bindings[role], key)
		}
	}
	if len(bindings) == 0 {
		return Result{}, nil
	}
	ours, oursErr := s.Originals.Objects(ctx, object.SortedKeys(bindings))
	var places []object.Key
	for role := range bindings {
		places = append(places, in.relocation().Key(role))
	}
	theirs, err := s.Endpoints.Target.GetAll(ctx, places)
	if err = cmp.Or(oursErr, err); fault.IsForbidden(err) {
		return Result{Problems: []fault.Problem{Denied(err)}}, nil
	}
	return judgeRoles(in, bindings, ours, theirs), err
}

func judgeRoles(in Input, bindings map[object.Key][]object.Key, ours, theirs map[object.Key]*object.Object) (result Result) {
	for _, role := range object.SortedKeys(bindings) {
		slices.SortFunc(bindings[role], object.Key.Compare)
		original, there, granted := ours[role], theirs[in.relocation().Key(role)], ", and it is granted by "+selection.List(bindings[role])
		cause := RoleShortfall(original, there)
		switch isUnknown := in.FromBackup && role.Is(object.ClusterRole); {
		case isUnknown && there != nil && !isDerived(there):
			result.warnf("the rules of %s were not compared, since a backup has no ClusterRoles%s", role, granted)
		case cause == "", isUnknown && there != nil, there == nil && !isUnknown && (original == nil || role.Is(object.Role)):
		default:
			result.doubt(in, fault.Problem{
				Rule: "role", Object: role.String(), Cause: cause + granted, Remedy: "make the two sides' equal, or leave those bindings out with --exclude",
			})
		}
	}
	return result
}

// RoleOf returns the Role or ClusterRole that a RoleBinding grants.
func RoleOf(binding *object.Object) object.Key {
	if binding.Text("roleRef", "kind") == object.ClusterRole.Kind {
		return object.KeyOf(object.ClusterRole, "", binding.Text("roleRef", "name"))
	}
	return object.KeyOf(object.Role, binding.Meta.Namespace, binding.Text("roleRef", "name"))
}

// RoleShortfall says why the target's role does not stand in for the source's, or is "". Either may be nil.
func RoleShortfall(original, there *object.Object) string {
	switch {
	case there == nil:
		return "the target lacks it"
	case original == nil:
		return "only the target has it"
	case !isDerived(there) && !equality.Semantic.DeepEqual(original.Body["rules"], there.Body["rules"]):
		return "the target's has other rules"
	}
	_, lacking := validation.Covers(rulesOf(there), rulesOf(original))
	for _, rule := range lacking {
		// A built-in role follows each cluster's version.
		if len(rule.APIGroups) > 0 && (!there.Annotated(rbacv1.AutoUpdateAnnotationKey) || rule.APIGroups[0] == rbacv1.APIGroupAll || profile.IsClusterAPIs(rule.APIGroups[0])) {
			return fmt.Sprintf("the target's does not let its users %s %s", rule.Verbs[0], schema.GroupResource{Group: rule.APIGroups[0], Resource: rule.Resources[0]})
		}
	}
	return ""
}

// NamesClusterAPI reports whether a role, which may be nil, has a rule for one of Cluster API's groups.
func NamesClusterAPI(role *object.Object) bool {
	return role != nil && slices.ContainsFunc(rulesOf(role), func(rule rbacv1.PolicyRule) bool { return slices.ContainsFunc(rule.APIGroups, profile.IsClusterAPIs) })
}

// isDerived tells a role whose rules follow each cluster's version and providers, and so may allow more there.
func isDerived(role *object.Object) bool {
	return role.Has("aggregationRule") || role.Annotated(rbacv1.AutoUpdateAnnotationKey)
}

func rulesOf(role *object.Object) []rbacv1.PolicyRule {
	var typed rbacv1.ClusterRole
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(role.Body, &typed) // The server has checked it.
	return typed.Rules
}
