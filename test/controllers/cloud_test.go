//go:build controllers

package controllers

import (
	"errors"
	"slices"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

// entries returns what the ledger says when each of a side's Machines meets the event.
func entries(side lab.Space, event string) (all []string) {
	side.T.Helper()
	for _, machine := range side.List("Machine", "") {
		name := lab.Text(&machine, "spec", "infrastructureRef", "name")
		all = append(all, "machine "+name+" "+event)
		if _, hasEtcd := machine.GetLabels()["cluster.x-k8s.io/control-plane"]; hasEtcd {
			all = append(all, "member etcd-"+name+" "+event)
		}
	}
	return all
}

// interruptPause leaves a move in the phase pausing.
func interruptPause(c *lab.Case, cluster string) {
	c.T.Helper()
	infrastructure := lab.Text(c.Source.Get("Cluster", cluster), "spec", "infrastructureRef", "name")
	c.Source.Patch("provider", "DevCluster", infrastructure, `{metadata: {annotations: {clusterctl.cluster.x-k8s.io/block-move: ""}}}`)
	run := c.Start("pause")
	lab.Eventually(c.T, func() error {
		if lab.Text(c.Source.Get("Cluster", cluster), "spec", "paused") != "true" {
			return errors.New("the Cluster is not paused")
		}
		return nil
	})
	run.Signal(syscall.SIGTERM)
	run.Result().Expect(75, "stopped by a signal")
	c.Pivot("status").Expect(0, "pausing")
	c.Source.Patch("provider", "DevCluster", infrastructure, "{metadata: {annotations: {clusterctl.cluster.x-k8s.io/block-move: null}}}")
}

// One Cluster serves the whole story, because it is slow to bring up.
func TestInMemoryProvider_KeepsEveryMachineAndEtcdMember(t *testing.T) {
	t.Parallel()
	c := rig.Case(t)
	cluster := capi.CloudCluster{Name: "three", Version: "v1.33.0", Workers: 1}
	expectLedger := func(after string, want []string) {
		t.Helper()
		got := rig.Cloud.Ledger(c.Source, cluster.Name)
		if difference := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); difference != "" {
			t.Fatalf("the ledger after %s (-want +got):\n%s", after, difference)
		}
		t.Logf("after %s the ledger has %d entries", after, len(got))
	}
	names := func(side lab.Space) []string { return side.Snapshot(capi.CloudKinds...).Names() }
	rig.Cloud.ApplyClass(c.Source)
	c.Source.Apply("gitops", cluster.Manifest())
	cluster.Await(c.Source)
	created, objects := entries(c.Source, "created"), names(c.Source)
	expectLedger("the start", created)
	undisturbed := func(after string, home, other lab.Space) {
		t.Helper()
		cluster.Await(home)
		expectLedger(after, created)
		c.Same("the objects after "+after, cmp.Diff(objects, names(home)))
		if left := names(other); len(left) > 0 {
			t.Fatalf("after %s the %s still has %v", after, other.Side.Name, left)
		}
	}

	interruptPause(c, cluster.Name)
	c.Steps("rollback")
	undisturbed("a rollback from an interrupted pause", c.Source, c.Target)
	steps := []string{"pause", "copy", "reown", "patch-fields", "verify"}
	for i, step := range steps {
		c.Steps(steps[:i+1]...)
		c.Steps("rollback")
		undisturbed("a rollback from "+step, c.Source, c.Target)
	}

	c.Pivot("move").Expect(0, "/three is at rest")
	undisturbed("the move", c.Target, c.Source)
	c.Source, c.Target, c.Kubeconfig, c.ToKubeconfig = c.Target, c.Source, c.ToKubeconfig, c.Kubeconfig
	c.Pivot("move").Expect(0, "/three is at rest")
	undisturbed("the move back", c.Target, c.Source)

	// The copies work, and the ledger does count: one machine more, and then each machine and member replaced once.
	cluster.Workers++
	c.Target.Apply("gitops", cluster.Manifest())
	cluster.Await(c.Target)
	created, destroyed := entries(c.Target, "created"), entries(c.Target, "destroyed")
	expectLedger("scaling", created)

	cluster.Version = "v1.34.0"
	c.Target.Apply("gitops", cluster.Manifest())
	cluster.Await(c.Target)
	expectLedger("the upgrade", slices.Concat(created, destroyed, entries(c.Target, "created")))
}
