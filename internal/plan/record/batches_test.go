package record

import (
	"cmp"
	"strings"
	"testing"
	"time"
)

func TestCanary_IsTheFirstNewBatchWithSomethingToMove(t *testing.T) {
	wave := Wave{Batches: []*Batch{{Resumed: true}, {State: BatchEmpty}, {Name: "canary", State: BatchWaiting}, {State: BatchWaiting}}}
	if got := wave.Canary(); got != wave.Batches[2] {
		t.Errorf("got %+v", got)
	}
	if got := (&Wave{Batches: wave.Batches[:2]}).Canary(); got != nil {
		t.Errorf("got %+v, want none", got)
	}
}

func TestBlockedReason_KeepsTheOrderAndTheLimits(t *testing.T) {
	now := time.Date(2027, 1, 31, 5, 0, 0, 0, time.UTC)
	late := Wave{NotAfter: now.Add(-time.Second)}
	for name, test := range map[string]struct {
		wave Wave
		// earlier are the states of the batches before this one.
		earlier string
		batch   Batch
		want    string
	}{
		"the canary starts":                      {},
		"others wait for it":                     {earlier: "running", want: "canary, has not finished"},
		"and then run side by side":              {earlier: "moved running"},
		"its failure stops all, whatever budget": {wave: Wave{FailureBudget: 9}, earlier: "failed", want: "canary, failed"},
		"failures within the budget":             {wave: Wave{FailureBudget: 1}, earlier: "moved failed"},
		"failures beyond it":                     {wave: Wave{FailureBudget: 1}, earlier: "moved failed failed", want: "--failure-budget"},
		"a retry does not count against itself":  {earlier: "moved", batch: Batch{State: BatchFailed}},
		"at the deadline":                        {wave: Wave{NotAfter: now}},
		"past it":                                {wave: late, want: "--not-after"},
		"a resumed batch ignores the limits":     {wave: late, earlier: "failed", batch: Batch{Resumed: true}},
		"so does one that was left open":         {wave: late, earlier: "failed", batch: Batch{LeftOpen: true}},
		"so does a running one":                  {wave: late, earlier: "failed", batch: Batch{State: BatchRunning}},
		"the last follows all others":            {earlier: "moved empty", batch: Batch{Last: true}},
		"the last waits for a running one":       {earlier: "moved running", batch: Batch{Last: true}, want: "last batch"},
		"the last waits for a skipped Cluster":   {wave: Wave{Skipped: map[string]string{"c": "unready"}}, batch: Batch{Last: true}, want: "last batch"},
		"the last waits for a deferred Cluster":  {wave: Wave{Deferred: []string{"c"}}, batch: Batch{Last: true}, want: "last batch"},
	} {
		t.Run(name, func(t *testing.T) {
			for state := range strings.FieldsSeq(test.earlier) {
				test.wave.Batches = append(test.wave.Batches, &Batch{State: BatchState(state)})
			}
			test.batch.State = cmp.Or(test.batch.State, BatchWaiting)
			test.wave.Batches = append(test.wave.Batches, &test.batch)

			if got := test.wave.BlockedReason(&test.batch, now); (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
