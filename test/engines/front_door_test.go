//go:build engines

package engines

import (
	"errors"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/check/approval"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
)

// form is the front door's form for the fixture's Cluster, without an approval, with changes.
func (f fixture) form(changes parameters) parameters {
	all := parameters{"namespace": f.Namespace, "cluster": "c0", "approval": "", "options": "--lease 10s"}
	maps.Copy(all, changes)
	return all
}

func (f fixture) frontDoor(changes parameters) engines.Run {
	return f.Submit(f.T, engines.FrontDoor, f.form(changes))
}

// holdCopies keeps the step copy busy until it is let go.
func (f fixture) holdCopies() (halfway <-chan struct{}, letGo func()) {
	reached := make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	var free atomic.Bool
	f.Target.Webhook("labmachines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
		if request.Operation != admissionv1.Create || *request.DryRun || free.Load() {
			return lab.Verdict{}
		}
		reach()
		return lab.Verdict{Down: true}
	})
	return reached, func() { free.Store(true) }
}

func (f fixture) expectNoPlanLeft(run engines.Run) {
	f.T.Helper()
	if name := approval.RunPlanName(string(run.Object().GetUID())); rig.Home(f.T).Get("Secret", name) != nil {
		f.T.Errorf("the run has left its plan, Secret %s", name)
	}
}

func TestFrontDoor_WaitsWhileTheClustersRunAndPausesThemInOnePod(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		const reason = "CHG-7 \"x\"; `id` $HOME 'z"
		run := f.frontDoor(parameters{
			"approval": "30m", "cluster": "", "reason": reason, "options": "-l 'capi-pivot in (scheduled, other)' --kubeconfig-secret capi-pivot-source",
		})
		run.AwaitApproval()
		f.Same("a side was written before the approval", lab.DiffUntouched(f.originals, f.Source.Snapshot())+lab.DiffUntouched(nil, f.Target.Snapshot()))
		if logs := run.Logs(); !strings.Contains(logs, "└─ Secret") {
			t.Errorf("no plan was shown:\n%s", logs)
		}

		f.Answer(t, run, true)

		run.Expect(true, "is done")
		f.ExpectMoved(f.originals)
		f.expectNoPlanLeft(run)
		expectPods(t, run, "move", 1)
		if logs := run.Logs(); !strings.Contains(logs, "No fault was found in 1 Cluster") || !strings.Contains(logs, reason) {
			t.Errorf("the audit or the reason is missing:\n%s", logs)
		}
	})
}

func TestFrontDoor_RunsOnlyTheApprovedPlan(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		run := f.frontDoor(parameters{"approval": "30m", "cluster": "", "options": "--all"})
		run.AwaitApproval()
		f.Source.Cluster(lab.ClusterSpec{Name: "late", Small: true})
		before := f.Source.Snapshot()

		f.Answer(t, run, true)

		run.Expect(false, "late: the move would take it, and the plan does not")
		f.Same("a side was written", lab.DiffUntouched(before, f.Source.Snapshot())+lab.DiffUntouched(nil, f.Target.Snapshot()))
		f.expectNoPlanLeft(run)
		if f.Engine == argo {
			expectPods(t, run, "move", 1)
		}
	})
}

func TestFrontDoor_WithoutAYesNothingIsPaused(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		expired, refused := f.frontDoor(parameters{"approval": "1s"}), f.frontDoor(parameters{"approval": "30m"})
		f.Answer(t, refused, false)

		expired.Expect(false, "it was not approved")
		refused.Expect(false, "it was not approved")
		f.Same("a side was written", lab.DiffUntouched(f.originals, f.Source.Snapshot())+lab.DiffUntouched(nil, f.Target.Snapshot()))
	})
}

func TestFrontDoor_ASecondRunFinishesACommittedMove(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, f fixture) {
		var mended atomic.Bool
		f.Source.Webhook("machines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
			if request.Operation == admissionv1.Delete && !*request.DryRun && !mended.Load() {
				return lab.Verdict{Denial: "not today"}
			}
			return lab.Verdict{}
		})
		f.frontDoor(nil).Expect(false, "not today")
		mended.Store(true)

		f.frontDoor(nil).Expect(true)

		f.ExpectMoved(f.originals)
	})
}

func TestRun_StoppedOrOutOfTimeIsRolledBack(t *testing.T) {
	for name, flow := range map[string]string{"front door": engines.FrontDoor, "move": "move"} {
		for _, ending := range []string{"stop", "deadline"} {
			t.Run(name+"/"+ending, func(t *testing.T) {
				onEachEngine(t, func(t *testing.T, f fixture) {
					form, deadline := f.form(nil), time.Hour
					if flow != engines.FrontDoor {
						form = f.whole(nil)
					}
					if ending == "deadline" {
						deadline = 45 * time.Second
					}
					halfway, _ := f.holdCopies()
					run := f.SubmitWithin(t, deadline, flow, form)
					if ending == "stop" {
						<-halfway
						f.Stop(t, run)
					}

					run.Expect(false)

					lab.Eventually(t, func() error {
						if !strings.Contains(run.Logs(), "is rolled back") {
							return errors.New("the run did not roll back:\n" + run.Logs() + run.Status())
						}
						return nil
					})
					f.ExpectAsFound(f.originals, nil)
					f.expectNoPlanLeft(run)
				})
			})
		}
	}
}
