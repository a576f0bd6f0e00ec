package gitops

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

const (
	ofSet     = "labels: {resourceset.fluxcd.controlplane.io/name: apps, resourceset.fluxcd.controlplane.io/namespace: fleet}"
	underSet  = "Cluster a: {metadata: {" + ofSet + "}}"
	disabled  = "ResourceSet apps: {metadata: {annotations: {" + setSwitch + ": Disabled}}, %s}"
	inventory = "status: {inventory: {entries: [{id: fleet_a_cluster.x-k8s.io_Cluster}]}}"
)

func TestTrack_ResourceSets(t *testing.T) {
	child := "Kustomization apps: {spec: {suspend: true}, metadata: {" + ofSet + "}}"
	for name, test := range map[string]struct {
		objects []string
		want    []State
	}{
		"out of sight":              {[]string{underSet}, []State{Unproven}},
		"running":                   {[]string{underSet, "ResourceSet apps"}, []State{Running}},
		"only inventoried":          {[]string{"Cluster a", "ResourceSet apps: {" + inventory + "}"}, []State{Running}},
		"spec.suspend is not its":   {[]string{underSet, "ResourceSet apps: {spec: {suspend: true}}"}, []State{Running}},
		"disabled":                  {[]string{underSet, f(disabled, inventory)}, []State{Stopped}},
		"a run under way":           {[]string{underSet, f(disabled, `status: {conditions: [{type: Reconciling, status: "True", reason: Progressing}]}`)}, []State{Busy}},
		"a parent that may":         {[]string{underFlux, child + " by flux", "ResourceSet apps"}, []State{Stopped, Unproven}},
		"a parent after kubectl":    {[]string{underFlux, child + " by kubectl-patch", "ResourceSet apps"}, []State{Stopped, Running}},
		"a parent after its client": {[]string{underFlux, child + " by flux-operator-ctl", "ResourceSet apps"}, []State{Stopped, Unproven}},
		"a suspension that it sets": {[]string{underFlux, child + " by flux-operator", "ResourceSet apps"}, []State{Stopped}},
	} {
		var got []State
		for _, tracked := range track(objectsOf(test.objects)) {
			for _, link := range tracked.Links {
				got = append(got, link.State)
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestSuspension_OfAResourceSet(t *testing.T) {
	for line, resume := range map[string]string{
		"ResourceSet apps: {spec: {}}": `"` + setSwitch + `":null`,
		"ResourceSet apps: {spec: {}, metadata: {annotations: {" + setSwitch + ": enabled}}}": `"` + setSwitch + `":"enabled"`,
	} {
		tool := objecttest.New(line)
		stopped := objecttest.Managed(Suspended(tool, "one"), Manager, object.AnnotationPath(setSwitch))
		if state, _ := stateOf(stopped); stopped.Meta.Annotations["fluxcd.controlplane.io/reconcile"] != "disabled" || state != Silent {
			t.Errorf("%s: it is in state %d, with %v", line, state, stopped.Meta.Annotations)
		}
		if got := strings.Join(ResumeArguments(stopped), " "); !strings.Contains(got, "resourcesets.fluxcd.controlplane.io") || !strings.Contains(got, resume) {
			t.Errorf("%s: it is resumed with %s", line, got)
		}
		if back := Resumed(stopped, "one"); !maps.Equal(back.Meta.Annotations, tool.Meta.Annotations) || len(back.Meta.ManagedFields) > 0 {
			t.Errorf("%s came back with %v", line, back.Meta)
		}
	}
}

// An annotation raises no generation, so that cannot tell one suspension from the next.
func TestSuspension_AResourceSetsEarlierEchoProvesNothing(t *testing.T) {
	tool := objecttest.New("ResourceSet apps: {spec: {}}")
	for _, version := range []string{"1", "2"} {
		tool.Meta.ResourceVersion = version
		tool = objecttest.Managed(Suspended(tool, "one"), Manager, object.AnnotationPath(setSwitch))
		before, _ := stateOf(tool)
		tool.Meta.ResourceVersion += "0"
		request := tool.Meta.Annotations[requestedAt]
		tool = Suspended(tool, "one")
		tool.SetField(request, "status", "lastHandledReconcileAt")
		if after, _ := stateOf(tool); before != Silent || after != Stopped {
			t.Errorf("suspension %s: the states before and after the echo are %d and %d", version, before, after)
		}
		delete(tool.Meta.Annotations, setSwitch)
	}
}

func TestPrunersOf_AResourceSetThatStillListsTheCluster(t *testing.T) {
	running := "ResourceSet apps: {" + inventory + "}"
	for name, test := range map[string]struct{ arriving, tool, want string }{
		"running":    {underSet, running, "at once"},
		"disabled":   {underSet, f(disabled, inventory), "later"},
		"not listed": {underSet, "ResourceSet apps", ""},
		"exempt":     {"Cluster a: {metadata: {annotations: {fluxcd.controlplane.io/prune: disabled}, " + ofSet + "}}", running, ""},
	} {
		got := ""
		for _, pruner := range NewTools(objecttest.Objects(test.tool), "").PrunersOf(Arrival{Object: objecttest.New(test.arriving)}) {
			got += map[bool]string{true: "at once", false: "later"}[pruner.AtOnce]
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
