package profile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Path is a field's names, joined by dots. It passes through lists, and one * in it stands for the keys of a map.
type Path string

// The paths that go on with a key, which may have dots of its own.
const (
	Annotations = "metadata.annotations."
	Labels      = "metadata.labels."
)

// Is reports whether the path leads to this field.
func (p Path) Is(field string) bool {
	before, after, hasKey := strings.Cut(string(p), "*")
	if !hasKey {
		return field == string(p)
	}
	return len(field) > len(before)+len(after) && strings.HasPrefix(field, before) && strings.HasSuffix(field, after)
}

// Covers reports whether the path leads to this field, or to one above it.
func (p Path) Covers(field string) bool {
	for !p.Is(field) {
		at := strings.LastIndex(field, ".")
		if at < 0 {
			return false
		}
		field = field[:at]
	}
	return true
}

// Condition is a Path that must have a value, or PATH=VALUE, or several of these joined by " or ".
type Condition string

const or = " or "

// Terms yields each path, with the value that it must have, or "" for any.
func (c Condition) Terms(yield func(Path, string) bool) {
	for term := range strings.SplitSeq(string(c), or) {
		if path, value, _ := strings.Cut(term, "="); path != "" && !yield(Path(path), value) {
			return
		}
	}
}

// Holds reports whether an object meets the condition.
func (c Condition) Holds(o *object.Object) bool {
	for path, want := range c.Terms {
		value, names := any(o.Body), strings.Split(string(path), ".")
		for prefix, keyed := range map[string]map[string]string{Annotations: o.Meta.Annotations, Labels: o.Meta.Labels} {
			if name, is := strings.CutPrefix(string(path), prefix); is {
				if text, isSet := keyed[name]; isSet {
					value, names = text, nil
				}
			}
		}
		if has(value, names, want) {
			return true
		}
	}
	return false
}

func has(value any, path []string, want string) bool {
	if len(path) == 0 {
		return value != nil && (want == "" || fmt.Sprint(value) == want)
	}
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(element any) bool { return has(element, path, want) })
	case map[string]any:
		for name, inner := range value {
			if (name == path[0] || path[0] == "*") && has(inner, path[1:], want) {
				return true
			}
		}
	}
	return false
}
