// Package engine reads the run that a step is part of, on Argo or on Tekton, and runs the user's hooks beside it.
package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
)

var (
	workflow         = schema.GroupKind{Group: "argoproj.io", Kind: "Workflow"}
	workflowTemplate = schema.GroupKind{Group: workflow.Group, Kind: "WorkflowTemplate"}
	// PipelineRun is Tekton's.
	PipelineRun = schema.GroupKind{Group: "tekton.dev", Kind: "PipelineRun"}
	taskRun     = schema.GroupKind{Group: PipelineRun.Group, Kind: "TaskRun"}
	task        = schema.GroupKind{Group: PipelineRun.Group, Kind: "Task"}
)

// Engine is the namespace in which this pod runs.
type Engine struct {
	*kube.Cluster
	Namespace string
	// runs are those that the step is part of, the outermost first.
	runs  []object.Key
	runID string
}

// IsInRun reports whether a template has said what run the step is part of.
func IsInRun(options *config.Config) bool {
	return options.Workflow+options.PipelineRun+options.TaskRun != ""
}

// Connect sends no request. what names the need, for an error.
func Connect(options *config.Config, log *slog.Logger, what string) (*Engine, error) {
	own, err := endpoint.InClusterConfig(what)
	if err != nil {
		return nil, err
	}
	e := &Engine{Namespace: own.Namespace, runID: options.RunID}
	if e.Cluster, err = kube.New(own.Config, kube.Options{Side: "pod's cluster", Concurrency: 1, RetryTimeout: time.Minute, Log: log, Warn: func(string) {}}); err != nil {
		return nil, err
	}
	for kind, version := range map[schema.GroupKind]string{workflow: "v1alpha1", workflowTemplate: "v1alpha1", PipelineRun: "v1", taskRun: "v1", task: "v1"} {
		e.Kinds[kind] = object.Kind{GroupKind: kind, Resource: strings.ToLower(kind.Kind) + "s", Version: version, Namespaced: true}
	}
	e.runs = slices.DeleteFunc([]object.Key{
		object.KeyOf(workflow, e.Namespace, options.Workflow), object.KeyOf(PipelineRun, e.Namespace, options.PipelineRun), object.KeyOf(taskRun, e.Namespace, options.TaskRun),
	}, func(run object.Key) bool { return run.Name == "" })
	return e, nil
}

// run is what is read of a Workflow, a PipelineRun or a TaskRun.
type run struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Shutdown              string             `json:"shutdown"`
		ActiveDeadlineSeconds int64              `json:"activeDeadlineSeconds"`
		Status                string             `json:"status"`
		Params                []config.Parameter `json:"params"`
	} `json:"spec"`
	Status struct {
		StartedAt    metav1.Time `json:"startedAt"`
		PipelineSpec *form       `json:"pipelineSpec"`
		TaskSpec     *form       `json:"taskSpec"`
	} `json:"status"`
}

type form struct {
	Params []config.Parameter `json:"params"`
}

func (e *Engine) read(ctx context.Context, key object.Key) (read run, _ error) {
	found, err := e.Get(ctx, key)
	switch {
	case fault.IsForbidden(err):
		return read, fault.Usage("this pod may not read its own %s; apply the templates' roles again, and run it as the ServiceAccount capi-pivot", key)
	case err != nil:
		return read, err
	case found == nil:
		return read, stopped(key, "it has been deleted")
	}
	encoded, err := found.MarshalJSON()
	return read, cmp.Or(err, json.Unmarshal(encoded, &read))
}

// Undeclared returns, as JSON, the parameters that Tekton has not passed on, since the Pipeline or the Task does not declare them.
// It also reports whether the step is in a TaskRun that no PipelineRun has made.
func (e *Engine) Undeclared(ctx context.Context) (_ string, isAlone bool, _ error) {
	all := []config.Parameter{}
	for _, key := range e.runs {
		read, err := e.read(ctx, key)
		declared := cmp.Or(read.Status.PipelineSpec, read.Status.TaskSpec)
		if err != nil {
			return "", false, err
		} else if declared == nil {
			return "", false, fault.Temporary("Tekton has not yet noted what %s runs", key)
		}
		isAlone = len(e.runs) == 1 && key.Is(taskRun) && read.Metadata.Labels["tekton.dev/pipelineRun"] == ""
		all = append(all, slices.DeleteFunc(read.Spec.Params, func(given config.Parameter) bool {
			return slices.ContainsFunc(declared.Params, func(one config.Parameter) bool { return one.Name == given.Name })
		})...)
	}
	encoded, err := json.Marshal(all)
	return string(encoded), isAlone, err
}

// RequireGoing refuses if the run has been stopped. The engine's signal may come seconds later, or never.
func RequireGoing(ctx context.Context, options *config.Config, log *slog.Logger) error {
	if !IsInRun(options) {
		return nil
	}
	e, err := Connect(options, log, "a step of a run")
	if err != nil {
		return err
	}
	read, err := e.read(ctx, e.runs[0])
	switch deadline := time.Duration(read.Spec.ActiveDeadlineSeconds) * time.Second; {
	case err != nil:
		return err
	case read.Spec.Shutdown+read.Spec.Status != "" || read.Metadata.DeletionTimestamp != nil:
		return stopped(e.runs[0], "it has been stopped")
	case deadline > 0 && time.Since(read.Status.StartedAt.Time) > deadline:
		return stopped(e.runs[0], "it is past its deadline")
	}
	return nil
}

func stopped(run object.Key, cause string) error {
	return fault.Refuse(fault.Problem{Rule: "stopped", Object: run.String(), Cause: cause + ", so it pauses and commits nothing", Remedy: "submit a new run"})
}
