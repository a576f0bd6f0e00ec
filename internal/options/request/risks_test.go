package request

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

func TestAccepted_CoversWhatWasShown(t *testing.T) {
	stored := &record.Record{State: plan.State{Phase: plan.Verified}, StoppedIn: "earlier", Entries: map[object.Key]*record.Entry{}}
	for _, name := range []string{"Cluster a", "Secret a-ca", "Secret a-sa", "Cluster b", "Secret b-ca"} {
		key := objecttest.Key(name)
		stored.Entries[key] = &record.Entry{Key: key, Cluster: objecttest.Key("Cluster " + key.Name[:1])}
	}
	stored.Entries[objecttest.Key("Secret a-ca")].Named = []plan.Risk{plan.LastCopy}
	stored.Entries[objecttest.Key("Cluster b")].Accepted = []plan.Risk{plan.LiveCopy}
	for name, test := range map[string]struct {
		args, run string
		undoes    bool
		risk      plan.Risk
		want      string
	}{
		"the bare risk, what the stop named":            {"--allow last-copy", "", false, plan.LastCopy, "a-ca"},
		"another bare risk, nothing":                    {"--allow lost-original", "", false, plan.LostOriginal, ""},
		"a named Cluster, what was named of it":         {"--allow last-copy=Cluster/fleet/a", "", false, plan.LastCopy, "a-ca"},
		"a Cluster that the stop did not name, nothing": {"--allow last-copy=b", "", false, plan.LastCopy, ""},
		"an object, itself":                             {"--allow last-copy=secret/a-sa", "", false, plan.LastCopy, "a-sa"},
		"another namespace's, nothing":                  {"--allow last-copy=Cluster/other/a", "", false, plan.LastCopy, ""},
		"an engine's retry, not its own stop":           {"--allow last-copy", "earlier", false, plan.LastCopy, ""},
		"a risk that destroys nothing, all":             {"--allow stay-paused", "", false, plan.StayPaused, "a b a-ca a-sa b-ca"},
		"a move, what the record has kept":              {"", "", false, plan.LiveCopy, "b"},
		"a rollback, nothing of that":                   {"", "", true, plan.LiveCopy, ""},
		"a person's rollback, its own":                  {"--allow last-copy", "", true, plan.LastCopy, "a-ca"},
		"a workflow's rollback, nothing":                {"--allow last-copy --run-id 1", "", true, plan.LastCopy, ""},
	} {
		r := parse(t, test.args)
		r.Run, r.Undoing = test.run, test.undoes
		accepted := r.Accepted(stored)
		if test.undoes {
			accepted = r.AcceptedInRollback(stored)
		}
		var names []string
		for _, key := range object.SortedKeys(accepted[test.risk]) {
			names = append(names, key.Name)
		}
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		if got := strings.Join(names, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAccepted_BeforeAnyStopOnlyANamedClusterCounts(t *testing.T) {
	key := objecttest.Key("Cluster a")
	stored := &record.Record{Entries: map[object.Key]*record.Entry{key: {Key: key}}}
	named, bare := parse(t, "--allow last-copy=a"), parse(t, "--allow last-copy")
	if got := fmt.Sprint(len(named.Accepted(stored)), len(bare.Accepted(stored)), len(named.AcceptedInRollback(stored))); got != "1 0 0" {
		t.Errorf("the named Cluster, the bare risk and a failed move's rollback cover %s", got)
	}
}
