package object

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

const observedGeneration = "observedGeneration"

// conditionPaths has first where the v1beta1 contract keeps the conditions of v1beta2.
var conditionPaths = [][]string{{"status", "v1beta2", "conditions"}, {"status", "conditions"}}

// isOfThisSide reports whether a condition says what one side's controllers have seen. On the other it would be false evidence.
func isOfThisSide(condition any) bool {
	kind := typeOf(condition)
	return kind == clusterv1.PausedCondition || kind == clusterv1.ClusterRemoteConnectionProbeCondition
}

func typeOf(condition any) string {
	fields, _ := condition.(map[string]any)
	kind, _ := fields["type"].(string)
	return kind
}

// CarriedStatus returns the status as it travels, or nil if nothing of it does: without the signs that a controller
// has looked at the object, and with the UIDs that resolve knows in place of the old ones. resolve may be nil.
func (o *Object) CarriedStatus(resolve func(types.UID) types.UID) map[string]any {
	status, _ := carried("status", o.Body["status"], resolve).(map[string]any)
	if len(status) == 0 {
		return nil
	}
	return status
}

func carried(field string, value any, resolve func(types.UID) types.UID) any {
	switch value := value.(type) {
	case map[string]any:
		kept := make(map[string]any, len(value))
		for name, inner := range value {
			if rest := carried(name, inner, resolve); name != observedGeneration && rest != nil {
				kept[name] = rest
			}
		}
		if len(kept) == 0 && field == "v1beta2" {
			return nil
		}
		return kept
	case []any:
		kept := make([]any, 0, len(value))
		for _, inner := range value {
			if field != "conditions" || !isOfThisSide(inner) {
				kept = append(kept, carried(field, inner, resolve))
			}
		}
		if len(kept) == 0 && field == "conditions" {
			return nil
		}
		return kept
	case string:
		// A UUID is the cloud's, even where a provider has taken it from a UID.
		name := strings.TrimSuffix(strings.ToLower(field), "s")
		if resolve != nil && strings.HasSuffix(name, "uid") && !strings.HasSuffix(name, "uuid") && resolve(types.UID(value)) != "" {
			return string(resolve(types.UID(value)))
		}
	}
	return value
}

// WithStatus returns the object with a carried status. It keeps the signs that its own side's controllers have left.
func (o *Object) WithStatus(status map[string]any) *Object {
	changed := o.Clone()
	delete(changed.Body, "status")
	if status != nil {
		changed.Body["status"] = status
	}
	if generation, has := Field[int64](o, "status", observedGeneration); has {
		changed.SetField(generation, "status", observedGeneration)
	}
	for _, path := range conditionPaths {
		own, _ := Field[[]any](o, path...)
		if own = slices.DeleteFunc(slices.Clone(own), func(condition any) bool { return !isOfThisSide(condition) }); len(own) > 0 {
			others, _ := Field[[]any](changed, path...)
			changed.SetField(slices.Concat(others, own), path...)
		}
	}
	return changed
}

// DiffStatus compares two carried statuses. Of conditions it asks only that none is missing, since even a paused controller rewords some.
func DiffStatus(want, got map[string]any) []Difference {
	var d differ
	diffMaps(&d, "status", without(want, "conditions", "v1beta2", "deprecated"), without(got, "conditions", "v1beta2", "deprecated"))
	wanted, found := &Object{Body: map[string]any{"status": want}}, &Object{Body: map[string]any{"status": got}}
	for _, path := range conditionPaths {
		conditions, _ := Field[[]any](wanted, path...)
		for _, condition := range conditions {
			if kind := typeOf(condition); kind != "" && !found.Condition(kind).Present {
				d.add("status.conditions["+kind+"]", Missing)
			}
		}
	}
	return d
}
