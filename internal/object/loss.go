package object

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Lost returns the fields of an object's body that another version of it has no place for.
// A conversion may rename a field, so a value that turns up in a new field is not lost. Nor is an empty text or list.
// An empty struct may switch something on, as spotMarketOptions does.
func Lost(want, got map[string]any) []Difference {
	before, after := map[string]any{}, map[string]any{}
	flatten(before, "", want)
	flatten(after, "", got)
	elsewhere := map[any]int{}
	for path, value := range after {
		if before[path] != value {
			elsewhere[value]++
		}
	}
	var d differ
	for _, path := range slices.Sorted(maps.Keys(before)) {
		switch value := before[path]; {
		case after[path] == value:
		case value == any(emptyStruct{}) && slices.ContainsFunc(slices.Collect(maps.Keys(after)), func(other string) bool { return covers(path, other) }):
		case elsewhere[value] > 0:
			elsewhere[value]--
		default:
			d.add(path, Missing)
		}
	}
	return d
}

type emptyStruct struct{}

func flatten(into map[string]any, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		if len(value) == 0 && strings.Contains(path, ".") && !strings.HasSuffix(path, ".metadata") {
			into[path] = emptyStruct{}
		}
		for name, inner := range value {
			flatten(into, strings.TrimPrefix(path+"."+name, "."), inner)
		}
	case []any:
		for i, inner := range value {
			flatten(into, fmt.Sprintf("%s[%d]", path, i), inner)
		}
	case nil:
	default:
		if value != "" {
			into[path] = value
		}
	}
}
