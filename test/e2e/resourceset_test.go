package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestGitOps_AResourceSetIsSuspendedByItsAnnotation(t *testing.T) {
	const switchName = "fluxcd.controlplane.io/reconcile"
	installCRD(lab.Space{T: t, Side: rig.Source}, lab.CRD{Group: "fluxcd.controlplane.io", Kind: "ResourceSet"})
	c := rig.Case(t)
	smallCluster(c)
	c.Source.Apply("admin", "{kind: ResourceSet, metadata: {name: fleet, annotations: {"+switchName+": enabled}}, spec: {}}")
	c.Source.Patch("flux-operator", "Cluster", "c0",
		"{metadata: {labels: {resourceset.fluxcd.controlplane.io/name: fleet, resourceset.fluxcd.controlplane.io/namespace: "+c.Namespace+"}}}")
	annotations := func() map[string]string { return c.Source.Get("ResourceSet", "fleet").GetAnnotations() }
	c.Pivot("move").Expect(3, "Flux Operator's ResourceSet "+c.Namespace+"/fleet would recreate it", "flux-operator suspend resourceset fleet")

	c.Pivot("move", "--suspend-gitops", "--wait=1s").Expect(75, "its controller has not answered", "is rolled back")
	expectEqual(t, "the annotations after a rollback", fmt.Sprint(annotations()), "map["+switchName+":enabled]")

	c.Proxy().Hook(func(call *lab.Call) {
		if call.Is("source", http.MethodPatch, "resourcesets") {
			call.Forward()
			c.Source.Patch("flux-operator", "ResourceSet", "fleet", fmt.Sprintf("{status: {lastHandledReconcileAt: %q}}", annotations()["reconcile.fluxcd.io/requestedAt"]), "status")
		}
	})
	c.Pivot("move", "--suspend-gitops").Expect(0, "take these out of its Git", `{"metadata":{"annotations":{"`+switchName+`":"enabled"}}}`)
	expectEqual(t, "the annotation after the move", annotations()[switchName], "disabled")
}
