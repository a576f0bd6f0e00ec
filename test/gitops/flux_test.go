//go:build controllers

package gitops

import (
	"maps"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/flux"
)

var untilVerified = []string{"pause", "copy", "reown", "patch-fields", "verify"}

func TestFlux(t *testing.T) {
	t.Run("open", func(t *testing.T) {
		t.Run("handover", func(t *testing.T) {
			c := parallelCase(t)
			handOver(c, flux.NewRepository(c.Source, "fleet"), flux.NewRepository(c.Target, "fleet"), func(move func()) { move() })
		})
		t.Run("resumed", onlyAStoppedKustomizationLetsAClusterGo)
		t.Run("pruned", aPruneLosesNothing)
	})
	rig.Fence(t)
	t.Run("fenced", func(t *testing.T) { t.Run("accidents", theFenceDeniesEachAccident) })
}

func isSuspended(r *flux.Repository) bool {
	return lab.Text(r.Space.Get("Kustomization", r.Name), "spec", "suspend") == "true"
}

func without(all files, name string) []string {
	rest := maps.Clone(all)
	delete(rest, name)
	return rest.manifests()
}

func onlyAStoppedKustomizationLetsAClusterGo(t *testing.T) {
	c := parallelCase(t)
	source := flux.NewRepository(c.Source, "fleet")
	_, undisturbed := bringUp(c, source, "edge")

	refusal := c.Pivot("move").Expect(3, "Flux's Kustomization "+c.Namespace+"/fleet would recreate it", "flux suspend kustomization fleet -n "+c.Namespace)
	c.Pivot("move", "--allow", "gitops").Expect(3, "it is not suspended")

	c.Pivot("pause", "--suspend-gitops").Expect(0)
	if !isSuspended(source) {
		t.Fatal("pause has not suspended it")
	}
	c.Steps("rollback")
	if isSuspended(source) || strings.Contains(lab.Text(c.Source.Get("Kustomization", "fleet"), "metadata"), "capi-pivot") {
		t.Fatalf("the rollback has not given it back as it was: %v", c.Source.Get("Kustomization", "fleet"))
	}
	source.Sync()

	// Resumed in mid-move, it forces paused: false on the original.
	c.Shell(refusal.Commands("patch kustomizations")[0]).Expect(0)
	c.Steps(untilVerified...)
	source.Suspend(false)
	source.Sync()
	if lab.Text(c.Source.Get("Cluster", "edge"), "spec", "paused") != "false" {
		t.Fatal("Flux has not unpaused the Cluster")
	}
	c.Pivot("release").Expect(5, "it is not suspended", "nothing was deleted")
	undisturbed()

	source.Suspend(true)
	c.Pivot("move").Expect(0, "take these out of its Git", "Cluster "+c.Namespace+"/edge", "the source is not fenced")
	capi.AwaitRest(c.Target)
	undisturbed()
}

// aPruneLosesNothing lets each side's Flux delete its Cluster in mid-move, and then lets a stale artifact bring the original back.
func aPruneLosesNothing(t *testing.T) {
	c := parallelCase(t)
	source, target := flux.NewRepository(c.Source, "fleet"), flux.NewRepository(c.Target, "fleet")
	inGit, undisturbed := bringUp(c, source, "edge")
	source.Suspend(true)
	c.Steps(untilVerified...)

	pruneCopy(target, inGit)
	if copied := c.Target.Get("Cluster", "edge"); copied.GetDeletionTimestamp() == nil {
		t.Fatal("the target's Flux has not pruned the copy")
	}
	c.Pivot("release").Expect(5, "is being deleted")
	c.Steps(untilVerified...)

	source.Commit(without(inGit, "Cluster/edge")...)
	source.Suspend(false)
	source.Sync()
	c.Pivot("move").Expect(5, "--allow lost-original")
	undisturbed()
	source.Suspend(true) // First, or Flux may apply the Cluster and so unpause its deletion.
	source.Commit(inGit.manifests()...)
	c.Pivot("release", "--allow", "lost-original", "--allow", "gitops").Expect(0)

	source.Suspend(false)
	source.Run()
	if c.Source.Get("Cluster", "edge") == nil {
		t.Fatal("the stale artifact has not brought the Cluster back")
	}
	c.Pivot("unpause").Expect(5, "A Cluster came back")
	if copied := c.Target.Get("Cluster", "edge"); lab.Text(copied, "spec", "paused") != "true" || c.Target.Get("Secret", "edge-ca") == nil || len(c.Target.List("Machine", "")) != 2 {
		t.Errorf("the copy is awake, or not whole: %v", c.Target.Snapshot().Names())
	}
	for _, entry := range rig.Ledger.Of(c.Namespace) {
		if strings.HasSuffix(entry, "destroyed") {
			t.Errorf("the ledger has %s", entry)
		}
	}
}

// pruneCopy has the target's Flux list the copy of a Cluster, and then lose it from Git. It returns the failure of that run.
func pruneCopy(target *flux.Repository, inGit files) string {
	exempt := strings.Replace(inGit["Cluster/edge"], "labels: {", "annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}, labels: {", 1)
	target.Commit(append(files{}.manifests(), exempt)...)
	target.Sync()
	target.Commit(files{}.manifests()...)
	return target.Run()
}

func theFenceDeniesEachAccident(t *testing.T) {
	c := parallelCase(t)
	source, target := flux.NewRepository(c.Source, "fleet"), flux.NewRepository(c.Target, "fleet")
	inGit, undisturbed := bringUp(c, source, "edge")
	denied := func(failure, want string) {
		t.Helper()
		if !strings.Contains(failure, "move "+c.Namespace+" "+want) {
			t.Fatalf("Flux's run ended with %q, want a denial that says %q", failure, want)
		}
	}
	source.Suspend(true)
	c.Pivot("preflight").Expect(0, "the source is fenced, and the target is fenced")
	c.Steps(untilVerified...)

	source.Suspend(false)
	denied(source.Run(), "holds this object, so it may not be unpaused")
	source.Commit(without(inGit, "Cluster/edge")...)
	source.Run()
	if original := c.Source.Get("Cluster", "edge"); original.GetDeletionTimestamp() != nil {
		t.Fatal("the source's Flux has pruned the original")
	}
	denied(pruneCopy(target, inGit), "holds this object, so it may not be deleted")
	source.Suspend(true)
	source.Commit(inGit.manifests()...)
	target.Suspend(true)

	c.Pivot("move", "--allow", "gitops").Expect(0, "/edge is at rest")
	c.Source.AwaitFencedOff("edge")
	source.Suspend(false)
	denied(source.Run(), "took this Cluster to "+rig.Target.Config.Host)
	source.Suspend(true)
	c.Source.Delete("ClusterClass", "standard") // Flux applies classes first, so that one has come back, without its templates.
	capi.AwaitRest(c.Target)
	undisturbed()

	c.Kubeconfig, c.ToKubeconfig = c.ToKubeconfig, c.Kubeconfig
	c.Pivot("move", "--allow", "gitops").Expect(0, "/edge is at rest")
	source.Suspend(false)
	source.Sync()
	capi.AwaitRest(c.Source)
	c.Target.AwaitFencedOff("edge")
	undisturbed()
}
