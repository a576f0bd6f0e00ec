package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// waveCase makes small Clusters that share a class and an add-on, and a class that none of them uses.
func waveCase(t *testing.T, clusters ...string) (*lab.Case, lab.Snapshot) {
	t.Helper()
	c := parallelCase(t)
	c.Source.Class("gitops", "standard", "")
	c.Source.Class("gitops", "spare", "")
	for _, name := range clusters {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true, Class: "standard", Labels: "wave: one"})
	}
	c.Source.Addon("cni", clusters...)
	return c, c.Source.Snapshot()
}

// outcome runs a wave, and summarizes its report without the namespace.
func outcome(c *lab.Case, code int, args ...string) string {
	c.T.Helper()
	wave := reportOf(c.T, c.Pivot(append(args, "-o", "json")...).Expect(code)).Wave
	var skipped []string
	for _, one := range wave.Skipped {
		skipped = append(skipped, one.Cluster)
	}
	return strings.ReplaceAll(fmt.Sprint("moved ", wave.Moved, " skipped ", skipped, " failed ", wave.Failed, " remaining ", wave.Remaining), c.Namespace+"/", "")
}

func batches(c *lab.Case, args ...string) string {
	c.T.Helper()
	var all [][]string
	for _, batch := range reportOf(c.T, c.Pivot(append([]string{"plan", "-o", "json"}, args...)...).Expect(0)).Wave.Batches {
		all = append(all, batch.Clusters)
	}
	return strings.ReplaceAll(fmt.Sprint(all), c.Namespace+"/", "")
}

// failCopyOf makes the target turn away one Cluster's Machine, though not its dry run, until mended.
func failCopyOf(c *lab.Case, cluster string) (mend func()) {
	var mended atomic.Bool
	c.Target.Webhook("labmachines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
		if request.Operation == admissionv1.Create && request.Name == cluster+"-0" && !*request.DryRun && !mended.Load() {
			return lab.Verdict{Denial: "out of quota"}
		}
		return lab.Verdict{}
	})
	return func() { mended.Store(true) }
}

func unready(c *lab.Case, cluster string) {
	c.Source.Patch("manager", "Machine", cluster+"-0", "{status: {nodeRef: null}}", "status")
}

func TestWave_PausesOnlyTheBatchThatMoves(t *testing.T) {
	for parallel, most := range map[string]int{"1": 2, "2": 4} {
		t.Run("parallel "+parallel, func(t *testing.T) {
			c, originals := waveCase(t, "aa", "bb", "cc", "dd", "ee", "ff", "gg")
			var mutex sync.Mutex
			var seen [][]string
			c.Proxy().Hook(func(call *lab.Call) {
				if !call.Is("source", http.MethodDelete, "machines") {
					return
				}
				var paused []string
				for _, cluster := range c.Source.List("Cluster", "") {
					if isPaused(&cluster) {
						paused = append(paused, cluster.GetName())
					}
				}
				mutex.Lock()
				defer mutex.Unlock()
				seen = append(seen, paused)
			})

			c.Pivot("move", "--batch", "2", "--parallel", parallel).Expect(0, "7 Clusters moved, 0 skipped, 0 failed, 0 remaining", "The longest pause was")

			c.ExpectMoved(originals)
			expectEqual(t, "the Machines deleted", len(seen), 7)
			for _, paused := range seen {
				if len(paused) > most || (slices.Contains(paused, "aa") && len(paused) > 2) {
					t.Errorf("%v were paused together", paused)
				}
			}
			expectEqual(t, "a second run", outcome(c, 0, "move", "--batch", "2"), "moved [] skipped [] failed [] remaining []")
		})
	}
}

func TestWave_AFailedBatchAloneIsRolledBack(t *testing.T) {
	c, originals := waveCase(t, "aa", "bb", "cc", "dd")
	c.Proxy()
	mend := failCopyOf(c, "bb")

	got := outcome(c, 5, "move", "--batch", "1", "--parallel", "3", "--failure-budget", "1")

	expectEqual(t, "the first run", got, "moved [aa cc dd] skipped [] failed [bb] remaining []")
	c.Same("the source is not as it was found", lab.DiffKept(originals.Without("aa", "cc", "dd"), c.Source.Snapshot()))
	c.Same("the copies differ", lab.DiffMoved(originals.Without("bb", "spare"), c.Target.Snapshot()))
	mend()
	expectEqual(t, "the second run", outcome(c, 0, "move", "--batch", "1"), "moved [bb] skipped [] failed [] remaining []")
	c.ExpectMoved(originals)
}

func TestWave_TheBudgetStopsNewBatches(t *testing.T) {
	c, _ := waveCase(t, "aa", "bb", "cc", "dd", "ee")
	failCopyOf(c, "cc")

	c.Pivot("move", "--batch", "2").Expect(5, "2 Clusters moved, 0 skipped, 2 failed, 1 remaining", "--failure-budget", "out of quota", "is rolled back")

	// What failed goes last and alone, so the Cluster at fault cannot hold back the others for ever.
	expectEqual(t, "the second run", outcome(c, 5, "move", "--batch", "2"), "moved [ee] skipped [] failed [cc] remaining [dd]")
	expectEqual(t, "the third run", outcome(c, 5, "move", "--batch", "2"), "moved [dd] skipped [] failed [cc] remaining []")
}

func TestWave_AFailedCanaryStopsAllWhateverTheBudget(t *testing.T) {
	c, originals := waveCase(t, "aa", "bb", "cc")
	failCopyOf(c, "aa")

	c.Pivot("move", "--batch", "1", "--parallel", "3", "--failure-budget", "9").Expect(5, "the canary, failed", "1 failed, 2 remaining")

	c.ExpectAsFound(originals, nil)
	c.Same("another Cluster was written", lab.DiffUntouched(originals.Only("bb", "cc"), c.Source.Snapshot().Only("bb", "cc")))
}

func TestWave_LimitsLeaveTheRestForTheNextRun(t *testing.T) {
	c, originals := waveCase(t, "aa", "bb", "cc")
	wave := []string{"move", "--cluster", "aa,bb,cc", "--batch", "1"}

	c.Pivot(append(wave, "--not-after", "2020-01-01T00:00:00Z")...).Expect(0, "3 remaining", "past 2020-01-01T00:00:00Z")
	c.Same("the source was written", lab.DiffUntouched(originals, c.Source.Snapshot()))
	expectEqual(t, "the limited run", outcome(c, 0, append(wave, "--max-clusters", "2")...), "moved [aa bb] skipped [] failed [] remaining [cc]")
	expectEqual(t, "the next run", outcome(c, 0, append(wave, "--not-after", "1h")...), "moved [cc] skipped [] failed [] remaining []")

	c.Same("the copies differ", lab.DiffMoved(originals.Without("spare"), c.Target.Snapshot()))
	c.Same("the source keeps more or less than the unused class", lab.DiffKept(originals.Only("spare"), c.Source.Snapshot()))
}

func TestWave_LooksAgainWhenABatchsTurnComes(t *testing.T) {
	c, _ := waveCase(t, "aa", "bb", "cc", "dd", "ee", "ff", "gg")
	unready(c, "bb")
	runSteps(c, "gg", "pause")
	before(c.Proxy(), reaches("committed"), func() {
		unready(c, "dd")
		c.Source.Patch("gitops", "Cluster", "ff", "{metadata: {labels: {wave: null}}}")
	})

	c.Pivot("move", "-l", "wave=one", "--batch", "2", "--skip-unready").Expect(0, "3 Clusters moved, 4 skipped",
		"/bb-0: it has no Node yet", "/dd-0: it has no Node yet", "/ff: it no longer matches --selector", ".gg holds it")

	expectEqual(t, "the target's Clusters", fmt.Sprint(c.Target.Snapshot().Only("Cluster/").Without("Lab").Names()), "[Cluster/aa Cluster/cc Cluster/ee]")
}

func TestWave_KilledIsResumedByTheSameCommand(t *testing.T) {
	for name, at := range map[string]func() matcher{
		"before the record": func() matcher { return nth(2, write("source", http.MethodPost, "leases")) },
		"while copying":     func() matcher { return nth(2, write("target", http.MethodPost, "machines")) },
		"after the commit":  func() matcher { return nth(2, write("source", http.MethodDelete, "machines")) },
		"when released":     func() matcher { return nth(2, reaches("released")) },
		"when done":         func() matcher { return nth(2, reaches("done")) },
	} {
		t.Run(name, func(t *testing.T) {
			c, originals := waveCase(t, "aa", "bb", "cc")
			expectEqual(t, "killed", killAt(c, c.Proxy(), at(), true, "move", "--batch", "1"), true)

			// An open batch is finished even by a run that may start none.
			c.Pivot("move", "--batch", "1", "--not-after", "0s").Expect(0)
			for _, cluster := range slices.Concat(c.Source.List("Cluster", ""), c.Target.List("Cluster", "")) {
				expectEqual(t, "the pause of "+cluster.GetName(), isPaused(&cluster), false)
			}
			c.Pivot("move", "--batch", "1").Expect(0)

			c.ExpectMoved(originals)
		})
	}
}

func TestWave_KilledWhileRollingBackFinishesThatFirst(t *testing.T) {
	c, originals := waveCase(t, "aa", "bb")
	mend := failCopyOf(c, "aa")
	expectEqual(t, "killed", killAt(c, c.Proxy(), reaches("rolling-back"), true, "move", "--batch", "1"), true)
	mend()

	c.Pivot("move", "--batch", "1", "--skip-unready", "--not-after", "0s").Expect(0, "left open by an earlier run", "0 skipped, 0 failed, 2 remaining")
	c.ExpectAsFound(originals, nil)
	c.Pivot("move", "--batch", "1").Expect(0, "2 Clusters moved")

	c.ExpectMoved(originals)
}

func TestWave_RollbackUndoesItsOpenBatches(t *testing.T) {
	c, originals := waveCase(t, "aa", "bb")
	killAt(c, c.Proxy(), nth(2, reaches("verified")), true, "move", "--batch", "1")

	for _, single := range []string{"move", "unpause"} {
		c.Pivot(single, "--allow", "empty").Expect(3, "a wave of this selection has left it verified")
	}
	c.Source.In("capi-pivot").Delete("ConfigMap", "wave-"+c.Namespace)
	c.Pivot("rollback", "--run-id", "another").Expect(0, "Rolled back 0 open batches")
	c.Pivot("rollback").Expect(0, "Rolled back 1 open batch")

	c.Same("the source is not as it was found", lab.DiffKept(originals.Without("aa"), c.Source.Snapshot()))
	c.Same("the first batch's copies differ", lab.DiffMoved(originals.Without("bb", "spare"), c.Target.Snapshot()))
}

func TestWave_InPartsAsOnAnEngine(t *testing.T) {
	c, originals := waveCase(t, "aa", "bb", "cc", "dd")
	c.Env = []string{"PIVOT_RUN_ID=one"}
	proxy := c.Proxy()
	c.Pivot("move-part", "--part", "first").Expect(3, "this run has no stored plan")
	c.Pivot("plan", "--batch", "1", "--failure-budget", "1", "--save").Expect(0)

	c.Pivot("move-part", "--part", "2").Expect(0, "the canary, has not finished")
	c.Pivot("move-part", "--part", "first").Expect(0, "1 Cluster moved")
	c.Pivot("move-part", "--part", "2/2").Expect(0, "3 Clusters moved")
	killAt(c, proxy, reaches("verified"), true, "move-part", "--part", "3")
	c.Pivot("move-part", "--part", "last").Expect(0, "1 remaining")
	c.Pivot("end-wave").Expect(5, "3 Clusters moved, 0 skipped, 1 failed", "its pod did not finish")

	c.Same("the source is not as it was found", lab.DiffKept(originals.Without("aa", "bb", "dd"), c.Source.Snapshot()))
	c.Pivot("move-part", "--part", "3", "--pod-name", "run-pod-retry1").Expect(5, "its pod did not finish")
	c.Pivot("move-part", "--part", "3").Expect(0)
	c.Pivot("move-part", "--part", "last").Expect(0)
	c.Pivot("end-wave").Expect(0, "4 Clusters moved")
	c.ExpectMoved(originals)
}

func TestWave_IntoOneOfItsClustersMovesThatLast(t *testing.T) {
	c, _ := waveCase(t, "aa", "bb", "cc")
	kubeconfig := lab.KubeconfigFor(rig.Target.Config.Host, rig.Target.Config.CAData, rig.Target.Config.BearerToken)
	c.Source.Apply("manager", fmt.Sprintf("{kind: Secret, metadata: {name: aa-kubeconfig}, stringData: {value: %q}}", kubeconfig))
	originals := c.Source.Snapshot()
	c.ToKubeconfig = ""

	expectEqual(t, "the run", outcome(c, 0, "move", "--to-cluster", "aa", "--batch", "1"), "moved [bb cc aa] skipped [] failed [] remaining []")

	c.ExpectMoved(originals)
}

func TestPlan_KeepsTogetherWhatCannotBeSplit(t *testing.T) {
	c, _ := waveCase(t, "aa", "bb", "cc", "dd", "ee", "ff", "gg")
	pool := c.Source.Apply("admin", "{kind: InClusterIPPool, metadata: {name: pool}, spec: {addresses: [127.9.0.0/24]}}")
	address(c.Source, pool, "aa")
	address(c.Source, pool, "gg")
	c.Source.Apply("fleet", "{kind: Cluster, metadata: {name: dd}}", c.Source.Get("Cluster", "bb"))
	c.Source.Patch("gitops", "LabMachine", "cc-0", "{spec: {peerRef: {kind: LabCluster, name: ee}}}")
	originals := c.Source.Snapshot()
	c.Proxy().Hook(func(call *lab.Call) {
		if call.IsWrite() || (call.Resource == "secrets" && call.Name != "") {
			t.Errorf("plan sent %s %s", call.Method, call.URL.Path)
		}
	})

	expectEqual(t, "the batches", batches(c, "--batch", "1"), "[[aa gg] [bb dd] [cc ee] [ff] []]")
	expectEqual(t, "the batches", batches(c, "--batch", "3", "--allow", "split-pool"), "[[aa bb dd] [cc ee ff] [gg] []]")
	expectEqual(t, "the batches", batches(c, "--max-clusters", "3"), "[[aa gg ff] []]")
	c.Pivot("plan", "--batch", "1").Expect(0, "larger than --batch: they draw addresses from InClusterIPPool")

	c.Pivot(direct("move", "--batch", "1", "--parallel", "2")...).Expect(0)
	c.ExpectMoved(originals)
}

func TestWave_RefusesWhatMatchesNothing(t *testing.T) {
	c, originals := waveCase(t, "aa", "bb")

	c.Pivot("move", "--batch", "1", "--cluster", "aa,typo").Expect(3, "the source has no Cluster of that name")
	c.Pivot("move", "--batch", "1", "-l", "wave=typo").Expect(3, "nothing in it is selected")
	c.Pivot("move", "--batch", "1", "--class-map", "typo=other").Expect(3, "no selected Cluster has this class")
	c.Pivot("move", "--batch", "1", "--require-selection").Expect(4, "nothing is selected")
	c.Pivot("move", "--batch", "1", "--from-file", "before.tar.gz", "--kubeconfig=").Expect(4, "not in batches")
	c.Pivot("move", "--batch", "0").Expect(4, "at least 1")
	c.Pivot("move", "--not-after", "dawn").Expect(4, "such as 05:00")
	c.Pivot("move-part", "--part", "2/0").Expect(4, "such as 2/4")
	c.Target.Create().Apply("stranger", "{kind: Secret, metadata: {name: bb-ca}, stringData: {value: theirs}}")
	c.Pivot("move", "--batch", "1", "--dry-run").Expect(3, "the canary", "bb-ca: the target has another object of this name")
	c.Same("the source was written", lab.DiffUntouched(originals, c.Source.Snapshot()))
}

func TestWave_ANameNeverWidensTheSelection(t *testing.T) {
	c, originals := waveCase(t, "aa", "bb")
	for i, narrowing := range [][]string{{"--cluster", "aa"}, {"--exclude", "Cluster/bb"}} {
		name := fmt.Sprint(c.Namespace, "-", i)
		planned := reportOf(t, c.Pivot(append([]string{"move", "--not-after", "0s", "--name", name, "-o", "json"}, narrowing...)...).Expect(0))
		c.Pivot("move", "--name", name, "--batch", "1").Expect(4, "is a wave, whose name does not say what to move")
		c.Pivot("move", "--name", planned.Wave.Batches[0].Move).Expect(4, "has not begun")
	}
	c.Same("the source was written", lab.DiffUntouched(originals, c.Source.Snapshot()))

	// The name of a move that was undone stands for its options, in a wave too.
	c.Pivot("pause", "--name", c.Namespace, "--exclude", "Cluster/bb", "--to-namespace", c.Namespace+"-new", otherNamespace).Expect(0)
	c.Steps("rollback")
	c.Pivot("move", "--name", c.Namespace, "--batch", "1", otherNamespace).Expect(0, "1 Cluster moved")

	expectEqual(t, "the Clusters that moved", len(c.Target.In(c.Namespace+"-new").List("Cluster", "")), 1)
	c.Same("the excluded Cluster was written", lab.DiffUntouched(originals.Only("bb"), c.Source.Snapshot().Only("bb")))
}

func TestWave_ARetryKeepsItsRunsLimitsAndSkips(t *testing.T) {
	c, _ := waveCase(t, "aa", "bb", "cc", "dd", "ee")
	wave := []string{"move", "--batch", "2", "--max-clusters", "4", "--skip-unready", "--run-id", "one"}
	firstCommit, secondPass := nth(1, reaches("committed")), nth(2, reaches("verified"))
	killAt(c, c.Proxy(), func(call *lab.Call) bool {
		if firstCommit(call) {
			unready(c, "dd")
		}
		return secondPass(call)
	}, true, wave...)

	expectEqual(t, "the retry", outcome(c, 0, wave...), "moved [aa bb cc] skipped [dd] failed [] remaining [ee]")
}

func TestWave_ARetryFinishesAnOpenBatchPastTheBudget(t *testing.T) {
	c, _ := waveCase(t, "aa", "bb", "cc")
	c.Env = []string{"PIVOT_RUN_ID=one"}
	failCopyOf(c, "cc")
	var mended atomic.Bool
	c.Source.Webhook("machines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
		if request.Operation == admissionv1.Delete && request.Name == "bb-0" && !*request.DryRun && !mended.Load() {
			return lab.Verdict{Denial: "not today"}
		}
		return lab.Verdict{}
	})
	c.Pivot("plan", "--batch", "1", "--failure-budget", "1", "--save").Expect(0)
	c.Pivot("move-part", "--part", "first").Expect(0)
	c.Pivot("move-part", "--part", "2/1").Expect(5, "It is committed: finish it", "out of quota")
	records := c.Source.In("capi-pivot")
	spent := strings.Replace(lab.Text(records.Get("ConfigMap", "wave-"+c.Namespace), "data", "wave.json"), `"failureBudget":1`, `"failureBudget":0`, 1)
	records.Patch("lab", "ConfigMap", "wave-"+c.Namespace, fmt.Sprintf("{data: {wave.json: %q}}", spent))
	mended.Store(true)

	expectEqual(t, "the retry", outcome(c, 0, "move-part", "--part", "2"), "moved [aa bb] skipped [] failed [cc] remaining []")
}

func TestWave_AClassThatAnotherBatchHasJustBroughtRefusesNothing(t *testing.T) {
	c, _ := waveCase(t, "aa", "bb")
	c.Source.Patch("manager", "ClusterClass", "standard", "{status: {observedGeneration: 1}}", "status")
	runSteps(c, "aa", "pause")
	c.Pivot("copy", "--cluster", "aa", "--wait", "1s").Expect(75, "it is not reconciled on the target")

	runSteps(c, "bb", "pause")

	c.Pivot("copy", "--cluster", "bb", "--wait", "1s").Expect(75, "it is not reconciled on the target")
}

func TestWave_ItsEndNeedsNoSavedPlan(t *testing.T) {
	c, originals := waveCase(t, "aa", "bb")
	plan, proxy := filepath.Join(t.TempDir(), "plan.json"), c.Proxy()
	c.Pivot("move", "--batch=1", "--name=ticket-"+c.Namespace, "--dry-run", "--save-plan", plan).Expect(0)
	c.Env = append(c.Env, "PIVOT_RUN_ID="+c.Namespace, "PIVOT_PLAN="+plan)
	c.Pivot("pause").Expect(4, "the plan of a wave")
	c.Pivot("plan", "--save").Expect(0)
	killAt(c, proxy, reaches("verified"), true, "move-part", "--part", "first")
	lab.Must(t, os.Remove(plan))

	c.Pivot("end-wave").Expect(5, "its pod did not finish")

	c.ExpectAsFound(originals, nil)
}

func awaitStaged(c *lab.Case, cluster string) {
	lab.Settles(c.T, func() error {
		if len(c.Target.Snapshot().Only("Machine/"+cluster)) == 0 {
			return fmt.Errorf("%s is not staged", cluster)
		}
		return nil
	})
}

// whileCutOver holds the commit of a wave's second batch until the third is staged, and then acts.
func whileCutOver(c *lab.Case, stagedCluster string, act func()) {
	before(c.Proxy(), nth(2, reaches("committed")), func() {
		awaitStaged(c, stagedCluster)
		act()
	})
}

func TestWave_StagesABatchWhileTheOneBeforeItIsCutOver(t *testing.T) {
	c, originals := waveCase(t, "aa", "bb", "cc", "dd")
	var hasLooked atomic.Bool
	whileCutOver(c, "cc", func() {
		c.Same("a waiting batch was written", lab.DiffUntouched(originals.Only("cc", "dd"), c.Source.Snapshot().Only("cc", "dd")))
		expectEqual(t, "the copies of the batch after next", len(c.Target.Snapshot().Only("dd")), 0)
		hasLooked.Store(true)
	})

	c.Pivot("move", "--batch", "1").Expect(0, "4 Clusters moved")

	expectEqual(t, "the look at the staged batch", hasLooked.Load(), true)
	c.ExpectMoved(originals)
}

func TestWave_AStagedBatchStillSkipsWhatHasBecomeUnready(t *testing.T) {
	c, _ := waveCase(t, "aa", "bb", "cc", "dd", "ee", "ff")
	whileCutOver(c, "ee", func() { unready(c, "ee") })

	got := outcome(c, 0, "move", "--batch", "2", "--skip-unready")

	expectEqual(t, "the run", got, "moved [aa bb cc dd ff] skipped [ee] failed [] remaining []")
	expectEqual(t, "the copies of the skipped Cluster", len(c.Target.Snapshot().Only("/ee")), 0)
}

func TestWave_AStagedBatchWhoseTurnDoesNotComeIsDropped(t *testing.T) {
	c, originals := waveCase(t, "aa", "bb", "cc")
	c.Source.Webhook("machines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
		if request.Operation == admissionv1.Delete && request.Name == "bb-0" && !*request.DryRun {
			return lab.Verdict{Denial: "not today"}
		}
		return lab.Verdict{}
	})
	whileCutOver(c, "cc", func() {})

	expectEqual(t, "the run", outcome(c, 5, "move", "--batch", "1"), "moved [aa] skipped [] failed [bb] remaining [cc]")

	expectEqual(t, "the copies of the last Cluster", len(c.Target.Snapshot().Only("/cc")), 0)
	c.Same("the last Cluster was written", lab.DiffUntouched(originals.Only("/cc"), c.Source.Snapshot().Only("/cc")))
}

func TestWave_AStagedBatchOfADeadRunIsNotPausedPastTheLimit(t *testing.T) {
	c, originals := waveCase(t, "aa", "bb", "cc")
	expectEqual(t, "killed", killAt(c, c.Proxy(), nth(3, write("target", http.MethodPost, "machines")), true, "move", "--batch", "1", "--run-id", "one"), true)

	c.Pivot("move", "--batch", "1", "--not-after", "0s", "--run-id", "two").Expect(0, "left open by an earlier run")

	expectEqual(t, "the copies of the last Cluster", len(c.Target.Snapshot().Only("/cc")), 0)
	c.Same("the last Cluster was written", lab.DiffUntouched(originals.Only("/cc"), c.Source.Snapshot().Only("/cc")))
	c.Pivot("move", "--batch", "1").Expect(0)
	c.ExpectMoved(originals)
}

func TestWave_ARefusalInItsTurnDropsAStagedBatch(t *testing.T) {
	c, _ := waveCase(t, "aa", "bb", "cc")
	whileCutOver(c, "cc", func() { unready(c, "cc") })

	expectEqual(t, "the run", outcome(c, 75, "move", "--batch", "1", "--wait", "5s"), "moved [aa bb] skipped [] failed [cc] remaining []")

	expectEqual(t, "the copies of the last Cluster", len(c.Target.Snapshot().Only("/cc")), 0)
}

func TestWave_AFailedBatchLeavesNoClassThatItSharesWithTheNext(t *testing.T) {
	c, _ := waveCase(t, "aa")
	for _, name := range []string{"bb", "cc"} {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true, Class: "spare"})
	}
	c.Target.Webhook("labclusters", func(request *admissionv1.AdmissionRequest) lab.Verdict {
		if strings.Contains(string(request.Object.Raw), "south") {
			return lab.Verdict{Denial: "no such region"}
		}
		return lab.Verdict{}
	})
	before(c.Proxy(), nth(2, reaches("pausing")), func() {
		time.Sleep(5 * time.Second) // Enough to stage the next batch, which must not happen.
		c.Source.Patch("admin", "LabCluster", "bb", "{spec: {region: south}}")
	})

	expectEqual(t, "the run", outcome(c, 5, "move", "--batch", "1"), "moved [aa] skipped [] failed [bb] remaining [cc]")

	expectEqual(t, "what is left on the target", fmt.Sprint(c.Target.Snapshot().Only("/bb", "/cc", "spare").Names()), "[]")
}
