package deletion

import (
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
)

func candidateOf(line string) *Candidate {
	return new(NewCandidate(objecttest.New(line), object.Key{}, object.Mover{Move: "fleet", Attempt: "one"}, nil))
}

func TestMayOutlast_OnlyTheFinalizersOfAStoppedController(t *testing.T) {
	const acknowledged, own = `status: {conditions: [{type: Paused, status: "True"}]}`, "labmachine.infrastructure.cluster.x-k8s.io"
	for line, want := range map[string]string{
		"Widget w: {metadata: {finalizers: [example.com/database]}}":                                                  "",
		"KubeadmControlPlane k: {metadata: {finalizers: [kubeadm.controlplane.cluster.x-k8s.io, example.com/f]}}":     "kubeadm.controlplane.cluster.x-k8s.io",
		"Cluster c: {metadata: {finalizers: [capicluster.turtles.cattle.io, cluster.cluster.x-k8s.io, " + own + "]}}": "cluster.cluster.x-k8s.io",
		"MachineSet s: {metadata: {finalizers: [cluster.x-k8s.io/machineset, machineset.topology.cluster.x-k8s.io]}}": "cluster.x-k8s.io/machineset machineset.topology.cluster.x-k8s.io",
		"LabMachine m: {metadata: {finalizers: [" + own + "]}}":                                                       "",
		"LabMachine m: {metadata: {finalizers: [" + own + ", example.com/backup, orphan]}, " + acknowledged + "}":     own,
	} {
		if candidate := candidateOf(line); strings.Join(pausing.MayOutlast(candidate.Object, candidate.Stopped), " ") != want {
			t.Errorf("%s: got %q, want %q", line, pausing.MayOutlast(candidate.Object, candidate.Stopped), want)
		}
	}
}

func TestChanges_CallADeletionOffUnlessAnotherDeletionMadeThem(t *testing.T) {
	candidate := candidateOf("Widget w: {owners: [Cluster a], metadata: {finalizers: [example.com/f]}, spec: {size: 1}}")
	for now, want := range map[string]bool{
		"Widget w: {spec: {size: 1}}":                                          false,
		"Widget w: {owners: [Cluster a], spec: {size: 1}, status: {up: true}}": false,
		"Widget w: {owners: [Cluster a], spec: {size: 2}}":                     true,
		"Widget w: {owners: [Cluster a, Cluster b], spec: {size: 1}}":          true,
	} {
		if changes := candidate.changes(candidate.Object, objecttest.New(now)); (len(changes) > 0) != want {
			t.Errorf("%s: got %v", now, changes)
		}
	}
}
