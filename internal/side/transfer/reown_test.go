package transfer

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func TestWithOwners_RemovesOwnersOnlyFromAnUncommittedCopyOfItsOwn(t *testing.T) {
	const theirs, ours = "Cluster theirs", "Cluster target/a"
	for name, test := range map[string]struct {
		ownership         Ownership
		shared, committed bool
		want              []string
	}{
		"its own copy":       {ownership: Ours, want: []string{ours}},
		"a shared copy":      {ownership: Ours, shared: true, want: []string{theirs, ours}},
		"after the commit":   {ownership: Ours, committed: true, want: []string{theirs, ours}},
		"an adopted object":  {ownership: Adopted, want: []string{theirs, ours}},
		"a different object": {ownership: Foreign, want: []string{theirs}},
	} {
		t.Run(name, func(t *testing.T) {
			transfer, item, bare := newTransfer(), newItem(objecttest.New("Secret s: {owners: [Cluster a, Widget absent]}")), objecttest.New("Secret s")
			transfer.Committed, item.Ownership, item.Shared = test.committed, test.ownership, test.shared

			if diff := cmp.Diff(objecttest.Owned(bare, test.want...), transfer.WithOwners(item, objecttest.Owned(bare, theirs))); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestWithOwners_AddsNoSecondController(t *testing.T) {
	item, found := newItem(objecttest.New("Secret s: {owners: [Cluster a]}")), objecttest.New("Secret s: {owners: [Cluster theirs]}")
	item.Ownership, item.Desired.Meta.OwnerReferences[0].Controller, found.Meta.OwnerReferences[0].Controller = Adopted, new(true), new(true)

	if got := newTransfer().WithOwners(item, found).Meta.OwnerReferences; len(got) != 2 || got[0].Controller == nil || got[1].Controller != nil {
		t.Errorf("got %v, want the target's controller and a plain owner", got)
	}
}

func TestDropped_NamesOwnersThatTheTargetWillLack(t *testing.T) {
	item := newItem(objecttest.New("Secret s: {owners: [Cluster a, Widget coming, Widget absent]}"))

	got := newTransfer().Dropped(item, func(uid types.UID) bool { return uid == objecttest.UID(objecttest.Key("Widget coming")) })

	if len(got) != 1 || got[0].Name != "absent" {
		t.Errorf("got %v", got)
	}
}
