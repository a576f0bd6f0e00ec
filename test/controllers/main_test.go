//go:build controllers

// Package controllers tests moves and rebases under Cluster API's real controllers and webhooks.
package controllers

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

var rig *capi.Rig

func TestMain(m *testing.M) {
	var err error
	if rig, err = capi.Start(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer rig.Stop()
	m.Run()
}

func parallelCase(t *testing.T) *lab.Case {
	t.Helper()
	t.Parallel()
	c := rig.Case(t)
	c.Env = []string{"PIVOT_WAIT=6m"}
	return c
}

func kubeconfigOf(side *lab.Side) []byte {
	return lab.KubeconfigFor(side.Config.Host, side.Config.CAData, side.Config.BearerToken)
}

// running brings up a class-based Cluster, and returns the check that no machine has noticed anything since.
func running(c *lab.Case, cluster capi.Topology, kubeconfig []byte) (undisturbed func(lab.Space)) {
	c.T.Helper()
	capi.Kubeconfig(c.Source, cluster.Name, kubeconfig)
	c.Source.Apply("gitops", cluster.Manifest())
	capi.AwaitRest(c.Source)
	// A rotated template, a new MachineSet and a replaced Machine all show as a new name.
	names := func(side lab.Space) string {
		return strings.Join(side.Snapshot().Only("Machine", "Kubeadm", "LabCluster/").Names(), "\n")
	}
	ledger, before := fmt.Sprint(rig.Ledger.Of(c.Namespace)), names(c.Source)
	if created := strings.Count(ledger, " created"); created != len(c.Source.List("Machine", "")) {
		c.T.Fatalf("the ledger does not match the Machines: %s", ledger)
	}
	return func(side lab.Space) {
		c.T.Helper()
		capi.AwaitRest(side)
		if now := fmt.Sprint(rig.Ledger.Of(c.Namespace)); now != ledger {
			c.T.Errorf("the ledger was %s, and is %s", ledger, now)
		}
		if now := names(side); now != before {
			c.T.Errorf("the objects were\n%s\nand on the %s are\n%s", before, side.Side.Name, now)
		}
	}
}
