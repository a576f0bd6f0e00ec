//go:build engines

package engines

import (
	"errors"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// expectHeld checks that a move stands verified, and that a second run which fails leaves it so.
func (f fixture) expectHeld() {
	f.T.Helper()
	source, target := f.Source.Snapshot(), f.Target.Snapshot()
	f.move(parameters{"keep-status": "NoSuchKind"}).Expect(false, "NoSuchKind")
	f.Pivot("status", "--name", f.Namespace).Expect(0, "verified")
	f.Same("the originals are not all there", strings.Join(f.originals.Without(source.Names()...).Names(), " "))
	f.Same("the second run wrote", lab.DiffUntouched(source, f.Source.Snapshot())+lab.DiffUntouched(target, f.Target.Snapshot()))
}

func TestArgo_ApprovalHoldsTheMove(t *testing.T) {
	t.Parallel()
	f := newFixture(t, argo)
	run := f.move(parameters{"approval": "30m"})
	run.AwaitApproval()
	f.expectHeld()
	expectPods(t, run, "release", 0)

	argo.Operate(t, "approve", run)

	run.Expect(true)
	f.ExpectMoved(f.originals)
}

func TestArgo_ApprovalExpiresIntoRollback(t *testing.T) {
	t.Parallel()
	f := newFixture(t, argo)

	run := f.move(parameters{"approval": "2s"}).Expect(false)

	f.ExpectAsFound(f.originals, nil)
	if outputs := lab.Text(run.Object(), "status", "outputs"); !strings.Contains(outputs, "it was not approved in time") || !strings.Contains(outputs, "rolled-back") {
		t.Errorf("the run's outputs lack the reason or the rollback: %s", outputs)
	}
}

func TestArgo_TemplatesOfTheirOwn(t *testing.T) {
	t.Parallel()
	f := newFixture(t, argo)
	if logs := argo.Submit(t, "dry-run", f.whole(nil)).Expect(true).Logs(); !strings.Contains(logs, "└─ Secret") {
		t.Errorf("the dry run printed no plan:\n%s", logs)
	}
	f.Steps("pause", "copy")
	argo.Submit(t, "status", parameters{"name": f.Namespace, "fail-if-paused-over": "1ms"}).Expect(false, "has kept its Clusters paused")
	byName := parameters{"name": f.Namespace, "to-kubeconfig-secret": "capi-pivot-target"}
	argo.Submit(t, "rollback", f.whole(parameters{"target-lost": "true"})).Expect(false, "still answers")
	argo.Submit(t, "unpause", f.whole(parameters{"source-lost": "true"})).Expect(false, "still answers")

	argo.Submit(t, "rollback", byName).Expect(true)

	f.ExpectAsFound(f.originals, nil)
}

func TestArgo_ShowsAStepsProgress(t *testing.T) {
	t.Parallel()
	f := newFixture(t, argo)
	f.Source.Patch("provider", "LabCluster", "c0", `{metadata: {annotations: {clusterctl.cluster.x-k8s.io/block-move: ""}}}`)
	f.Source.Addon("cni", "c0")
	run := f.move(nil)

	lab.Eventually(t, func() error {
		nodes, _, _ := unstructured.NestedMap(run.Object().Object, "status", "nodes")
		for _, node := range nodes {
			if fields, _ := node.(map[string]any); fields["displayName"] == "pause(0)" && fields["progress"] == "3/3" {
				return nil
			}
		}
		return errors.New("pause does not show its three pauses: " + run.Status())
	})

	f.Source.Patch("provider", "LabCluster", "c0", "{metadata: {annotations: null}}")
	run.Expect(true)
}
