package transfer

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
)

var testMover = object.Mover{Move: "m", Attempt: "1"}

// newTransfer has no connection. The target has Cluster a, as "Cluster target/a": the same name, with another UID.
func newTransfer() *Transfer {
	transfer := &Transfer{Mover: testMover, Restless: &Restless{}, Target: &kube.Cluster{Kinds: objecttest.Kinds()}}
	transfer.Link(objecttest.UID(objecttest.Key("Cluster a")), objecttest.UID(objecttest.Key("Cluster target/a")))
	return transfer
}

func newItem(desired *object.Object) *Item {
	item := &Item{Desired: desired}
	item.Hold = func(o *object.Object) *object.Object { return pausing.Held(o, testMover, item.Pause) }
	return item
}

func TestCompareAndDiverged_JudgeACopy(t *testing.T) {
	machine := func(owner string) *object.Object {
		o := objecttest.New("Machine m: {owners: [" + owner + "], spec: {size: 1}, status: {id: 1}}")
		return objecttest.Managed(o, "gitops", fieldpath.MakePathOrDie("spec", "size"))
	}
	changed := []object.Difference{{Path: "spec.size", Change: object.Changed}}
	otherStatus := func(item *Item) { item.Copy.Body["status"] = map[string]any{"id": 2} }
	for name, test := range map[string]struct {
		edit     func(*Item)
		want     string
		diverged bool
	}{
		"an exact copy":       {func(*Item) {}, "", false},
		"no copy":             {func(item *Item) { item.Copy = nil }, "the copy is missing", true},
		"a deleted copy":      {func(item *Item) { item.Copy.Meta.DeletionTimestamp = &metav1.Time{} }, "the copy is being deleted", true},
		"other content":       {func(item *Item) { item.Differences = changed }, "spec.size differs", true},
		"a lost owner":        {func(item *Item) { item.Copy.Meta.OwnerReferences = nil }, "metadata.ownerReferences[Cluster/a] is missing", false},
		"a gained owner":      {func(item *Item) { item.Copy = objecttest.Owned(item.Copy, "Widget w") }, "metadata.ownerReferences[Widget/w] was added", true},
		"a lost manager":      {func(item *Item) { item.Copy.Meta.ManagedFields = nil }, "metadata.managedFields[gitops (Update in cluster.x-k8s.io/v1beta2)] is missing", false},
		"a lost hold":         {func(item *Item) { item.Shared = true }, "metadata.managedFields[capi-pivot/m/1] is missing", false},
		"a status of its own": {otherStatus, "", false},
		"a status that was to be kept": {func(item *Item) {
			otherStatus(item)
			item.Status = KeepStatus
		}, "status.id differs", true},
		"a status that travels": {func(item *Item) {
			otherStatus(item)
			item.Status = CarryStatus
		}, "status.id differs", true},
		"a field that the target's version lacks": {func(item *Item) { item.Lost = []object.Difference{{Path: "spec.zones", Change: object.Missing}} }, "spec.zones is missing", false},
		"a lost pause":                 {func(item *Item) { item.Pause, item.Copy = object.Pause{Annotation: "paused"}, item.Hold(item.Copy) }, "metadata.annotations.paused is missing", false},
		"a shared copy's gained owner": {func(item *Item) { item.Shared, item.Copy = true, item.Hold(objecttest.Owned(item.Copy, "Widget w")) }, "", false},
		"the target's own version of a shared object": {func(item *Item) {
			item.Shared, item.Ownership, item.Differences, item.Copy = true, Foreign, changed, item.Hold(item.Copy)
		}, "", false},
		"an adopted object's own managers": {func(item *Item) {
			item.Copy.Meta.ManagedFields[0].Manager = "someone"
			item.Ownership, item.Copy = Adopted, item.Hold(item.Copy)
		}, "", false},
	} {
		t.Run(name, func(t *testing.T) {
			transfer, item := newTransfer(), newItem(machine("Cluster a"))
			item.Copy, item.Ownership = machine("Cluster target/a"), Ours
			test.edit(item)

			if got := object.Summarize(transfer.Compare(item)); got != test.want {
				t.Errorf("the differences are %q, want %q", got, test.want)
			}
			if got := transfer.Diverged(item); got != test.diverged {
				t.Errorf("diverged is %t", got)
			}
		})
	}
}

func TestStatusDifferences_PassOverOnlyWhatIsRestless(t *testing.T) {
	transfer := newTransfer()
	item := &Item{
		Desired: objecttest.New("Widget w: {status: {beat: 2, events: [a, b], id: new, vpc: v}}"), Copy: objecttest.New("Widget w: {status: {beat: 1, events: [a], id: old}}"),
		Ownership: Ours, Status: CarryStatus, Drifted: true,
	}
	all := transfer.StatusDifferences(item)
	rewritten := slices.DeleteFunc(slices.Clone(all), func(d object.Difference) bool { return d.Path == "status.id" })
	for round, want := range []string{object.Summarize(all), "status.id differs, status.vpc is missing"} {
		transfer.Restless.NextRound()
		transfer.Restless.Note(item.Desired.Kind.GroupKind(), slices.Concat(rewritten, rewritten))
		if got := object.Summarize(transfer.StatusDifferences(item)); got != want {
			t.Errorf("after round %d: got %q, want %q", round+1, got, want)
		}
	}
}
