// Package check validates the published Argo files with Argo's own code, and pins the Argo that the lab builds.
package check

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	wfv1 "github.com/argoproj/argo-workflows/v3/pkg/apis/workflow/v1alpha1"
	"github.com/argoproj/argo-workflows/v3/workflow/common"
	"github.com/argoproj/argo-workflows/v3/workflow/validate"
)

type templates map[string]*wfv1.WorkflowTemplate

func (t templates) Get(name string) (*wfv1.WorkflowTemplate, error) {
	if found := t[name]; found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("no WorkflowTemplate %s is published", name)
}

func parse(t *testing.T, pattern string) []common.ParseResult {
	t.Helper()
	files, _ := filepath.Glob(pattern)
	if len(files) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	var all []common.ParseResult
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		parsed := common.ParseObjects(content, true)
		// The parser drops what is not YAML without an error.
		if documents := bytes.Count(content, []byte("\n---\n")) + 1; len(parsed) != documents {
			t.Fatalf("%s: Argo read %d of %d documents", file, len(parsed), documents)
		}
		all = append(all, parsed...)
	}
	return all
}

func TestPublishedFilesAreValid(t *testing.T) {
	var objects []common.ParseResult
	published := templates{}
	for _, pattern := range []string{"../capi-pivot*/*/manifests.yaml", "../schedule/schedule.yaml", "../schedule-*.yaml", "../examples/*.yaml"} {
		objects = append(objects, parse(t, pattern)...)
	}
	for _, result := range objects {
		if template, ok := result.Object.(*wfv1.WorkflowTemplate); ok {
			published[template.Name] = template
		}
	}
	for _, result := range objects {
		err := result.Err
		switch o := result.Object.(type) {
		case *wfv1.WorkflowTemplate:
			err = errors.Join(err, validate.ValidateWorkflowTemplate(published, nil, o, nil, validate.ValidateOpts{}))
		case *wfv1.CronWorkflow:
			err = errors.Join(err, validate.ValidateCronWorkflow(t.Context(), published, nil, o, nil))
			if !o.Spec.Suspend || o.Spec.Timezone == "" || o.Spec.ConcurrencyPolicy != wfv1.ForbidConcurrent || o.Spec.StartingDeadlineSeconds == nil {
				t.Error("the schedule must ship suspended, with a time zone, no overlap and no late start")
			}
		case *wfv1.Workflow:
			err = errors.Join(err, validate.ValidateWorkflow(published, nil, o, nil, validate.ValidateOpts{Submit: true}))
		default:
			t.Fatalf("unexpected %T: %v", o, err)
		}
		if err != nil {
			t.Errorf("%s: %v", result.Object.GetName(), err)
		}
	}
}
