package e2e

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

// A provider is there for a whole cluster, so this test has a lab of its own.
func TestWorld_ABareTargetGetsTheSourcesProviders(t *testing.T) {
	own, err := lab.Start(context.Background())
	lab.Must(t, err)
	t.Cleanup(own.Stop)
	repository := capi.NewRepository(t, own)
	repository.Show(own.Source)
	c := own.Case(t)
	c.Source.In("lab-system").Apply("helm", "{kind: Secret, metadata: {name: credentials}, stringData: {password: "+lab.SecretMarker+"}}")
	c.Source.Class("gitops", "standard", "")
	for _, name := range []string{"a", "b", "c"} {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Machines: 2, Class: "standard"})
	}
	backup := filepath.Join(t.TempDir(), "backup.tar.gz")
	onSource(c).Pivot("backup", "--to-file", backup, "--no-pause").Expect(0)
	labels := []string{"cluster-api", "bootstrap-kubeadm", "control-plane-kubeadm", "infrastructure-lab"}

	t.Log("CRDs alone are not enough")
	lacks := []string{"provider cluster-api: the target does not have it", "provider infrastructure-lab: the target does not have it"}
	c.Pivot("await-providers", "--wait=0s").Expect(75, lacks...)
	c.Pivot("move", "--dry-run").Expect(3, lacks...)
	onTarget(c).Pivot("drill", "--from-file", backup).Expect(3, lacks...)

	t.Log("a bare target is told of each provider once")
	bare, err := own.BareSide(t.Context(), "bare")
	lab.Must(t, err)
	c.ToKubeconfig, c.Target.Side = bare.Kubeconfig, bare
	for _, pace := range []string{"--strict", "--batch=1"} {
		if problems := reportOf(t, c.Pivot("move", "--dry-run", pace, "-o", "json").Expect(3)).Problems; len(problems) > len(labels)+1 {
			t.Errorf("there are %d problems: %v", len(problems), problems)
		}
	}

	t.Log("the real clusterctl takes the command")
	command := fmt.Sprintf("clusterctl init --core cluster-api:%[1]s --bootstrap kubeadm:%[1]s --control-plane kubeadm:%[1]s --infrastructure lab:%s", repository.Version, capi.LabVersion)
	onSource(onTarget(c)).Pivot("providers", "--from-file", backup).Expect(0, command+"\n", "export CLUSTER_TOPOLOGY=true")
	repository.Prepare(bare)
	c.Shell(c.Pivot("providers").Expect(0, command, "it reads Secret lab-system/credentials").Stdout).Expect(0)
	c.Pivot("await-providers", "--wait=0s").Expect(75, "this provider is not available")
	repository.MarkAvailable(bare)
	c.Pivot("await-providers", "--wait=0s").Expect(0)
	compared := c.Pivot("providers").Expect(0, "Secret lab-system/credentials differs on the target: data.password differs").Stdout
	expectEqual(t, "whether a gate differs", strings.Contains(compared, "feature gate"), false)
	c.Target.In("capi-system").Patch("user", "Deployment", "cluster-api",
		"{spec: {template: {spec: {containers: [{name: manager, image: none, args: [--feature-gates, ClusterTopology=false]}]}}}}")
	c.Pivot("providers").Expect(0, "the feature gate ClusterTopology is true on the source, and false on the target")

	t.Log("the Operator's real CRDs take the objects, and show the same providers")
	operator, err := lab.Download(t.Context(), "sigs.k8s.io/cluster-api-operator@v0.29.0")
	lab.Must(t, err)
	crds, err := lab.ReadCRDs(filepath.Join(operator, "config/crd/bases/*.yaml"))
	lab.Must(t, errors.Join(err, own.Target.Install(t.Context(), crds...)))
	manifests := c.WriteFile([]byte(onSource(c).Pivot("providers", "-o", "yaml").Expect(0, "ClusterTopology: true").Stdout))
	c.Shell("kubectl --kubeconfig " + own.Target.Kubeconfig + " apply --validate=strict -f " + manifests).Expect(0)
	onSource(c).Pivot("providers", "--kubeconfig", own.Target.Kubeconfig).Expect(0, command)
}
