package object

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

const observedGeneration = "observedGeneration"

// conditionPaths has first where the v1beta1 contract keeps the conditions of v1beta2.
var conditionPaths = [][]string{{"status", "v1beta2", "conditions"}, {"status", "conditions"}}

// isOfThisSide reports whether a condition says what one side's controllers have seen. On the other it would be false evidence.
func (o *Object) isOfThisSide(condition any) bool {
	switch typeOf(condition) {
	case clusterv1.PausedCondition, clusterv1.ClusterRemoteConnectionProbeCondition:
		return true
	case string(clusterv1.ReplicasReadyV1Beta1Condition):
		// It tells of Nodes that were seen. And a pool gets its observedGeneration only from a reconcile that has something to write.
		return o.Is(MachinePool)
	}
	return false
}

func typeOf(condition any) string {
	fields, _ := condition.(map[string]any)
	kind, _ := fields["type"].(string)
	return kind
}

// CarriedStatus returns the status as it travels, or nil if nothing of it does: without the signs that a controller
// has looked at the object, and with the UIDs that resolve knows in place of the old ones. resolve may be nil.
func (o *Object) CarriedStatus(resolve func(types.UID) types.UID) map[string]any {
	status, _ := o.carried("status", o.Body["status"], resolve).(map[string]any)
	if len(status) == 0 {
		return nil
	}
	return status
}

func (o *Object) carried(field string, value any, resolve func(types.UID) types.UID) any {
	switch value := value.(type) {
	case map[string]any:
		kept := make(map[string]any, len(value))
		for name, inner := range value {
			if rest := o.carried(name, inner, resolve); name != observedGeneration && rest != nil {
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
			if field != "conditions" || !o.isOfThisSide(inner) {
				kept = append(kept, o.carried(field, inner, resolve))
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
		if own = slices.DeleteFunc(slices.Clone(own), func(condition any) bool { return !o.isOfThisSide(condition) }); len(own) > 0 {
			others, _ := Field[[]any](changed, path...)
			changed.SetField(slices.Concat(others, own), path...)
		}
	}
	return changed
}

// FillLeftOut gives an empty value to a field that CarriedStatus leaves out, and reports whether path, as in status.conditions[0].observedGeneration, names one.
func (o *Object) FillLeftOut(path string) bool {
	steps := strings.FieldsFunc(path, func(char rune) bool { return strings.ContainsRune(".[]", char) })
	if len(steps) < 2 {
		return false
	}
	var holder any = o.Body
	for _, step := range steps[:len(steps)-1] {
		list, _ := holder.([]any)
		fields, _ := holder.(map[string]any)
		holder = fields[step]
		if at, err := strconv.Atoi(step); err == nil && at >= 0 && at < len(list) {
			holder = list[at]
		}
	}
	field := steps[len(steps)-1]
	fields, _ := holder.(map[string]any)
	empty, isLeftOut := map[string]any{observedGeneration: int64(0), "conditions": []any{}}[field]
	if isLeftOut && fields != nil {
		fields[field] = empty
	}
	return isLeftOut && fields != nil
}

// DiffStatus compares two carried statuses. Of a condition it compares only whether it holds, since even a paused controller rewords some.
func DiffStatus(want, got map[string]any) []Difference {
	var d differ
	diffMaps(&d, "status", withoutConditions(want), withoutConditions(got))
	wanted, found := &Object{Body: map[string]any{"status": want}}, &Object{Body: map[string]any{"status": got}}
	for _, path := range conditionPaths {
		conditions, _ := Field[[]any](wanted, path...)
		for _, condition := range conditions {
			switch kind := typeOf(condition); {
			case kind == "":
			case !found.Condition(kind).Present:
				d.add("status.conditions["+kind+"]", Missing)
			case found.Condition(kind).True != wanted.Condition(kind).True:
				d.add("status.conditions["+kind+"]", Changed)
			}
		}
	}
	return d
}

// withoutConditions also looks where each of Cluster API's contracts keeps the fields of the other.
func withoutConditions(status map[string]any) map[string]any {
	rest := without(status, "conditions", "deprecated", "v1beta1", "v1beta2")
	for _, name := range []string{"deprecated", "v1beta1", "v1beta2"} {
		if inner, isMap := status[name].(map[string]any); isMap {
			if fields := withoutConditions(inner); len(fields) > 0 {
				rest[name] = fields
			}
		}
	}
	return rest
}
