package snapshot

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// judged returns the pair of one object of a verified move, given what each side has under the names.
func judged(name string, originals, copies map[object.Key]*object.Object) plan.Pair {
	stored := &record.Record{Name: "fleet", State: plan.State{Phase: plan.Verified, Attempt: "one", Mirrored: true}, Entries: map[object.Key]*record.Entry{}}
	for _, name := range []string{"Cluster a", "Secret a-ca", "Machine m"} {
		key := objecttest.Key(name)
		stored.Entries[key] = &record.Entry{Key: key, UID: objecttest.UID(key), CopyUID: objecttest.UID(key), Fate: object.Moved, Cluster: objecttest.Key("Cluster a")}
	}
	sides := Sides{Originals: originals, Copies: copies, askedOriginals: sets.KeySet(stored.Entries), askedCopies: sets.KeySet(stored.Entries)}
	return sides.Pairs(&attempt.Attempt{Record: stored}, []*record.Entry{stored.Entries[objecttest.Key(name)]})[0]
}

// anew returns objects of which the first was deleted and created again.
func anew(lines ...string) map[object.Key]*object.Object {
	objects := objecttest.Objects(lines...)
	objects[objecttest.New(lines[0]).Key()].Meta.UID = "another"
	return objects
}

const beingDeleted = `: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`

func TestPairs_JudgeAnOriginal(t *testing.T) {
	for name, test := range map[string]struct {
		subject   string
		originals map[object.Key]*object.Object
		want      plan.Verdict
	}{
		"there":               {"Machine m", objecttest.Objects("Machine m"), plan.Present},
		"gone":                {"Secret a-ca", nil, plan.Missing},
		"being deleted":       {"Cluster a", objecttest.Objects("Cluster a" + beingDeleted), plan.Terminating},
		"a Secret made anew":  {"Secret a-ca", anew("Secret a-ca"), plan.Present},
		"a Machine made anew": {"Machine m", anew("Machine m"), plan.Stranger},
		"a Cluster made anew": {"Cluster a", anew("Cluster a"), plan.Stranger},
	} {
		if got := judged(test.subject, test.originals, nil).Original.Verdict; got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestPairs_JudgeACopy(t *testing.T) {
	const paused = "Cluster a: {spec: {paused: true}}"
	marked := objecttest.Managed(objecttest.New(paused), "capi-pivot/fleet/one/copy", object.MarkPath)
	for name, test := range map[string]struct {
		subject string
		copies  map[object.Key]*object.Object
		want    plan.Counterpart
	}{
		"paused":   {"Cluster a", objecttest.Objects(paused), plan.Counterpart{Verdict: plan.Present, Ours: true}},
		"unpaused": {"Cluster a", objecttest.Objects("Cluster a"), plan.Counterpart{Verdict: plan.Present, Ours: true, Awake: true, WasLive: true}},
		"gone":     {"Cluster a", nil, plan.Counterpart{Verdict: plan.Missing}},
		"reconciled once": {
			"Cluster a", objecttest.Objects("Cluster a: {spec: {paused: true}, status: {observedGeneration: 1}}"), plan.Counterpart{Verdict: plan.Present, Ours: true, WasLive: true},
		},
		"still the copier's":           {"Cluster a", map[object.Key]*object.Object{marked.Key(): marked}, plan.Counterpart{Verdict: plan.Unfinished, Ours: true}},
		"a live namesake":              {"Cluster a", anew("Cluster a"), plan.Counterpart{Verdict: plan.Stranger, Awake: true}},
		"a paused namesake":            {"Cluster a", anew(paused), plan.Counterpart{Verdict: plan.Stranger}},
		"being deleted":                {"Machine m", objecttest.Objects("Machine m" + beingDeleted), plan.Counterpart{Verdict: plan.Terminating, Ours: true}},
		"a Secret that is put back":    {"Secret a-ca", anew("Secret a-ca"), plan.Counterpart{Verdict: plan.Present}},
		"a Machine back from a backup": {"Machine m", anew("Machine m: {owners: [Cluster a]}", paused), plan.Counterpart{Verdict: plan.Present}},
		"a Machine from its manifest":  {"Machine m", anew("Machine m", paused), plan.Counterpart{Verdict: plan.Stranger}},
	} {
		if got := judged(test.subject, nil, test.copies).Copy; got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
