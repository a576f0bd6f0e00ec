// Package shipped checks the alert rules and the release workflow with their own ecosystems' tools.
package shipped

import (
	"os/exec"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func check(t *testing.T, program string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = "../.."
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", program, err, output)
	}
}

func TestAlerts_FireWhenTheyShould(t *testing.T) {
	promtool, err := lab.Promtool(t.Context())
	lab.Must(t, err)
	check(t, promtool, "test", "rules", "monitoring/alerts_test.yaml")
}

func TestReleaseWorkflow_IsValid(t *testing.T) {
	actionlint, err := lab.Program(t.Context(), "actionlint", "actionlint")
	lab.Must(t, err)
	check(t, actionlint, ".github/workflows/release.yaml")
}
