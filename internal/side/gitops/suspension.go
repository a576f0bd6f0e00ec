package gitops

import (
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Manager is the field manager of pivot's writes to a tool.
//
// Each attempt that relies on such a suspension has a claim: an entry in managedFields, named after it, that notes the value
// which was replaced. Only a rollback takes its claim off, and the last one resumes the tool. So one commit keeps it suspended.
const Manager = object.Manager + "-gitops"

// notePrefix begins the name of an annotation that a claim owns, and that is never set. A parent would remove a real one.
const notePrefix = Manager + "/was="

// setSwitch is the annotation that stops a ResourceSet, which has no field for that.
const setSwitch = "fluxcd.controlplane.io/reconcile"

// switchOf returns the field that stops a tool.
func switchOf(tool *object.Object) []string {
	switch {
	case tool.Is(Application):
		return []string{"spec", "syncPolicy", "automated"}
	case tool.Is(ApplicationSet):
		return []string{"spec", "ignoreApplicationDifferences"}
	case tool.Is(ResourceSet):
		return []string{"metadata", "annotations", setSwitch}
	}
	return []string{"spec", "suspend"}
}

// switchValue returns what that field is, or nil.
func switchValue(tool *object.Object) any {
	if tool.Is(ResourceSet) && tool.Annotated(setSwitch) {
		return tool.Meta.Annotations[setSwitch]
	}
	value, _ := object.Field[any](tool, switchOf(tool)...)
	return value
}

// turnSwitch sets that field, or removes it for nil.
func turnSwitch(tool *object.Object, value any) {
	if !tool.Is(ResourceSet) {
		tool.SetField(value, switchOf(tool)...)
	} else if text, isSet := value.(string); isSet {
		metav1.SetMetaDataAnnotation(&tool.Meta, setSwitch, text)
	} else {
		delete(tool.Meta.Annotations, setSwitch)
	}
}

// stopValue returns what that field has to be. Removing an Application's policy works in every version of Argo CD.
func stopValue(tool *object.Object) any {
	switch {
	case tool.Is(Application):
		return nil
	case tool.Is(ApplicationSet):
		ignored, _ := object.Field[[]any](tool, switchOf(tool)...)
		return append(slices.Clip(ignored), map[string]any{"jsonPointers": []any{"/spec/syncPolicy"}})
	case tool.Is(ResourceSet):
		return "disabled"
	}
	return true
}

func isSuspended(tool *object.Object) bool {
	switch {
	case tool.Is(Application):
		return !isAutomated(tool)
	case tool.Is(ApplicationSet):
		return leavesSyncPolicy(tool, "")
	case tool.Is(ResourceSet):
		return strings.EqualFold(tool.Meta.Annotations[setSwitch], "disabled")
	}
	return tool.True(switchOf(tool)...)
}

func isClaim(entry metav1.ManagedFieldsEntry) bool {
	return strings.HasPrefix(entry.Manager, Manager+"/")
}

// replacedValue returns what a suspension of pivot's has replaced, and whether there is one. Claims that are left
// from before a person resumed the tool do not count.
func replacedValue(tool *object.Object) (value any, isOurs bool) {
	at := slices.IndexFunc(tool.Meta.ManagedFields, isClaim)
	path := switchOf(tool)
	if at < 0 || !isSuspended(tool) || (switchValue(tool) != nil && !anyOf(object.Writers(tool.Meta.ManagedFields, strings.Join(path, ".")), Manager)) {
		return nil, false
	}
	object.FieldsOf(tool.Meta.ManagedFields[at]).Leaves().Iterate(func(path fieldpath.Path) {
		if name := path[len(path)-1].FieldName; name != nil && strings.HasPrefix(*name, notePrefix) {
			isOurs = kjson.Unmarshal([]byte(strings.TrimPrefix(*name, notePrefix)), &value) == nil
		}
	})
	return value, isOurs
}

// SuspendedByPivot reports whether some move has suspended the tool.
func SuspendedByPivot(tool *object.Object) bool {
	_, isOurs := replacedValue(tool)
	return isOurs
}

func claim(tool *object.Object, attempt string, replaced any) {
	note, _ := json.Marshal(replaced) // It was decoded from JSON.
	entry := tool.Entry(Manager + "/" + attempt)
	entry.Operation = metav1.ManagedFieldsOperationApply // The server merges old Update entries.
	tool.Grant(entry, fieldpath.NewSet(object.AnnotationPath(notePrefix+string(note))))
}

// Claimed returns the tool with the attempt's claim, if a move has suspended it.
func Claimed(tool *object.Object, attempt string) *object.Object {
	replaced, isOurs := replacedValue(tool)
	if !isOurs || ClaimedBy(tool, attempt) {
		return tool
	}
	claimed := tool.Clone()
	claim(claimed, attempt, replaced)
	return claimed
}

// ClaimedBy reports whether any of the attempts has a claim on the tool.
func ClaimedBy(tool *object.Object, attempts ...string) bool {
	return slices.ContainsFunc(tool.Meta.ManagedFields, claimOf(attempts))
}

func claimOf(attempts []string) func(metav1.ManagedFieldsEntry) bool {
	return func(entry metav1.ManagedFieldsEntry) bool {
		return isClaim(entry) && slices.Contains(attempts, strings.TrimPrefix(entry.Manager, Manager+"/"))
	}
}

// Suspended returns the tool suspended and claimed. A person's own suspension is not claimed, so no rollback lifts it.
// Flux is asked, in the same write, to say when its last run is over.
func Suspended(tool *object.Object, attempt string) *object.Object {
	suspended, generation := Claimed(tool, attempt).Clone(), tool.Meta.Generation
	if !isSuspended(tool) {
		suspended.Meta.ManagedFields = slices.DeleteFunc(suspended.Meta.ManagedFields, isClaim)
		turnSwitch(suspended, stopValue(tool))
		claim(suspended, attempt, switchValue(tool))
		generation++
	}
	switch state, _ := fluxState(tool); {
	case tool.Is(ResourceSet) && state == Running:
		metav1.SetMetaDataAnnotation(&suspended.Meta, requestedAt, object.Manager+"-"+tool.Meta.ResourceVersion)
	case isFlux(tool.Key()) && !tool.Is(ResourceSet) && state != Stopped:
		metav1.SetMetaDataAnnotation(&suspended.Meta, requestedAt, requestFor(generation))
	}
	return suspended
}

// Resumed returns the tool without the attempts' claims, and as it was before its suspension if no other is left.
func Resumed(tool *object.Object, attempts ...string) *object.Object {
	resumed := tool.Clone()
	resumed.Meta.ManagedFields = slices.DeleteFunc(resumed.Meta.ManagedFields, claimOf(attempts))
	if slices.ContainsFunc(resumed.Meta.ManagedFields, isClaim) {
		return resumed
	}
	if replaced, isOurs := replacedValue(tool); isOurs {
		turnSwitch(resumed, replaced)
	}
	if strings.HasPrefix(tool.Meta.Annotations[requestedAt], object.Manager) {
		delete(resumed.Meta.Annotations, requestedAt)
	}
	resumed.Meta.ManagedFields = slices.DeleteFunc(resumed.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == Manager })
	return resumed
}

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
