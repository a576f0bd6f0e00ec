package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestStatus_AHeartbeatHidesNoOtherChange(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Patch("provider", "LabCluster", "c0", "{status: {subnets: [a], beat: 0}}", "status")
	var beats atomic.Int64
	c.Proxy().Hook(func(call *lab.Call) {
		if call.Is("target", http.MethodPut, "labclusters") {
			subnets := "a"
			if beats.Add(1) >= 3 {
				subnets = "a, b"
			}
			c.Source.Patch("provider", "LabCluster", "c0", fmt.Sprintf("{status: {subnets: [%s], beat: %d}}", subnets, beats.Load()), "status")
		}
	})

	c.Pivot("move").Expect(0, "status.beat differs")

	expectEqual(t, "the subnets", lab.Text(c.Target.Get("LabCluster", "c0"), "status", "subnets"), "[a b]")
}

func TestStatus_HeartbeatsThatTakeTurnsDoNotStopTheMove(t *testing.T) {
	const machines = 8
	c := parallelCase(t)
	c.Source.Fleet(1, machines)
	beat := func(machine, count int64) {
		// It fails once the original is gone.
		_, _ = c.Source.TryPatch("provider", "LabMachine", fmt.Sprint("c0-", machine), fmt.Sprintf("{status: {beat: %d}}", count), "status")
	}
	for machine := range int64(machines) {
		beat(machine, 0)
	}
	c.Steps(untilVerified...)
	beat(0, 1)
	var beats atomic.Int64
	c.Proxy().Hook(func(call *lab.Call) {
		if call.Is("target", http.MethodPut, "labmachines") {
			count := beats.Add(1)
			beat(count%machines, count)
		}
	})

	c.Pivot("move").Expect(0, "keeps rewriting its status")
}

func TestStatus_AFieldThatTheTargetKeepsClearingStopsTheMove(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Patch("provider", "LabCluster", "c0", "{status: {vpcID: vpc-1, ready: true}}", "status")
	originals := c.Source.Snapshot()
	c.Proxy().Hook(func(call *lab.Call) {
		if call.Is("target", http.MethodPut, "labclusters") {
			call.Forward()
			c.Target.Patch("provider", "LabCluster", "c0", "{status: {vpcID: null}}", "status")
		}
	})

	c.Pivot("move").Expect(5, "status.vpcID is missing")

	c.ExpectAsFound(originals, nil)
}

func TestStatus_AnOriginalStaysWhileOnlyItHasAField(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	const gadget = "{kind: Gadget, metadata: {name: network, labels: {clusterctl.cluster.x-k8s.io/move: ''}}, spec: {size: 1}%s}"
	c.Source.Apply("operator", fmt.Sprintf(gadget, ", status: {vpcID: vpc-1}"))
	c.Target.Create().Apply("operator", fmt.Sprintf(gadget, ""))

	c.Pivot("move", "--include-kind", "Gadget.lab.test").Expect(0, mention(c, "Gadget/network")+" stays on the source", "status.vpcID is missing")

	expectEqual(t, "the ID", lab.Text(c.Source.Get("Gadget", "network"), "status", "vpcID"), "vpc-1")
}

func TestStatus_ReachesASharedCopyWhoseMoveWasRolledBack(t *testing.T) {
	c := parallelCase(t)
	c.Source.Apply("operator", "{kind: Gadget, metadata: {name: network}, status: {vpcID: vpc-1}}")
	for _, name := range []string{"aa", "bb"} {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true})
		c.Source.Patch("admin", "LabCluster", name, "{spec: {networkRef: {kind: Gadget, name: network}}}")
		c.Pivot("pause", "--cluster", name).Expect(0)
		c.Pivot("copy", "--cluster", name).Expect(0)
	}
	c.Pivot("rollback", "--cluster", "aa").Expect(0)

	c.Pivot("move", "--cluster", "bb").Expect(0)

	expectEqual(t, "the ID", lab.Text(c.Target.Get("Gadget", "network"), "status", "vpcID"), "vpc-1")
}

func TestStatus_ArrivesWhateverItsSchema(t *testing.T) {
	const anything = "{type: object, x-kubernetes-preserve-unknown-fields: true}"
	served := func(name, more, status string) string {
		return fmt.Sprintf("{name: %s, served: true, storage: %t, %s schema: {openAPIV3Schema: {type: object, properties: {status: %s}}}}", name, name == "v1", more, status)
	}
	const subresource = "subresources: {status: {}},"
	requiring := func(field, schema string) string {
		return fmt.Sprintf("{type: object, x-kubernetes-preserve-unknown-fields: true, required: [%[1]s], properties: {%[1]s: %[2]s}}", field, schema)
	}
	for kind, test := range map[string]struct {
		versions, status string
		subresources     []string
	}{
		"Stored":  {served("v1", subresource, anything) + ", " + served("v2", "", anything), "", []string{"status"}},
		"Newest":  {served("v1", "", anything) + ", " + served("v2", subresource, anything), "", nil},
		"Listing": {served("v1", subresource, requiring("conditions", "{type: array, items: "+anything+"}")), "conditions: []", []string{"status"}},
		"Nesting": {served("v1", subresource, requiring("inner", requiring("observedGeneration", "{type: integer}"))), "inner: {observedGeneration: 1}", []string{"status"}},
	} {
		plural := strings.ToLower(kind) + "s"
		crds, err := lab.Parse(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]s.%[2]s},
  spec: {group: %[2]s, scope: Namespaced, names: {kind: %[3]s, plural: %[1]s}, versions: [%[4]s]}}`, plural, infrastructureGroup, kind, test.versions))
		lab.Must(t, err)
		for _, side := range []*lab.Side{rig.Source, rig.Target} {
			lab.Must(t, side.Install(t.Context(), crds...))
			t.Cleanup(func() { lab.Space{T: t, Side: side}.Remove("CustomResourceDefinition", crds[0].GetName()) })
		}
		t.Run(kind, func(t *testing.T) {
			c, resource := parallelCase(t), schema.GroupVersionResource{Group: infrastructureGroup, Version: "v1", Resource: plural}
			c.Source.Apply("operator", fmt.Sprintf("{apiVersion: %s/v1, kind: %s, metadata: {name: one}}", infrastructureGroup, kind), smallCluster(c))
			patch, err := yaml.YAMLToJSON([]byte("{status: {vpcID: vpc-1, " + test.status + "}}"))
			lab.Must(t, err)
			_, err = rig.Source.Dynamic.Resource(resource).Namespace(c.Namespace).Patch(t.Context(), "one", types.MergePatchType, patch, metav1.PatchOptions{}, test.subresources...)
			lab.Must(t, err)

			c.Pivot("move").Expect(0)

			expectEqual(t, "the ID", lab.Text(c.Target.Get(kind, "one"), "status", "vpcID"), "vpc-1")
		})
	}
}

func TestStatus_IsNoSignThatTheProviderRuns(t *testing.T) {
	c, _ := worldCase(t, func(c *lab.Case) { smallCluster(c) })
	vpcReady := "True"
	acknowledge := func(side lab.Space, kind, paused string) {
		side.Patch("manager", kind, "c0", fmt.Sprintf(`{status: {observedGeneration: %[1]d, conditions: [%[2]s,
  {type: Paused, status: %[3]q, reason: Paused, message: "", observedGeneration: %[1]d, lastTransitionTime: "2026-01-01T00:00:00Z"}]}}`,
			side.Get(kind, "c0").GetGeneration(), condition("ControlPlaneInitialized", "True")+", "+condition("VpcReady", vpcReady), paused), "status")
	}
	c.Steps("pause")
	acknowledge(c.Source, "Cluster", "True")
	acknowledge(c.Source, "LabCluster", "True")
	c.Steps(eightSteps[2:7]...)
	c.Pivot("unpause", "--wait=0s").Expect(75)
	acknowledge(c.Target, "Cluster", "False")

	c.Pivot("unpause", "--wait=0s").Expect(75, mention(c, "LabCluster/c0")+": the target's controller has not taken it up")

	vpcReady = "False"
	acknowledge(c.Target, "LabCluster", "False")
	vpcReady = "True"
	c.Pivot("unpause", "--wait=0s").Expect(75, mention(c, "LabCluster/c0")+": it was VpcReady on the source")
	acknowledge(c.Target, "LabCluster", "False")
	c.Pivot("unpause").Expect(0)
}
