package profile

import (
	"encoding/json"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func withKinds(t *testing.T, name, kinds string) Set {
	t.Helper()
	return parsed(t, "{format: 1, name: "+name+", kinds: {"+kinds+"}}")
}

func traitsOf(s Set, kind string) Traits { return *s.Of(schema.ParseGroupKind(kind)) }

func TestSet_JSONReadsBackAsTheSameProfiles(t *testing.T) {
	all := slices.Concat(parsed(t, everyKey), BuiltIn(), withKinds(t, "core", `ClusterClass.cluster.x-k8s.io: {warn: "<a> & 😀"}, AcmePool.ipam.cluster.x-k8s.io: {pause: none}`))
	stored, err := json.Marshal(all)
	if err != nil {
		t.Fatal(err)
	}
	var read Set
	if err := json.Unmarshal(stored, &read); err != nil {
		t.Fatal(err)
	}
	expectSame(t, "the set from a record", read, all)
	expectSame(t, "the set as a file", parsed(t, string(stored)), all)
}

func TestBuiltIn_EachIsPrintedByItsName(t *testing.T) {
	for _, one := range BuiltIn() {
		expectSame(t, one.Name, parsed(t, BuiltInText(one.Name)), Set{one})
	}
	for _, name := range []string{"", "acme", "../builtin/aws"} {
		expectSame(t, "the text of "+name, BuiltInText(name), "")
	}
}

func TestBuiltIn_NoTwoDescribeOneKind(t *testing.T) {
	describers := map[Kind]string{}
	for _, one := range BuiltIn() {
		for kind := range one.Kinds {
			if other := describers[kind]; other != "" {
				t.Errorf("%s is in %s and in %s", kind, other, one.Name)
			}
			describers[kind] = one.Name
		}
	}
}

func TestSet_Overriding(t *testing.T) {
	const host = "BareMetalHost.metal3.io"
	builtIn := traitsOf(nil, host)
	first, second := withKinds(t, "first", host+": {keepStatus: true}"), withKinds(t, "second", host+": {shared: true}")
	group := withKinds(t, "group", `"*.metal3.io": {pool: true}, "*.network.azure.com": {pool: true}`)

	expectSame(t, "an entry over a built-in one", traitsOf(first, host), Traits{KeepStatus: true})
	expectSame(t, "the later of two", traitsOf(first.With(second), host), Traits{Shared: true})
	expectSame(t, "the built-in one's other kinds", traitsOf(withKinds(t, "metal3", host+": {}"), "IPPool.ipam.metal3.io").Pool, true)
	expectSame(t, "a kind's own entry beside its group's", traitsOf(group, host), builtIn)
	expectSame(t, "another kind of that group", traitsOf(group, "Other.metal3.io"), Traits{Pool: true})
	expectSame(t, "a group over a built-in group", traitsOf(group, "Subnet.network.azure.com"), Traits{Pool: true})
	expectSame(t, "whether a subgroup is known", group.Knows(schema.ParseGroupKind("Other.sub.metal3.io")), false)
	expectSame(t, "whether a built-in host is still exclusive", traitsOf(nil, host).Exclusive, true)
}

func TestSet_WithReplacesByNameAndChangesNeither(t *testing.T) {
	a, b, newA := withKinds(t, "a", "Old.acme.example: {}"), withKinds(t, "b", ""), withKinds(t, "a", "New.acme.example: {}")
	recorded := slices.Concat(a, b)

	expectSame(t, "the result", recorded.With(newA), slices.Concat(b, newA))
	expectSame(t, "the set itself", recorded, slices.Concat(a, b))
}

func TestSet_TheContractHoldsUnlessAnEntrySaysOtherwise(t *testing.T) {
	const addon, pool = "Chart.addons.cluster.x-k8s.io", "AcmePool.ipam.cluster.x-k8s.io"
	for kind, want := range map[string]Traits{
		"Rack.acme.example":                   {},
		"ClusterClass.cluster.x-k8s.io":       {Pause: object.AnnotationPause},
		"MachineHealthCheck.cluster.x-k8s.io": {Pause: object.AnnotationPause},
		addon:                                 {Pause: object.AnnotationPause},
		pool:                                  {Pause: object.AnnotationPause, Pool: true},
	} {
		expectSame(t, kind+" without an entry", traitsOf(nil, kind), want)
		want.KeepStatus = true
		expectSame(t, kind+" with an entry about its status", traitsOf(withKinds(t, "acme", kind+": {keepStatus: true}"), kind), want)
	}
	own := withKinds(t, "acme", addon+": {pause: none}, "+pool+": {pause: {field: spec.off}, exclusive: true}")
	expectSame(t, addon, traitsOf(own, addon), Traits{Pause: object.AnnotationPause, NeverAcknowledges: true})
	ofGroup := withKinds(t, "acme", `"*.ipam.cluster.x-k8s.io": {keepStatus: true}`)
	expectSame(t, "a pool under its group's entry", traitsOf(ofGroup, pool), Traits{Pause: object.AnnotationPause, Pool: true, KeepStatus: true})
	expectSame(t, pool, traitsOf(own, pool), Traits{Pause: object.Pause{Field: "spec.off"}, Exclusive: true})
}

func TestSet_AddsToTheBuiltInLists(t *testing.T) {
	own := parsed(t, everyKey)
	expectSame(t, "the references", own.References(), slices.Concat(own[0].References, Set{}.References()))
	for label, want := range map[string]bool{"acme.example/appliance": true, "cluster.x-k8s.io/etcd-cluster": true, "other": false} {
		expectSame(t, label, own.HasNoNode(objecttest.New(`Machine m: {metadata: {labels: {`+label+`: ""}}}`)), want)
	}
}

func TestSet_IsExclusive(t *testing.T) {
	own := withKinds(t, "acme", "Widget.example.com: {exclusive: true}")
	for name, want := range map[string]bool{"Cluster a": true, "BareMetalHost a": true, "Widget a": true, "Machine a": false} {
		expectSame(t, name, own.IsExclusive(objecttest.Key(name)), want)
	}
}
