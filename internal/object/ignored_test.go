package object

import (
	"strings"
	"testing"
)

func TestParseIgnored(t *testing.T) {
	const annotation = "metadata.annotations.example.com/seen"
	for text, want := range map[string]string{
		"Machine.cluster.x-k8s.io:" + annotation:           annotation,
		`Machine:.metadata.annotations.example\.com/seen`:  annotation,
		"Machine:metadata.annotations[example.com/seen]":   annotation,
		"Machine:metadata.annotations['example.com/seen']": annotation,
		"Machine:spec.disks[0].at":                         "spec.disks[0].at",
		"Machine":                                          "error: is not Kind.group:path",
		"Machine:spec":                                     "error: is not Kind.group:path",
		":spec.a":                                          "error: is not Kind.group:path",
		"Cluster:spec.paused":                              "error: a move relies on",
		"Machine:metadata.finalizers":                      "error: a move relies on",
		"Machine:metadata.annotations":                     "error: a move relies on",
	} {
		_, path, err := ParseIgnored(text)
		if cause, fails := strings.CutPrefix(want, "error: "); fails != (err != nil) || (fails && !strings.Contains(err.Error(), cause)) || (!fails && path != want) {
			t.Errorf("%s gives %q and %v, want %s", text, path, err, want)
		}
	}
}

func TestIgnored_CoversAFieldAndWhatIsBelowIt(t *testing.T) {
	for _, test := range []struct {
		field, path string
		want        bool
	}{
		{"spec.stamp", "spec.stamp.at", true},
		{"spec.stamp", "spec.stamped", false},
		{"spec.disks.at", "spec.disks[3].at", true},
		{"spec.disks[*].at", "spec.disks[3].at", true},
		{"spec.disks[0].at", "spec.disks[3].at", false},
		{"metadata.annotations.a", "metadata.annotations.a.b/c", false},
	} {
		if got := covers(test.field, test.path); got != test.want {
			t.Errorf("%s covers %s: %t", test.field, test.path, got)
		}
	}
}
