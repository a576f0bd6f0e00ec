//go:build providers

// Package providers tests the built-in profiles on the providers' own CRDs. No provider's controller runs.
//
// Tests share both sides and run in parallel, so a fixture names its cluster-scoped objects after its namespace.
package providers

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

var (
	rig *lab.Lab
	// kinds are Secret, ConfigMap and those of the real CRDs.
	kinds kindTable
	// served also has the stand-ins.
	served kindTable
)

func TestMain(m *testing.M) {
	if err := start(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer rig.Stop()
	m.Run()
}

func start(ctx context.Context) error {
	crds, err := readProviderCRDs(ctx)
	if err != nil {
		return err
	}
	standIns, err := lab.Parse(lab.CRD{
		Group: "resources.azure.com", Kind: "ResourceGroup", Versions: []string{"v1api20200601"}, Labels: []string{"clusterctl.cluster.x-k8s.io"},
	}.Manifest())
	if err != nil {
		return err
	}
	used, err := usedInFixtures(crds)
	if err != nil {
		return err
	}
	if rig, err = lab.StartWithoutStandIns(ctx, append(standIns, used...)...); err != nil {
		return err
	}
	core, err := rig.CoreCRDs(ctx)
	if err == nil {
		kinds, err = dataKinds.with(append(core, crds...))
	}
	if err == nil {
		served, err = kinds.with(standIns)
	}
	if err != nil {
		rig.Stop()
	}
	return err
}

// usedInFixtures returns the CRDs whose kinds a fixture has. Each CRD slows down the servers' start, and every run of pivot.
func usedInFixtures(crds []*lab.Object) ([]*lab.Object, error) {
	files, _ := filepath.Glob("testdata/*.yaml") // The pattern is a valid one.
	var text []byte
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		text = append(text, content...)
	}
	return slices.DeleteFunc(slices.Clone(crds), func(crd *lab.Object) bool {
		return !regexp.MustCompile(`(?m)^\{?kind: ` + lab.Text(crd, "spec", "names", "kind") + `\b`).Match(text)
	}), nil
}
