package e2e

import (
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestExtensionHooks_TheTargetMustAnswerThemToo(t *testing.T) {
	c := parallelCase(t)
	c.Source.Class("gitops", "standard", "")
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Class: "standard"})
	// The label keeps other tests' Clusters out of it.
	labelled := "{metadata: {labels: {gated: " + c.Namespace + "}}}"
	gate := `{kind: ExtensionConfig, metadata: {name: upgrade-gate}, spec: {clientConfig: {url: "https://127.0.0.1:1"}, namespaceSelector: {matchLabels: {gated: ` + c.Namespace + `}}},
  status: {handlers: [{name: hold.upgrade-gate, requestHook: {apiVersion: hooks.runtime.cluster.x-k8s.io/v1alpha1, hook: BeforeClusterUpgrade}}]}}`
	c.Source.Temporary(gate)
	c.Pivot("move", "--dry-run").Expect(0)
	c.Source.Patch("admin", "Namespace", c.Namespace, labelled)
	originals := c.Source.Snapshot()
	refusal := []string{mention(c, "Cluster/c0"), "ExtensionConfig upgrade-gate answers BeforeClusterUpgrade", "install that extension on the target"}

	c.Pivot("move").Expect(3, refusal...)
	c.ExpectAsFound(originals, nil)

	c.Target.Temporary(gate)
	c.Pivot("move", "--dry-run").Expect(0) // The move would create the namespace with its label.
	c.Target.Create()
	c.Pivot("move").Expect(3, refusal...)
	c.Target.Patch("admin", "Namespace", c.Namespace, labelled)
	c.Pivot("move").Expect(0, "Moved 1 Cluster")
}
