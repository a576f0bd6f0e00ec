package rules

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

func extension(name, selector string, hooks ...string) *object.Object {
	var handlers []string
	for _, hook := range hooks {
		handlers = append(handlers, "{requestHook: {hook: "+hook+"}}")
	}
	o := objecttest.New(fmt.Sprintf("GlobalZone %s: {spec: {namespaceSelector: %s}, status: {handlers: [%s]}}", name, selector, strings.Join(handlers, ", ")))
	o.Kind = extensionConfig.WithVersion("v1beta2")
	return o
}

func TestHooks(t *testing.T) {
	const (
		classBased = "Cluster a: {spec: {infrastructureRef: {}, topology: {classRef: {name: std}}}}"
		deployment = "MachineDeployment d: {owners: [Cluster a]}"
		gold       = "{matchLabels: {tier: gold}}"
		lost       = "extension-hook: Cluster fleet/a: on the source, ExtensionConfig "
	)
	type configs = []*object.Object
	gate := configs{extension("gate", "{}", "BeforeClusterUpgrade", "BeforeClusterDelete", "GeneratePatches")}
	updater := configs{extension("updater", "null", "CanUpdateMachine", "CanUpdateMachineSet", "UpdateMachine")}
	creation := configs{extension("setup", "{}", "BeforeClusterCreate", "AfterControlPlaneInitialized")}
	leaving := gate[0].Clone()
	leaving.Meta.DeletionTimestamp = new(leaving.Meta.CreationTimestamp)
	for name, test := range map[string]struct {
		objects      []string
		ours, theirs configs
		want         []string
	}{
		"a gate that the target lacks":   {[]string{classBased}, gate, nil, []string{lost + "gate answers BeforeClusterDelete, BeforeClusterUpgrade for it"}},
		"the same under another name":    {[]string{classBased}, gate, configs{extension("other", "{}", "BeforeClusterUpgrade", "BeforeClusterDelete")}, nil},
		"a namesake with fewer hooks":    {[]string{classBased}, gate, configs{extension("gate", "{}", "BeforeClusterDelete")}, []string{lost + "gate answers BeforeClusterUpgrade for"}},
		"a namesake not yet discovered":  {[]string{classBased}, gate, configs{extension("gate", "{}")}, []string{lost + "gate"}},
		"a namesake that is being ended": {[]string{classBased}, gate, configs{leaving}, []string{lost + "gate"}},
		"a label that the target lacks": {
			[]string{classBased}, configs{extension("gate", gold, "BeforeWorkersUpgrade")}, configs{extension("gate", gold, "BeforeWorkersUpgrade")}, []string{lost + "gate"},
		},
		"a gate for other namespaces": {[]string{classBased}, configs{extension("gate", "{matchLabels: {tier: tin}}", "BeforeClusterUpgrade")}, nil, nil},
		"a Cluster without a class":   {[]string{"Cluster a", deployment}, gate, nil, nil},
		"hooks that are past":         {[]string{classBased}, creation, nil, nil},
		"a Cluster not yet created":   {[]string{"Cluster a: {spec: {topology: {class: std}}}"}, creation, nil, []string{lost + "setup answers AfterControlPlaneInitialized, BeforeClusterCreate"}},
		"a hook that is pending": {
			[]string{strings.Replace(classBased, "{spec", "{metadata: {annotations: {runtime.cluster.x-k8s.io/pending-hooks: AfterControlPlaneInitialized}}, spec", 1)},
			creation, nil, []string{lost + "setup answers AfterControlPlaneInitialized for"},
		},
		"workers that are updated in place": {[]string{"Cluster a", deployment}, updater, nil, []string{lost + "updater answers CanUpdateMachineSet, UpdateMachine for"}},
		"a control plane that is": {
			[]string{"Cluster a", `Machine m: {owners: [Cluster a], metadata: {labels: {cluster.x-k8s.io/control-plane: ""}}}`},
			updater, nil, []string{lost + "updater answers CanUpdateMachine, UpdateMachine for"},
		},
		"nothing to update in place": {[]string{classBased, "Machine m: {owners: [Cluster a]}"}, updater, nil, nil},
	} {
		ours := registry{test.ours, map[string]labels.Set{objecttest.Namespace: {"tier": "gold"}}}
		result, err := judgeHooks(all(test.objects...), ours, registry{configs: test.theirs})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, name, result, test.want...)
	}

	in := all(classBased)
	in.Plan.Items[gate[0].Key()], in.Transfer.Items[gate[0].Key()] = &selection.Item{Object: gate[0]}, &transfer.Item{Desired: gate[0]}
	result, err := judgeHooks(in, registry{configs: gate}, registry{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "an extension that the move brings", result)
}
