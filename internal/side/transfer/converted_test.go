package transfer

import (
	"fmt"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

// older makes an object in v1beta1, and the kinds of a server that stores it in a version.
func older(line, stored string) (*object.Object, object.Kinds) {
	o := objecttest.New(line)
	o.Kind.Version = "v1beta1"
	return o, object.Kinds{o.Kind.GroupKind(): {Complete: stored}}
}

func TestContentDifferences(t *testing.T) {
	const converts, stays = "v1beta2", "v1beta1"
	reference := func(version, more string) string {
		return "{spec: {infrastructureRef: {apiVersion: example.com/" + version + ", kind: Box, " + more + "}}}"
	}
	stored := func(data string) string {
		return fmt.Sprintf("{metadata: {annotations: {%s: %q}}}", conversionData, data)
	}
	for name, test := range map[string]struct {
		kind, want, got string
		version         string
		differences     string
	}{
		"a reference":            {"Machine", reference("v1", "name: a, uid: u, resourceVersion: '1'"), reference("v2", "name: a, namespace: fleet"), converts, ""},
		"another referent":       {"Machine", reference("v1", "name: a, uid: u"), reference("v2", "name: b"), converts, "spec.infrastructureRef.name differs"},
		"a duration":             {"Machine", "{spec: {nodeDrainTimeout: 300s}}", "{spec: {nodeDrainTimeout: 5m0s}}", converts, ""},
		"another duration":       {"Machine", "{spec: {nodeDrainTimeout: 300s}}", "{spec: {nodeDrainTimeout: 6m0s}}", converts, "spec.nodeDrainTimeout differs"},
		"a zero that says never": {"MachineHealthCheck", "{spec: {nodeStartupTimeout: 0s}}", "{spec: {}}", converts, "spec.nodeStartupTimeout is missing"},
		"a zero that says nothing": {
			"KubeadmControlPlane", "{spec: {kubeadmConfigSpec: {files: [{path: a, append: false}], ntp: {}}}}", "{spec: {kubeadmConfigSpec: {files: [{path: a}]}}}", converts, "",
		},
		"a retired field":        {"MachineDeployment", "{spec: {revisionHistoryLimit: 1}}", "{spec: {}}", converts, ""},
		"a lost one beside it":   {"MachineDeployment", "{spec: {revisionHistoryLimit: 1, minReadySeconds: 5}}", "{spec: {}}", converts, "spec.minReadySeconds is missing"},
		"no conversion":          {"MachineDeployment", "{spec: {revisionHistoryLimit: 1}}", "{spec: {}}", stays, "spec.revisionHistoryLimit is missing"},
		"a field of later types": {"Machine", "{spec: {future: 1, clusterName: a, bootstrap: {}, infrastructureRef: {}}}", "{spec: {clusterName: a}}", converts, "spec.future is missing"},
		"a provider's kind":      {"LabMachine", `{spec: {sshKeyName: ""}}`, "{spec: {}}", converts, "spec.sshKeyName is missing"},
		"a stored status":        {"LabMachine", stored(`{"spec": {}, "status": {"a": 1}}`), stored(`{"spec": {}}`), converts, ""},
		"a stored spec":          {"LabMachine", stored(`{"spec": {}}`), stored(`{"spec": {"a": 1}}`), converts, "metadata.annotations." + conversionData + " was added"},
	} {
		want, server := older(test.kind+" a: "+test.want, test.version)
		got, _ := older(test.kind+" a: "+test.got, test.version)
		if summary := object.Summarize(ContentDifferences(server, nil, want, got)); summary != test.differences {
			t.Errorf("%s: got %q, want %q", name, summary, test.differences)
		}
	}
}

func TestDiffStatus_OfAConvertedMachine(t *testing.T) {
	for status, want := range map[string]string{
		"{infrastructureReady: true, nodeRef: {name: a}}": "",
		"{infrastructureReady: true, nodeRef: {name: b}}": "status.nodeRef.name differs",
		"{nodeRef: {name: a}}":                            "status.infrastructureReady differs",
	} {
		original, server := older("Machine a: {status: {phase: Running, infrastructureReady: true, nodeRef: {kind: Node, name: a, uid: u}}}", "v1beta2")
		copied, _ := older("Machine a: {metadata: {annotations: {"+conversionData+`: "{}"}}, status: `+status+"}", "v1beta2")
		if got := object.Summarize((&Item{Desired: original, Copy: copied}).DiffStatus(server, nil)); got != want {
			t.Errorf("%s: got %q, want %q", status, got, want)
		}
	}
}
