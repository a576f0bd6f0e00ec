package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestStandby_AClusterDoesNotFollowToWhatCannotBeStaged(t *testing.T) {
	c, _ := worldCase(t, twoSmallClusters)
	c.Steps("stage")
	c.Source.Secret("admin", "account")
	c.Target.Apply("stranger", "{kind: Secret, metadata: {name: account}, stringData: {value: other}}")
	kept := c.Target.Snapshot()
	for _, name := range []string{"c0", "c1"} {
		c.Source.Patch("admin", "LabCluster", name, "{spec: {secretRef: {name: account}}}")
	}

	c.Pivot("stage").Expect(5, "/account")

	c.Same("a copy has come to use the other credentials", lab.DiffUntouched(kept, c.Target.Snapshot()))
}

func TestStandby_AFailoverHoldsBackASpareHostThatHasLeft(t *testing.T) {
	c, _ := worldCase(t, func(c *lab.Case) {
		smallCluster(c)
		c.Source.Apply("admin", spareHost)
	})
	proxy := unobserved(c)
	c.Steps("stage")
	c.Source.Remove("BareMetalHost", "host")
	c.Pivot("stage").Expect(5, "/host")

	stopped := failOver(c, proxy, "--allow=outdated-backup=c0").Expect(5, "/host: the standby had stopped following it")
	lose(proxy, "source")
	follow(c, stopped, "unpause", "stay-paused").Expect(0)

	expectPaused(t, c.Target, "c0", false)
	expectEqual(t, "the host's annotations", fmt.Sprint(c.Target.Get("BareMetalHost", "host").GetAnnotations()), "map[baremetalhost.metal3.io/paused:]")
}

func TestStandby_FailsOverThoughTheSourceIsLostDuringAScaleDown(t *testing.T) {
	for _, method := range []string{http.MethodPatch, http.MethodDelete} {
		t.Run("at the first "+method, func(t *testing.T) {
			c, _ := worldCase(t, func(c *lab.Case) { mixedFleet(c) })
			proxy := unobserved(c)
			c.Steps("stage")
			for _, kind := range []string{"Secret", "KubeadmConfig", "LabMachine", "Machine"} {
				c.Source.Remove(kind, "c0-1")
			}
			originals := c.Source.Snapshot()
			before(proxy, write("target", method, "machines"), func() { lose(proxy, "source") })

			if result := c.Pivot("stage", "--wait=2s"); result.Code == 0 {
				t.Fatalf("the source was not lost:\n%s", result.Stderr)
			}
			failOver(c, proxy, noNodes).Expect(0)

			c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
		})
	}
}

func TestStandby_NamesADeletionThatIsUnderWay(t *testing.T) {
	c, _ := worldCase(t, func(c *lab.Case) { mixedFleet(c) })
	proxy := unobserved(c)
	c.Source.Patch("manager", "MachineDeployment", "c0-workers", "{metadata: {finalizers: [cluster.x-k8s.io/machinedeployment]}}")
	c.Steps("stage")
	c.Source.Delete("MachineDeployment", "c0-workers")

	c.Steps("stage")

	expectEqual(t, "the problems", len(statusOfStandby(c).Problems), 1)
	failOver(c, proxy).Expect(5, "/c0-workers is being deleted, and its copy is not")
}

func TestStandby_TheOldSourceIsNotClearedInSilenceOfAClusterThatCameTooLate(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	proxy := unobserved(c)
	c.Steps("stage")
	c.Source.Cluster(lab.ClusterSpec{Name: "late", Small: true})
	failOver(c, proxy, noNodes).Expect(0)

	c.Pivot("move").Expect(0, "Cluster "+c.Namespace+"/late came too late for this move")

	expectPaused(t, c.Source, "late", false)
	c.Pivot("move").Expect(0, "Moved 1 Cluster")
}
