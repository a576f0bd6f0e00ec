//go:build controllers

// Package skew tests moves from Cluster API v1.10, which stores v1beta1, to a release that stores v1beta2. Both run for real.
package skew

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

var rig *capi.Rig

func TestMain(m *testing.M) {
	var err error
	if rig, err = capi.StartSkewed(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer rig.Stop()
	m.Run()
}

func apply(space lab.Space, file string) {
	space.T.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", file))
	lab.Must(space.T, err)
	for manifest := range strings.SplitSeq(string(content), "\n---\n") {
		space.Apply("gitops", manifest)
	}
}

// fleet is the Clusters that the old release has provisioned in a case's namespace.
type fleet struct {
	*lab.Case
	// ledger and names are as they were at rest on the source.
	ledger, names string
}

// provision brings up the Cluster "plain", and a class-based one for each name, with two Machines each.
func provision(t *testing.T, workload *lab.Side, classBased ...string) fleet {
	t.Helper()
	c := rig.Case(t)
	c.Env = []string{"PIVOT_WAIT=6m"}
	kubeconfig := lab.KubeconfigFor(workload.Config.Host, workload.Config.CAData, workload.Config.BearerToken)
	capi.Kubeconfig(c.Source, "plain", kubeconfig)
	apply(c.Source, "plain.yaml")
	if len(classBased) > 0 {
		apply(c.Source, "class.yaml")
		capi.AwaitClass(c.Source, "standard")
	}
	for _, name := range classBased {
		capi.Kubeconfig(c.Source, name, kubeconfig)
		c.Source.Apply("gitops", `{kind: Cluster, metadata: {name: `+name+`}, spec: {topology: {class: standard, version: v1.33.0,
  controlPlane: {replicas: 1, nodeDrainTimeout: 90s}, workers: {machineDeployments: [{name: workers, class: default, replicas: 1}]}}}}`)
	}
	capi.AwaitOldRest(c.Source, workload)
	lab.Eventually(t, func() error {
		if !strings.Contains(lab.Text(c.Source.Get("ClusterResourceSetBinding", "plain"), "spec"), "applied:true") {
			return errors.New("the resource set has not been applied")
		}
		return nil
	})
	if version := c.Source.Get("Cluster", "plain").GetAPIVersion(); version != "cluster.x-k8s.io/v1beta1" {
		t.Fatalf("the source prefers %s", version)
	}
	if created := rig.Ledger.Of(c.Namespace); len(created) != 2+2*len(classBased) {
		t.Fatalf("the ledger does not match the Clusters: %v", created)
	}
	return fleet{Case: c, ledger: fmt.Sprint(rig.Ledger.Of(c.Namespace)), names: namesOn(c.Source)}
}

// namesOn lists the objects. A rotated template, a new MachineSet and a replaced Machine all show as a new name.
func namesOn(side lab.Space) string { return strings.Join(side.Snapshot().Names(), "\n") }

// expectUndisturbed waits for rest on the target, and checks that it has the same objects and that no machine has noticed anything.
func (f fleet) expectUndisturbed() {
	f.T.Helper()
	capi.AwaitRest(f.Target)
	if now := fmt.Sprint(rig.Ledger.Of(f.Namespace)); now != f.ledger {
		f.T.Errorf("the ledger was %s, and is %s", f.ledger, now)
	}
	if now := namesOn(f.Target); now != f.names {
		f.T.Errorf("the objects were\n%s\nand on the target are\n%s", f.names, now)
	}
	// A rollout that is due may not have begun, because the lab's control planes never count as healthy.
	lab.Settles(f.T, func() error {
		for _, machine := range f.Target.List("Machine", "") {
			if status, message := lab.Condition(&machine, "UpToDate"); status != "True" {
				return fmt.Errorf("%s is not up to date: %s", machine.GetName(), message)
			}
		}
		return nil
	})
}
