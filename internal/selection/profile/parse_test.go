package profile

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

const everyKey = `format: 1
name: acme
description: Acme’s racks
machinesWithoutNode: [acme.example/appliance]
references:
  - {annotation: acme.example/login, kind: Secret}
kinds:
  Rack.metal.acme.example: &rack # A comment.
    pause: {annotation: metal.acme.example/policy, value: skip}
    pauseLast: true
    keepStatus: true
    exclusive: true
  Shelf.metal.acme.example:
    <<: *rack
    pause: {field: spec.suspend}
  "*.net.acme.example":
    pause: none
    shared: true
    pool: true
    unlock: [acme.example/may-delete]
    harmlessFinalizer: true
  AcmeMachine.infrastructure.cluster.x-k8s.io:
    pause: cluster
    neverAcknowledges: true
    stopsWhenPaused: true
    secrets: [token, -peer]
    requiredSecrets: [ca]
    ignoreReferences:
      - .spec.disks[*].source
    references:
      - {path: spec.rackName, kind: Rack.metal.acme.example, when: {type: Rack}, optional: true}
      - {selector: spec.shelves, kind: Shelf.metal.acme.example}
  Install.metal.acme.example:
    skip: >-
      it would
      run again
    refuse: {reason: it is running, if: status.task, unless: metadata.labels.acme.example/safe}
    warn: it is slow
`

func kindOf(text string) (kind Kind) {
	_ = kind.UnmarshalText([]byte(text))
	return kind
}

func parsed(t *testing.T, content string) Set {
	t.Helper()
	all, err := Parse("file", content)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func expectSame(t *testing.T, what string, got, want any) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

func TestParse_ReadsEveryKey(t *testing.T) {
	rack, shelf := kindOf("Rack.metal.acme.example"), kindOf("Shelf.metal.acme.example")
	expectSame(t, "the profile", parsed(t, everyKey), Set{{
		Format: 1, Name: "acme", Description: "Acme’s racks", MachinesWithoutNode: []string{"acme.example/appliance"},
		References: []Reference{{Annotation: "acme.example/login", Kind: Kind{Kind: "Secret"}}},
		Kinds: map[Kind]*Traits{
			rack:                         {Pause: object.Pause{Annotation: "metal.acme.example/policy", Value: "skip"}, PauseLast: true, KeepStatus: true, Exclusive: true},
			shelf:                        {Pause: object.Pause{Field: "spec.suspend"}, PauseLast: true, KeepStatus: true, Exclusive: true},
			kindOf("*.net.acme.example"): {NeverAcknowledges: true, Shared: true, Pool: true, Unlock: []string{"acme.example/may-delete"}, HarmlessFinalizer: true},
			kindOf("AcmeMachine.infrastructure.cluster.x-k8s.io"): {
				NeverAcknowledges: true, StopsWhenPaused: true, Secrets: []string{"token", "peer"}, RequiredSecrets: []string{"ca"},
				IgnoreReferences: []Path{"spec.disks.source"},
				References: []Reference{
					{Path: "spec.rackName", Kind: rack, When: map[string]string{"type": "Rack"}, Optional: true},
					{Selector: "spec.shelves", Kind: shelf},
				},
			},
			kindOf("Install.metal.acme.example"): {
				Skip: Verdict{Reason: "it would run again"}, Warn: Verdict{Reason: "it is slow"},
				Refuse: Verdict{Reason: "it is running", If: "status.task", Unless: "metadata.labels.acme.example/safe"},
			},
		},
	}})
}

func TestParse_ReadsTheSameHoweverItIsSaved(t *testing.T) {
	crlf := strings.ReplaceAll(everyKey, "\n", "\r\n")
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	var generic any
	if err := yaml.Unmarshal([]byte(everyKey), &generic); err != nil {
		t.Fatal(err)
	}
	compact, _ := json.Marshal(generic)
	indented, _ := json.MarshalIndent(generic, "", "\t")
	for form, content := range map[string]string{
		"CRLF":                      crlf,
		"a byte-order mark":         "\ufeff" + crlf,
		"UTF-16":                    utf16(unicode.LittleEndian, crlf),
		"big-endian UTF-16":         utf16(unicode.BigEndian, everyKey),
		"between empty documents":   "---\n# A title.\n---\n" + everyKey + "---\n",
		"JSON":                      string(compact),
		"JSON with tabs, as UTF-16": utf16(unicode.LittleEndian, string(indented)),
		"JSON with escaped slashes": "\ufeff" + strings.ReplaceAll(string(compact), "/", `\/`),
	} {
		t.Run(form, func(t *testing.T) { expectSame(t, "the profile", parsed(t, content), parsed(t, everyKey)) })
	}
}

func expectMistake(t *testing.T, content string, line int, remedy string) {
	t.Helper()
	all, err := Parse("file", content)
	first, _, _ := strings.Cut(fmt.Sprint(err), "\n")
	if all != nil || fault.Code(err) != fault.CodeUsage || !strings.HasPrefix(first, fmt.Sprintf("file: line %d: ", line)) || !strings.Contains(first, remedy) {
		t.Errorf("got %v, want line %d and %q, for:\n%s", err, line, remedy, content)
	}
}

func TestParse_MistakesAtTheTop(t *testing.T) {
	for _, test := range []struct {
		content string
		line    int
		remedy  string
	}{
		{"# A title.\nname: acme", 2, "format is missing; add it"},
		{"format: 1", 1, "name is missing; add it"},
		{"name: acme\nformat: 2", 2, "use a newer pivot"},
		{"format: 1\nname: Acme Metal", 2, "a name such as acme"},
		{"format: 1\nname: a\nname: b", 3, "on line 2 already; keep one"},
		{"format: 1\nname: a\nkind: {}", 3, "keys from: format, name, description, kinds,"},
		{"format: 1\nname: a\nkinds: [Rack.acme.example]", 3, "expected lines of the form"},
		{"format: 1\nname: a\nmachinesWithoutNode: [role=etcd]", 3, "a label's name"},
		{"format: 1\nname: a\n---\nformat: 1", 4, "name is missing"},
		{"- {format: 1, name: a}\n- null", 2, "format is missing"},
		{"acme.yaml", 1, "expected a map with keys from: format,"},
	} {
		expectMistake(t, test.content, test.line, test.remedy)
	}
}

func TestParse_MistakesInAKindsName(t *testing.T) {
	const example, core = "as in Rack.metal.acme.example", "name a provider's kind"
	for entry, remedy := range map[string]string{
		"Rack: {}":                 example,
		"racks.acme.example: {}":   example,
		"Rack.acme.example/v1: {}": example,
		"acme.example/Rack: {}":    example,
		"Secret: {}":               example,
		"Job.batch: {}":            "of a custom resource",
		"*.acme.example: {}":       "quote a text",
		"First.acme.example: {}":   "on line 4 already; keep one",

		"Machine.cluster.x-k8s.io: {skip: too many}":              core,
		"Machine.cluster.x-k8s.io: {shared: true}":                core,
		"Cluster.cluster.x-k8s.io: {pause: none}":                 core,
		"ClusterClass.cluster.x-k8s.io: {pause: {field: spec.a}}": core,
		`"*.cluster.x-k8s.io": {}`:                                core,
	} {
		expectMistake(t, "format: 1\nname: acme\nkinds:\n  First.acme.example: {}\n  "+entry+"\n", 5, remedy)
	}
}

func TestParse_MistakesInTraits(t *testing.T) {
	const pauses, path = "cluster, none, {annotation: NAME} or {field: spec.NAME}", "join the fields' names with dots"
	for trait, remedy := range map[string]string{
		"keepstatus: true":      "keepStatus",
		"keepStatus: always":    "true or false",
		"keepStatus:":           "true or false",
		"warn: again":           "on line 5 already",
		"secrets: token":        "a list, such as",
		"secrets: [NAME-token]": "such as token",
		"unlock: [a=b]":         "an annotation's name",

		"pause: true":                           pauses,
		"pause:":                                pauses,
		"pause: {}":                             pauses,
		"pause: {annotation: a, field: spec.b}": pauses,
		"pause: {field: spec.b, value: off}":    "always set to true",
		"pause: {label: a}":                     pauses,
		"pause: {annotation: a b}":              "an annotation's name",
		"pause: {field: suspend}":               "begin with spec.",
		"pause: {field: status.suspend}":        "begin with spec.",
		"pause: {field: spec.*.suspend}":        "name one field",

		"references: {path: spec.a, kind: Secret}":                  "a list, such as",
		"references: [{path: spec.a}]":                              "kind is missing; add it",
		"references: [{kind: Secret}]":                              "give one of path, selector and annotation",
		"references: [{path: spec.a, annotation: b, kind: Secret}]": "give one of path, selector and annotation",
		"references: [{annotation: a, when: {b: c}, kind: Secret}]": "take when out",
		"references: [{path: spec.a, kind: Rack}]":                  "as in Rack.metal.acme.example",
		`references: [{path: spec.a, kind: "*.acme.example"}]`:      "as in Rack.metal.acme.example",
		"references: [{path: /spec/a, kind: Secret}]":               path,
		`references: [{path: "spec.racks[0].name", kind: Secret}]`:  path,
		"ignoreReferences: [spec..a]":                               path,
		"ignoreReferences: [spec.*.a.*]":                            path,

		"skip: true":                           "the reason",
		"skip: no":                             "leave the key out",
		"refuse: off":                          "leave the key out",
		"refuse:":                              "reason is missing",
		"refuse: beware: a colon":              "quote a text",
		"refuse: {if: spec.a}":                 "reason is missing; add it",
		"skip: {reason: a, if: metadata.name}": path,
		"skip: {reason: a, if: metadata.labels.}":    path,
		"skip: {reason: a, if: metadata.labels.a b}": path,
	} {
		expectMistake(t, "format: 1\nname: acme\nkinds:\n  Rack.acme.example:\n    warn: first\n    "+trait+"\n    pauseLast: true\n", 6, remedy)
	}
	expectMistake(t, "format: 1\nname: acme\nkinds:\n  Rack.acme.example: {exclusive: true, pool: true}", 4, "choose one")
}

func TestParse_ReportsAllMistakesAtOnce(t *testing.T) {
	_, err := Parse("file", "format: 1\r\nname: A\r\nkinds:\r\n  rack:\r\n    pool: 2\r\n")
	var lines []string
	for line := range strings.Lines(fmt.Sprint(err)) {
		lines = append(lines, strings.Split(line, ": ")[1])
	}
	expectSame(t, "the lines", lines, []string{"line 2", "line 4", "line 5"})
}
