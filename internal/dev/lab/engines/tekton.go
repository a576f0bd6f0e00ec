package engines

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const (
	tektonModule    = "github.com/tektoncd/pipeline"
	tektonNamespace = "tekton-pipelines"
	entrypointImage = "registry.invalid/entrypoint:lab"
	// BackupClaim is the volume that the published backup schedule writes to.
	BackupClaim = "capi-pivot-backups"
)

// Tekton is Tekton Pipelines, without its webhook: its controller validates and defaults by itself.
type Tekton struct {
	rig                            *Rig
	source, controller, entrypoint string
}

// Name is "tekton".
func (*Tekton) Name() string { return "tekton" }

func (k *Tekton) build(ctx context.Context, root string) (err error) {
	check := filepath.Join(root, "tasks", "check")
	if k.source, err = lab.ModuleDir(ctx, check, tektonModule); err != nil {
		return err
	}
	if k.controller, err = lab.Tool(ctx, check, "tekton-controller", lab.Builder(ctx, check, tektonModule+"/cmd/controller")); err != nil {
		return err
	}
	k.entrypoint, err = lab.Tool(ctx, check, "tekton-entrypoint", lab.Builder(ctx, check, tektonModule+"/cmd/entrypoint"))
	return err
}

func (k *Tekton) start(ctx context.Context, rig *Rig) error {
	k.rig = rig
	var objects []*lab.Object
	for _, pattern := range []string{"100-namespace/*.yaml", "20*.yaml", "300-crds/*.yaml", "config-*.yaml"} {
		more, err := lab.ReadManifests(filepath.Join(k.source, "config", pattern))
		if err != nil {
			return err
		}
		objects = append(objects, more...)
	}
	for _, o := range objects {
		unstructured.RemoveNestedField(o.Object, "spec", "conversion")
		if o.GetName() == "config-observability" {
			o.Object["data"] = map[string]any{"metrics-protocol": "none"}
		}
	}
	if err := errors.Join(rig.Source.Install(ctx, objects...), rig.addImage(entrypointImage, "ko-app/entrypoint", k.entrypoint)); err != nil {
		return err
	}
	kubeconfig, err := rig.controllerKubeconfig(ctx, tektonNamespace, "tekton-pipelines-controller")
	if err != nil {
		return err
	}
	args := []string{"-kubeconfig=" + kubeconfig, "-disable-ha", "-entrypoint-image=" + entrypointImage}
	for _, unused := range []string{"nop-image", "shell-image", "shell-image-win", "workingdirinit-image", "sidecarlogresults-image"} {
		args = append(args, "-"+unused+"=registry.invalid/unused")
	}
	env := []string{"SYSTEM_NAMESPACE=" + tektonNamespace, "KUBERNETES_MIN_VERSION=v1.28.0", "PROBES_PORT=8081"}
	return errors.Join(rig.Source.Run("tekton", env, k.controller, args...),
		rig.Source.StartControllers("cronjob-controller", "job-controller"), rig.install(ctx, k, "tasks"))
}

// Submit starts a sample PipelineRun, for one of the published Pipelines.
func (k *Tekton) Submit(t lab.T, flow string, parameters map[string]any) Run {
	t.Helper()
	return k.SubmitWithin(t, 0, flow, parameters)
}

// SubmitWithin sets timeouts.tasks, unless the deadline is 0.
func (k *Tekton) SubmitWithin(t lab.T, deadline time.Duration, flow string, parameters map[string]any) Run {
	t.Helper()
	run := k.rig.published(t, "tasks/pipeline/capi-pivot-move/*/samples/run.yaml")
	if flow == FrontDoor {
		run = k.rig.published(t, "tasks/pipeline/capi-pivot/*/samples/run.yaml")
	}
	run.SetGenerateName("tekton-")
	lab.Must(t, unstructured.SetNestedField(run.Object, fullName(flow), "spec", "pipelineRef", "name"))
	if deadline > 0 {
		lab.Must(t, unstructured.SetNestedField(run.Object, deadline.String(), "spec", "timeouts", "tasks"))
	}
	return k.rig.create(t, run, parameters, "spec", "params")
}

// SubmitTask starts the sample TaskRun of one published Task.
func (k *Tekton) SubmitTask(t lab.T, task string, parameters map[string]any) Run {
	t.Helper()
	run := k.rig.published(t, "tasks/task/"+fullName(task)+"/*/samples/run.yaml")
	run.SetGenerateName("task-")
	return k.rig.create(t, run, parameters, "spec", "params")
}

var approveCommand = regexp.MustCompile(`approve="kubectl ([^"]+)"`)

// Answer runs the command that the waiting step has printed.
func (k *Tekton) Answer(t lab.T, run Run, approves bool) {
	t.Helper()
	run.AwaitApproval()
	words := strings.Fields(approveCommand.FindStringSubmatch(run.Logs())[1])
	if !approves {
		words[len(words)-1] = "capi-pivot/approved=no"
	}
	lab.Must(t, k.rig.Kubectl(t.Context(), k.rig.Source, words...))
}

// Stop does what `tkn pipelinerun cancel --grace CancelledRunFinally` does.
func (k *Tekton) Stop(t lab.T, run Run) {
	t.Helper()
	k.rig.Home(t).Patch("tkn", run.Kind, run.Name, "{spec: {status: CancelledRunFinally}}")
}

// Example starts the example with a user's own step.
func (k *Tekton) Example(t lab.T, parameters map[string]any) Run {
	t.Helper()
	all := map[string]any{"options": ""}
	maps.Copy(all, parameters)
	return k.rig.create(t, k.rig.published(t, "tasks/examples/own-step.yaml"), all, "spec", "params")
}

// Schedule lets the CronJob start a run.
func (k *Tekton) Schedule(t lab.T, name string, edits ...string) Run {
	t.Helper()
	return k.rig.fire(t, "CronJob", name, "PipelineRun", edits)
}
