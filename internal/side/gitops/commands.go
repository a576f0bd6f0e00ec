package gitops

import (
	"encoding/json"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// StopArguments returns the arguments with which kubectl suspends a tool.
func StopArguments(tool *object.Object) []string { return patchArguments(tool, stopValue(tool)) }

// ResumeArguments returns those with which it undoes a suspension of pivot's, or nil if there is none.
func ResumeArguments(tool *object.Object) []string {
	if replaced, isOurs := replacedValue(tool); isOurs {
		return patchArguments(tool, replaced)
	}
	return nil
}

func patchArguments(tool *object.Object, value any) []string {
	path := switchOf(tool)
	for i := range path {
		value = map[string]any{path[len(path)-1-i]: value}
	}
	patch, _ := json.Marshal(value) // It was decoded from JSON.
	resource := strings.ToLower(tool.Kind.Kind) + "s." + tool.Kind.Group
	// Under kubectl's own name, a parent Kustomization would remove the field again.
	return []string{"patch", resource, tool.Meta.Name, "-n", tool.Meta.Namespace, "--field-manager", "by-hand", "--type", "merge", "-p", string(patch)}
}

// OwnStopCommand returns the command of the tool's own client that suspends it, or nil if it has none.
func OwnStopCommand(tool *object.Object) []string {
	switch {
	case tool.Is(ResourceSet):
		return []string{"flux-operator", "suspend", "resourceset", tool.Meta.Name, "-n", tool.Meta.Namespace}
	case isFlux(tool.Key()):
		return []string{"flux", "suspend", strings.ToLower(tool.Kind.Kind), tool.Meta.Name, "-n", tool.Meta.Namespace}
	case tool.Is(Application):
		return []string{"argocd", "app", "set", tool.Meta.Name, "--sync-policy", "none", "--app-namespace", tool.Meta.Namespace}
	}
	return nil
}
