//go:build engines

package engines

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
)

// runSchedule starts what a schedule would, with texts in its JSON replaced in pairs, and expects an exit code and a message.
// The schedules' own timers are tested with the sweep.
func (f fixture) runSchedule(name string, code int, message string, edits ...string) {
	f.T.Helper()
	home := rig.Home(f.T)
	kind, path := "CronJob", []string{"spec", "jobTemplate", "spec"}
	if f.Engine == argo {
		kind, path = "CronWorkflow", []string{"spec", "workflowSpec"}
	}
	spec, _, err := unstructured.NestedMap(rig.Installed(f.T, kind, name).Object, path...)
	lab.Must(f.T, err)
	encoded, err := json.Marshal(spec)
	lab.Must(f.T, err)
	edited := strings.NewReplacer(edits...).Replace(string(encoded))
	if f.Engine == argo {
		argo.SubmitManifest(f.T, "{apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {generateName: nightly-}, spec: "+edited+"}").Expect(code == 0, message)
		return
	}
	job := fmt.Sprint(name, "-", code)
	home.Apply("lab", "{apiVersion: batch/v1, kind: Job, metadata: {name: "+job+"}, spec: "+edited+"}")
	lab.Eventually(f.T, func() error {
		var statuses []string
		for _, pod := range home.List("Pod", "job-name="+job) {
			status := lab.Text(&pod, "status")
			if strings.Contains(status, fmt.Sprint("exitCode:", code)) && (code == 0 || strings.Contains(status, message)) {
				return nil
			}
			statuses = append(statuses, status)
		}
		return fmt.Errorf("the Job %s has not ended with %d: %q", job, code, statuses)
	})
}

func TestWatchdog_FailsWhileAClusterIsPausedTooLong(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		f.Steps("pause")

		f.runSchedule("capi-pivot-watchdog", 5, "has kept its Clusters paused", `"30m"`, `"1ms"`)

		if f.Engine == argo {
			expectMetric(t, `argo_workflows_capi_pivot_last_run_failed{template="capi-pivot-status"} 1`)
		}
	})
}

func expectMetric(t *testing.T, line string) {
	t.Helper()
	lab.Eventually(t, func() error {
		response, err := http.Get(engines.ArgoMetrics)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		served, err := io.ReadAll(response.Body)
		if ours := regexp.MustCompile(`.*capi_pivot.*`).FindAllString(string(served), -1); err == nil && !slices.Contains(ours, line) {
			return fmt.Errorf("the metrics lack %s, and have %q", line, ours)
		}
		return err
	})
}
