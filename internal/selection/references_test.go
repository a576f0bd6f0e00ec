package selection

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

func parse(t *testing.T, spec string) *object.Object {
	t.Helper()
	o := &object.Object{}
	if err := yaml.Unmarshal([]byte("{apiVersion: infra.test/v1, kind: Thing, metadata: {name: it, namespace: home}, spec: "+spec+"}"), o); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestReferences_ByShape(t *testing.T) {
	kinds := object.Kinds{{Group: "infra.test", Kind: "GlobalIdentity"}: {Custom: true}}
	for _, kind := range []schema.GroupKind{object.Secret, object.ConfigMap, {Kind: "ServiceAccount"}, object.Cluster, object.ClusterClass, {Group: "other.test", Kind: "Pool"}} {
		kinds[kind] = object.Kind{Namespaced: true, Custom: kind.Group != ""}
	}
	for groupKind, kind := range kinds {
		kind.GroupKind = groupKind
		kinds[groupKind] = kind
	}
	for spec, want := range map[string]string{
		"{identityRef: {kind: GlobalIdentity, name: a}}":                 "[GlobalIdentity a]",
		"{identityRef: {name: a, cloudName: b}}":                         "[Secret home/a]",
		"{clientSecret: {name: a, namespace: away}}":                     "[Secret away/a]",
		"{files: [{contentFrom: {secret: {name: a, key: k}}}]}":          "[Secret home/a]",
		"{bmc: {credentialsName: a}}":                                    "[Secret home/a]",
		"{secretName: a, secretNamespace: away}":                         "[Secret away/a]",
		"{values: {configMapKeyRef: {name: a}}}":                         "[ConfigMap home/a]",
		"{addresses: [{apiGroup: other.test, kind: Pool, name: a}]}":     "[Pool home/a]",
		"{pool: {kind: Pool, name: a}}":                                  "[Pool home/a]",
		"{topology: {class: a, classNamespace: away}}":                   "[ClusterClass away/a]",
		"{secret: hunter2}":                                              "[]",
		"{secretRef: {name: \"{{ .builtin.cluster.name }}\"}}":           "[]",
		"{account: {kind: ServiceAccount, name: a}}":                     "[]",
		"{clusterRef: {kind: Cluster, name: a}}":                         "[]",
		"{pool: {apiVersion: unknown.test/v1, kind: Pool, name: a}}":     "[]",
		"{network: {name: a, namespace: away}, sshKeyName: b, nodes: 3}": "[]",
	} {
		var got []object.Key
		for _, pointer := range newIndex(&Inventory{Kinds: kinds}, Scope{}).references(parse(t, spec)) {
			got = append(got, pointer.to)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, want %s", spec, got, want)
		}
	}
}

func TestRelocation_Breaks(t *testing.T) {
	for spec, want := range map[string]bool{
		`{providerID: "metal3://home/host/m"}`:        true,
		`{providerIDList: ["a://x", "b://x/home/y"]}`: true,
		`{providerID: "aws:///homeland/i-1"}`:         false,
		`{providerID: "home://x"}`:                    false,
	} {
		if got := (Relocation{From: "home", To: "away"}).Breaks(parse(t, spec)) != ""; got != want {
			t.Errorf("%s: got %t", spec, got)
		}
	}
}
