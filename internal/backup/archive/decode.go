package archive

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// decode makes an object of a document, or names the field that is wrong. No value is shown, since it may be a secret.
func decode(file string, document []byte) (*object.Object, error) {
	o := &object.Object{}
	var names struct {
		Kind     string `json:"kind"`
		Metadata struct {
			Name string `json:"name"`
		} `json:"metadata"`
	}
	if o.UnmarshalJSON(document) != nil {
		_ = json.Unmarshal(document, &names) // Whatever can be read helps to find it.
		if field := strings.TrimPrefix(wrongField("", document, ""), "."); field != "" {
			form := "has a value of the wrong type"
			if strings.HasSuffix(field, "Timestamp") || strings.HasSuffix(field, ".time") {
				form = "is no time such as 2026-01-31T05:00:00Z"
			}
			return nil, fault.Usage("%s: %s of %s %s; mend it, or take it out", file, field, cmp.Or(strings.TrimSpace(names.Kind+" "+names.Metadata.Name), "an object"), form)
		}
		o = &object.Object{}
	}
	var missing []string
	for field, value := range map[string]string{"apiVersion": o.Kind.Version, "kind": o.Kind.Kind, "metadata.name": o.Meta.Name} {
		if value == "" {
			missing = append(missing, field)
		}
	}
	if slices.Sort(missing); len(missing) > 0 {
		return nil, fault.Usage("%s holds something other than a Kubernetes object: it has no %s; mend it, or take it out", file, strings.Join(missing, ", "))
	}
	return o, nil
}

// wrongField returns the path to the innermost part of a value that does not decode by itself.
// before and after are the JSON that leads to the value, and that closes it.
func wrongField(before string, value []byte, after string) string {
	fails := func(parts ...string) bool {
		return new(object.Object).UnmarshalJSON([]byte(before+strings.Join(parts, "")+after)) != nil
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) == nil && !fails("{}") {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if quoted, _ := json.Marshal(name); fails("{", string(quoted), ":", string(fields[name]), "}") { // A string always encodes.
				return "." + name + wrongField(before+"{"+string(quoted)+":", fields[name], "}"+after)
			}
		}
	}
	var elements []json.RawMessage
	if json.Unmarshal(value, &elements) == nil && !fails("[]") {
		for at, element := range elements {
			if fails("[", string(element), "]") {
				return fmt.Sprintf("[%d]", at) + wrongField(before+"[", element, "]"+after)
			}
		}
	}
	return ""
}
