package rebase

import (
	"fmt"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func TestRollingOut(t *testing.T) {
	cluster := func(topologySeen int, available string) *object.Object {
		return objecttest.New(fmt.Sprintf(`Cluster a: {metadata: {generation: 2}, spec: {topology: {classRef: {name: new}}}, status: {observedGeneration: 2,
  initialization: {infrastructureProvisioned: true}, conditions: [{type: Paused, status: "False"}, {type: ControlPlaneInitialized, status: "True"},
  {type: TopologyReconciled, status: "True", observedGeneration: %d}, {type: Available, status: %q}]}}`, topologySeen, available))
	}
	set := func(name string, wanted, has int) string {
		return fmt.Sprintf(`MachineSet %s: {metadata: {ownerReferences: [{uid: d, controller: true}]}, spec: {replicas: %d}, status: {observedGeneration: 1, replicas: %d}}`, name, wanted, has)
	}
	atRest := cluster(2, "True")
	for want, test := range map[string]struct {
		cluster *object.Object
		members []string
	}{
		"":                           {atRest, []string{set("old", 0, 0), set("new", 2, 2), "Machine m: {status: {nodeRef: {name: m}}}"}},
		"topology is not reconciled": {cluster(1, "True"), nil},
		"it was Available before":    {cluster(2, "False"), nil},
		"has not seen the change":    {atRest, []string{"MachineDeployment d: {metadata: {generation: 2}, status: {observedGeneration: 1}}"}},
		"still has Machines":         {atRest, []string{set("old", 1, 1), set("new", 1, 1)}},
		"it has 1 of 2 Machines":     {atRest, []string{set("new", 2, 1)}},
		"it has no Node yet":         {atRest, []string{"Machine m"}},
		"it is not up to date":       {atRest, []string{`Machine m: {status: {nodeRef: {name: m}, conditions: [{type: UpToDate, status: "False"}]}}`}},
		"LabControlPlane fleet/a: it is rolling out": {atRest, []string{`LabControlPlane a: {status: {conditions: [{type: RollingOut, status: "True"}]}}`}},
	} {
		var members []*object.Object
		for _, line := range test.members {
			members = append(members, objecttest.New(line))
		}
		if got := rollingOut(test.cluster, members, []string{"Available"}); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
