package class

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// resultOf converts a Cluster whose variable "in" has a value, and returns the JSON of the variable "out".
func resultOf(t *testing.T, in, content string) (string, error) {
	t.Helper()
	cluster := &object.Object{}
	if err := cluster.UnmarshalJSON([]byte(`{"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "metadata": {"name": "c"},
"spec": {"topology": {"classRef": {"name": "standard"}, "variables": [{"name": "in", "value": ` + in + `}]}}}`)); err != nil {
		t.Fatal(err)
	}
	change, err := NewChange(nil, "file", content)
	if err == nil {
		cluster, err = change.Apply(cluster)
	}
	if err != nil {
		return "", err
	}
	_, topology := editable(cluster)
	encoded, err := json.Marshal(scopes(topology)[0].values()["out"])
	return string(encoded), err
}

func TestConversion_EachRuleKeepsAValue(t *testing.T) {
	for _, value := range []string{
		`9007199254740993`, `9223372036854775807`, `-9223372036854775808`, `0.1`, `1e+30`, `1e-7`, `0`, `false`,
		`""`, `"1.0"`, `"1e3"`, `"007"`, `"true"`, `"no"`, `"null"`, `"2026-01-01"`, `" é 😀\n"`,
		`{}`, `[]`, `{"a":null,"b":{},"c":[]}`, `[null,[],{},9007199254740993]`, `{"":1,"1":2,"true":3}`,
	} {
		for _, content := range []string{"rename: {in: out}", "set: {out: " + value + "}", `{"set": {"out": ` + value + "}}", "compute: {out: \"variables['in']\"}"} {
			if got, err := resultOf(t, value, content); got != value || err != nil {
				t.Errorf("%s with %s: got %s, %v", value, content, got, err)
			}
		}
	}
}

func TestConversion_AValueMeansWhatIsWritten(t *testing.T) {
	for content, want := range map[string]string{
		"set: {out: [1.0, 1e3, 1.50, -0.0, 0x1F, 1_000]}":          `[1,1000,1.5,0,31,1000]`,
		"set: {out: 9007199254740993.0}":                           `9007199254740993`,
		"set: {out: [yes, off, 12:30, 2026-1-2, !!str 1.10, ~]}":   `["yes","off","12:30","2026-1-2","1.10",null]`,
		"set: {out: {80: a, 1.10: b, true: c, 2026-01-01: d}}":     `{"1.10":"b","2026-01-01":"d","80":"a","true":"c"}`,
		"drop: [&day 2026-01-01]\nset: {out: [*day]}":              `["2026-01-01"]`,
		"set: {base: &base {a: 1, b: 1}, out: {<<: *base, b: 2}}":  `{"a":1,"b":2}`,
		`compute: {out: "[1.0, 1e3, 0.5, 5u, null, '1.0', {}]"}`:   `[1,1000,0.5,5,null,"1.0",{}]`,
		`compute: {out: "{80: 9223372036854775807, 'a': [1e19]}"}`: `{"80":9223372036854775807,"a":[10000000000000000000]}`,
	} {
		if got, err := resultOf(t, "1", content); got != want || err != nil {
			t.Errorf("%s: got %s, %v, want %s", content, got, err, want)
		}
	}
}

func TestConversion_AValueThatWouldChangeIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		"set: {out: 9223372036854775809}":               "cannot keep the number 9223372036854775809 exactly",
		"set: {out: [123456789012345678901234567890]}":  "put it in quotes",
		"set: {out: 0.12345678901234567890123}":         "cannot keep the number",
		"set: {out: 1e-999}":                            "cannot keep the number",
		"set: {out: .inf}":                              "cannot keep the number",
		"set: {out: 012345678901}":                      "begins with a zero",
		"set: {out: 0644}":                              "begins with a zero",
		"set: {out: !!binary /w==}":                     "the tag !!binary",
		"set: {out: !vault secret}":                     "the tag !vault",
		"set: {out: {a: 1, a: 2}}":                      `"a" is given on line 1 already`,
		"set: {out: {[a]: 1}}":                          "expected a text as the key",
		"set: {out: null}":                              "use drop",
		`compute: {out: "null"}`:                        "use drop",
		`compute: {out: "1.0 / 0.0"}`:                   "cannot keep the number",
		`compute: {out: "18446744073709551615u"}`:       "cannot keep the number",
		`compute: {out: "{1: 'number', '1': 'text'}"}`:  `the key "1" twice`,
		`compute: {out: "[timestamp(0), b'not JSON']"}`: "no variable can hold",
	} {
		if got, err := resultOf(t, "1", content); err == nil || !strings.Contains(err.Error(), "file: line 1: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v, want %q", content, got, err, want)
		}
	}
}
