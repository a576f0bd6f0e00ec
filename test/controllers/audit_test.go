//go:build controllers

package controllers

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

// TestGuide_ReplacesAManagementCluster runs the commands of docs/replace.md, and expects the lines that it shows.
// It moves every namespace, so it is the package's first test, and runs alone.
func TestGuide_ReplacesAManagementCluster(t *testing.T) {
	c := rig.Case(t)
	repository := capi.NewRepository(t, rig.Lab)
	t.Cleanup(repository.Show(rig.Source))
	bare, err := rig.BareSide(t.Context(), "new")
	lab.Must(t, err)
	t.Cleanup(bare.Stop)
	repository.Prepare(bare)
	c.Target.Side = bare
	classes := c.Source.In("classes").Create()
	classes.Secret("gitops", "cloud-account")
	c.Source.Apply("gitops", "{kind: LabGlobalIdentity, metadata: {name: cloud}, spec: {secretRef: {name: cloud-account, namespace: classes}}}")
	t.Cleanup(func() { c.Source.Remove("LabGlobalIdentity", "cloud") })
	capi.Class{Name: "standard", Region: "identityRef: {kind: LabGlobalIdentity, name: cloud}"}.Apply(classes)
	checks := map[string]func(lab.Space){}
	clusters := []struct {
		namespace, name string
		runsOn          *lab.Side
	}{{"team-a", "shop", rig.Workload}, {"team-b", "search", rig.Workload}, {"mgmt", "new", bare}}
	var mutex sync.Mutex
	c.Source.Each(len(clusters), func(i int) {
		one, team := clusters[i], *c
		team.Namespace, team.Source = one.namespace, c.Source.In(one.namespace).Create()
		undisturbed := running(&team, capi.Topology{Name: one.name, Class: "standard, namespace: classes"}, kubeconfigOf(one.runsOn))
		mutex.Lock()
		defer mutex.Unlock()
		checks[one.namespace] = undisturbed
	})
	c.Source.In("team-a").Tenant()
	c.Source.In("team-b").Tenant()
	c.Source.In("team-a").Apply("helm", `{kind: Deployment, metadata: {name: autoscaler}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}},
  spec: {containers: [{name: main, image: registry.invalid/none}], volumes: [{name: k, secret: {secretName: shop-kubeconfig}}]}}}}`)

	dir, verdicts := t.TempDir(), ""
	for _, turn := range lab.ReadGuide(t, filepath.Join(rig.Root, "docs", "replace.md")) {
		result := c.Shell("cd " + dir + " && export KUBECONFIG=" + c.Kubeconfig + " && " + turn.Command)
		if strings.Contains(turn.Shown, "pivot: refused") {
			result.Expect(3)
		} else if strings.Contains(turn.Shown, "switched off: not yet") {
			result.Expect(5)
			verdicts += "no "
		} else if result.Expect(0); strings.Contains(turn.Shown, "switched off: yes") {
			verdicts += "yes"
		}
		turn.Check(t, result)
		if strings.HasSuffix(turn.Command, "| sh") { // The lab has no node to start the Deployments.
			lab.Must(t, errors.Join(bare.StartControllers(), rig.Manage(t.Context(), bare)))
			repository.MarkAvailable(bare)
		}
	}
	if verdicts != "no yes" {
		t.Errorf("the guide's audits say %q", verdicts)
	}
	for namespace, undisturbed := range checks {
		undisturbed(c.Target.In(namespace))
		c.Same("the source still has", strings.Join(c.Source.In(namespace).Snapshot().Without(append(lab.TenantObjects, "kube-root-ca", "-token")...).Names(), " "))
	}
	c.Target.In("team-a").AwaitRights("get patch")
	c.Target.In("team-b").AwaitRights("get patch")
}
