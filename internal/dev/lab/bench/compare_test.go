package main

import "testing"

func rowOf(work string, who mover, requests int) row {
	return row{work, measurement{mover: who, objects: 1000, traffic: traffic{requests: requests}}}
}

func TestComparisons_PairTheSameJobOfTheSameWork(t *testing.T) {
	now, old := version{}, version{commit: "old"}
	got := comparisons([]row{
		rowOf("small", theFloor, 1), rowOf("small", now.move(), 2), rowOf("small", now.move("--cluster", "c100"), 3),
		rowOf("large", now.move("--cluster", "c100"), 4), rowOf("small", old.move("--cluster", "c101"), 5),
	})
	if len(got) != 1 || got[0].now.requests != 3 || got[0].earlier.requests != 5 {
		t.Errorf("got %+v", got)
	}
}

func TestComparison_AllowsATenthOfARequestMore(t *testing.T) {
	for requests, want := range map[int]bool{6000: false, 7100: false, 7200: false, 7201: true} {
		c := comparison{now: rowOf("work", pivot(), requests), earlier: rowOf("work", pivot(), 7100)}
		if got := c.sendsTooMany(); got != want {
			t.Errorf("%d requests against 7100: got %t, want %t", requests, got, want)
		}
	}
}
