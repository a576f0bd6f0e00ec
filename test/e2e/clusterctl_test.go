package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

func TestClusterctl(t *testing.T) {
	program, err := capi.Tool(t.Context(), "cmd/clusterctl")
	lab.Must(t, err)
	for _, side := range []*lab.Side{rig.Source, rig.Target} {
		t.Cleanup(func() {
			lab.Space{T: t, Side: side}.Remove("CustomResourceDefinition", "providers.clusterctl.cluster.x-k8s.io")
		})
	}
	clusterctl := func(c *lab.Case, args ...string) {
		command := exec.Command(program, append([]string{"move", "-n", c.Namespace}, args...)...)
		command.Env = []string{"HOME=" + rig.Dir, "CLUSTERCTL_DISABLE_VERSIONCHECK=true"}
		if output, err := command.CombinedOutput(); err != nil {
			c.T.Fatalf("clusterctl: %v\n%s", err, output)
		}
	}
	plain := func(t *testing.T) (*lab.Case, lab.Snapshot) {
		c := parallelCase(t)
		c.Source.Class("gitops", "standard", "")
		c.Source.Cluster(lab.ClusterSpec{Name: "c0", Machines: 1, Class: "standard"})
		return c, c.Source.Snapshot()
	}
	// clusterctl keeps neither field owners nor generateName.
	content := func(snapshot lab.Snapshot) lab.Snapshot {
		for _, o := range snapshot {
			o.SetManagedFields(nil)
			o.SetGenerateName("")
		}
		return snapshot
	}
	t.Run("we restore its directory", func(t *testing.T) {
		c, originals := plain(t)
		dir := t.TempDir()
		clusterctl(c, "--kubeconfig", c.Kubeconfig, "--to-directory", dir)
		onTarget(c).Pivot("move", "--from-directory", dir, noNodes).Expect(0)
		c.Same("the restored objects differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	})
	t.Run("it restores ours", func(t *testing.T) {
		c, originals := plain(t)
		dir := t.TempDir()
		for _, name := range []string{"c0-control", "c0-workers"} { // clusterctl's reader rounds large integers.
			originals["LabMachineTemplate/"+name] = c.Source.Patch("user", "LabMachineTemplate", name, "{spec: {template: {spec: {diskBytes: 1}}}}")
		}
		onSource(c).Pivot("move", "--to-directory", dir).Expect(0)
		clusterctl(c, "--to-kubeconfig", c.ToKubeconfig, "--from-directory", dir)
		restored := c.Target.Snapshot()
		if strings.Contains(fmt.Sprint(restored["Cluster/c0"].GetManagedFields()), "capi-pivot") {
			t.Error("an entry of ours was restored")
		}
		c.Same("the restored objects differ, or are paused", lab.DiffMoved(content(originals), content(restored)))
	})
	t.Run("both deliver the same objects", func(t *testing.T) {
		c, _ := plain(t)
		clusterctl(c, "--kubeconfig", c.Kubeconfig, "--to-kubeconfig", c.ToKubeconfig)
		theirs := c.Target.Snapshot()
		other := rig.Case(t)
		other.Source.Class("gitops", "standard", "")
		other.Source.Cluster(lab.ClusterSpec{Name: "c0", Machines: 1, Class: "standard"})
		other.Steps("move")
		ours := other.Target.Snapshot()
		for _, o := range ours {
			o.SetNamespace(c.Namespace)
			if lab.Text(o, "spec", "providerID") != "" {
				o.Object["spec"].(map[string]any)["providerID"] = c.Source.ProviderID(o.GetName())
			}
		}
		c.Same("the movers differ", lab.DiffMoved(content(theirs), content(ours)))
	})
}

func TestClusterctl_ItsFlagsAndKubectlsRules(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	originals := c.Source.Snapshot()
	for _, pair := range [][]string{{"--to-directory=a", "--to-kubeconfig=b"}, {"--from-directory=a", "--to-directory=b"}, {"--from-directory=a", "--kubeconfig=b"}} {
		onSource(onTarget(c)).Pivot(append([]string{"move"}, pair...)...).Expect(4, "exclude each other")
	}
	c.Pivot("completion", "bash").Expect(0, "__start_pivot")
	c.Pivot("__complete", "move", "--allow", "").Expect(0, "split-pool")
	c.Pivot("move", "--help").Expect(0, "Examples:")

	// The source is reached through an HTTP proxy, and the target with a command's credentials.
	plugin := c.WriteFile([]byte("#!/bin/sh\necho '{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"kind\": \"ExecCredential\", \"status\": {\"token\": \"" + rig.Target.Config.BearerToken + "\"}}'"))
	lab.Must(t, os.Chmod(plugin, 0o700))
	c.Proxy()
	proxied, err := clientcmd.LoadFromFile(c.Kubeconfig)
	lab.Must(t, err)
	source := c.WriteFile(fmt.Appendf(nil, `{current-context: old, contexts: [{name: old, context: {cluster: old, namespace: %s}}],
  clusters: [{name: old, cluster: {server: "http://source.invalid", proxy-url: %q}}]}`, c.Namespace, proxied.Clusters["lab"].Server))
	target := c.WriteFile(fmt.Appendf(nil, `{contexts: [{name: new, context: {cluster: new, user: new}}], clusters: [{name: new, cluster: {server: %q, certificate-authority: %q}}],
  users: [{name: new, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: %q, interactiveMode: Never}}}]}`,
		rig.Target.Config.Host, c.WriteFile(rig.Target.Config.CAData), plugin))
	bare := onSource(onTarget(c))
	bare.Env = []string{"PIVOT_NAMESPACE=", "KUBECONFIG=" + source + ":" + target}

	bare.Pivot("move", "--to-kubeconfig-context", "new", "--hide-api-warnings", "all", "-v", "0").Expect(0)

	c.ExpectMoved(originals)
}

func TestDropManager_FreesFieldsThatClusterctlOwns(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Apply("clusterctl", `{kind: LabMachine, metadata: {name: c0-0}, spec: {size: large, providerID: "`+c.Source.ProviderID("c0-0")+`"}}`)
	c.Pivot("preflight").Expect(0, "clusterctl owns the fields of 1 object", "--drop-manager clusterctl")

	c.Pivot("move", "--drop-manager", "clusterctl").Expect(0)

	machine := c.Target.Apply("capi-machineset", "{kind: LabMachine, metadata: {name: c0-0}, spec: {size: large}}")
	expectEqual(t, "the spec after its applier dropped a field", lab.Text(machine, "spec"), "map[size:large]")
}

func TestV1beta1_BetweenTwoOldManagementClusters(t *testing.T) {
	c := rig.Case(t)
	for name, space := range map[string]*lab.Space{"old-source": &c.Source, "old-target": &c.Target} {
		var err error
		space.Side, err = rig.V1beta1Side(t.Context(), name)
		lab.Must(t, err)
		t.Cleanup(space.Side.Stop)
	}
	c.Kubeconfig, c.ToKubeconfig = c.Source.Side.Kubeconfig, c.Target.Side.Kubeconfig
	c.Source.Create().V1beta1Cluster("c0", "paused: false")
	originals := c.Source.Snapshot()

	c.Pivot("move").Expect(0, "waiting 5s for controllers that give no sign")

	c.ExpectMoved(originals)
}
