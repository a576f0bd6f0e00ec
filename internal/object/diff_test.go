package object_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func expectDifferences(t *testing.T, got []object.Difference, want string) {
	t.Helper()
	if text := object.Summarize(got); text != want {
		t.Errorf("got %q, want %q", text, want)
	}
}

func TestDiffContent_NamesPathsAndNoValues(t *testing.T) {
	for name, test := range map[string]struct{ original, copy, want string }{
		"what a copy may differ in": {"metadata: {resourceVersion: '1', generation: 4}, status: {a: 1}", "metadata: {resourceVersion: '2'}, status: {a: 2}", ""},
		"a Secret's data":           {"data: {key: hunter2}", "data: {key: hunter3}", "data.key differs"},
		"nested fields":             {"spec: {a: {b: 1}}", "spec: {a: {c: 1}}", "spec.a.b is missing, spec.a.c was added"},
		"an element of a list":      {"spec: {l: [{a: 1}, {a: 2}]}", "spec: {l: [{a: 1}, {a: 3}]}", "spec.l[1].a differs"},
		"a longer list":             {"spec: {l: [1]}", "spec: {l: [1, 2]}", "spec.l differs"},
		"another type":              {"spec: {a: 1}", "spec: {a: '1'}", "spec.a differs"},
		"integers beyond a float":   {"spec: {a: 9007199254740993}", "spec: {a: 9007199254740992}", "spec.a differs"},
		"labels and annotations":    {"metadata: {labels: {a: ''}}", "metadata: {annotations: {a: ''}}", "metadata.labels.a is missing, metadata.annotations.a was added"},
		"generateName":              {"metadata: {generateName: w-}", "", "metadata.generateName differs"},
		"only a lost finalizer":     {"metadata: {finalizers: [lost]}", "metadata: {finalizers: [added]}", "metadata.finalizers[lost] is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			expectDifferences(t, object.DiffContent(objecttest.New("Widget w: {"+test.original+"}"), objecttest.New("Widget w: {"+test.copy+"}")), test.want)
		})
	}
}

func TestDiffOwners_ComparesAsASet(t *testing.T) {
	original := objecttest.New("Secret s: {owners: [Cluster a, Cluster b]}")
	controlled := original.Clone()
	controlled.Meta.OwnerReferences[0].Controller = new(true)

	expectDifferences(t, object.DiffOwners(original, objecttest.New("Secret s: {owners: [Cluster b, Cluster a]}")), "")
	expectDifferences(t, object.DiffOwners(original, controlled), "metadata.ownerReferences[Cluster/a] differs")
	expectDifferences(t, object.DiffOwners(original, objecttest.New("Secret s: {owners: [Cluster a, Cluster c]}")),
		"metadata.ownerReferences[Cluster/b] is missing, metadata.ownerReferences[Cluster/c] was added")
}

func TestSummarize_CutsALongList(t *testing.T) {
	expectDifferences(t, slices.Repeat([]object.Difference{{Path: "a", Change: object.Changed}}, 11), strings.Repeat("a differs, ", 8)+"and 3 more")
}
