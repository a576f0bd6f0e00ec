package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

const providerRolesDir = "rbac/providers"

const componentHead = "# Generated from the profile %s by `make generate`.\n" + `apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
`

// kustomize passes over a patch whose target is absent, so one component fits either side.
const rulePatch = `  - target: {kind: ClusterRole, name: %s}
    patch: |-
      - op: add
        path: /rules/-
        value:
          apiGroups: [%s]
          resources: ["*"]
          verbs: [%s]
`

// baseRule is what a side's ClusterRole grants in Cluster API's groups.
type baseRule struct {
	role string
	rbacv1.PolicyRule
}

// providerRoles returns a kustomize component, by its path, for each profile that has groups which the base roles lack.
func providerRoles(root string, profiles []profile.Profile) (map[string]string, error) {
	var rules []baseRule
	for _, side := range []string{"source", "target"} {
		rule, err := readBaseRule(filepath.Join(root, "rbac", side, "roles.yaml"))
		if err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	files := map[string]string{}
	for _, one := range profiles {
		var patches string
		for _, rule := range rules {
			lacking := slices.DeleteFunc(groupsOf(one), func(group string) bool { return slices.Contains(rule.APIGroups, group) })
			if len(lacking) > 0 {
				patches += fmt.Sprintf(rulePatch, rule.role, strings.Join(lacking, ", "), strings.Join(rule.Verbs, ", "))
			}
		}
		if patches != "" {
			files[providerRolesDir+"/"+one.Name+"/kustomization.yaml"] = fmt.Sprintf(componentHead, one.Name) + patches
		}
	}
	return files, nil
}

func readBaseRule(path string) (baseRule, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return baseRule{}, err
	}
	for document := range strings.SplitSeq(string(content), "\n---\n") {
		var role rbacv1.ClusterRole
		if err := yaml.Unmarshal([]byte(document), &role); err != nil {
			return baseRule{}, fmt.Errorf("%s: %w", path, err)
		}
		for _, rule := range role.Rules {
			if role.Kind == "ClusterRole" && slices.Contains(rule.APIGroups, object.Cluster.Group) {
				return baseRule{role.Name, rule}, nil
			}
		}
	}
	return baseRule{}, fmt.Errorf("%s has no ClusterRole with a rule for %s", path, object.Cluster.Group)
}

// groupsOf returns the API groups that a move of the profile's kinds writes to, in order.
func groupsOf(p profile.Profile) []string {
	var groups []string
	for kind, traits := range p.Kinds {
		if traits.Refuse.Reason == "" || traits.Refuse.If+traits.Refuse.Unless != "" {
			groups = append(groups, kind.Group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}
