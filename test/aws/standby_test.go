//go:build controllers

package aws

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/aws"
)

func TestStandby_FollowsAFleetAndFailsOver(t *testing.T) {
	t.Parallel()
	f := newFleet(t, aws.Shape{Name: "stays"}, aws.Shape{Name: "goes"})
	stays, goes := f.members[0], f.members[1]
	for _, m := range f.members {
		f.Source.Patch("gitops", "Cluster", m.Name, "{metadata: {labels: {standby: kept}}}")
	}
	f.Env = []string{wait, "PIVOT_SELECTOR=standby=kept"}
	proxy := f.ProxyWith(func(_ *lab.Side, _ *lab.Call, forward func()) { forward() })
	follower := f.Start("stage", "--follow")
	follows := func(what string, hasHappened func() bool) {
		t.Helper()
		lab.Settles(t, func() error {
			if diff := cmp.Diff(names(f.Source), names(f.Target)); !hasHappened() || diff != "" {
				return fmt.Errorf("the standby has not followed %s:\n%s", what, diff)
			}
			return nil
		})
		stays.AwaitRest(f.Source, 0)
	}
	follows("the fleet", func() bool { return true })

	f.Source.Patch("operator", "MachineDeployment", stays.Name, "{spec: {replicas: 3}}")
	follows("the scale-up", func() bool { return len(stays.Instances(t)) == 4 })

	old := f.Source.List("Machine", "workers="+stays.Name)
	f.Source.Patch("operator", "MachineDeployment", stays.Name, `{spec: {replicas: 2, template: {spec: {version: v1.33.9}}}}`)
	follows("the rollout", func() bool {
		return !slices.ContainsFunc(old, func(machine lab.Object) bool { return f.Source.Get("Machine", machine.GetName()) != nil })
	})

	f.Source.Delete("Cluster", goes.Name)
	follows("the deletion", func() bool {
		isGone := f.Source.Get("Cluster", goes.Name) == nil
		if kubeconfig := goes.Name + "-kubeconfig"; isGone && f.Source.Get("Secret", kubeconfig) != nil { // The lab made it, and nothing owns it.
			f.Source.Remove("Secret", kubeconfig)
		}
		return isGone
	})

	follower.Kill()
	follower.Result()
	f.Pivot("stage", "--lease=10s").Expect(0, "is up to date: 1 Cluster")
	for _, m := range f.members {
		if changes := m.news().Where(func(call aws.Call) bool { return call.Side == rig.Target.Name }); len(changes) > 0 {
			t.Errorf("the standby has asked the cloud to change %s:\n%s", m.Name, changes)
		}
	}
	f.members, f.objects, stays.instances = f.members[:1], names(f.Target), stays.Instances(t)

	// The other tests share the source, so it is lost only to this Cluster and to pivot.
	pause(f.Source)
	stays.LockOut(rig.Source)
	proxy.Hook(func(call *lab.Call) {
		if call.Side == rig.Source.Name {
			call.Answer(http.StatusBadGateway, "")
		}
	})
	f.Pivot("unpause", "--source-lost").Expect(0, "/stays is at rest")
	f.expectUndisturbed("the failover", f.Target)
	f.expectScaleDown(f.Target)

	proxy.Hook(nil)
	f.Steps("move")
	if left := names(f.Source); len(left) > 0 {
		t.Errorf("the old source still has %v", left)
	}
}
