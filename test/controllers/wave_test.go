//go:build controllers

package controllers

import (
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

// Each batch holds the class on both sides, while another waits for its Cluster to come to rest.
func TestWave_BatchesThatShareAClassDisturbNoMachine(t *testing.T) {
	c := parallelCase(t)
	capi.Class{Name: "standard"}.Apply(c.Source)
	for _, name := range []string{"canary", "first"} {
		capi.Kubeconfig(c.Source, name, kubeconfigOf(rig.Workload))
		c.Source.Apply("gitops", capi.Topology{Name: name, Class: "standard"}.Manifest())
	}
	undisturbed := running(c, capi.Topology{Name: "second", Class: "standard"}, kubeconfigOf(rig.Workload))

	c.Pivot("move", "--batch", "1", "--parallel", "2").Expect(0, "3 Clusters moved")

	undisturbed(c.Target)
	expectEmpty(c.Source)
}
