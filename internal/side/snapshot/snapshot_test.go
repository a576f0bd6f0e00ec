package snapshot

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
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
	essential := a.EssentialKeys(func(object.Key) bool { return true })
	if a.Record.ClusterCount != 1 || a.Record.ObjectCount != 3 || !essential.Equal(sets.New(objecttest.Key("Cluster a"), objecttest.Key("Secret a-ca"))) {
		t.Errorf("listed %d Clusters and %d objects, and as essential %v", a.Record.ClusterCount, a.Record.ObjectCount, essential)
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

func TestSortOutGone_KeepsTheCopyOfWhatAClusterNeeds(t *testing.T) {
	a := &attempt.Attempt{Record: record.Open("fleet", nil)}
	everything := []string{"Cluster a", "Secret a-ca", "ConfigMap copied: {owners: [Cluster a]}", "ConfigMap uncopied: {owners: [Cluster a]}"}
	mustSelect(t, selectFrom(t, a, everything...)).ListIn(a)
	a.Record.Phase, a.Record.Essentials = plan.Copied, true
	for key, entry := range a.Record.Entries {
		entry.CopyUID = objecttest.UID(key)
	}

	s := mustSelect(t, selectFrom(t, a, "Cluster a"))
	s.Transfer, s.Copies = &transfer.Transfer{}, objecttest.Objects(everything[:3]...)
	s.sortOutGone(a, s.goneEntries(a))

	if got, want := fmt.Sprint(object.SortedKeys(s.Orphans), s.vanished), "[ConfigMap fleet/copied] [ConfigMap fleet/uncopied]"; got != want {
		t.Errorf("the orphans and the vanished are %s, want %s", got, want)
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
		if got := s.Compare(a); len(got) != test.findings {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
