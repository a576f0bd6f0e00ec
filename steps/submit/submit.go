// Package submit starts a Tekton PipelineRun and waits for its end. Tekton has no schedules, so a CronJob runs this.
//
// It starts nothing while an earlier run of the same manifest is under way, and ends as the run does.
package submit

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/side/engine"
)

const succeeded, manifestLabel = "Succeeded", "capi-pivot/manifest"

// Step is the command submit.
var Step = flow.Step{
	Name: "submit", Group: flow.Engines, Summary: "Start a Tekton PipelineRun and wait for it, as the scheduled CronJob does",
	Examples: []string{"PIVOT_MANIFEST=$(cat run.yaml) pivot submit"},
	Shows:    []config.Group{config.Reporting}, Flags: []string{"manifest"},
	Main:  []string{"manifest"},
	Opens: flow.OpensNothing, DryRun: flow.NoDryRun,
	Command: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	run := &object.Object{}
	if err := yaml.Unmarshal([]byte(p.Request.Options.Manifest), run); err != nil || !run.Is(engine.PipelineRun) || run.Meta.GenerateName == "" {
		return fault.Usage("PIVOT_MANIFEST must be the YAML of one PipelineRun that has a generateName")
	}
	cluster, err := engine.Connect(p.Request.Options, p.Log, "pivot submit")
	if err != nil {
		return err
	}
	earlier, err := cluster.List(ctx, engine.PipelineRun, cluster.Namespace, "")
	if err != nil {
		return err
	}
	// Two schedules may have one generateName.
	manifest := fmt.Sprintf("%.8x", sha256.Sum256([]byte(p.Request.Options.Manifest)))
	metav1.SetMetaDataLabel(&run.Meta, manifestLabel, manifest)
	for _, other := range earlier.Objects {
		if other.Meta.Labels[manifestLabel] == manifest && !ended(other) {
			p.Out.Sayf("%s is still running, so no other was started.", other.Key())
			return nil
		}
	}
	// The name is chosen here, so that a request that is sent twice starts one run.
	run.Meta.Namespace, run.Meta.Name = cluster.Namespace, run.Meta.GenerateName+strings.ToLower(rand.Text()[:6])
	if _, err := cluster.Create(ctx, run, kube.Write{Manager: object.Manager}); err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	p.Log.InfoContext(ctx, "started", "run", run.Meta.Name)
	key := run.Key()
	return wait.PollUntilContextCancel(ctx, 2*time.Second, true, func(ctx context.Context) (bool, error) {
		switch current, err := cluster.Get(ctx, key); {
		case err != nil:
			return false, err
		case current == nil:
			return false, fault.Fail("%s was deleted before it ended; the command status shows where its move stands", key)
		case current.Condition(succeeded).True:
			p.Out.Sayf("%s succeeded.", key)
			return true, nil
		case ended(current):
			return false, fault.Fail("%s failed (%s); its results have the reason", key, current.Condition(succeeded).Reason)
		}
		return false, nil
	})
}

func ended(run *object.Object) bool { return run.Has("status", "completionTime") }
