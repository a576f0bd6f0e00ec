package rules

import (
	"context"
	"fmt"
	"testing"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/gitops"
)

func TestSelected(t *testing.T) {
	open, split := all(), all(plainCluster)
	open.Open = true
	split.Plan.Problems = []fault.Problem{{Rule: selection.RuleSplitPool, Object: "a pool", Cause: "is split"}}

	expect(t, "a Cluster", selected(all(plainCluster)))
	expect(t, "nothing", selected(all()), "empty: namespace fleet: nothing in it")
	expect(t, "nothing, in an open move", selected(open))
	expect(t, "an unknown name", selected(input(selection.Scope{Clusters: []string{"typo"}}, plainCluster)), selection.RuleUnknownCluster+": .*typo")
	expect(t, "a split pool", selected(split), "split-pool: a pool")
	expect(t, "a split pool, accepted", selected(allowing("split-pool", split)), "warning: a pool: is split")
}

// managed gives the selected Cluster a a managedFields entry.
func managed(in Input, manager string, paths ...fieldpath.Path) Input {
	cluster := in.Plan.Items[objecttest.Key("Cluster a")]
	cluster.Object = objecttest.Managed(cluster.Object, manager, paths...)
	return in
}

func TestHeldByOtherMove(t *testing.T) {
	rule := Servers{Held: func(_ context.Context, cluster object.Key, holder string) fault.Problem {
		return fault.Problem{Rule: "held", Object: cluster.String(), Cause: holder}
	}}
	for manager, want := range map[string][]string{
		"kubectl": nil, "capi-pivot/fleet/one": nil, "capi-pivot/other/one": {"held: Cluster fleet/a: other"}, "capi-pivot/fleet/lost": {"held: Cluster fleet/a: fleet"},
	} {
		result, _ := rule.heldByOtherMove(t.Context(), managed(all(plainCluster), manager, object.MarkPath))
		expect(t, manager, result, want...)
	}
}

func TestRefusesWhatGitManages(t *testing.T) {
	const flux = "Cluster a: {metadata: {labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux}}}"
	const instance = "Cluster a: {metadata: {labels: {app.kubernetes.io/instance: apps}}}"
	judge := func(in Input, tools ...string) Result {
		result, _ := judgeTrackers(in, gitops.NewTools(objecttest.Objects(tools...), ""), func(_ bool, words ...string) string { return "kubectl " + words[0] })
		return result
	}
	restore, suspending, paused := all(flux), all(flux), all(flux)
	restore.FromBackup, suspending.Selection.SuspendGitOps, paused.Selection.SuspendGitOps, paused.Scope.Fixed = true, true, true, true
	inRestore, _ := Servers{}.gitOps(t.Context(), restore)

	expect(t, "Flux, unseen", judge(all(flux)), "gitops: .*Flux's Kustomization flux/apps would recreate it .*--allow gitops=Cluster/fleet/a$")
	expect(t, "Flux, accepted", judge(allowing("gitops", all(flux))))
	expect(t, "Flux, running", judge(all(flux), "Kustomization flux/apps"), "gitops: .*`flux suspend kustomization apps -n flux` or `kubectl patch`; or give --suspend-gitops$")
	expect(t, "Flux, suspended", judge(all(flux), "Kustomization flux/apps: {spec: {suspend: true}}"))
	expect(t, "Flux, to be suspended", judge(suspending, "Kustomization flux/apps"))
	expect(t, "Flux, unseen and so not to be suspended", judge(suspending), "gitops: ")
	expect(t, "Flux, resumed after the pause", judge(paused, "Kustomization flux/apps"), "gitops: .*`kubectl patch`$")
	expect(t, "Flux, in a restore", inRestore)
	expect(t, "Argo CD", judge(all(`Cluster a: {metadata: {annotations: {argocd.argoproj.io/tracking-id: "apps:x/Cluster:fleet/a"}}}`)), "gitops: .*Application apps would")
	expect(t, "Helm's label", judge(all(instance)))
	expect(t, "the same label from Argo CD", judge(managed(all(instance), "argocd-controller", object.MarkPath)), "gitops: .*Application apps")
	expect(t, "plain Helm", judge(all("Cluster a: {metadata: {annotations: {meta.helm.sh/release-name: edge, meta.helm.sh/release-namespace: fleet}}}")), "warning: .*Helm release fleet/edge")
	expect(t, "an owner of the pause", outsideOwners(managed(all("Cluster a: {spec: {paused: false}}"), "terraform", object.PausedPath)), "warning: .*terraform owns spec.paused")
}

func TestRelocation(t *testing.T) {
	to := func(namespace string, lines ...string) Result {
		in := all(lines...)
		in.Selection.ToNamespace = namespace
		return relocation(in)
	}
	const machine = `Machine m: {owners: [Cluster a], spec: {providerID: "metal3://fleet/host/m"}}`

	expect(t, "a provider ID with the namespace", to("new", plainCluster, machine), "to-namespace: Machine fleet/m: its provider ID")
	expect(t, "the same, staying in it", to("", plainCluster, machine))
	expect(t, "two objects for one name", to("new", "Cluster a: {spec: {oneRef: {kind: Secret, name: s}, otherRef: {kind: Secret, namespace: new, name: s}}}", "Secret s", "Secret new/s"),
		"to-namespace: Secret fleet/s: Secret new/s comes along too")
}

func TestFieldManagerLimit(t *testing.T) {
	in := all(plainCluster)
	for i := range 9 {
		managed(in, fmt.Sprint("manager-", i), object.MarkPath)
	}
	expect(t, "nine, and a hold", fieldManagerLimit(managed(in, "capi-pivot/fleet/one", object.MarkPath)))
	expect(t, "ten", fieldManagerLimit(managed(in, "tenth", object.MarkPath)), "warning: Cluster fleet/a has ten Update managers")
}

func TestClusterctlOwner(t *testing.T) {
	moved := managed(all(plainCluster), "clusterctl", object.PausedPath, fieldpath.MakePathOrDie("spec", "infrastructureRef"))

	expect(t, "only its pause", clusterctlOwner(managed(all(plainCluster), "clusterctl", object.PausedPath)))
	expect(t, "all fields", clusterctlOwner(moved), "warning: clusterctl owns the fields of 1 object")
	moved.Selection.DropManagers = []string{"clusterctl"}
	expect(t, "dropped", clusterctlOwner(moved))
}

func TestUnready(t *testing.T) {
	waits := func(in Input) Result { return Result{Problems: Unready(in)} }
	const deleted = `Secret s: {owners: [Cluster a], metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`
	paused := all("Cluster a", deleted)
	paused.Open = true

	expect(t, "a provisioned Cluster", waits(all(plainCluster)))
	expect(t, "a new Cluster", waits(all("Cluster a")), "unready: Cluster fleet/a: ")
	expect(t, "a deletion", waits(all(plainCluster, deleted)), "unready: Secret fleet/s: it is being deleted")
	expect(t, "both, once paused", waits(paused))
}
