package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// HookRule is the code of a hook that has failed.
const HookRule = "hook"

// hookAccount runs hooks on Tekton, where a Task cannot name its own. It has none of the mover's rights.
const hookAccount = "capi-pivot-hook"

// Hook is one run of a user's WorkflowTemplate or Task, for one move.
type Hook struct {
	// When is before or after.
	Template, When, Move, Reason string
	Clusters                     []string
}

// runOf returns the hook's run. Its name is the same at each try of a step, so that it runs once.
func (e *Engine) runOf(h Hook) (run *object.Object, template object.Key) {
	var parameters []any
	for _, pair := range [][2]string{{"when", h.When}, {"move", h.Move}, {"clusters", strings.Join(h.Clusters, ",")}, {"reason", h.Reason}} {
		parameters = append(parameters, map[string]any{"name": pair[0], "value": pair[1]})
	}
	parent, reference := e.runs[0], map[string]any{"name": h.Template}
	kind, templateKind, spec := taskRun, task, map[string]any{"taskRef": reference, "params": parameters, "serviceAccountName": hookAccount}
	if parent.Is(workflow) {
		kind, templateKind, spec = workflow, workflowTemplate, map[string]any{"workflowTemplateRef": reference, "arguments": map[string]any{"parameters": parameters}}
	}
	name := fmt.Sprintf("%s-%s-%.4x", strings.TrimRight(fmt.Sprintf("%.40s", parent.Name), ".-"), h.When, sha256.Sum256([]byte(e.runID+"/"+parent.Name+"/"+h.Move)))
	run = &object.Object{Kind: e.Kinds[kind].InUse(), Meta: metav1.ObjectMeta{Namespace: e.Namespace, Name: name}, Body: map[string]any{"spec": spec}}
	return run, object.KeyOf(templateKind, e.Namespace, h.Template)
}

// Check fails unless the hook could be started.
func (e *Engine) Check(ctx context.Context, h Hook) error {
	run, template := e.runOf(h)
	found, err := e.Get(ctx, template)
	if err == nil && found == nil {
		return fault.Usage("--%s-hook: there is no %s; create it, or check its name", h.When, template)
	} else if err == nil {
		_, err = e.Create(ctx, run, kube.Write{Manager: object.Manager, DryRun: true})
	}
	switch {
	case fault.IsForbidden(err):
		return fault.Usage("--%s-hook: %w; apply the engine's hooks.yaml, which grants that", h.When, err)
	case apierrors.IsAlreadyExists(err):
		return nil
	}
	return err
}

// Start starts the hook, unless this run has already. It is deleted with the run.
func (e *Engine) Start(ctx context.Context, h Hook) error {
	parent, err := e.read(ctx, e.runs[0])
	if err != nil {
		return err
	}
	run, _ := e.runOf(h)
	kind := e.Kinds[e.runs[0].GroupKind()].InUse()
	run.Meta.OwnerReferences = []metav1.OwnerReference{{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: parent.Metadata.Name, UID: parent.Metadata.UID}}
	if _, err = e.Create(ctx, run, kube.Write{Manager: object.Manager}); apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// Await returns what has gone wrong with the hook, or nothing.
func (e *Engine) Await(ctx context.Context, h Hook, limit time.Duration) ([]fault.Problem, error) {
	run, _ := e.runOf(h)
	failed := func(how string) []fault.Problem {
		return []fault.Problem{{
			Rule: HookRule, Object: run.Key().String(), Cause: fmt.Sprintf("the %s-hook %s %s", h.When, h.Template, how), Remedy: "see its log, and submit a new run",
		}}
	}
	for until := time.Now().Add(limit); ; {
		switch current, err := e.Get(ctx, run.Key()); {
		case err != nil:
			return nil, err
		case current == nil:
			return failed("has been deleted"), nil
		case current.Text("status", "phase") == "Succeeded" || current.Condition("Succeeded").True:
			return nil, nil
		case current.Text("status", "finishedAt")+current.Text("status", "completionTime") != "":
			return failed("has failed"), nil
		case time.Now().After(until):
			return failed(fmt.Sprintf("has not ended in %s (--wait)", limit)), nil
		}
		if err := kube.Sleep(ctx, time.Second); err != nil {
			return nil, err
		}
	}
}
