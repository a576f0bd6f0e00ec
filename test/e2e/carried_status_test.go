package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func condition(kind, status string) string {
	return fmt.Sprintf(`{type: %s, status: %q, reason: Told, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}`, kind, status)
}

func TestStatus_TravelsBeforeTheWake(t *testing.T) {
	for name, move := range map[string]func(*lab.Case){
		"a move": func(c *lab.Case) { c.Steps("move") },
		"a wave": func(c *lab.Case) { c.Pivot("move", "--batch", "1").Expect(0) },
		"a backup": func(c *lab.Case) {
			file := filepath.Join(t.TempDir(), "backup")
			onSource(c).Pivot("backup", "--to-file", file).Expect(0)
			onTarget(c).Pivot("move", "--from-file", file, noNodes).Expect(0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := parallelCase(t)
			cluster := smallCluster(c)
			c.Source.Patch("provider", "LabCluster", "c0", fmt.Sprintf("{status: {vpcID: vpc-1, observedGeneration: 7, owner: {uid: %s}, tag: %[1]s, conditions: [%s, %s]}}",
				cluster.GetUID(), condition("Paused", "True"), condition("Ready", "True")), "status")
			var wasLate atomic.Bool
			c.ProxyWith(func(_ *lab.Side, _ *lab.Call, forward func()) { forward() }).Hook(func(call *lab.Call) {
				if call.Is("target", http.MethodPut, "labclusters") && !isPaused(c.Target.Get("Cluster", "c0")) {
					wasLate.Store(true)
				}
			})

			move(c)

			want := fmt.Sprintf("map[conditions:[map[lastTransitionTime:2026-01-01T00:00:00Z message: reason:Told status:True type:Ready]] initialization:map[provisioned:true] "+
				"owner:map[uid:%s] tag:%s vpcID:vpc-1]", c.Target.Get("Cluster", "c0").GetUID(), cluster.GetUID())
			expectEqual(t, "the status", lab.Text(c.Target.Get("LabCluster", "c0"), "status"), want)
			expectEqual(t, "whether it came after the wake", wasLate.Load(), false)
		})
	}
}

func TestStatus_ALateChangeArrivesAndAHeartbeatStopsNothing(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Patch("provider", "LabCluster", "c0", "{status: {vpcID: vpc-1}}", "status")
	c.Steps(untilVerified...)
	c.Source.Patch("provider", "LabCluster", "c0", "{status: {vpcID: vpc-2}}", "status")
	var beats atomic.Int64
	c.Proxy().Hook(func(call *lab.Call) {
		if call.Is("target", http.MethodPut, "labmachines") || beats.Load() == 0 {
			c.Source.Patch("provider", "LabMachine", "c0-0", fmt.Sprintf("{status: {beat: %d}}", beats.Add(1)), "status")
		}
	})

	c.Pivot("move").Expect(0, mention(c, "LabMachine/c0-0")+" has a controller that keeps rewriting its status")

	expectEqual(t, "the ID", lab.Text(c.Target.Get("LabCluster", "c0"), "status", "vpcID"), "vpc-2")
}

func TestStatus_AProfileCanDropIt(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)

	c.Pivot("move", "--profile-yaml", "{format: 1, name: lab, kinds: {LabMachine."+infrastructureGroup+": {dropStatus: it is rebuilt}}}").Expect(0)

	expectEqual(t, "the dropped status", lab.Text(c.Target.Get("LabMachine", "c0-0"), "status"), "")
	expectEqual(t, "another kind's", lab.Text(c.Target.Get("Machine", "c0-0"), "status", "phase"), "Running")
}

func TestStatus_IsNoEvidenceOfRest(t *testing.T) {
	c := parallelCase(t)
	cluster := smallCluster(c)
	c.Source.Apply("admin", `{kind: MachinePool, metadata: {name: pool}, spec: {clusterName: c0, providerIDList: ["lab://p"],
  template: {spec: {clusterName: c0, bootstrap: {dataSecretName: c0-0}, infrastructureRef: {apiGroup: `+infrastructureGroup+`, kind: LabCluster, name: c0}}}},
  status: {phase: Running, observedGeneration: 1, nodeRefs: [{name: p}]}}`, cluster)
	c.Steps(eightSteps[:7]...)

	c.Pivot("unpause", "--wait=1s").Expect(75, mention(c, "MachinePool/pool"), "has not taken it up")
	c.Target.Patch("manager", "MachinePool", "pool", "{status: {observedGeneration: 1, nodeRefs: null}}", "status")
	c.Pivot("unpause", "--wait=1s").Expect(75, "only 0 of its 1 instances have a Node")
	c.Target.Patch("manager", "MachinePool", "pool", "{status: {nodeRefs: [{name: p}]}}", "status")

	result := c.Pivot("unpause").Expect(0)
	expectEqual(t, "whether it is said to be at rest", strings.Contains(result.Stdout+result.Stderr, "at rest"), true)
}
