package record

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

func memberOfA(name string) *Entry {
	return &Entry{Key: objecttest.Key(name), Fate: object.Moved, Cluster: objecttest.Key("Cluster a")}
}

func sharedEntry(name string) *Entry { return &Entry{Key: objecttest.Key(name), Fate: object.Shared} }

func TestEnter_ShrinksAClosedRecord(t *testing.T) {
	all := []string{"Cluster a", "ClusterClass standard", "Machine m", "Secret a-ca"}
	for name, test := range map[string]struct {
		state    plan.State
		kept     []string
		wantCopy types.UID
	}{
		"an open move keeps all":              {plan.State{Phase: plan.Released}, all, "copy"},
		"a finished one names its Clusters":   {plan.State{Phase: plan.Done}, all[:1], "copy"},
		"a rollback keeps what a sweep needs": {plan.State{Phase: plan.RolledBack}, []string{"Cluster a", "ClusterClass standard", "Secret a-ca"}, ""},
		"uncleared copies stay listed":        {plan.State{Phase: plan.RolledBack, Uncleared: true}, all, "copy"},
	} {
		t.Run(name, func(t *testing.T) {
			r := Open("move", nil)
			for _, entry := range []*Entry{memberOfA("Cluster a"), sharedEntry("ClusterClass standard"), memberOfA("Machine m"), memberOfA("Secret a-ca")} {
				entry.CopyUID = "copy"
				r.Entries[entry.Key] = entry
			}

			r.Enter(test.state)

			var kept []string
			for _, key := range object.SortedKeys(r.Entries) {
				kept = append(kept, objecttest.Name(key))
				if got := r.Entries[key].CopyUID; got != test.wantCopy {
					t.Errorf("%s has the copy %q, want %q", key, got, test.wantCopy)
				}
			}
			if !slices.Equal(kept, test.kept) {
				t.Errorf("kept %q, want %q", kept, test.kept)
			}
		})
	}
}

func TestPausedFor_StopsWhenTheMoveFirstCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := Open("move", nil)
		for _, step := range []struct {
			phase   plan.Phase
			minutes float64
		}{{plan.RollingBack, 1}, {plan.RolledBack, 2}, {plan.RolledBack, 2}} {
			time.Sleep(time.Minute)
			r.Enter(plan.State{Phase: step.phase})
			if got := r.PausedFor().Minutes(); got != step.minutes {
				t.Errorf("%s: paused for %v minutes, want %v", step.phase, got, step.minutes)
			}
		}
	})
}

func TestPausedFor_StopsAtTheFirstWake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := Open("move", nil)
		for range 2 {
			time.Sleep(time.Minute)
			r.NoteWake()
		}
		withoutChecks, check := r.MayPause(), object.KeyOf(object.HealthCheck, "fleet", "a")
		r.Entries[check] = &Entry{Key: check}
		if withoutChecks || !r.MayPause() {
			t.Errorf("it may pause: %t, and with a health check: %t", withoutChecks, r.MayPause())
		}
		if r.Enter(plan.State{Phase: plan.Done}); r.PausedFor() != time.Minute {
			t.Errorf("paused for %s, want 1m", r.PausedFor())
		}
	})
}
