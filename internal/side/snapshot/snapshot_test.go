package snapshot

import (
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// selectFrom reads a backup, which needs no server.
func selectFrom(t *testing.T, a *attempt.Attempt, lines ...string) *Cache {
	t.Helper()
	backup := &source.Backup{Archive: &archive.Backup{Objects: objecttest.Objects(lines...)}}
	if err := backup.Import(objecttest.Kinds(), func(string) {}); err != nil {
		t.Fatal(err)
	}
	reader := &Reader{Request: &request.Request{Mode: request.Restore}, Source: backup, Endpoints: &endpoint.Endpoints{}}
	return &Cache{Reader: reader, Attempt: a, Outcomes: &Outcomes{Attempt: a}}
}

func mustSelect(t *testing.T, cache *Cache) *Snapshot {
	t.Helper()
	s, err := cache.Selected(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSelected_ChangesNoRecordUntilItIsListed(t *testing.T) {
	a := &attempt.Attempt{Record: record.Open("fleet", nil)}

	s := mustSelect(t, selectFrom(t, a, "Cluster a", "Secret a-ca", "ConfigMap notes: {owners: [Cluster a]}"))

	if len(a.Record.Entries) != 0 {
		t.Fatalf("the reading listed %v", a.Record.Entries)
	}
	s.ListIn(a)
	if a.Record.ClusterCount != 1 || a.Record.ObjectCount != 3 {
		t.Errorf("listed %d Clusters and %d objects", a.Record.ClusterCount, a.Record.ObjectCount)
	}
}

func TestCache_KeepsASnapshotOnlyWhileItHolds(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Cache)
		kept   bool
	}{
		"nothing happens":        {func(*Cache) {}, true},
		"an attempt is opened":   {func(c *Cache) { c.Attempt.Record = record.Open("fleet", nil) }, true},
		"it is invalidated":      {(*Cache).Invalidate, false},
		"the record is reloaded": {func(c *Cache) { c.Attempt.Generation++ }, false},
		"a target is connected":  {func(c *Cache) { c.Reader.Endpoints.Target = &kube.Cluster{} }, false},
	} {
		cache := selectFrom(t, &attempt.Attempt{}, "Cluster a")
		before := mustSelect(t, cache)
		test.change(cache)
		if kept := mustSelect(t, cache) == before; kept != test.kept {
			t.Errorf("%s: kept is %t", name, kept)
		}
	}
}

func TestListIn_ForgetsAnObjectOnlyUntilThePauseIsComplete(t *testing.T) {
	for isListed, want := range map[bool]int{false: 2, true: 3} {
		a := &attempt.Attempt{Record: record.Open("fleet", nil)}
		mustSelect(t, selectFrom(t, a, "Cluster a", "Secret a-ca", "ConfigMap notes: {owners: [Cluster a]}")).ListIn(a)
		a.Record.Listed = isListed

		mustSelect(t, selectFrom(t, a, "Cluster a")).ListIn(a)

		if a.Record.ObjectCount != want {
			t.Errorf("with listed %t, the record has %v", isListed, object.SortedKeys(a.Record.Entries))
		}
	}
}

func TestCompare_ATerminatingSharedCopyIsAFindingUnlessItIsTheTargetsOwn(t *testing.T) {
	const terminating = `Secret shared: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`
	for name, test := range map[string]struct {
		current   string
		ownership transfer.Ownership
		committed bool
		findings  int
	}{
		"ours":                             {terminating, transfer.Ours, true, 1},
		"an adopted one":                   {terminating, transfer.Adopted, true, 1},
		"the target's own":                 {terminating, transfer.Foreign, true, 0},
		"the target's own, before then":    {terminating, transfer.Foreign, false, 1},
		"one that has only changed, after": {"Secret shared: {type: other}", transfer.Ours, true, 0},
	} {
		a := &attempt.Attempt{}
		s := mustSelect(t, selectFrom(t, a, "Secret shared"))
		s.Transfer = &transfer.Transfer{Irrevocable: test.committed, Items: map[object.Key]*transfer.Item{
			objecttest.Key("Secret shared"): {Copy: objecttest.New(test.current), Ownership: test.ownership, Shared: true, DeletionStarted: test.committed},
		}}
		if got, _ := s.Compare(objecttest.Key("Secret shared")); len(got) != test.findings {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
