package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func status(code int, reason string) string {
	return fmt.Sprintf(`{"kind":"Status","apiVersion":"v1","status":"Failure","code":%d,"reason":%q,"message":"injected"}`, code, reason)
}

// failAFifth fails a fifth of all requests, half of them after the server has done the work.
func failAFifth(proxy *lab.Proxy, seed uint64) *atomic.Int64 {
	var mutex sync.Mutex
	var injected atomic.Int64
	dice := rand.New(rand.NewPCG(seed, 0))
	proxy.Hook(func(call *lab.Call) {
		mutex.Lock()
		roll := dice.IntN(40)
		mutex.Unlock()
		if roll >= 8 {
			return
		}
		injected.Add(1)
		if roll >= 4 && !call.URL.Query().Has("watch") {
			call.Forward()
		}
		switch roll % 4 {
		case 0:
			call.Drop()
		case 1:
			call.Answer(http.StatusInternalServerError, status(500, "InternalError"))
		case 2:
			call.Answer(http.StatusGatewayTimeout, "upstream timed out")
		default:
			call.Answer(http.StatusServiceUnavailable, status(503, "ServiceUnavailable"))
		}
	})
	return &injected
}

func TestFaults_AFifthOfAllRequestsFail(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			c := parallelCase(t)
			originals := mixedFleet(c)
			injected := failAFifth(c.Proxy(), seed)
			c.Env = []string{"PIVOT_LEASE=10s"}

			c.Steps("pause", "copy", "rollback")
			c.ExpectAsFound(originals, nil)
			c.Steps("move")

			c.ExpectMoved(originals)
			if injected.Load() < 100 {
				t.Errorf("only %d requests failed", injected.Load())
			}
		})
	}
}

func TestFaults_AnAPIServerRestarts(t *testing.T) {
	for name, test := range map[string]struct {
		side *lab.Side
		at   matcher
	}{
		"the target during copy":    {rig.Target, write("target", http.MethodPost, "machines")},
		"the source during release": {rig.Source, write("source", http.MethodDelete, "machines")},
	} {
		t.Run(name, func(t *testing.T) {
			c := rig.Case(t)
			originals := mixedFleet(c)
			restarted := make(chan error, 1)
			before(c.Proxy(), test.at, func() {
				test.side.StopAPI()
				go func() { restarted <- test.side.StartAPI(t.Context()) }()
			})

			result := c.Pivot("move", "--lease=60s")

			lab.Must(t, <-restarted)
			result.Expect(0)
			c.ExpectMoved(originals)
		})
	}
}

func TestRetries_WhatIsTemporary(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	originals := c.Source.Snapshot()
	var calls atomic.Int64
	c.Target.Webhook("machines", func(*admissionv1.AdmissionRequest) lab.Verdict { return lab.Verdict{Down: calls.Add(1) <= 3} })
	throttled, conflicted := nth(1, write("target", http.MethodPost, "labclusters")), nth(1, write("source", http.MethodPatch, "clusters"))
	expired := nth(1, func(call *lab.Call) bool { return call.Resource == "machines" && call.Name == "" })
	c.Proxy().Hook(func(call *lab.Call) {
		switch {
		case throttled(call):
			call.Answer(http.StatusTooManyRequests, "slow down").Set("Retry-After", "1")
		case conflicted(call):
			c.Source.Patch("manager", "Cluster", "c0", "{status: {phase: Provisioning}}", "status")
			c.Source.Patch("manager", "Cluster", "c0", "{status: {phase: Provisioned}}", "status")
			originals = c.Source.Snapshot()
		case expired(call):
			call.Answer(http.StatusGone, status(410, "Expired"))
		}
	})

	c.Pivot("move", "-v", "1").Expect(0, "status=429 after=1s", "status=500")

	c.ExpectMoved(originals)
}

func TestMove_GivesUpAndRollsBack(t *testing.T) {
	for _, keep := range []bool{false, true} {
		t.Run(fmt.Sprint("no-rollback ", keep), func(t *testing.T) {
			c := parallelCase(t)
			smallCluster(c)
			originals := c.Source.Snapshot()
			var denials atomic.Int64
			c.Target.Webhook("labmachines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
				if *request.DryRun {
					return lab.Verdict{}
				}
				denials.Add(1)
				return lab.Verdict{Denial: "quota is used up"}
			})

			result := c.Pivot("move", fmt.Sprint("--no-rollback=", keep)).Expect(5, "quota is used up")

			expectEqual(t, "the tries of a request that cannot succeed", denials.Load(), 1)
			if keep {
				result.Expect(5, "pivot move --name "+c.Namespace, "pivot rollback --name "+c.Namespace)
				expectPhase(t, c, "staged")
				c.Same("an original was written", lab.DiffUntouched(originals, c.Source.Snapshot()))
				c.Steps("rollback")
			} else {
				result.Expect(5, "is rolled back")
			}
			c.ExpectAsFound(originals, nil)
		})
	}
}

func TestSignal_StopsTheMoveWithoutUndoingIt(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	originals := c.Source.Snapshot()
	proxy, started := c.Proxy(), make(chan *lab.Run, 1)
	hanging := nth(1, write("target", http.MethodPost, "machines"))
	proxy.Hook(func(call *lab.Call) {
		if hanging(call) {
			(<-started).Signal(syscall.SIGTERM)
			<-call.Context().Done() // The request is never answered.
			call.Drop()
		}
	})
	run := c.Start("move")
	started <- run

	run.Result().Expect(75, "stopped by a signal", "pivot move --name "+c.Namespace)

	expectPhase(t, c, "staged")
	c.Steps("move")
	c.ExpectMoved(originals)
}

func TestSecrets_StayOutOfOutputAndRecords(t *testing.T) {
	c := parallelCase(t)
	c.Env = []string{"PIVOT_V=10", "PIVOT_HIDE_API_WARNINGS=none", "PIVOT_RECORD_NAMESPACE=" + c.Namespace + "-record"}
	smallCluster(c)
	c.Source.Patch("kubectl", "Secret", "c0-ca", "{metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "+lab.SecretMarker+"}}}")
	var deny atomic.Bool
	quoting := func(text string) lab.Verdict {
		if deny.Load() {
			return lab.Verdict{Denial: text}
		}
		return lab.Verdict{Warning: text}
	}
	c.Target.Webhook("secrets", func(request *admissionv1.AdmissionRequest) lab.Verdict {
		return quoting("a part of it is " + lab.SecretMarker + ", and the whole " + string(request.Object.Raw))
	})
	c.Target.Webhook("labclusters", func(*admissionv1.AdmissionRequest) lab.Verdict {
		return quoting("bad key " + lab.SecretMarker + "-c0-ca")
	})

	// Every run's output is searched for the marker.
	deny.Store(true)
	c.Pivot("move", "-o", "json").Expect(3, `admission webhook \"secrets.lab.test\"`, "bad key [redacted]")
	deny.Store(false)
	c.Steps(untilVerified...)
	c.Target.Patch("vandal", "Secret", "c0-ca", "{stringData: {value: other-"+lab.SecretMarker+"}, metadata: {annotations: null}}")
	c.Pivot("verify", "-o", "json").Expect(5, "data.value differs")

	for _, side := range []lab.Space{c.Source, c.Target} {
		stored := recordText(t, side.In(c.Namespace+"-record")) + fmt.Sprint(side.List("Event", ""))
		if !strings.Contains(stored, "c0-ca") || lab.Leaks(stored) {
			t.Errorf("the %s's record lacks the Secret's name, or has its data:\n%s", side.Side.Name, stored)
		}
	}
}

func TestEvents_MarkEachPhase(t *testing.T) {
	c := parallelCase(t)
	source := smallCluster(c)
	c.Steps("pause", "rollback", "move")
	reasons := func(side lab.Space, cluster *lab.Object) string {
		var found []string
		for _, event := range side.List("Event", "") {
			if lab.Text(&event, "involvedObject", "uid") == string(cluster.GetUID()) {
				found = append(found, strings.TrimPrefix(lab.Text(&event, "reason"), "Pivot"))
			}
		}
		slices.Sort(found)
		return strings.Join(found, " ")
	}
	expectEqual(t, "the source's Events", reasons(c.Source, source), "Committed Copied Patched Paused Paused Reowned RolledBack RollingBack Verified")
	expectEqual(t, "the target's Events", reasons(c.Target, c.Target.Get("Cluster", "c0")), "Done Released")
}

func TestStatus_FailsOverALongPause(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Steps("pause")
	status := []string{"status", "--name", c.Namespace, "--fail-if-paused-over"}

	c.Pivot(append(status, "30m")...).Expect(0, "paused", "1 open")
	c.Pivot(append(status, "1ms")...).Expect(5, "has kept its Clusters paused", "pivot rollback --name")
	c.Steps("rollback")
	c.Pivot(append(status, "1ms")...).Expect(0, "rolled-back")
}
