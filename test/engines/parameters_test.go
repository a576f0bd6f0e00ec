//go:build engines

package engines

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
)

// earlier are the parameters that the templates had before their short form.
var earlier = strings.Fields(`all all-namespaces selector kubeconfig-secret kubeconfig-context to-kubeconfig-context to-in-cluster to-cluster to-namespace
keep-status include-kind abandon-kind include exclude class-map conversion-yaml profile-yaml drop-manager ignore-field strict suspend-gitops allow name
record-namespace lease wait settle concurrency dry-run output hide-api-warnings v source-lost target-lost close no-rollback batch max-clusters skip-unready
not-after failure-budget parallel backup recipient fail-if-paused-over no-pause store keep max-age part approved`)

// Argo hands parameters on as text, and this checks that none is lost on the way. On Tekton a step reads them all from its run.
// The tests of the command line show what becomes of each.
func TestParameters_EachReachesTheStep(t *testing.T) {
	t.Parallel()
	all := parameters{}
	var arguments []string
	for _, name := range earlier {
		all[name], arguments = "of "+name, append(arguments, fmt.Sprintf("{name: %s, value: of %[1]s}", name))
	}
	wired := argo.SubmitManifest(t, `{apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {generateName: wired-}, spec: {entrypoint: it, templates: [{name: it,
  steps: [[{name: pause, templateRef: {name: capi-pivot-steps, template: pause}, arguments: {parameters: [`+strings.Join(arguments, ", ")+`]}}]]}]}}`)
	runs := []engines.Run{wired}
	for _, flow := range []string{engines.FrontDoor, "move", "sweep", "rollback"} {
		runs = append(runs, argo.Submit(t, flow, all))
	}
	for _, run := range runs {
		containers := run.Expect(false, "the parameter all is").Pods("")[0].Spec.Containers
		given, err := json.Marshal(containers[len(containers)-1].Env)
		lab.Must(t, err)
		if lost := slices.DeleteFunc(slices.Clone(earlier), func(name string) bool { return strings.Contains(string(given), "of "+name+`\`) }); len(lost) > 0 {
			t.Errorf("%s drops %v", run.Name, lost)
		}
	}
}

func TestParameters_AreHonouredOrRefusedByName(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		refusals := map[string]engines.Run{
			"cannot have --dry-run":           f.frontDoor(parameters{"dry-run": "true"}),
			"cannot have --rebase":            f.move(parameters{"rebase": "true"}),
			"to-namspace is no option":        f.Submit(t, "sweep", f.whole(parameters{"to-namspace": "other"})),
			"cannot have --to-namespace":      f.alone("status", parameters{"to-namespace": "other"}),
			"cannot have --fail-if-paused-ov": f.alone("run", parameters{"command": "providers", "fail-if-paused-over": "1s"}),
		}
		for want, run := range refusals {
			run.Expect(false, want)
		}
		f.Same("a side was written", lab.DiffUntouched(f.originals, f.Source.Snapshot())+lab.DiffUntouched(nil, f.Target.Snapshot()))

		f.frontDoor(parameters{"to-namespace": f.Namespace + "-new", "allow": "other-namespace"}).Expect(true)

		if f.Target.In(f.Namespace+"-new").Get("Cluster", "c0") == nil || f.Target.Get("Cluster", "c0") != nil {
			t.Error("the Cluster is not in the namespace that was asked for")
		}
	})
}

// alone starts the template that runs one command.
func (f fixture) alone(name string, all parameters) engines.Run {
	if f.Engine == tekton {
		return tekton.SubmitTask(f.T, name, all)
	}
	return f.Submit(f.T, name, all)
}

func TestRun_TakesAnyCommand(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, f fixture) {
		f.Steps("pause")
		f.alone("rollback", f.whole(parameters{"before-hook": "notice"})).Expect(false, "cannot have --before-hook")
		f.alone("run", parameters{"command": "rollback", "to-kubeconfig-secret": "capi-pivot-target", "options": "--name " + f.Namespace}).Expect(true, "rolled-back")
		f.ExpectAsFound(f.originals, nil)
	})
}
