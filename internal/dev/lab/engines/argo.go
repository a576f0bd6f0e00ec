package engines

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/node"
)

const (
	argoModule    = "github.com/argoproj/argo-workflows/"
	argoNamespace = "argo"
	executorImage = "registry.invalid/argoexec:lab"
	// ArgoMetrics is where Argo's controller serves its metrics.
	ArgoMetrics = "http://127.0.0.1:9099/metrics"
)

// Argo is Argo Workflows.
type Argo struct {
	// V4 runs that major version in place of v3.
	V4 bool

	rig                                   *Rig
	source, controller, executor, operate string
}

// Name is "argo".
func (*Argo) Name() string { return "argo" }

func (a *Argo) build(ctx context.Context, root string) (err error) {
	check := filepath.Join(root, "workflows", "check")
	pins, module := check, argoModule+"v3"
	if a.V4 {
		pins, module = filepath.Join(root, "internal", "dev", "lab", "tools", "argo4"), argoModule+"v4"
	}
	if a.source, err = lab.ModuleDir(ctx, pins, module); err != nil {
		return err
	}
	if a.controller, err = lab.Tool(ctx, pins, "workflow-controller", lab.Builder(ctx, pins, module+"/cmd/workflow-controller")); err != nil {
		return err
	}
	if a.operate, err = lab.Tool(ctx, check, "argo-operate", lab.Builder(ctx, check, "./operate"), "operate/main.go"); err != nil {
		return err
	}
	a.executor, err = lab.Tool(ctx, pins, "argoexec", func(output string) error { return a.buildExecutor(ctx, pins, module, output) })
	return err
}

// buildExecutor builds from a writable copy of Argo's module, because its Linux file is a symlink, which modules omit.
func (a *Argo) buildExecutor(ctx context.Context, pins, module, output string) error {
	scratch, err := os.MkdirTemp("", "capi-pivot-argoexec-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	source, modFile := filepath.Join(scratch, "argo"), filepath.Join(scratch, "go.mod")
	signals := filepath.Join(source, "workflow", "executor", "osspecific")
	goMod, modErr := os.ReadFile(filepath.Join(pins, "go.mod"))
	goSum, sumErr := os.ReadFile(filepath.Join(pins, "go.sum"))
	if err := errors.Join(modErr, sumErr, os.CopyFS(source, os.DirFS(a.source)),
		os.Link(filepath.Join(signals, "signal_darwin.go"), filepath.Join(signals, "signal_linux.go")),
		os.WriteFile(modFile, fmt.Appendf(goMod, "\nreplace %s => %s\n", module, source), 0o644),
		os.WriteFile(filepath.Join(scratch, "go.sum"), goSum, 0o644)); err != nil {
		return err
	}
	return lab.Builder(ctx, pins, module+"/cmd/argoexec", "-modfile="+modFile)(output)
}

func (a *Argo) start(ctx context.Context, rig *Rig) error {
	a.rig = rig
	objects, err := lab.Parse(`{kind: Namespace, metadata: {name: argo}}
---
{kind: ServiceAccount, metadata: {name: argo}}
---
{kind: ConfigMap, metadata: {name: workflow-controller-configmap}, data: {metricsConfig: "{secure: false, port: 9099}"}}`)
	for _, pattern := range []string{"base/crds/minimal/argoproj.io_*.yaml", "cluster-install-no-crds/workflow-controller-rbac/workflow-controller-*.yaml"} {
		more, readErr := lab.ReadManifests(filepath.Join(a.source, "manifests", pattern))
		objects, err = append(objects, more...), errors.Join(err, readErr)
	}
	for _, o := range objects {
		// Argo leaves these to its kustomization.
		o.SetNamespace(argoNamespace)
		if o.Object["subjects"] != nil {
			o.Object["subjects"] = []any{map[string]any{"kind": "ServiceAccount", "name": "argo", "namespace": argoNamespace}}
		}
	}
	if err = errors.Join(err, rig.Source.Install(ctx, objects...), rig.addImage(executorImage, "bin/argoexec", a.executor)); err != nil {
		return err
	}
	kubeconfig, err := rig.controllerKubeconfig(ctx, argoNamespace, "argo")
	if err != nil {
		return err
	}
	env := []string{"LEADER_ELECTION_DISABLE=true"}
	if !rig.setup.StockTiming {
		env = append(env, "DEFAULT_REQUEUE_TIME=1s", "RECENTLY_STARTED_POD_DURATION=0s", "RECENTLY_DELETED_POD_DURATION=5s",
			"TASK_RESULT_TIMEOUT_DURATION=10s", "ARGO_PROGRESS_PATCH_TICK_DURATION=500ms", "ARGO_PROGRESS_FILE_TICK_DURATION=200ms")
	}
	return errors.Join(rig.Source.Run("argo", env, a.controller, "--kubeconfig="+kubeconfig, "--namespace="+argoNamespace, "--executor-image="+executorImage),
		rig.install(ctx, a, "workflows"))
}

// Submit starts a workflow from a published template.
func (a *Argo) Submit(t lab.T, flow string, parameters map[string]any) Run {
	t.Helper()
	return a.SubmitWithin(t, 2*time.Hour, flow, parameters)
}

// SubmitWithin sets activeDeadlineSeconds.
func (a *Argo) SubmitWithin(t lab.T, deadline time.Duration, flow string, parameters map[string]any) Run {
	t.Helper()
	workflow, err := lab.Parse(fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {generateName: argo-},
  spec: {workflowTemplateRef: {name: %s}, activeDeadlineSeconds: %.0f}}`, fullName(flow), deadline.Seconds()))
	lab.Must(t, err)
	for name, value := range parameters {
		if list, isList := value.([]any); isList {
			encoded, err := json.Marshal(list)
			lab.Must(t, err)
			parameters[name] = string(encoded)
		}
	}
	return a.rig.create(t, workflow[0], parameters, "spec", "arguments", "parameters")
}

// Example starts the example with a user's own step.
func (a *Argo) Example(t lab.T, parameters map[string]any) Run {
	t.Helper()
	return a.rig.create(t, a.rig.published(t, "workflows/examples/own-step.yaml"), parameters, "spec", "arguments", "parameters")
}

// Schedule lets the CronWorkflow start a run.
func (a *Argo) Schedule(t lab.T, name string, edits ...string) Run {
	t.Helper()
	return a.rig.fire(t, "CronWorkflow", name, "Workflow", edits)
}

// SubmitManifest starts a workflow of the test's own.
func (a *Argo) SubmitManifest(t lab.T, manifest string) Run {
	t.Helper()
	workflow, err := lab.Parse(manifest)
	lab.Must(t, err)
	return a.rig.create(t, workflow[0], nil, "spec", "arguments", "parameters")
}

// Answer fills in the approval's form as Argo's UI does.
func (a *Argo) Answer(t lab.T, run Run, approves bool) {
	t.Helper()
	run.AwaitApproval()
	a.Operate(t, map[bool]string{true: "approve", false: "refuse"}[approves], run)
}

// Stop does what `argo stop` does.
func (a *Argo) Stop(t lab.T, run Run) {
	t.Helper()
	running := run.Pods("")
	a.rig.Home(t).Patch("argo", run.Kind, run.Name, "{spec: {shutdown: Stop}}")
	for _, pod := range running {
		// One that has ended may be gone.
		_, _ = a.rig.Home(t).TryPatch("lab", "Pod", pod.Name, fmt.Sprintf("{metadata: {annotations: {%s: now}}}", node.TerminateAnnotation))
	}
}

// Operate retries, approves or refuses a run, through the code of Argo's own server.
func (a *Argo) Operate(t lab.T, action string, run Run) {
	t.Helper()
	if action == "retry" {
		// The controller takes a run off its list a second after it has ended. One that is retried sooner is never admitted again.
		time.Sleep(4 * time.Second)
	}
	_, err := a.rig.shell(t.Context(), a.rig.Source, a.operate, a.rig.Source.Kubeconfig, Namespace, action, run.Name)
	lab.Must(t, err)
}
