//go:build controllers

package aws

import (
	"net/http"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/aws"
)

// This is the sample that CI takes. It runs alone, so that it can move the whole namespace.
func TestMove_ChangesNothingInTheCloud(t *testing.T) {
	f := newFleet(t, kubeadm, eks)
	f.Env = []string{wait}

	f.Pivot("move").Expect(0, "/kubeadm is at rest", "/eks is at rest")

	f.expectOnlyOn("the move", f.Target, f.Source)
	f.expectScaleDown(f.Target)
}

func TestRollback_AndThenThereAndBack(t *testing.T) {
	t.Parallel()
	f := newFleet(t, kubeadm, eks)

	f.Steps("pause", "copy", "reown", "patch-fields", "verify", "rollback")
	f.expectOnlyOn("the rollback", f.Source, f.Target)

	f.Steps("move")
	f.expectOnlyOn("the move", f.Target, f.Source)

	f.turn()
	f.Steps("move")
	f.expectOnlyOn("the move back", f.Target, f.Source)
	f.expectScaleDown(f.Target)
}

func TestKill_InTheCopyTheReleaseAndTheWake(t *testing.T) {
	t.Parallel()
	f := newFleet(t, kubeadm, eks)
	proxy := f.Proxy()
	for _, point := range []struct {
		name    string
		matches func(*lab.Call) bool
	}{
		{"a copy of an AWSMachine", func(call *lab.Call) bool {
			return call.IsWrite() && call.Side == "target" && call.Resource == "awsmachines"
		}},
		{"the deletion of an original AWSMachine", func(call *lab.Call) bool { return call.Is("source", http.MethodDelete, "awsmachines") }},
		{"the first Cluster's wake", func(call *lab.Call) bool {
			if !call.IsWrite() || call.Side != "target" || call.Resource != "clusters" || call.Name == "" {
				return false
			}
			call.Forward()
			return lab.Text(f.Target.Get("Cluster", call.Name), "spec", "paused") != "true"
		}},
	} {
		if !f.KillAt(proxy, point.matches, true, "move", "--lease=10s") {
			t.Fatalf("the move ended before %s", point.name)
		}
		proxy.Drain()
	}

	f.Steps("move")

	f.expectOnlyOn("three kills", f.Target, f.Source)
	f.expectScaleDown(f.Target)
}

func TestWave_OneClusterAtATime(t *testing.T) {
	t.Parallel()
	f := newFleet(t, kubeadm, eks, aws.Shape{Name: "instances"})

	f.Pivot("move", "--batch", "1", "--parallel", "2").Expect(0, "3 Clusters moved")

	f.expectOnlyOn("the wave", f.Target, f.Source)
	f.expectScaleDown(f.Target)
}

// The copies come with a status that says ready, and the provider leaves that as it is when it fails.
func TestLockedOut_ATargetThatTheCloudDeniesIsNotAtRest(t *testing.T) {
	t.Parallel()
	f := newFleet(t, kubeadm)
	letIn := f.members[0].LockOut(rig.Target)
	f.Steps("pause", "copy", "reown", "patch-fields", "verify", "release")

	f.Pivot("unpause", "--wait=20s").Expect(75, "to come to rest")

	letIn()
	f.Steps("unpause")
	f.expectOnlyOn("the move", f.Target, f.Source)
}
