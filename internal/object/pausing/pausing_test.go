package pausing

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

const (
	pausedAnnotation = "cluster.x-k8s.io/paused"
	deleteForMove    = "clusterctl.cluster.x-k8s.io/delete-for-move"
)

var (
	ours   = object.Mover{Move: "ours", Attempt: "2", Earlier: []string{"1"}}
	theirs = object.Mover{Move: "theirs", Attempt: "1"}
)

// userObjects have each form of pause, as users leave them: with the pause unset, false or set, and with up to two owners of it.
var userObjects = rapid.Custom(func(t *rapid.T) *object.Object {
	line := rapid.SampledFrom([]string{
		"Cluster c: {spec: {size: 1}}", "Cluster c: {spec: {size: 1, paused: false}}", "Cluster c: {spec: {size: 1, paused: true}}",
		"ClusterClass c: {spec: {size: 1}}", "ClusterClass c: {spec: {size: 1}, metadata: {annotations: {other: kept}}}",
		"ClusterClass c: {spec: {size: 1}, metadata: {annotations: {" + pausedAnnotation + ": by hand}}}",
		"Widget w: {spec: {size: 1}}", "Widget w: {spec: {size: 1, run: {}}}", "Widget w: {spec: {size: 1, run: {mode: {suspend: false}}}}",
		"Widget w: {spec: {size: 1, run: {mode: {suspend: true}}}}",
		"LabMachine m: {spec: {size: 1}}", "LabMachine m: {spec: {size: 1}, metadata: {annotations: {policy: manage}}}",
		"LabMachine m: {spec: {size: 1}, metadata: {annotations: {policy: skip}}}",
	}).Draw(t, "object")
	o := objecttest.New(line)
	for _, manager := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"gitops", "kubectl"}), 0, 2, rapid.ID).Draw(t, "managers") {
		var paths []fieldpath.Path
		if pauseOf(o).IsSet(o) {
			paths = append(paths, pauseOf(o).Path())
		}
		if paths == nil || rapid.Bool().Draw(t, "owns more") {
			paths = append(paths, fieldpath.MakePathOrDie("spec", "size"))
		}
		o = objecttest.Managed(o, manager, paths...)
	}
	return o
})

func pauseOf(o *object.Object) object.Pause {
	return map[string]object.Pause{
		"Cluster": object.ClusterPause, "ClusterClass": object.AnnotationPause,
		"Widget": {Field: "spec.run.mode.suspend"}, "LabMachine": {Annotation: "policy", Value: "skip"},
	}[o.Kind.Kind]
}

func isPaused(o *object.Object) bool { return pauseOf(o).IsOn(o) }

// expectSame compares whole objects, but for the order of their managedFields.
func expectSame(t rapid.TB, want, got *object.Object) {
	t.Helper()
	byName := cmpopts.SortSlices(func(a, b metav1.ManagedFieldsEntry) bool { return object.Describe(a) < object.Describe(b) })
	if diff := cmp.Diff(want, got, byName, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func TestLifted_GivesBackTheObject(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := userObjects.Draw(t, "original")
		before, displaced := o.Clone(), Displaces(o, pauseOf(o), ours, nil)

		held := Held(o, ours, pauseOf(o))
		if rapid.Bool().Draw(t, "marked for deletion") {
			held = MarkForDeletion(held, ours)
		}

		if !isPaused(held) || !ours.Holds(held) {
			t.Fatalf("the object is not paused and held: %+v", held)
		}
		// A step that is run again sees the held object, and what the first run recorded.
		expectSame(t, before, Lifted(held, ours, Displaces(held, pauseOf(o), ours, displaced)))
		expectSame(t, before, o)
	})
}

func TestHeld_ChangesNothingTheSecondTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := userObjects.Draw(t, "original")
		held := Held(o, ours, pauseOf(o))

		expectSame(t, held, Held(held, ours, pauseOf(o)))
		if before, after := IsHeld(o, ours, pauseOf(o)), IsHeld(held, ours, pauseOf(o)); before || !after {
			t.Fatalf("IsHeld is %t before the hold and %t after it", before, after)
		}
	})
}

func TestLifted_KeepsAnotherMovesHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := userObjects.Filter(func(o *object.Object) bool { return !o.Is(object.Cluster) }).Draw(t, "what moves can share")
		displaced := Displaces(o, pauseOf(o), ours, nil)
		both := Held(Held(o, ours, pauseOf(o)), theirs, pauseOf(o))
		order := rapid.Permutation([]object.Mover{ours, theirs}).Draw(t, "who lifts first")

		one := Lifted(both, order[0], displaced)

		if !isPaused(one) || order[0].Holds(one) || !order[1].Holds(one) {
			t.Fatalf("want it paused, and held by %s alone: %+v", order[1].Move, one)
		}
		expectSame(t, o, Lifted(one, order[1], displaced))
		expectSame(t, o, WithoutMoves(both, displaced))
	})
}

func TestLifted_KeepsAPauseThatAUserAppliedMeanwhile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := userObjects.Draw(t, "original")

		lifted := Lifted(objecttest.Managed(Held(o, ours, pauseOf(o)), "admin", pauseOf(o).Path()), ours, Displaces(o, pauseOf(o), ours, nil))

		if !isPaused(lifted) || ours.Holds(lifted) {
			t.Fatalf("want it paused and not held: %+v", lifted)
		}
	})
}

func TestLifted_RestoresAnOverwrittenValueWithoutARecord(t *testing.T) {
	for _, line := range []string{"LabMachine m: {metadata: {annotations: {policy: a=b.c}}}", "Widget w: {spec: {run: {mode: {suspend: false}}}}"} {
		o := objecttest.New(line)
		expectSame(t, o, Lifted(Held(o, ours, pauseOf(o)), ours, nil))
	}
}

func TestLifted_TakesTheHoldOfAnEarlierAttempt(t *testing.T) {
	o := objecttest.New("Cluster c: {spec: {size: 1}}")
	expectSame(t, o, Lifted(Held(o, object.Mover{Move: "ours", Attempt: "1"}), ours, nil))
}

func TestMarkForDeletion_ShowsWhoseMarkItIs(t *testing.T) {
	marked := MarkForDeletion(objecttest.New("Machine m"), ours)

	if !marked.Annotated(pausedAnnotation) || !marked.Annotated(deleteForMove) {
		t.Errorf("the annotations are %v", marked.Meta.Annotations)
	}
	if !IsMarkedForDeletion(marked, ours) || IsMarkedByOtherMove(marked, ours) {
		t.Error("the move does not know its own mark")
	}
	if IsMarkedForDeletion(marked, theirs) || !IsMarkedByOtherMove(marked, theirs) {
		t.Error("another move takes the mark for its own")
	}
	expectSame(t, objecttest.New(`Machine m: {metadata: {annotations: {`+pausedAnnotation+`: ""}}}`), HandedOver(marked, ours))
}

func TestDisplacedByHold_RecoversAnOwnerlessPause(t *testing.T) {
	for _, line := range []string{"Cluster c: {spec: {size: 1}}", "Cluster c: {spec: {paused: true}}"} {
		held := Held(objecttest.New(line), ours)
		expectSame(t, objecttest.New(line), Lifted(held, ours, DisplacedByHold(held, ours)))
	}
}
