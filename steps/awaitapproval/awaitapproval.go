// Package awaitapproval stands in for the approval that Tekton lacks. It changes nothing.
package awaitapproval

import (
	"context"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/side/engine"
)

// Annotation holds the answer. A yes is the plan's digest, because tkn copies annotations into a run that repeats another.
const Annotation = "capi-pivot/approved"

// leastTimeLeft is what the move gets at least before Tekton ends the run's tasks.
const leastTimeLeft = 10 * time.Minute

// Step is the command await-approval.
var Step = flow.Step{
	Name: "await-approval", Group: flow.Engines, Summary: "Wait until a PipelineRun is annotated with the digest of its plan",
	Examples: []string{"pivot await-approval --pipeline-run capi-pivot-x7k2p --approval 1h --plan run: --run-id 42"},
	Shows:    []config.Group{config.Reporting}, Flags: []string{"approval", "pipeline-run", "plan", "run-id"},
	Main: []string{"approval", "pipeline-run", "plan"}, Follows: "preflight",
	Opens: flow.OpensSource, DryRun: flow.NoDryRun, OnlyLooks: true,
	Command: flow.Bind(run),
}

func run(ctx context.Context, p flow.Parts) error {
	options, plan := p.Request.Options, p.Checker.Plan.Approved
	if plan == nil || options.PipelineRun == "" {
		return fault.Usage("await-approval needs --plan and --pipeline-run")
	}
	cluster, err := engine.Connect(options, p.Log, "pivot await-approval")
	if err != nil {
		return err
	}
	key := object.KeyOf(engine.PipelineRun, cluster.Namespace, options.PipelineRun)
	approve := fmt.Sprintf("kubectl annotate --overwrite -n %s pipelinerun %s %s=%s", key.Namespace, key.Name, Annotation, plan.Digest)
	p.Log.InfoContext(ctx, "waiting for an approval; the Clusters still run", "approve", approve)
	until, seen := time.Now().Add(options.Approval), ""
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		run, err := cluster.Get(ctx, key)
		if err != nil {
			return false, fault.RefuseDenial(err)
		} else if run == nil {
			return false, fault.Usage("--pipeline-run: there is no %s", key)
		}
		switch answer, end := run.Meta.Annotations[Annotation], endOfTasks(run); {
		case !end.IsZero() && time.Until(end) < leastTimeLeft:
			return false, refusal(key, "the run's own timeout leaves too little time for the move", "submit it again, with timeouts as in the sample run")
		case answer == plan.Digest:
			p.Out.Sayf("Plan %s is approved.", answer)
			return true, nil
		case strings.EqualFold(answer, "no"):
			return false, refusal(key, "it was not approved: the answer is no", "submit it again without that annotation, for a new plan")
		case time.Now().After(until):
			return false, refusal(key, "it was not approved in time", "submit it again, and annotate it as this step's log shows")
		case answer != seen:
			p.Log.WarnContext(ctx, "that is not this plan's digest", "answer", answer, "approve", approve)
			seen = answer
		}
		return false, nil
	})
}

func refusal(run object.Key, cause, remedy string) error {
	return fault.Refuse(fault.Problem{Rule: "approval", Object: run.String(), Cause: cause, Remedy: remedy})
}

// endOfTasks returns when Tekton will cancel the run's tasks, or the zero time if never.
func endOfTasks(found *object.Object) time.Time {
	var run struct {
		Spec struct {
			Timeouts struct{ Pipeline, Tasks, Finally metav1.Duration } `json:"timeouts"`
		} `json:"spec"`
	}
	if found.Into(&run) != nil {
		return time.Time{}
	}
	limits := run.Spec.Timeouts
	switch created := found.Meta.CreationTimestamp.Time; {
	case limits.Tasks.Duration > 0:
		return created.Add(limits.Tasks.Duration)
	case limits.Pipeline.Duration > 0:
		return created.Add(limits.Pipeline.Duration - limits.Finally.Duration)
	}
	return time.Time{}
}
