package guard

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

func verified() *Guard {
	cluster := objecttest.Key("Cluster a")
	stored := &record.Record{Name: "fleet", State: plan.State{Phase: plan.Verified, Attempt: "one", Mirrored: true}, Essentials: true, Entries: map[object.Key]*record.Entry{}}
	for name, essential := range map[string]bool{"Cluster a": true, "Secret a-ca": true, "Machine m": true, "ConfigMap notes": false} {
		key := objecttest.Key(name)
		stored.Entries[key] = &record.Entry{Key: key, UID: objecttest.UID(key), CopyUID: objecttest.UID(key), Fate: object.Moved, Cluster: cluster, Essential: essential}
	}
	r, a := &request.Request{Options: &config.Config{}, Name: "fleet"}, &attempt.Attempt{Record: stored}
	return &Guard{Request: r, Attempt: a, Adviser: &advice.Adviser{Request: r, Attempt: a}}
}

func TestRequireOriginals(t *testing.T) {
	const terminating = `: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`
	recreated := func(name string) map[object.Key]*object.Object {
		objects := objecttest.Objects("Cluster a", "Secret a-ca", "Machine m")
		objects[objecttest.Key(name)].Meta.UID = "another"
		return objects
	}
	for name, test := range map[string]struct {
		originals map[object.Key]*object.Object
		want      string
	}{
		"only what no Cluster needs is gone": {objecttest.Objects("Cluster a", "Secret a-ca", "Machine m"), ""},
		"a Secret was recreated":             {recreated("Secret a-ca"), ""},
		"a Machine was recreated":            {recreated("Machine m"), "Machine fleet/m: its original on the source was replaced"},
		"the CA is gone":                     {objecttest.Objects("Cluster a", "Machine m"), "Secret fleet/a-ca: its original on the source is gone"},
		"the Cluster is being deleted":       {objecttest.Objects("Cluster a"+terminating, "Secret a-ca", "Machine m"), "Cluster fleet/a: its original on the source is being deleted"},
	} {
		err := verified().RequireOriginals(test.originals)
		halts := errors.Is(err, advice.ErrHalted) && fault.Code(err) == fault.CodeFailed && strings.Contains(err.Error(), "--allow lost-original")
		if (test.want == "" && err != nil) || (test.want != "" && (!halts || !strings.Contains(err.Error(), test.want))) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}

func TestClusters_JudgesACopy(t *testing.T) {
	paused := objecttest.New("Cluster a: {spec: {paused: true}}")
	stranger := paused.Clone()
	stranger.Meta.UID = "another"
	for name, test := range map[string]struct {
		current *object.Object
		want    plan.Presence
		wasLive bool
	}{
		"paused":             {paused, plan.Present, false},
		"unpaused":           {objecttest.New("Cluster a"), plan.Present, true},
		"reconciled once":    {objecttest.New("Cluster a: {spec: {paused: true}, status: {observedGeneration: 1}}"), plan.Present, true},
		"gone":               {nil, plan.Absent, false},
		"someone else's":     {stranger, plan.Replaced, false},
		"still the copier's": {objecttest.Managed(paused, "capi-pivot/fleet/one/copy", object.MarkPath), plan.Unfinished, false},
	} {
		cluster := verified().Clusters(snapshot.Sides{Copies: map[object.Key]*object.Object{paused.Key(): test.current}})[0]
		pair := cluster.Essentials[slices.IndexFunc(cluster.Essentials, func(pair plan.Pair) bool { return pair.Key == paused.Key() })]
		if pair.Copy != test.want || pair.Original != plan.Unread || cluster.WasLive != test.wasLive {
			t.Errorf("%s: got %+v, and live is %t", name, pair, cluster.WasLive)
		}
	}
}
