//go:build providers

package providers

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// fate is what must become of an object when its Cluster moves.
type fate string

const (
	moved fate = "moved"
	// shared is copied, and never leaves the source.
	shared fate = "shared"
	// coOwned is copied with a Cluster, leaves the target with it, and stays on the source for another owner.
	coOwned fate = "co-owned"
	// common is copied with the first Cluster, and leaves with the last.
	common fate = "common"
	// spare serves no Cluster, and would move only with the whole namespace. A wave does not name it.
	spare fate = "spare"
	left  fate = "left"
)

// place is a set of sides.
type place int

const (
	nowhere  place = 0
	onSource place = 1
	onTarget place = 2
	onBoth         = onSource | onTarget
)

func (p place) String() string {
	return [...]string{"neither side", "the source", "the target", "both sides"}[p]
}

// stage is how far a test has come.
type stage int

const (
	firstMoved stage = iota
	firstBack
	firstRestored
	allMoved
)

// whereabouts has, for each fate, where an object is at each stage.
var whereabouts = map[fate][4]place{
	moved:   {onTarget, onSource, onBoth, onTarget},
	shared:  {onBoth, onBoth, onBoth, onBoth},
	coOwned: {onBoth, onSource, onBoth, onBoth},
	common:  {onBoth, onSource, onBoth, onTarget},
	spare:   {onSource, onSource, onSource, onSource},
	left:    {onSource, onSource, onSource, onSource},
}

func (i *item) isAside(at stage) bool { return i.cluster == second && at != allMoved }

func (i *item) place(at stage) place {
	if i.isAside(at) {
		return onSource
	}
	return whereabouts[i.Fate][at]
}

func (i *item) arrives(at stage) bool { return i.place(at)&onTarget != 0 }

// expect checks where each object is, and what it holds there. It ends the test if any is wrong.
func (f *fleet) expect(at stage) {
	f.T.Helper()
	sides := map[place]map[*item]*lab.Object{onSource: f.on(rig.Source), onTarget: f.on(rig.Target)}
	var faults []string
	for _, one := range f.items {
		got := nowhere
		for side, objects := range sides {
			if objects[one] == nil {
				continue
			}
			got |= side
			if difference := one.diff(objects); difference != "" {
				faults = append(faults, fmt.Sprintf("%s differs on %s (-want +got):\n%s", one, side, difference))
			}
		}
		if want := one.place(at); got != want {
			faults = append(faults, fmt.Sprintf("%s (%s) is on %s, want %s", one, one.Fate, got, want))
		} else if one.isAside(at) && sides[onSource][one].GetResourceVersion() != one.original.GetResourceVersion() {
			faults = append(faults, fmt.Sprintf("%s was written, though its Cluster stays", one))
		}
	}
	if len(faults) > 0 {
		f.T.Fatalf("%s", strings.Join(faults, "\n"))
	}
}

// diff compares the item on a side with its original. It must have just those of its owners that the side has.
// What never travels has lost for good an owner that went away and came back.
func (i *item) diff(side map[*item]*lab.Object) string {
	var owners []metav1.OwnerReference
	for at, reference := range i.original.GetOwnerReferences() {
		if owner := side[i.owners[at]]; owner != nil && (i.Fate != left || owner.GetUID() == reference.UID) {
			reference.UID = owner.GetUID()
			owners = append(owners, reference)
		}
	}
	return cmp.Diff(i.content(i.original, owners), i.content(side[i], side[i].GetOwnerReferences()))
}

// content is what a move must keep of an object.
func (i *item) content(o *lab.Object, owners []metav1.OwnerReference) map[string]any {
	o = o.DeepCopy()
	slices.SortFunc(owners, func(a, b metav1.OwnerReference) int { return strings.Compare(a.Kind+a.Name, b.Kind+b.Name) })
	o.SetOwnerReferences(owners)
	for _, fresh := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		delete(o.Object["metadata"].(map[string]any), fresh)
	}
	if status, has := o.Object["status"].(map[string]any); has {
		// These say what one side's controllers have seen.
		delete(status, "observedGeneration")
		conditions, _ := status["conditions"].([]any)
		status["conditions"] = slices.DeleteFunc(append([]any{}, conditions...), func(condition any) bool { return condition.(map[string]any)["type"] == "Paused" })
	}
	return o.Object
}

// report spells out the public fields apart from the product's own type.
type report struct {
	Objects  []struct{ Group, Kind, Name, Fate, Reason string }
	Warnings []string
	Problems []problem
	Wave     *struct{}
}

type problem struct{ Rule, Object, Cause string }

func reportOf(t lab.T, result lab.Result) (r report) {
	t.Helper()
	if err := json.Unmarshal([]byte(result.Stdout), &r); err != nil {
		t.Fatalf("standard output is not JSON: %v\n%s%s", err, result.Stdout, result.Stderr)
	}
	return r
}

func (i *item) isIn(text string) bool {
	return strings.Contains(text, i.kind.Kind+" "+i.written.GetNamespace()+"/"+i.written.GetName())
}

// expectNamed checks that a run has named what a person would miss on the target, and has warned of nothing else.
func (f *fleet) expectNamed(at stage, result lab.Result) {
	f.T.Helper()
	r := reportOf(f.T, result)
	for _, one := range f.items {
		if !one.Named || one.isAside(at) || one.arrives(at) || (one.Fate == spare && r.Wave != nil) {
			continue
		}
		named := slices.ContainsFunc(r.Warnings, one.isIn)
		for _, o := range r.Objects {
			isIt := o.Group == one.kind.Group && o.Kind == one.kind.Kind && o.Name == one.written.GetName()
			named = named || (isIt && o.Fate == "left" && o.Reason != "")
		}
		if !named {
			f.T.Errorf("the report does not name %s, which does not travel", one)
		}
	}
	for _, warning := range r.Warnings {
		explains := func(one *item) bool { return one.isIn(warning) && (one.Named || one.losesAnOwner(at)) }
		if !slices.ContainsFunc(f.items, explains) && !strings.Contains(warning, "is plain, not encrypted") {
			f.T.Errorf("a needless warning: %s", warning)
		}
	}
}

func (i *item) losesAnOwner(at stage) bool {
	return i.arrives(at) && slices.ContainsFunc(i.owners, func(owner *item) bool { return !owner.arrives(at) })
}
