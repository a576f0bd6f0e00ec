package fence

import (
	"fmt"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func TestOf_CountsOnlyWhatDenies(t *testing.T) {
	policies := []*object.Object{objecttest.New("Widget " + holdsPolicy), objecttest.New("Widget " + movedPolicy)}
	bindings := func(action string) (all []*object.Object) {
		for _, name := range []string{holdsPolicy, movedPolicy} {
			all = append(all, objecttest.New(fmt.Sprintf("Widget b: {spec: {policyName: %s, validationActions: [%s], paramRef: {namespace: lists}}}", name, action)))
		}
		return all
	}
	for name, test := range map[string]struct{ got, want Fence }{
		"both":               {of(policies, bindings("Deny")), Fence{Holds: true, Namespace: "lists"}},
		"only a warning":     {of(policies, bindings("Warn")), Fence{}},
		"a policy is absent": {of(policies[:1], bindings("Deny")), Fence{Holds: true}},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %v, want %v", name, test.got, test.want)
		}
	}
}

func TestMovedIn_ReadsFormat1AndNoOther(t *testing.T) {
	const sample = `ConfigMap capi-pivot/moved-fleet: {metadata: {annotations: {capi-pivot/format: "1"}}, data: {edge-1: "fleet.edge-1 https://target.example:6443"}}`

	moved, err := movedIn(objecttest.New(sample))
	if got := fmt.Sprint(moved); err != nil || got != "[{Cluster fleet/edge-1 fleet.edge-1 https://target.example:6443}]" {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := movedIn(objecttest.New(strings.Replace(sample, `"1"`, `"2"`, 1))); err == nil {
		t.Error("a newer format was read")
	}
}
