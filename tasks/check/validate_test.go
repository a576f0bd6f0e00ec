// Package check validates the published Tekton files with Tekton's own code, and pins the Tekton that the lab builds.
package check

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/tektoncd/pipeline/pkg/apis/pipeline/v1"
	"github.com/tektoncd/pipeline/pkg/apis/pipeline/v1beta1"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"knative.dev/pkg/apis"
	"sigs.k8s.io/yaml"
)

type resource interface {
	metav1.Object
	SetDefaults(context.Context)
	Validate(context.Context) *apis.FieldError
}

func validate(t *testing.T, content []byte, into resource) {
	t.Helper()
	if err := yaml.UnmarshalStrict(content, into); err != nil {
		t.Fatal(err)
	}
	if into.GetName() == "" {
		into.SetName(into.GetGenerateName() + "x")
	}
	into.SetDefaults(t.Context())
	if err := into.Validate(t.Context()); err != nil {
		t.Error(err)
	}
}

func read(t *testing.T, file string) []byte {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestPublishedFilesAreValid(t *testing.T) {
	for pattern, blank := range map[string]func() resource{
		"../stepaction/*/*/*.yaml":       func() resource { return &v1beta1.StepAction{} },
		"../task/*/*/*.yaml":             func() resource { return &v1.Task{} },
		"../pipeline/*/*/*.yaml":         func() resource { return &v1.Pipeline{} },
		"../pipeline/*/*/samples/*.yaml": func() resource { return &v1.PipelineRun{} },
		"../task/*/*/samples/*.yaml":     func() resource { return &v1.TaskRun{} },
		"../examples/hook.yaml":          func() resource { return &v1.Task{} },
		"../examples/own-step.yaml":      func() resource { return &v1.PipelineRun{} },
	} {
		files, _ := filepath.Glob(pattern)
		if len(files) == 0 {
			t.Errorf("no file matches %s", pattern)
		}
		for _, file := range files {
			t.Run(strings.TrimPrefix(file, "../"), func(t *testing.T) {
				o := blank()
				validate(t, read(t, file), o)
				// Artifact Hub finds an entry only at NAME/VERSION/NAME.yaml.
				place := filepath.Join(o.GetName(), o.GetLabels()["app.kubernetes.io/version"], o.GetName()+".yaml")
				if isRun := o.GetGenerateName() != ""; !isRun && !strings.Contains(file, "examples") && !strings.HasSuffix(file, place) {
					t.Errorf("it belongs at %s", place)
				}
			})
		}
	}
}

func TestSchedulesAreValid(t *testing.T) {
	for _, file := range []string{"../schedule/schedule.yaml", "../schedule-backup.yaml"} {
		t.Run(file, func(t *testing.T) { validateSchedule(t, file) })
	}
}

func validateSchedule(t *testing.T, file string) {
	t.Helper()
	var job batchv1.CronJob
	if err := yaml.UnmarshalStrict(read(t, file), &job); err != nil {
		t.Fatal(err)
	}
	spec := job.Spec
	if !*spec.Suspend || spec.TimeZone == nil || spec.ConcurrencyPolicy != batchv1.ForbidConcurrent || spec.StartingDeadlineSeconds == nil {
		t.Error("the schedule must ship suspended, with a time zone, no overlap and no late start")
	}
	env := spec.JobTemplate.Spec.Template.Spec.Containers[0].Env
	validate(t, []byte(env[len(env)-1].Value), &v1.PipelineRun{})
}
