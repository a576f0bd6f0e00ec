package kube

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

func TestMergePatch_NamesOnlyWhatDiffers(t *testing.T) {
	const conditions = `"resourceVersion":"7","uid":"u"}`
	live := &object.Object{
		Meta: metav1.ObjectMeta{
			UID: "u", ResourceVersion: "7", Annotations: map[string]string{"a": "1"}, Finalizers: []string{"f"},
			OwnerReferences: []metav1.OwnerReference{{Name: "o"}}, ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "m"}},
		},
		Body: map[string]any{"spec": map[string]any{"big": int64(9007199254740992), "kept": true}},
	}
	for name, test := range map[string]struct {
		edit func(*object.Object)
		want string
	}{
		"nothing":         {func(*object.Object) {}, ""},
		"an annotation":   {func(o *object.Object) { o.Meta.Annotations["b"] = "" }, `{"metadata":{"annotations":{"b":""},` + conditions + "}"},
		"no annotations":  {func(o *object.Object) { o.Meta.Annotations = nil }, `{"metadata":{"annotations":{"a":null},` + conditions + "}"},
		"no finalizers":   {func(o *object.Object) { o.Meta.Finalizers = nil }, `{"metadata":{"finalizers":null,` + conditions + "}"},
		"no owners":       {func(o *object.Object) { o.Meta.OwnerReferences = nil }, `{"metadata":{"ownerReferences":null,` + conditions + "}"},
		"no field owners": {func(o *object.Object) { o.Meta.ManagedFields = nil }, `{"metadata":{"managedFields":[{}],` + conditions + "}"},
		"no spec":         {func(o *object.Object) { delete(o.Body, "spec") }, `{"metadata":{` + conditions + `,"spec":null}`},
		"a large integer": {
			func(o *object.Object) { o.Body["spec"] = map[string]any{"big": int64(9007199254740993), "kept": true} },
			`{"metadata":{` + conditions + `,"spec":{"big":9007199254740993}}`,
		},
	} {
		want := live.Clone()
		test.edit(want)
		if got, err := mergePatch(live, want); string(got) != test.want || err != nil {
			t.Errorf("%s: got %s, %v, want %s", name, got, err, test.want)
		}
	}
}
