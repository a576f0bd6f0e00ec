//go:build controllers

// Package gitops tests handovers with real GitOps controllers on both sides, under Cluster API's real controllers.
package gitops

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/argocd"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/flux"
)

var rig *capi.Rig

type tool interface {
	Start(context.Context, *lab.Side) error
}

// TestMain starts Flux or, for `make test-argocd`, Argo CD.
func TestMain(m *testing.M) {
	if err := start(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer rig.Stop()
	m.Run()
}

func start(ctx context.Context) (err error) {
	var chosen tool
	if os.Getenv("PIVOT_TEST_ARGOCD") != "" {
		chosen, err = argocd.Build(ctx)
	} else {
		chosen, err = flux.Build(ctx)
	}
	kubectl, kubectlErr := lab.Program(ctx, "kubectl", "kubernetes-client")
	if err = errors.Join(err, kubectlErr); err != nil {
		return err
	}
	if rig, err = capi.Start(ctx); err != nil {
		return err
	}
	return errors.Join(os.Symlink(kubectl, filepath.Join(rig.Dir, "kubectl")), chosen.Start(ctx, rig.Source), chosen.Start(ctx, rig.Target))
}

func parallelCase(t *testing.T) *lab.Case {
	t.Helper()
	t.Parallel()
	c := rig.Case(t)
	c.Env = []string{"PIVOT_WAIT=6m"}
	c.Target.Create()
	return c
}

// files are what one side's Git has, by Kind/name. Neither tool prunes all that it has, so there is always one more.
type files map[string]string

func (f files) manifests() []string {
	return append(slices.Sorted(maps.Values(f)), "{kind: ServiceAccount, metadata: {name: always}}")
}

func (f files) add(t lab.T, manifests ...string) files {
	t.Helper()
	for _, manifest := range manifests {
		parsed, err := lab.Parse(manifest)
		lab.Must(t, err)
		f[parsed[0].GetKind()+"/"+parsed[0].GetName()] = manifest
	}
	return f
}

func topology(name string) capi.Topology {
	return capi.Topology{Name: name, Class: "standard", Spec: "paused: false", WorkerFields: "metadata: {labels: {tier: gold}}"}
}

type repository interface {
	Commit(manifests ...string)
	Sync()
}

// bringUp has the source's tool create a class and its Clusters. It returns Git's files, and the check that no machine has noticed anything since.
func bringUp(c *lab.Case, source repository, clusters ...string) (inGit files, undisturbed func()) {
	c.T.Helper()
	inGit = files{}.add(c.T, capi.Class{Name: "standard"}.Manifests()...)
	source.Commit(inGit.manifests()...)
	source.Sync()
	capi.AwaitClass(c.Source, "standard")
	for _, name := range clusters {
		capi.Kubeconfig(c.Source, name, lab.KubeconfigFor(rig.Workload.Config.Host, rig.Workload.Config.CAData, rig.Workload.Config.BearerToken))
		inGit.add(c.T, topology(name).Manifest())
	}
	source.Commit(inGit.manifests()...)
	source.Sync()
	capi.AwaitRest(c.Source)
	ledger := rig.Ledger.Of(c.Namespace)
	if len(ledger) != 2*len(clusters) {
		c.T.Fatalf("the ledger does not match the Clusters: %v", ledger)
	}
	return inGit, func() {
		c.T.Helper()
		if now := rig.Ledger.Of(c.Namespace); !slices.Equal(now, ledger) {
			c.T.Fatalf("the ledger was %v, and is %v", ledger, now)
		}
	}
}

// handOver follows docs/gitops.md for two Clusters of one tracker, one after the other, and then changes one through the target's Git.
// moving surrounds each move, for what a tool needs besides.
func handOver(c *lab.Case, source, target repository, moving func(move func())) {
	c.T.Helper()
	onSource, undisturbed := bringUp(c, source, "first", "second")
	all, onTarget := maps.Clone(onSource), files{}
	target.Commit(onTarget.manifests()...)
	target.Sync()

	for _, cluster := range []string{"first", "second"} {
		var report struct {
			GitOps []struct {
				Remove, Keep []struct{ Kind, Name string }
				Resume       []string
			}
		}
		moving(func() {
			result := c.Pivot("move", "--cluster", cluster, "--suspend-gitops", "-o", "json").Expect(0)
			lab.Must(c.T, json.Unmarshal([]byte(result.Stdout), &report))
			if len(report.GitOps) != 1 || len(report.GitOps[0].Resume) != 1 || (len(report.GitOps[0].Keep) > 0) != (cluster == "first") {
				c.T.Fatalf("the report should name one tracker, and keep the class while a Cluster needs it: %+v", report)
			}
			for _, one := range slices.Concat(report.GitOps[0].Remove, report.GitOps[0].Keep) {
				onTarget.add(c.T, all[one.Kind+"/"+one.Name])
			}
			target.Commit(onTarget.manifests()...)
		})
		target.Sync()
		for _, one := range report.GitOps[0].Remove {
			delete(onSource, one.Kind+"/"+one.Name)
		}
		source.Commit(onSource.manifests()...)
		if refreshing, needsThat := source.(interface{ Refresh() }); needsThat {
			refreshing.Refresh()
		}
		c.Shell(report.GitOps[0].Resume[0]).Expect(0)
		source.Sync()
		capi.AwaitRest(c.Source)
		capi.AwaitRest(c.Target)
		undisturbed()
	}
	c.Same("the source is not empty", strings.Join(c.Source.Snapshot().Names(), " "))

	changed := topology("first")
	changed.WorkerFields = ""
	target.Commit(onTarget.add(c.T, strings.Replace(changed.Manifest(), "class: default, replicas: 1", "class: default, replicas: 2", 1)).manifests()...)
	target.Sync()
	lab.Eventually(c.T, func() error {
		workers, ledger := c.Target.List("MachineDeployment", "cluster.x-k8s.io/cluster-name=first")[0], fmt.Sprint(rig.Ledger.Of(c.Namespace))
		if workers.GetLabels()["tier"] != "" || strings.Count(ledger, "created") != 5 || strings.Contains(ledger, "destroyed") {
			return fmt.Errorf("the commit should remove a label and add one machine: %v, %s", workers.GetLabels(), ledger)
		}
		return nil
	})
}
