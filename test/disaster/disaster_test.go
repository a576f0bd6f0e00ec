//go:build controllers

// Package disaster destroys a management cluster, and so has a lab to itself.
package disaster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

var rig *capi.Rig

func TestMain(m *testing.M) {
	_, err := lab.FetchStore(context.Background()) // The rig has no network.
	if err == nil {
		rig, err = capi.Start(context.Background())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer rig.Stop()
	m.Run()
}

// TestGuide_TheManagementClusterIsGone runs the commands of docs/disaster.md, and expects the lines that it shows.
func TestGuide_TheManagementClusterIsGone(t *testing.T) {
	store, err := rig.StartStore(t.Context())
	lab.Must(t, err)
	t.Cleanup(store.Stop)
	key, err := age.GenerateX25519Identity()
	lab.Must(t, err)
	c, dir := rig.Case(t), t.TempDir()
	old, standby := c.Source.In("fleet").Create(), c.Target.In("fleet")
	prod, workload := c.Source.In("prod").Create(), rig.Workload.Config
	for space, names := range map[*lab.Space][]string{&old: {"shop", "search"}, &prod: {"checkout"}} {
		capi.Class{Name: "standard"}.Apply(*space)
		for _, name := range names {
			capi.Kubeconfig(*space, name, lab.KubeconfigFor(workload.Host, workload.CAData, workload.BearerToken))
			space.Apply("gitops", capi.Topology{Name: name, Class: "standard"}.Manifest())
		}
	}
	capi.AwaitRest(old)
	capi.AwaitRest(prod)
	lab.Must(t, os.Symlink(c.Kubeconfig, filepath.Join(dir, "source.yaml")))
	lab.Must(t, errors.Join(os.WriteFile(filepath.Join(dir, "key.txt"), []byte(key.String()), 0o600), os.Symlink(c.ToKubeconfig, filepath.Join(dir, "standby.yaml"))))
	shell := func(kubeconfig string) func(string) lab.Result {
		return func(command string) lab.Result {
			return c.Shell(fmt.Sprintf("cd %s && export KUBECONFIG=%s RECIPIENT=%s %s && %s", dir, kubeconfig, key.Recipient(), strings.Join(store.Env(), " "), command))
		}
	}
	guide := lab.ReadGuide(t, filepath.Join(rig.Root, "docs", "disaster.md"))
	follow := func(turns []lab.Turn, run func(string) lab.Result) {
		for _, turn := range turns {
			code := 0
			if strings.Contains(turn.Shown, "pivot: ") {
				code = 5
			}
			turn.Check(t, run(turn.Command).Expect(code))
		}
	}
	follow(guide[:3], shell(c.Kubeconfig))
	// After the backup, one Cluster has a Machine replaced.
	capi.AwaitRest(old)
	replaced := old.List("Machine", "cluster.x-k8s.io/cluster-name=search,cluster.x-k8s.io/deployment-name")[0]
	old.Delete("Machine", replaced.GetName())
	lab.Eventually(t, func() error {
		if old.Get("Machine", replaced.GetName()) != nil {
			return errors.New("the Machine is still there")
		}
		return nil
	})
	capi.AwaitRest(old)
	ledger := fmt.Sprint(rig.Ledger.Of("fleet"), rig.Ledger.Of("prod"))

	rig.Source.Stop()
	follow(guide[3:], shell("standby.yaml"))

	if now := fmt.Sprint(rig.Ledger.Of("fleet"), rig.Ledger.Of("prod")); now != ledger {
		t.Errorf("the ledger was %s, and is %s", ledger, now)
	}
	capi.AwaitRest(c.Target.In("prod"))
	for name, want := range map[string]bool{"shop": false, "search": true} {
		if got := lab.Text(standby.Get("Cluster", name), "spec", "paused") == "true"; got != want {
			t.Errorf("Cluster %s: paused is %t", name, got)
		}
	}
}
