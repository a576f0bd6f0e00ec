//go:build controllers

package skew

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestMove_FromTheOlderContract(t *testing.T) {
	t.Parallel()
	f := provision(t, rig.Workload, "classy", "later")
	var tampers atomic.Bool
	f.Target.Webhook("machinedeployments", func(*admissionv1.AdmissionRequest) lab.Verdict {
		if tampers.Load() {
			return lab.Verdict{Patch: `[{"op": "replace", "path": "/spec/replicas", "value": 0}]`}
		}
		return lab.Verdict{}
	})
	tampers.Store(true)
	f.Pivot("move").Expect(3, "MachineDeployment "+f.Namespace+"/plain: the target would alter it: spec.replicas differs")
	tampers.Store(false)

	// The second move meets the class and the templates that the first has brought, in their converted form.
	f.Pivot("move", "--cluster", "classy").Expect(0, "/classy is at rest")
	f.Pivot("move").Expect(0, "/later is at rest", "/plain is at rest")

	f.expectUndisturbed()
	if left := namesOn(f.Source); left != "" {
		t.Errorf("the source still has\n%s", left)
	}
	for _, kept := range []struct{ kind, path, want string }{
		{"KubeadmControlPlane", "kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs", "[map[name:audit-log-maxage value:30] map[name:profiling value:false]]"},
		{"KubeadmControlPlane", "kubeadmConfigSpec.initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds", "1200"},
		{"KubeadmControlPlane", "kubeadmConfigSpec.joinConfiguration.nodeRegistration.taints", "[]"},
		{"MachineDeployment", "template.spec.deletion.nodeDrainTimeoutSeconds", "300"},
		{"MachineHealthCheck", "checks.nodeStartupTimeoutSeconds", "1200"},
	} {
		if got := lab.Text(f.Target.Get(kept.kind, "plain"), strings.Split("spec."+kept.path, ".")...); got != kept.want {
			t.Errorf("the %s's %s is %q, want %q", kept.kind, kept.path, got, kept.want)
		}
	}

	f.Target.Patch("operator", "MachineDeployment", "plain", "{spec: {replicas: 2}}")
	f.Target.Patch("operator", "Cluster", "classy", "{spec: {topology: {workers: {machineDeployments: [{name: workers, class: default, replicas: 2}]}}}}")
	lab.Settles(t, func() error {
		for _, cluster := range []string{"plain", "classy"} {
			var phases []string
			for _, worker := range f.Target.List("Machine", "cluster.x-k8s.io/deployment-name,cluster.x-k8s.io/cluster-name="+cluster) {
				phases = append(phases, lab.Text(&worker, "status", "phase"))
			}
			if fmt.Sprint(phases) != "[Running Running]" {
				return fmt.Errorf("the workers of %s are %v", cluster, phases)
			}
		}
		return nil
	})
	if ledger := fmt.Sprint(rig.Ledger.Of(f.Namespace)); strings.Count(ledger, " created") != 8 || strings.Contains(ledger, "destroyed") {
		t.Errorf("the ledger was %s, and after two more workers is %s", f.ledger, ledger)
	}
}

func TestRestore_FromTheOlderContract(t *testing.T) {
	t.Parallel()
	// A restore would take another Cluster's Nodes for this one's.
	workload, err := rig.BareSide(t.Context(), "workload-of-the-restore")
	lab.Must(t, err)
	f, file := provision(t, workload), filepath.Join(t.TempDir(), "backup.tar.gz")
	f.ToKubeconfig = ""
	f.Pivot("backup", "--to-file", file).Expect(0)
	f.Source.Patch("operator", "Cluster", "plain", "{spec: {paused: true}}")
	f.Kubeconfig, f.ToKubeconfig = "", rig.Target.Kubeconfig

	f.Pivot("restore", "--from-file", file).Expect(0)
	f.Pivot("unpause", "--name", "restore."+f.Namespace).Expect(0, "/plain is at rest")

	f.expectUndisturbed()
}
