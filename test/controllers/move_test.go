//go:build controllers

package controllers

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

func classAndPlain(c *lab.Case, workload *lab.Side) func(lab.Space) {
	capi.Class{Name: "standard"}.Apply(c.Source)
	capi.Kubeconfig(c.Source, "plain", kubeconfigOf(workload))
	capi.Plain(c.Source, "plain")
	return running(c, capi.Topology{Name: "classy", Class: "standard"}, kubeconfigOf(workload))
}

func expectEmpty(side lab.Space) {
	side.T.Helper()
	if names := side.Snapshot().Names(); len(names) > 0 {
		side.T.Errorf("the %s still has %v", side.Side.Name, names)
	}
}

func TestMove_ThereAndBack(t *testing.T) {
	c := parallelCase(t)
	undisturbed := classAndPlain(c, rig.Workload)

	c.Pivot("move").Expect(0, "/classy is at rest", "/plain is at rest", "AT REST AFTER")
	undisturbed(c.Target)
	expectEmpty(c.Source)

	c.Kubeconfig, c.ToKubeconfig = c.ToKubeconfig, c.Kubeconfig
	c.Steps("preflight", "pause", "copy", "reown", "patch-fields", "verify", "release", "unpause")
	undisturbed(c.Source)
	expectEmpty(c.Target)
}

func TestRollback_FromEachPhase(t *testing.T) {
	c := parallelCase(t)
	undisturbed := classAndPlain(c, rig.Workload)
	steps := []string{"pause", "copy", "reown", "patch-fields", "verify"}
	for i := range steps {
		c.Steps(steps[:i+1]...)
		for _, machine := range c.Source.List("Machine", "") {
			if !strings.Contains(lab.Text(&machine, "status", "conditions"), "status:True type:Paused") {
				t.Errorf("%s had not acknowledged the pause", machine.GetName())
			}
		}

		c.Steps("rollback")

		undisturbed(c.Source)
		expectEmpty(c.Target)
	}
}

func TestMove_IntoItself(t *testing.T) {
	c := parallelCase(t)
	undisturbed := classAndPlain(c, rig.Target)
	c.ToKubeconfig = ""

	c.Pivot("move", "--to-cluster", "classy").Expect(0)

	undisturbed(c.Target)
	expectEmpty(c.Source)
}

func TestMove_TheTopologyControllerStillOwnsItsFields(t *testing.T) {
	c := parallelCase(t)
	capi.Class{Name: "standard", Region: "bastion: true"}.Apply(c.Source)
	cluster := capi.Topology{Name: "classy", Class: "standard", WorkerFields: "metadata: {labels: {tier: gold}}"}
	running(c, cluster, kubeconfigOf(rig.Workload))
	c.Steps("move")
	managed := func() string {
		return lab.Text(&c.Target.List("LabCluster", "")[0], "spec", "bastion") + c.Target.List("MachineDeployment", "")[0].GetLabels()["tier"]
	}
	if got := managed(); got != "truegold" {
		t.Fatalf("the fields did not arrive: %q", got)
	}

	capi.Class{Name: "standard"}.Apply(c.Target)
	cluster.WorkerFields = ""
	c.Target.Apply("gitops", cluster.Manifest())

	lab.Eventually(t, func() error {
		if got := managed(); got != "" {
			return fmt.Errorf("the managed objects still have %q", got)
		}
		return nil
	})
}

func TestMove_ApplyOnceIsNotAppliedAgain(t *testing.T) {
	c := parallelCase(t)
	workload := lab.Space{T: t, Side: rig.Workload, Namespace: "default"}
	applied := func(suffix string) func() error {
		return func() error {
			if workload.Get("ConfigMap", c.Namespace+suffix) == nil {
				return errors.New("the resource set has not been applied")
			}
			return nil
		}
	}
	resources := func(side lab.Space, names ...string) {
		var list []string
		for _, name := range names {
			side.Apply("gitops", fmt.Sprintf("{kind: ConfigMap, metadata: {name: %s}, data: {it: %q}}", name,
				"apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: default, name: "+c.Namespace+name+"}"))
			list = append(list, "{kind: ConfigMap, name: "+name+"}")
		}
		side.Apply("gitops", "{kind: ClusterResourceSet, metadata: {name: cni}, spec: {strategy: ApplyOnce, clusterSelector: {matchLabels: {cni: wanted}}, resources: ["+strings.Join(list, ", ")+"]}}")
	}
	capi.Class{Name: "standard"}.Apply(c.Source)
	resources(c.Source, "first")
	undisturbed := running(c, capi.Topology{Name: "classy", Class: "standard"}, kubeconfigOf(rig.Workload))
	lab.Eventually(t, applied("first"))
	workload.Delete("ConfigMap", c.Namespace+"first")

	c.Pivot("move", "--cluster", "classy").Expect(0)

	undisturbed(c.Target)
	expectEmpty(c.Source)
	// Once a later resource is there, the target's controller has been past the first.
	resources(c.Target, "first", "second")
	lab.Eventually(t, applied("second"))
	if applied("first")() == nil {
		t.Error("the resource was applied again")
	}
}

// gate returns a kubeconfig for the workload, and a way to cut off all who use it.
func gate(t *testing.T) (kubeconfig []byte, shut func()) {
	t.Helper()
	var closed atomic.Bool
	reverse := rig.Workload.ReverseProxy(t)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if closed.Load() {
			panic(http.ErrAbortHandler)
		}
		reverse.ServeHTTP(w, r)
	}))
	shut = func() {
		closed.Store(true)
		server.CloseClientConnections()
	}
	t.Cleanup(server.Close)
	t.Cleanup(shut)
	return lab.KubeconfigFor(server.URL, lab.CertificateOf(server), ""), shut
}

func TestMove_AWorkloadOutOfReachLosesNoMachine(t *testing.T) {
	c := parallelCase(t)
	kubeconfig, shut := gate(t)
	capi.Class{Name: "standard"}.Apply(c.Source)
	running(c, capi.Topology{Name: "classy", Class: "standard"}, kubeconfig)
	capi.Class{Name: "standard", NodeStartupSeconds: 30}.Apply(c.Source)
	lab.Eventually(t, func() error {
		var seconds []string
		for _, check := range c.Source.List("MachineHealthCheck", "") {
			seconds = append(seconds, lab.Text(&check, "spec", "checks", "nodeStartupTimeoutSeconds"))
		}
		if strings.Join(seconds, " ") != "30 30" {
			return fmt.Errorf("the two health checks wait %v seconds for a Node", seconds)
		}
		return nil
	})
	capi.AwaitRest(c.Source)
	ledger, machines := fmt.Sprint(rig.Ledger.Of(c.Namespace)), c.Source.Snapshot().Only("Machine/").Names()
	c.Steps("pause")
	shut()

	// The wait is longer than the health checks' 30 seconds for a Node.
	c.Steps("copy", "reown", "patch-fields", "verify", "release")
	c.Pivot("unpause", "--wait=50s").Expect(75, "it stays paused while Machine", "have not reached the workload cluster", "can reach the workload cluster", "--close")
	closed := c.Pivot("unpause", "--close").Expect(0, "Moved 1 Cluster")

	for _, check := range c.Target.List("MachineHealthCheck", "") {
		closed.Expect(0, check.GetName()+" stays paused")
		if _, paused := check.GetAnnotations()["cluster.x-k8s.io/paused"]; !paused || strings.Contains(fmt.Sprint(check.GetManagedFields()), "capi-pivot") {
			t.Errorf("the health check is awake, or still held: %v", check.Object["metadata"])
		}
	}
	after := c.Target.Snapshot().Only("Machine/")
	if fmt.Sprint(rig.Ledger.Of(c.Namespace), after.Names()) != fmt.Sprint(ledger, " ", machines) || strings.Contains(fmt.Sprint(c.Target.List("Machine", "")), "OwnerRemediated") {
		t.Errorf("a Machine was remediated: %v", rig.Ledger.Of(c.Namespace))
	}
}
