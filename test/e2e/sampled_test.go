package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// sampledCase has more Machines than a move tries by dry runs.
func sampledCase(t *testing.T) (*lab.Case, lab.Snapshot) {
	t.Helper()
	c := parallelCase(t)
	c.Source.Cluster(lab.ClusterSpec{Name: "edge", Machines: 12})
	c.Target.Create()
	return c, c.Source.Snapshot()
}

func TestSample_AMoveSendsFewDryRunsAndADryRunAll(t *testing.T) {
	c, originals := sampledCase(t)
	var tried atomic.Int64
	c.Proxy().Hook(func(call *lab.Call) {
		if call.Side == "target" && call.Method == http.MethodPost && call.Resource == "labmachines" && call.URL.Query().Has("dryRun") {
			tried.Add(1)
		}
	})

	c.Pivot("move", "--dry-run").Expect(0)
	expectEqual(t, "the dry runs of a dry run", int(tried.Swap(0)), len(c.Source.List("LabMachine", "")))
	c.Pivot("move").Expect(0)

	expectEqual(t, "the dry runs of a move", tried.Load(), 8)
	c.ExpectMoved(originals)
}

func TestSample_WhatItMissesIsRefusedBeforeAnyPause(t *testing.T) {
	for cause, verdict := range map[string]lab.Verdict{
		"the target would reject it": {Denial: "no such rack"},
		"the target would alter it":  {Patch: `[{"op": "replace", "path": "/spec/providerID", "value": "lab://other"}]`},
	} {
		t.Run(cause, func(t *testing.T) {
			c, originals := sampledCase(t)
			machines := c.Source.List("LabMachine", "")
			last := machines[len(machines)-1].GetName()
			c.Target.Webhook("labmachines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
				if request.Name == last && request.Operation != admissionv1.Delete && (verdict.Denial == "" || request.Operation == admissionv1.Create) {
					return verdict
				}
				return lab.Verdict{}
			})

			c.Pivot("move").Expect(3, last+": "+cause)

			c.Same("the source was written", lab.DiffUntouched(originals, c.Source.Snapshot()))
			c.ExpectAsFound(originals, nil)
		})
	}
}

func TestSample_LeavesOutNoCluster(t *testing.T) {
	c := parallelCase(t)
	c.Source.Each(10, func(i int) { c.Source.Cluster(lab.ClusterSpec{Name: fmt.Sprint("c", i), Small: true}) })
	c.Target.Create().Webhook("clusters", func(request *admissionv1.AdmissionRequest) lab.Verdict {
		if request.Name != "c9" || request.Operation != admissionv1.Create {
			return lab.Verdict{}
		}
		if !*request.DryRun {
			t.Errorf("a copy was created without its pause")
		}
		return lab.Verdict{Patch: `[{"op": "remove", "path": "/spec/paused"}]`}
	})

	c.Pivot("move").Expect(3, "c9: the target would alter it")
}
