package profile

import (
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func TestPath_IsAndCovers(t *testing.T) {
	for _, test := range []struct {
		path       Path
		field      string
		is, covers bool
	}{
		{"spec.rack", "spec.rack", true, true},
		{"spec.rack", "spec.rack.name", false, true},
		{"spec.rack", "spec.rackName", false, false},
		{"spec.rack.name", "spec.rack", false, false},
		{"spec.*.rack", "spec.a.rack", true, true},
		{"spec.*.rack", "spec.a.example/b.rack", true, true},
		{"spec.*.rack", "spec.a.rack.name", false, true},
		{"spec.*.rack", "spec.rack", false, false},
		{"spec.*.rack", "spec.a.track", false, false},
		{"spec.racks.*", "spec.racks.a", true, true},
		{"spec.racks.*", "spec.racks", false, false},
	} {
		if is, covers := test.path.Is(test.field), test.path.Covers(test.field); is != test.is || covers != test.covers {
			t.Errorf("%s and %s: Is is %t, and Covers %t", test.path, test.field, is, covers)
		}
	}
}

func TestCondition_Holds(t *testing.T) {
	o := objecttest.New(`Widget w: {metadata: {labels: {a.example/b: ""}, annotations: {c.example/d: ""}},
  spec: {unset: null, disks: [{size: 1}, {source: {name: a}}], zones: {north: {rack: a}}}, status: {task: a}}`)
	for path, want := range map[Condition]bool{
		"status.task=a": true, "status.task=b": false, "spec.disks.size=1": true, "spec.task or status.task": true, "spec.task or status.task=b": false,
		"status.task": true, "spec.disks.source.name": true, "spec.zones.*.rack": true,
		"metadata.labels.a.example/b": true, "metadata.annotations.c.example/d": true,
		"spec.unset": false, "spec.task": false, "status.task.id": false, "spec.zones.*.shelf": false, "metadata.labels.c.example/d": false,
	} {
		expectSame(t, string(path), path.Holds(o), want)
	}
}

func TestVerdict_On(t *testing.T) {
	o := objecttest.New("Widget w: {spec: {there: 1}}")
	for verdict, want := range map[Verdict]string{
		{}:                                     "",
		{Reason: "why"}:                        "why",
		{Reason: "why", If: "spec.there"}:      "why",
		{Reason: "why", If: "spec.absent"}:     "",
		{Reason: "why", Unless: "spec.absent"}: "why",
		{Reason: "why", If: "spec.there", Unless: "spec.there"}: "",
	} {
		if got := verdict.On(o); got != want {
			t.Errorf("%+v gives %q", verdict, got)
		}
	}
}
