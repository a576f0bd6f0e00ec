package lab

import (
	"fmt"
	"path/filepath"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Fence installs rbac/fence on both sides until the test ends, and waits until it is in force.
// Do that only once in a lab: an API server stops watching a policy's ConfigMaps for good when that policy is deleted.
func (l *Lab) Fence(t T) {
	t.Helper()
	policies, err := ReadManifests(filepath.Join(l.Root, "rbac", "fence", "[hm]*.yaml"))
	Must(t, err)
	for _, side := range []*Side{l.Source, l.Target} {
		Must(t, side.Install(t.Context(), policies...))
		space := Space{t, side, "capi-pivot"}.Create()
		for _, policy := range policies {
			t.Cleanup(func() { space.Delete(policy.GetKind(), policy.GetName()) })
		}
		space.Apply("capi-pivot/probe/one", "{kind: ConfigMap, metadata: {name: fence-probe}, data: {held: 'yes'}}")
		Eventually(t, func() error {
			err := space.Client("ConfigMap").Delete(t.Context(), "fence-probe", metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
			if err == nil || !strings.Contains(err.Error(), "move probe holds") {
				return fmt.Errorf("the fence is not in force on the %s (%w)", side.Name, err)
			}
			return nil
		})
	}
}

// AwaitFencedOff waits until the side refuses to create a Cluster, and returns its reason.
func (s Space) AwaitFencedOff(cluster string) (denial string) {
	s.T.Helper()
	Eventually(s.T, func() error {
		err := s.TryCreating(cluster)
		if err == nil || !strings.Contains(err.Error(), "pivot unfence") {
			return fmt.Errorf("the %s does not fence off Cluster %s (%w)", s.Side.Name, cluster, err)
		}
		denial = err.Error()
		return nil
	})
	return denial
}

// TryCreating creates a Cluster in a dry run.
func (s Space) TryCreating(cluster string) error {
	parsed, err := Parse(fmt.Sprintf("{kind: Cluster, metadata: {namespace: %s, name: %s}, spec: {infrastructureRef: {apiGroup: %s, kind: LabCluster, name: %[2]s}}}", s.Namespace, cluster, infrastructure))
	if err == nil {
		_, err = s.Side.Apply(s.context(), parsed[0], metav1.ApplyOptions{FieldManager: "gitops", DryRun: []string{metav1.DryRunAll}})
	}
	return err
}
