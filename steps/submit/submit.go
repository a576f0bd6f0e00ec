// Package submit starts a Tekton PipelineRun and waits for its end. Tekton has no schedules, so a CronJob runs this.
//
// It starts nothing while an earlier run of the same manifest is under way, and ends as the run does.
package submit

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

const succeeded = "Succeeded"

var pipelineRun = schema.GroupKind{Group: "tekton.dev", Kind: "PipelineRun"}

// Step is the command submit.
var Step = flow.Step{
	Name: "submit", Group: flow.Engines, Summary: "Start a Tekton PipelineRun and wait for it, as the scheduled CronJob does",
	Examples: []string{"PIVOT_MANIFEST=$(cat run.yaml) pivot submit"},
	Shows:    []config.Group{config.Reporting}, Flags: []string{"manifest"},
	Opens: flow.OpensNothing, DryRun: flow.NoDryRun,
	Command: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	run := &object.Object{}
	if err := yaml.Unmarshal([]byte(p.Request.Options.Manifest), run); err != nil || !run.Is(pipelineRun) || run.Meta.GenerateName == "" {
		return fault.Usage("PIVOT_MANIFEST must be the YAML of one PipelineRun that has a generateName")
	}
	cluster, namespace, err := p.Endpoints.InCluster("pivot submit")
	if err != nil {
		return err
	}
	cluster.Kinds[pipelineRun] = object.Kind{GroupKind: pipelineRun, Resource: "pipelineruns", Version: run.Kind.Version, Namespaced: true}
	earlier, err := cluster.List(ctx, pipelineRun, namespace, "")
	if err != nil {
		return err
	}
	for _, other := range earlier.Objects {
		if other.Meta.GenerateName == run.Meta.GenerateName && !ended(other) {
			p.Out.Sayf("%s is still running, so no other was started.", other.Key())
			return nil
		}
	}
	// The name is chosen here, so that a request that is sent twice starts one run.
	run.Meta.Namespace, run.Meta.Name = namespace, run.Meta.GenerateName+strings.ToLower(rand.Text()[:6])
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
