//go:build engines

package engines

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
)

func TestSchedule_SweepsTheLabelledClustersThatAreReady(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		f.Source.Cluster(lab.ClusterSpec{Name: "unlabelled", Small: true})
		f.Source.Cluster(lab.ClusterSpec{Name: "unready", Small: true, Labels: "capi-pivot: scheduled"})
		f.Source.Patch("manager", "Machine", "unready-0", "{status: {nodeRef: null}}", "status")
		others := f.Source.Snapshot().Only("unlabelled", "unready")

		f.Schedule(t, "capi-pivot-scheduled", "YOUR-NAMESPACE", f.Namespace).
			Expect(true, "1 Cluster moved, 1 skipped")

		f.Same("the copies differ", lab.DiffMoved(f.originals, f.Target.Snapshot()))
		f.Same("another Cluster was written", lab.DiffUntouched(others, f.Source.Snapshot()))
		if f.Engine == tekton {
			lab.Eventually(t, func() error {
				for _, job := range rig.Home(t).List("Job", "") {
					if strings.HasPrefix(job.GetName(), "capi-pivot-scheduled") && lab.Text(&job, "status", "succeeded") == "1" {
						return nil
					}
				}
				return errors.New("the Job has not ended with its run")
			})
		}
	})
}

func TestMove_AFleet(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		f.Source.Class("gitops", "standard", "")
		f.Source.Cluster(lab.ClusterSpec{Name: "c1", Machines: 3, Class: "standard"})
		f.Source.Addon("cni", "c0", "c1")
		originals := f.Source.Snapshot()

		// With both kubeconfigs from Secrets, the engine could be on any third cluster.
		run := f.move(parameters{"kubeconfig-secret": "capi-pivot-source"}).Expect(true, `\"phase\":\"done\"`, "Moved 2 Clusters")

		f.ExpectMoved(originals)
		expectPods(t, run, "", 8)
		for _, pod := range run.Pods("") {
			if step := pod.Spec.Containers[len(pod.Spec.Containers)-1]; step.Image != rig.Image || step.Resources.Requests.Memory().IsZero() {
				t.Errorf("%s runs %s with the requests %v", pod.Name, step.Image, step.Resources.Requests)
			}
		}
	})
}

func TestMove_SurvivesAKilledPod(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		halfway, letGo := f.holdCopies()
		run := f.move(nil)
		<-halfway
		victim := run.Pods("copy")[0]
		rig.Home(t).Delete("Pod", victim.Name)
		lab.Eventually(t, func() error {
			if len(run.Pods("copy")) < 2 {
				return fmt.Errorf("copy was not started again: %s", run.Status())
			}
			return nil
		})
		letGo()

		run.Expect(true)

		f.ExpectMoved(f.originals)
	})
}

func TestMove_RefusalShowsItsReason(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		f.Target.Create().Apply("stranger", "{kind: Secret, metadata: {name: c0-ca}, stringData: {value: theirs}}")
		target := f.Target.Snapshot()

		run := f.move(nil).Expect(false, "c0-ca: the target has another object of this name")

		f.ExpectAsFound(f.originals, target)
		if f.Engine == argo {
			expectPods(t, run, "preflight", 1)
		} else if logs := run.Logs(); !strings.Contains(logs, "after=2s") || !strings.Contains(logs, "after=4s") {
			t.Errorf("the retries did not back off:\n%s", logs)
		}
	})
}

func TestMove_FailedVerifyRollsBackAndMayBeRetried(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		f.tamperBeforeVerify()

		run := f.move(nil).Expect(false, "spec.size differs")

		f.ExpectAsFound(f.originals, nil)
		if f.Engine == argo {
			argo.Operate(t, "retry", run)
			run.Expect(false, "the step pause has not finished")
			f.ExpectAsFound(f.originals, nil)
		}
		f.move(nil).Expect(true)
		f.ExpectMoved(f.originals)
	})
}

func TestMove_FailureAfterTheCommitUndoesNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		var mended atomic.Bool
		f.Source.Webhook("machines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
			if request.Operation == admissionv1.Delete && !*request.DryRun && !mended.Load() {
				return lab.Verdict{Denial: "not today"}
			}
			return lab.Verdict{}
		})

		f.move(nil).Expect(false, "not today")

		if copies := f.Target.Snapshot(); !slices.Equal(copies.Names(), f.originals.Names()) || lab.Text(f.Source.Get("Cluster", "c0"), "spec", "paused") != "true" {
			t.Fatalf("something was undone; the target has %v", copies.Names())
		}
		mended.Store(true)
		f.move(nil).Expect(true)
		f.ExpectMoved(f.originals)
	})
}

func TestMove_SelectsNothingUnlessToldAll(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, f fixture) {
		f.move(parameters{"all": ""}).Expect(false, "nothing is selected")
		f.ExpectAsFound(f.originals, nil)
	})
}

func TestMove_NothingToMoveSucceedsQuietly(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, f fixture) {
		f.move(parameters{"all": "", "selector": "capi-pivot=never", "allow": "empty"}).Expect(true, "There is nothing to move.")
		f.Same("the source was written", lab.DiffUntouched(f.originals, f.Source.Snapshot()))
	})
}

func TestMove_DryRunMovesNothing(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, f fixture) {
		f.move(parameters{"dry-run": "true"}).Expect(true, "Nothing was changed.")
		f.Same("a side was written", lab.DiffUntouched(f.originals, f.Source.Snapshot())+lab.DiffUntouched(nil, f.Target.Snapshot()))
	})
}

func TestParameters_StayText(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		const hostile = "x\"; touch /y `id` $HOME 'z"
		run := f.move(parameters{"all": "", "cluster": hostile}).Expect(false, "the source has no Cluster of that name")
		if !strings.Contains(run.Logs(), "Cluster "+hostile+": ") {
			t.Errorf("the name did not arrive as it was written:\n%s", run.Logs())
		}
	})
}

func TestExample_OwnStepBetweenTwoOfOurs(t *testing.T) {
	onEachEngine(t, func(t *testing.T, f fixture) {
		dry := parameters{"namespace": f.Namespace, "cluster": "c0", "options": "--dry-run"}
		if f.Engine != tekton {
			dry["options"], dry["dry-run"] = "", "true"
		}
		f.Example(t, dry).Expect(true)
		f.ExpectAsFound(f.originals, nil)

		run := f.Example(t, parameters{"namespace": f.Namespace, "cluster": "c0"}).Expect(true)
		f.ExpectMoved(f.originals)
		expectPods(t, run, "version", 1)
	})
}

func TestBootstrap_MovesAClusterIntoItself(t *testing.T) {
	var starting sync.Mutex
	onEachEngine(t, func(t *testing.T, f fixture) {
		starting.Lock()
		fresh, err := rig.BareSide(t.Context(), "fresh-"+f.Name())
		starting.Unlock()
		lab.Must(t, err)
		f.Source.Patch("manager", "Cluster", "c0", "{status: {initialization: {controlPlaneInitialized: false, infrastructureProvisioned: false}}}", "status")
		run := f.Submit(t, "bootstrap", f.whole(parameters{
			"to-kubeconfig-secret": "", "to-cluster": "c0", "install-image": engines.InstallerImage, "install-command": []any{"/install", "/providers.json"},
		}))
		lab.Eventually(t, func() error {
			if !strings.Contains(run.Logs(), "waiting: its infrastructure is not provisioned") {
				return fmt.Errorf("the run is not waiting for the Cluster:\n%s\n%s", run.Logs(), run.Status())
			}
			return nil
		})
		kubeconfig := lab.KubeconfigFor(fresh.Config.Host, fresh.Config.CAData, fresh.Config.BearerToken)
		f.Source.Apply("manager", fmt.Sprintf("{kind: Secret, metadata: {name: c0-kubeconfig}, stringData: {value: %q}}", kubeconfig), f.Source.Get("Cluster", "c0"))
		f.Source.Patch("manager", "Cluster", "c0", "{status: {initialization: {controlPlaneInitialized: true, infrastructureProvisioned: true}}}", "status")
		originals := f.Source.Snapshot()

		run.Expect(true, "Moved 1 Cluster (7 objects)", "The source ")

		f.Target.Side = fresh
		f.ExpectMoved(originals)
		if rig.Home(t).Get("Secret", "target-"+f.Namespace) != nil {
			t.Error("the kept credential outlived the move")
		}
	})
}
