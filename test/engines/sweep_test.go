//go:build engines

package engines

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestSweep_AFailedBatchAloneIsRolledBack(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		f.Source.Class("gitops", "standard", "")
		f.Source.Class("gitops", "spare", "")
		clusters := []string{"c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7"}
		for _, name := range clusters[1:] {
			f.Source.Cluster(lab.ClusterSpec{Name: name, Small: true, Class: "standard"})
		}
		f.Source.Addon("cni", clusters...)
		originals := f.Source.Snapshot()
		var mended atomic.Bool
		var copying sync.Map
		f.Target.Webhook("labmachines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
			if request.Operation != admissionv1.Create || *request.DryRun || mended.Load() || request.Name < "c2" {
				return lab.Verdict{}
			}
			// After the canary, no batch gets further until all three are copying at once.
			copying.Store(request.Name, true)
			for _, other := range []string{"c2-0", "c4-0", "c6-0"} {
				if _, has := copying.Load(other); !has {
					return lab.Verdict{Down: true}
				}
			}
			if request.Name == "c4-0" {
				return lab.Verdict{Denial: "out of quota"}
			}
			return lab.Verdict{}
		})
		sweep := f.whole(parameters{"batch": "2", "failure-budget": "1"})

		run := f.Submit(t, "sweep", sweep).Expect(false, "6 Clusters moved, 0 skipped, 2 failed, 0 remaining", "out of quota")

		f.Same("the failed batch is not as it was found", lab.DiffKept(originals.Without("c0", "c1", "c2", "c3", "c6", "c7"), f.Source.Snapshot()))
		f.Same("the other batches' copies differ", lab.DiffMoved(originals.Without("c4", "c5", "spare"), f.Target.Snapshot()))
		if logs := run.Logs(); strings.Count(logs, ": failed (2 Clusters)") != 1 {
			t.Errorf("the failed batch was not tried exactly once:\n%s", logs)
		}

		mended.Store(true)
		f.Submit(t, "sweep", sweep).Expect(true, "2 Clusters moved, 0 skipped, 0 failed, 0 remaining")

		f.ExpectMoved(originals)
	})
}

func TestSweep_KeepsToItsLimitOfPods(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		for i := 1; i <= 6; i++ {
			f.Source.Cluster(lab.ClusterSpec{Name: fmt.Sprint("c", i), Small: true})
		}
		originals := f.Source.Snapshot()
		var full atomic.Bool
		f.Target.Webhook("labmachines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
			moving := slices.DeleteFunc(f.Target.List("Cluster", ""), func(cluster lab.Object) bool { return f.Source.Get("Cluster", cluster.GetName()) == nil })
			if len(moving) > 4 {
				t.Errorf("%d Clusters are moving at once", len(moving))
			} else if len(moving) == 4 {
				full.Store(true)
			}
			return lab.Verdict{Down: !full.Load() && !*request.DryRun && request.Name != "c0-0"}
		})

		run := f.Submit(t, "sweep", f.whole(parameters{"batch": "1"})).Expect(true, "7 Clusters moved")

		f.ExpectMoved(originals)
		// Besides the first part and the last, Argo has a pod for each batch and Tekton one for each lane.
		expectPods(t, run, "move-part", map[string]int{"argo": 8, "tekton": 6}[f.Name()])
	})
}

func TestSweep_DryRunMovesNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		run := f.Submit(t, "sweep", f.whole(parameters{"dry-run": "true"})).Expect(true, "Nothing was changed.")

		f.Same("a side was written", lab.DiffUntouched(f.originals, f.Source.Snapshot())+lab.DiffUntouched(nil, f.Target.Snapshot()))
		if logs := run.Logs(); !strings.Contains(logs, "No rule refuses a batch.") || rig.Home(t).Get("ConfigMap", "wave-"+f.Namespace) != nil {
			t.Errorf("the plan was stored, or not checked:\n%s", logs)
		}
	})
}

func TestSweep_OnArgoWaitsForItsApproval(t *testing.T) {
	t.Parallel()
	f := newFixture(t, argo)

	f.Submit(t, "sweep", f.whole(parameters{"approval": "1s"})).Expect(false, "it was not approved in time")
	f.Same("the source was written", lab.DiffUntouched(f.originals, f.Source.Snapshot()))

	run := f.Submit(t, "sweep", f.whole(parameters{"approval": "10m"}))
	run.AwaitApproval()
	argo.Operate(t, "approve", run)
	run.Expect(true)
	f.ExpectMoved(f.originals)
}

func TestSchedule_FailsUntilItsSelectionHasMatched(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, f fixture) {
		f.Source.Patch("gitops", "Cluster", "c0", "{metadata: {labels: {capi-pivot: null}}}")
		f.Pivot("move", "--batch=5", "--selector=capi-pivot=scheduled", "--allow=empty").Expect(0) // As earlier schedules did.

		f.runSchedule("capi-pivot-scheduled", 5, "", "YOUR-NAMESPACE", f.Namespace, "generateName: capi-pivot-scheduled-", "generateName: nightly-")
	})
}

func TestSchedule_AnOverlayAddsOneUnderASavedPlan(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		plan, secret := filepath.Join(t.TempDir(), "plan.json"), "chg-"+f.Name()
		f.Pivot("move", "--all", "--batch=5", "--dry-run", "--save-plan", plan).Expect(0)
		lab.Must(t, errors.Join(rig.KeepKubeconfig(t.Context(), rig.Target, "east-"+f.Name()),
			rig.Kubectl(t.Context(), rig.Source, "create", "secret", "generic", "-n", "capi-pivot", secret, "--from-file", plan)))
		rig.InstallOverlay(t, f.folder()+"/examples/second-schedule", "chg-1042", secret, "capi-pivot-east", "east-"+f.Name(), "0 4 * * *", "0 4 1 1 *")
		f.Source.Cluster(lab.ClusterSpec{Name: "late", Small: true})

		f.Schedule(t, "capi-pivot-scheduled-east").Expect(false, "late: the move would take it, and the plan does not")

		originals := f.Source.Snapshot()
		f.Pivot("move", "--all", "--batch=5", "--dry-run", "--save-plan", plan).Expect(0)
		lab.Must(t, rig.Kubectl(t.Context(), rig.Source, "create", "secret", "generic", "-n", "capi-pivot", secret+"-again", "--from-file", plan))
		f.Submit(t, "sweep", parameters{"to-kubeconfig-secret": "east-" + f.Name(), "plan": "secret:" + secret + "-again"}).Expect(true, "2 Clusters moved")
		f.ExpectMoved(originals)
	})
}
