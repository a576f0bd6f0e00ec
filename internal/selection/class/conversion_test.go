package class

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

const conversion = `# From standard to standard-v2.
rename:
  region: location  # a comment
compute:
  memory: variables.cpus * 4
  tag: "{'of': cluster.name, 'big': 9007199254740993}"
set:
  since: 2026-01-01
drop: [cpus]
workerClasses:
  default: general
`

func convert(t *testing.T, content string) (string, error) {
	t.Helper()
	cluster := &object.Object{}
	if err := yaml.Unmarshal([]byte(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: c}, spec: {topology: {classRef: {name: standard},
  variables: [{name: region, value: north}, {name: cpus, value: 2}], controlPlane: {variables: {overrides: [{name: cpus, value: 2}]}},
  workers: {machineDeployments: [{name: w, class: default, variables: {overrides: [{name: cpus, value: 8}, {name: region, value: south}]}}]}}}}`), cluster); err != nil {
		t.Fatal(err)
	}
	original := fmt.Sprint(cluster.Body)
	change, err := NewChange([]string{"standard=library/standard-v2"}, "file", content)
	if err != nil {
		return "", err
	}
	changed, err := change.Apply(cluster)
	if fmt.Sprint(cluster.Body) != original {
		t.Error("the original was changed")
	}
	encoded, _ := json.Marshal(changed.Body["spec"])
	return strings.ReplaceAll(string(encoded), `"`, ""), err
}

func TestConversion_ReadsTheSameHoweverItIsSaved(t *testing.T) {
	const want = "{topology:{classRef:{name:standard-v2,namespace:library}," +
		"variables:[{name:location,value:north},{name:memory,value:8},{name:tag,value:{big:9007199254740993,of:c}},{name:since,value:2026-01-01}]," +
		"workers:{machineDeployments:[{class:general,name:w,variables:{overrides:[{name:location,value:south},{name:memory,value:32}]}}]}}}"
	for name, content := range map[string]string{
		"plain": conversion, "CRLF": strings.ReplaceAll(conversion, "\n", "\r\n"), "byte-order mark": "\ufeff" + conversion,
		"document marks": "---\n" + conversion + "---\n", "a section twice": conversion + "set:\ndrop:\n",
	} {
		if got, err := convert(t, content); got != want || err != nil {
			t.Errorf("%s: got %s, %v\nwant %s", name, got, err, want)
		}
	}
}

func TestConversion_MistakesHaveTheirLine(t *testing.T) {
	for content, want := range map[string]string{
		"# nothing\n":                         "file: it has no rule",
		"set: {a: 1}\nrenames: {a: b}":        `file: line 2: "renames" is no key here; expected a map with keys from: rename, set,`,
		"\ndrop: a":                           "file: line 2: expected a list",
		"rename: [a]":                         "file: line 1: expected lines",
		"rename:\n  a:\n":                     "file: line 2: expected the variable's new name",
		"rename: {a: b}\n\ndrop: [a]":         "file: line 3: a is renamed or dropped already",
		"rename: {a: b}\nset:\n  b: 1":        "file: line 3: b already gets its value on line 1",
		"set:\n  a:\n":                        "file: line 2: the value of a is empty",
		"compute:\r\n  a: 1 +\r\n":            "file: line 2: the expression for a is wrong",
		"compute:\n\n  a: variables.absent\n": "file: line 3: a cannot be computed: no such key: absent",
		"set:\n  a: 1\n b: 2":                 "file: line 3",
		"rename: {cpus: region}":              "renamed to region, which the Cluster sets too",
	} {
		if _, err := convert(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestConversion_AMistakeOfShapeQuotesNoValue(t *testing.T) {
	for _, content := range []string{"hunter2", "set: hunter2", "set: [hunter2]", "drop: hunter2", "sett: {a: hunter2}", "set: !!int hunter2"} {
		if _, err := convert(t, content); err == nil || strings.Contains(err.Error(), "hunter") || strings.Contains(err.Error(), "yaml.") {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestNewChange_RefusesMapsThatARetryWouldApplyTwice(t *testing.T) {
	for _, pairs := range [][]string{{"a=b", "b=c"}, {"a=a"}, {"a=b", "a=c"}, {"a"}, {"a="}} {
		if _, err := NewChange(pairs, "", ""); fault.Code(err) != fault.CodeUsage {
			t.Errorf("%v: got %v", pairs, err)
		}
	}
}

func TestConversion_AValueThatExplodesIsRefused(t *testing.T) {
	repeat := func(start, step, end string) string { return start + strings.Repeat(step, 40) + end }
	for _, expression := range []string{
		repeat("[[1]]", ".map(a, a + a)", "[0]"), repeat("[['x']]", ".map(a, a + a)", "[0].join()"), repeat("[[1]]", ".map(a, [a, a])", ".flatten(50)"),
		repeat("['x']", ".map(a, a + a)", "[0]"), repeat("[{'k': 1}]", ".map(a, {'l': a, 'r': a})", "[0]"), repeat("['xx']", ".map(a, a.replace('', a))", "[0]"),
		"lists.range(5000).map(i, 'x').join(['x']" + strings.Repeat(".map(a, a + a)", 19) + "[0])",
		"[[1,1,1,1]]" + strings.Repeat(".all(a, [[a,a,a,a,a,a,a,a]]", 12) + ".all(a, a == a)" + strings.Repeat(")", 12),
		"optional.of([1])" + strings.Repeat(".optMap(a, [a, a])", 24) + ".value()",
	} {
		if _, err := convert(t, fmt.Sprintf("compute: {big: %q}", expression)); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s: got %v", expression, err)
		}
	}
	got, err := convert(t, `compute: {a: "lists.range(2000).map(i, string(i)).filter(s, s < '100').join('-').replace('-', '+', 1)"}`)
	if err != nil || !strings.Contains(got, "value:0+1-10}") {
		t.Errorf("got %s, %v", got, err)
	}
}
