package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

func TestAllows_ABareRiskCoversWhatItWasNarrowedTo(t *testing.T) {
	a, b := objecttest.Key("Cluster a"), objecttest.Key("Cluster b")
	for name, test := range map[string]struct {
		allow      []string
		narrowings [][]object.Key
		want       string
	}{
		"nothing is given":         {nil, [][]object.Key{{a}}, "false false"},
		"before any check":         {[]string{"gitops"}, nil, "true true"},
		"after the first":          {[]string{"gitops"}, [][]object.Key{{a}}, "true false"},
		"a later one adds nothing": {[]string{"gitops"}, [][]object.Key{{a}, {a, b}}, "true false"},
		"the first found nothing":  {[]string{"gitops"}, [][]object.Key{{}, {b}}, "false false"},
		"a later Cluster is named": {[]string{"gitops", "gitops=Cluster/fleet/b"}, [][]object.Key{{a}}, "true true"},
		"another risk names it":    {[]string{"rollout=b"}, nil, "false false"},
	} {
		s := Selection{Allow: test.allow}
		for _, units := range test.narrowings {
			s.Narrow("gitops", units)
		}
		var stored Selection
		encoded, err := json.Marshal(s)
		if err = cmp.Or(err, json.Unmarshal(encoded, &stored)); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(stored.Allows("gitops", a), stored.Allows("gitops", b)); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestMigrate_Format1(t *testing.T) {
	for name, test := range map[string]struct {
		phase    plan.Phase
		isListed bool
		want     string
	}{
		"without needs, every Cluster needs what is shared": {plan.Copied, false, "2 true 1 [gitops]"},
		"with them, they stay":                              {plan.Copied, true, "2 true 0 [gitops]"},
		"before the pause, nothing is listed":               {plan.Pausing, false, "2 false 0 [gitops]"},
	} {
		cluster, shared := memberOfA("Cluster a"), sharedEntry("Secret s")
		r := &Record{Format: 1, State: plan.State{Phase: test.phase}, Listed: test.isListed, Entries: map[object.Key]*Entry{cluster.Key: cluster, shared.Key: shared}}
		r.Selection.Allow = []string{"gitops", plan.LiveCopy}

		r.migrate()

		if got := fmt.Sprint(r.Format, r.Listed, len(shared.NeededBy), r.Selection.Allow); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestOpen_KeepsWhereEarlierClustersWent(t *testing.T) {
	receipt, cluster := Open("fleet", nil), memberOfA("Cluster a")
	receipt.Entries[cluster.Key] = cluster
	receipt.Enter(plan.State{Phase: plan.Done})
	undone := Open("fleet", receipt)
	undone.Enter(plan.State{Phase: plan.RolledBack})

	if got := Open("fleet", undone).Departures(); len(got) != 1 || got[0].Key() != cluster.Key {
		t.Errorf("got %+v", got)
	}
}
