package pausing

import (
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func TestUnacknowledged_WaitsOnlyWhereAControllerShows(t *testing.T) {
	const paused = `{type: Paused, status: "True", observedGeneration: 2}`
	withTopology := func(reason string) string {
		return "spec: {topology: {}}, status: {conditions: [" + paused + ", {type: TopologyReconciled, reason: " + reason + "}]}"
	}
	for name, test := range map[string]struct{ fields, waitsFor string }{
		"no controller":           {"", ""},
		"acknowledged":            {"metadata: {generation: 2}, status: {conditions: [" + paused + "]}", ""},
		"not yet paused":          {`status: {conditions: [{type: Paused, status: "False"}]}`, "its controller"},
		"an earlier pause":        {"metadata: {generation: 3}, status: {conditions: [" + paused + "]}", "its controller"},
		"block-move":              {`metadata: {annotations: {clusterctl.cluster.x-k8s.io/block-move: ""}}`, "block-move"},
		"a topology at work":      {withTopology("ReconcileSucceeded"), "topology controller"},
		"a topology that stopped": {withTopology("Paused"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Unacknowledged(objecttest.New("Cluster c: {" + test.fields + "}")); (got == "") != (test.waitsFor == "") || !strings.Contains(got, test.waitsFor) {
				t.Errorf("got %q, want %q", got, test.waitsFor)
			}
		})
	}
}

func TestStopped_TrustsClusterAPIAndAcknowledgements(t *testing.T) {
	for line, want := range map[string]bool{
		"Machine m": true, "ClusterResourceSet s": true, "HelmReleaseProxy r": false, "LabMachine m": false,
		`LabMachine m: {status: {conditions: [{type: Paused, status: "True"}]}}`:  true,
		`LabMachine m: {status: {conditions: [{type: Paused, status: "False"}]}}`: false,
	} {
		if got := Stopped(objecttest.New(line)); got != want {
			t.Errorf("%s: got %t", line, got)
		}
	}
}

func TestWasUnpaused_SeesAPauseThatIsNoLongerTheMoves(t *testing.T) {
	paused := objecttest.New("Cluster c: {spec: {paused: true}}")
	usersPause := objecttest.Managed(paused, "admin", object.PausedPath)
	for name, test := range map[string]struct {
		cluster *object.Object
		want    bool
	}{
		"unpaused":                    {objecttest.New("Cluster c"), true},
		"paused again by a user":      {usersPause, true},
		"just created":                {objecttest.Managed(paused, ours.Copier(), object.PausedPath), false},
		"held beside a user's pause":  {Held(usersPause, ours), false},
		"paused without field owners": {paused, false},
	} {
		if got := WasUnpaused(test.cluster); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
