//go:build engines

package engines

import (
	"errors"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestTekton_NoRunReplacesThePinnedImage(t *testing.T) {
	t.Parallel()
	f := newFixture(t, tekton)

	run := f.frontDoor(parameters{"image": engines.InstallerImage}).Expect(false, "the parameter image is gone")

	for _, pod := range run.Pods("") {
		if image := pod.Spec.Containers[0].Image; image != rig.Image {
			t.Errorf("%s runs %s", pod.Name, image)
		}
	}
	f.Same("the source was written", lab.DiffUntouched(f.originals, f.Source.Snapshot()))
}

func TestTekton_WholeMoveTask(t *testing.T) {
	t.Parallel()
	f := newFixture(t, tekton)
	f.Steps("pause")
	tekton.SubmitTask(t, "rollback", f.whole(nil)).Expect(true, "rolled-back")
	f.ExpectAsFound(f.originals, nil)

	tekton.SubmitTask(t, "move", f.whole(nil)).Expect(true, "Moved 1 Cluster")

	f.ExpectMoved(f.originals)
}

// It gives both sides the other's role too, and so must not run beside the tests that rely on the narrow ones.
func TestTekton_EngineOnTheTarget(t *testing.T) {
	c := rig.Case(t)
	c.Source, c.Target = c.Target.Create(), c.Source
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true})
	originals := c.Source.Snapshot()
	for side, role := range map[*lab.Side]string{rig.Target: "source", rig.Source: "target"} {
		lab.Must(t, rig.Kubectl(t.Context(), side, "apply", "-f", "capi-pivot-"+role+".yaml"))
		lab.Must(t, rig.Enforce(t.Context(), "restricted"))
		t.Cleanup(func() { lab.Space{T: t, Side: side}.Delete("ClusterRoleBinding", "capi-pivot-"+role) })
		t.Cleanup(func() {
			lab.Space{T: t, Side: side, Namespace: "capi-pivot"}.Delete("RoleBinding", "capi-pivot-"+role+"-record")
		})
	}

	tekton.SubmitTask(t, "move", parameters{
		"namespace": c.Namespace, "cluster": "c0", "kubeconfig-secret": "capi-pivot-target", "to-in-cluster": "true",
	}).Expect(true)

	c.ExpectMoved(originals)
}

// It changes a setting of the whole engine, and so runs by itself.
func TestTekton_WithoutItsOwnSecurityContexts(t *testing.T) {
	setFlag := func(value string) {
		rig.Home(t).In("tekton-pipelines").Patch("lab", "ConfigMap", "feature-flags", `{data: {set-security-context: "`+value+`"}}`)
	}
	lab.Must(t, rig.Kubectl(t.Context(), rig.Source, "apply", "-f", "capi-pivot-source.yaml")) // It has the published namespace.
	setFlag("false")
	defer func() {
		setFlag("true")
		lab.Must(t, rig.Enforce(t.Context(), "restricted"))
	}()
	lab.Eventually(t, func() error {
		run := tekton.SubmitTask(t, "status", parameters{"namespace": "nowhere"}).Expect(true)
		if run.Pods("")[0].Spec.InitContainers[0].SecurityContext != nil {
			return errors.New("the setting has not reached the controller")
		}
		return nil
	})
}
