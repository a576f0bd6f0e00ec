package e2e

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	pivot "github.com/capi-pivot/capi-pivot"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestGoAPI_PlansMovesAndRollsBack(t *testing.T) {
	c := parallelCase(t)
	twoSmallClusters(c)
	originals, source, target := c.Source.Snapshot(), rig.Source.Config, rig.Target.Config
	options := pivot.Options{Namespace: c.Namespace}

	planned, err := pivot.Plan(t.Context(), source, target, options)
	lab.Must(t, err)
	expectEqual(t, "the planned objects", planned.ObjectCount, len(originals))

	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	options.Progress = func(progress pivot.Progress) {
		if progress.Step == "copy" && progress.Ended {
			cancel(&pivot.Error{Class: pivot.ErrRefused}) // As a group of calls does, when another is refused.
		}
	}
	_, err = pivot.Move(ctx, source, target, options)
	stopped, _ := errors.AsType[*pivot.Error](err)
	if !errors.Is(err, context.Canceled) || !errors.Is(err, pivot.ErrTemporary) || !strings.Contains(stopped.Next, "rollback") {
		t.Fatalf("a cancelled move ends with %v", err)
	}
	expectPhase(t, c, "copied")
	_, err = pivot.Rollback(t.Context(), source, target, options)
	lab.Must(t, err)
	c.ExpectAsFound(originals, nil)

	batches := sets.New[string]()
	options.Batch, options.Flags, options.Progress = 1, []string{"--parallel=2"}, func(progress pivot.Progress) { batches.Insert(progress.Batch) }
	moved, err := pivot.Move(t.Context(), source, target, options)
	lab.Must(t, err)
	c.ExpectMoved(originals)
	expectEqual(t, "the batches that have shown progress", len(batches.Delete("")), len(moved.Wave.Batches))
}

func TestGoAPI_SaysWhatIsWrong(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	for want, options := range map[string]pivot.Options{
		"nothing is selected":       {},
		"Options.Clusters is empty": {Namespace: c.Namespace, Clusters: []string{}},
		"unknown flag: --to-file":   {Namespace: c.Namespace, Flags: []string{"--to-file=x"}},
		"needs an argument":         {Namespace: c.Namespace, Flags: []string{"--reason"}},
		"is no flag":                {Namespace: c.Namespace, Flags: []string{"--strict", "false"}},
	} {
		if _, err := pivot.Plan(t.Context(), rig.Source.Config, rig.Target.Config, options); !errors.Is(err, pivot.ErrUsage) || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
	report, err := pivot.Move(t.Context(), rig.Source.Config, rig.Target.Config, pivot.Options{Namespace: c.Namespace, Clusters: []string{"typo"}})
	if refusal, _ := errors.AsType[*pivot.Error](err); !errors.Is(err, pivot.ErrRefused) || refusal.Problems[0].Rule != "unknown-cluster" || report.ExitCode != 3 {
		t.Errorf("the error is %v", err)
	}
}

// The example gets a module of its own, which cannot import this one's internal packages.
func TestInstall_TheExampleRunsFromAnotherModule(t *testing.T) {
	c, dir := rig.Case(t), t.TempDir()
	smallCluster(c)
	originals := c.Source.Snapshot()
	lab.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(rig.Root, "examples", "bootstrap"))))
	sums, err := os.ReadFile(filepath.Join(rig.Root, "go.sum"))
	module := "module example.test/installer\ngo 1.26.0\nrequire github.com/capi-pivot/capi-pivot v0.0.0\nreplace github.com/capi-pivot/capi-pivot => " + rig.Root + "\n"
	lab.Must(t, errors.Join(err, os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o600), os.WriteFile(filepath.Join(dir, "go.mod"), []byte(module), 0o600)))
	_, err = lab.Go(t.Context(), dir, nil, "build", "-mod=mod", "-o", "installer")
	lab.Must(t, err)

	command := exec.Command(filepath.Join(dir, "installer"), c.Kubeconfig, c.ToKubeconfig, c.Namespace)
	command.Env = []string{"PIVOT_DRY_RUN=true", "PIVOT_CLUSTER=other"} // They are the command line's.
	output, err := command.CombinedOutput()

	if err != nil || !strings.HasPrefix(string(output), "preflight is done\nmoving ["+c.Namespace+"/c0]") || !strings.Contains(string(output), "moved 6 objects") {
		t.Errorf("the example ends with %v:\n%s", err, output)
	}
	c.ExpectMoved(originals)
}
