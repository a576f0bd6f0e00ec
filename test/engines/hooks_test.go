//go:build engines

package engines

import (
	"strings"
	"sync"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
)

func (f fixture) folder() string {
	return map[string]string{"argo": "workflows", "tekton": "tasks"}[f.Name()]
}

var installing sync.Mutex

// installHooks installs the example as notice, and once more as failing, with a command that pivot does not have.
func (f fixture) installHooks() {
	installing.Lock()
	defer installing.Unlock()
	example := f.folder() + "/examples/hook.yaml"
	rig.Install(f.T, f.folder()+"/hooks.yaml")
	rig.Install(f.T, example)
	rig.Install(f.T, example, "name: notice, namespace", "name: failing, namespace", "[/pivot, version]", "[/pivot, nonsense]")
}

// hooksOf returns the moment and the Clusters of each hook that a run has started, in order.
func (f fixture) hooksOf(run engines.Run) string {
	var hooks []string
	for _, pod := range run.Pods("") {
		env := map[string]string{}
		for _, variable := range pod.Spec.Containers[len(pod.Spec.Containers)-1].Env {
			env[variable.Name] = variable.Value
		}
		if env["WHEN"] != "" {
			hooks = append(hooks, env["WHEN"]+" "+strings.ReplaceAll(env["CLUSTERS"], f.Namespace+"/", ""))
		}
	}
	return strings.Join(hooks, "; ")
}

func (f fixture) expectHooks(run engines.Run, want string) {
	f.T.Helper()
	if got := f.hooksOf(run); got != want {
		f.T.Errorf("the hooks ran as %q, want %q", got, want)
	}
}

func TestHooks_SurroundThePauseOfTheFrontDoor(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		f.installHooks()
		f.frontDoor(parameters{"options": "--after-hook absent"}).Expect(false, "--after-hook: there is no")
		f.expectHooks(f.frontDoor(parameters{"options": "--before-hook failing"}).Expect(false, "the before-hook failing has failed"), "before c0")
		f.Same("the source was written", lab.DiffUntouched(f.originals, f.Source.Snapshot()))

		run := f.frontDoor(parameters{"approval": "30m", "options": "--before-hook notice --after-hook notice"})
		run.AwaitApproval()
		f.expectHooks(run, "")
		f.Answer(t, run, true)

		f.expectHooks(run.Expect(true), "before c0; after c0")
		f.ExpectMoved(f.originals)
		expectPods(t, run, "audit", 1)
	})
}

func TestHooks_RunForEachBatchAndAFailureStopsTheSweep(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		f.installHooks()
		f.Source.Cluster(lab.ClusterSpec{Name: "c1", Small: true})
		f.Source.Cluster(lab.ClusterSpec{Name: "c2", Small: true})
		originals := f.Source.Snapshot()
		sweep := func(hooks string) engines.Run {
			return f.Submit(t, "sweep", f.whole(parameters{"parallel": "1", "options": "--batch 1 --failure-budget 5 " + hooks}))
		}

		f.expectHooks(sweep("--after-hook failing").Expect(false, "1 Cluster moved", "because a hook failed"), "after c0")
		f.expectHooks(sweep("--after-hook failing").Expect(false, "because a hook failed"), "after c0")
		f.Same("another Cluster was written", lab.DiffUntouched(originals.Without("c0"), f.Source.Snapshot()))

		f.expectHooks(sweep("--before-hook notice --after-hook notice").Expect(true), "after c0; before c1; after c1; before c2; after c2")
		f.ExpectMoved(originals)
	})
}
