package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func workload(name, container, pod string) string {
	return fmt.Sprintf(`{kind: Deployment, metadata: {name: %s}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: main, image: registry.invalid/none, %s}], %s}}}}`, name, container, pod)
}

func argoSecret(name, labels, data string) string {
	return "{kind: Secret, metadata: {name: " + name + ", labels: {argocd.argoproj.io/secret-type: cluster, " + labels + "}}, stringData: {config: " + lab.SecretMarker + ", " + data + "}}"
}

func TestBreaks_NameWhatStaysAndUsesWhatLeaves(t *testing.T) {
	c := rig.Case(t)
	installCRD(c.Source, lab.CRD{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"})
	installCRD(c.Source, lab.CRD{Group: "cert-manager.io", Kind: "Certificate"})
	c.Source.Cluster(lab.ClusterSpec{Name: "breaks", Machines: 1, Labels: "env: prod", Spec: "controlPlaneEndpoint: {host: breaks.invalid, port: 6443}"})
	c.Source.Cluster(lab.ClusterSpec{Name: "stays", Machines: 1})
	elsewhere := c.Source.In(c.Namespace + "-tools").Create()
	scales := func(cluster string) string {
		return "args: [--cloud-provider, clusterapi, '--node-group-auto-discovery=clusterapi:namespace=" + c.Namespace + ",clusterName=" + cluster + "']"
	}
	for _, cluster := range []string{"breaks", "stays"} {
		for _, manifest := range []string{
			"{kind: HelmRelease, metadata: {name: $c}, spec: {kubeConfig: {secretRef: {name: $c-kubeconfig}}}}",
			"{kind: Certificate, metadata: {name: $c}, spec: {secretName: $c-ca, isCA: true}}",
			workload("$c-volume", "", "volumes: [{name: k, secret: {secretName: $c-kubeconfig}}]"),
			workload("$c-env", "env: [{name: K, valueFrom: {secretKeyRef: {name: $c-kubeconfig, key: value}}}]", ""),
			"{kind: MachineDrainRule, metadata: {name: $c}, spec: {drain: {behavior: Skip}, machines: [{selector: {matchLabels: {cluster.x-k8s.io/cluster-name: $c}}}]}}",
		} {
			c.Source.Apply("user", strings.ReplaceAll(manifest, "$c", cluster))
		}
		for _, manifest := range []string{
			workload("$c-autoscaler", scales(cluster), ""),
			workload("$c-namesake", "", "volumes: [{name: k, secret: {secretName: $c-kubeconfig}}]"),
			argoSecret("$c-by-server", "", "server: 'https://$c.invalid:6443'"),
			argoSecret("$c-by-label", "capi-to-argocd/cluster-namespace: "+c.Namespace+", capi-to-argocd/cluster-secret-name: $c-kubeconfig", ""),
			"{kind: Gadget, metadata: {name: $c}, spec: {clusterRefs: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: $c, namespace: " + c.Namespace + "}]}}",
		} {
			elsewhere.Temporary(strings.ReplaceAll(manifest, "$c", cluster))
		}
	}
	want := []string{
		"Certificate breaks uses Secret breaks-ca", "Deployment breaks-autoscaler uses Cluster breaks", "Deployment breaks-env uses Secret breaks-kubeconfig",
		"Deployment breaks-volume uses Secret breaks-kubeconfig", "Gadget breaks uses Cluster breaks", "HelmRelease breaks uses Secret breaks-kubeconfig",
		"MachineDrainRule breaks uses Cluster breaks", "Secret breaks-by-label uses Cluster breaks", "Secret breaks-by-server uses Cluster breaks",
	}
	for _, command := range [][]string{
		{"move", "--dry-run"}, {"move", "--dry-run", "--batch", "1"}, {"plan"}, {"backup", "--to-file", filepath.Join(t.TempDir(), "backup")}, {"move", "--batch", "1"},
	} {
		c.Env = nil
		if command[0] == "backup" {
			c.Env = []string{"PIVOT_TO_KUBECONFIG="}
		}
		var got []string
		for _, one := range reportOf(t, c.Pivot(append(command, "--cluster", "breaks", "--strict=false", "-o", "json")...).Expect(0)).Breaks {
			got = append(got, fmt.Sprintf("%s %s uses %s %s", one.Object.Kind, one.Object.Name, one.Uses.Kind, one.Uses.Name))
			expectEqual(t, "a remedy for "+one.Object.Name, one.Remedy != "", true)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%v names\n%s", command, strings.Join(got, "\n"))
		}
	}
}
