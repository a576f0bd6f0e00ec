package class

import (
	"cmp"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func clusterOf(class, variables string) *object.Object {
	return objecttest.New("Cluster c: {spec: {topology: {version: v1.34.0, classRef: {name: " + class + "}, variables: [" + variables + "]}}}")
}

func patchWith(variable string) string {
	return "{definitions: [{jsonPatches: [{valueFrom: {variable: " + variable + "}}]}]}"
}

func TestRollout_NamesWhatGoesIntoThePatches(t *testing.T) {
	const north, south = "{name: region, value: north}", "{name: region, value: south}"
	class := func(template, patch string) *object.Object {
		return objecttest.New("ClusterClass old: {spec: {patches: [" + patch + "], infrastructure: {templateRef: " +
			"{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: LabClusterTemplate, name: " + template + "}}}}")
	}
	templates := objecttest.Objects("LabClusterTemplate t: {spec: {a: 1}}", "LabClusterTemplate equal: {spec: {a: 1}}", "LabClusterTemplate other: {spec: {a: 2}}")
	relocated := clusterOf("old", north)
	relocated.Meta.Namespace = "new"
	for name, test := range map[string]struct {
		cluster                         *object.Object
		template, patch, newPatch, want string
	}{
		"an equal template of another name": {template: "equal"},
		"another template":                  {template: "other", want: "the template for the infrastructure"},
		"a template that cannot be read":    {template: "absent", want: "the template for the infrastructure"},
		"other patches":                     {newPatch: patchWith("region"), want: "patches differ"},
		"a variable that a patch uses":      {cluster: clusterOf("old", south), patch: patchWith("region"), want: "the variable region"},
		"a dropped one":                     {cluster: clusterOf("old", ""), patch: patchWith("region"), want: "the variable region"},
		"one that only begins alike":        {cluster: clusterOf("old", south), patch: patchWith("regional")},
		"any, with an external patch":       {cluster: clusterOf("old", south), patch: "{external: {}}", want: "the variable region"},
		"the class's name":                  {cluster: clusterOf("new", north), patch: patchWith("builtin.cluster.topology.classRef.name"), want: "name of the class"},
		"the namespace":                     {cluster: relocated, patch: patchWith("builtin.cluster.namespace"), want: "builtin.cluster.namespace"},
		"a namespace that no patch uses":    {cluster: relocated, patch: patchWith("region")},
	} {
		t.Run(name, func(t *testing.T) {
			old := clusterOf("old", north)
			update := Update{Old: old, OldClass: class("t", test.patch), New: cmp.Or(test.cluster, old), NewClass: class(cmp.Or(test.template, "t"), cmp.Or(test.newPatch, test.patch))}

			if got := strings.Join(update.Rollout(templates, templates), "; "); (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestUsesClusterUID_AlsoThroughTheWholeBuiltin(t *testing.T) {
	for variable, want := range map[string]bool{
		"builtin.cluster.uid": true, "builtin.cluster.metadata.labels": false, "builtin.cluster": true, "builtin": true, "builtin.cluster.name": false, "uid": false,
	} {
		if got := UsesClusterUID(objecttest.New("ClusterClass c: {spec: {patches: [" + patchWith(variable) + "]}}")); got != want {
			t.Errorf("%s: got %t", variable, got)
		}
	}
}
