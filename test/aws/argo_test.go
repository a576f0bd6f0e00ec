//go:build controllers

package aws

import (
	"context"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
)

// The steps have only the shipped roles, on both sides.
func TestFrontDoor_OnArgo(t *testing.T) {
	t.Parallel()
	lab.Must(t, engine.Join(context.WithoutCancel(t.Context()), rig.Lab))
	f := newFleet(t, kubeadm, eks)

	run := argo.Submit(t, engines.FrontDoor, map[string]any{"namespace": f.Namespace, "cluster": f.clusters(), "approval": "30m", "options": "--wait 6m"})
	argo.Answer(t, run, true)

	run.Expect(true, "is done")
	f.expectOnlyOn("the move", f.Target, f.Source)
	f.expectScaleDown(f.Target)
}
