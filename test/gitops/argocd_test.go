//go:build controllers

package gitops

import (
	"errors"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/argocd"
)

func TestArgoCD_Handover(t *testing.T) {
	c := parallelCase(t)
	source, target := argocd.NewRepository(c.Source, files{}.manifests()...), argocd.NewRepository(c.Target, files{}.manifests()...)
	syncPolicy := func(automated string) {
		c.Target.In(argocd.Namespace).Patch("admin", "Application", c.Namespace, "{spec: {syncPolicy: {automated: "+automated+"}}}")
	}

	handOver(c, source, target, func(move func()) {
		syncPolicy("null")
		move()
		target.Refresh()
		syncPolicy("{prune: true, selfHeal: true}")
	})
}

func TestArgoCD_TheTargetWouldPrune(t *testing.T) {
	c := parallelCase(t)
	source, target := argocd.NewRepository(c.Source, files{}.manifests()...), argocd.NewRepository(c.Target, files{}.manifests()...)
	_, undisturbed := bringUp(c, source, "edge")
	target.Sync()

	refusal := c.Pivot("move").Expect(3, "Argo CD's Application "+c.Namespace+" would recreate it", "Argo CD would prune its copy")
	c.Shell(refusal.Commands("patch applications", c.Kubeconfig)[0]).Expect(0)
	c.Pivot("move", "--allow", "gitops").Expect(3, "/edge: Argo CD would prune its copy")
	c.Shell(refusal.Commands("patch applications", c.ToKubeconfig)[0]).Expect(0)
	c.Steps(untilVerified...)

	// The danger is real: with its automatic sync back, the target deletes the copy.
	c.Target.In(argocd.Namespace).Patch("admin", "Application", c.Namespace, "{spec: {syncPolicy: {automated: {prune: true, selfHeal: true}}}}")
	lab.Eventually(t, func() error {
		if copied := c.Target.Get("Cluster", "edge"); copied != nil && copied.GetDeletionTimestamp() == nil {
			return errors.New("Argo CD has not pruned the copy")
		}
		return nil
	})
	c.Pivot("release").Expect(5, "nothing was deleted")
	undisturbed()
}
