package e2e

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const anotherCA = "{kind: Secret, metadata: {name: c0-ca}, stringData: {value: another}}"

// putBack creates a saved object on the target, as a backup tool does.
func putBack(c *lab.Case, saved *lab.Object) *lab.Object {
	c.T.Helper()
	saved.SetUID("")
	saved.SetResourceVersion("")
	saved.SetManagedFields(nil)
	created, err := c.Target.Client(saved.GetKind()).Create(c.T.Context(), saved, metav1.CreateOptions{})
	lab.Must(c.T, err)
	return created
}

// takeOver wakes the copies while the source is lost, and then lets the source answer again.
func takeOver(c *lab.Case, proxy *lab.Proxy) {
	c.T.Helper()
	lose(proxy, "source")
	c.Pivot("unpause", "--source-lost").Expect(0)
	proxy.Hook(nil)
}

func TestWorld_ACopyThatComesBackBareIsNotWoken(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	c.Steps(eightSteps[:7]...)
	c.Target.Remove("LabMachine", "c0-0")
	c.Target.Apply("gitops", "{kind: LabMachine, metadata: {name: c0-0}, spec: {size: large}}")

	c.Pivot("unpause").Expect(5, "/c0-0: its copy on the target was replaced")
	c.Pivot("move").Expect(5, "/c0-0: its copy on the target was replaced")

	expectPaused(t, c.Target, "c0", true)
}

func TestWorld_CopiesThatArePutBackAreWokenWithAWarning(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	c.Steps(eightSteps[:7]...)
	c.Target.Remove("LabMachine", "c0-0")
	c.Target.Remove("Secret", "c0-ca")
	c.Pivot("unpause").Expect(5, "put the objects back")
	c.Target.Apply("admin", "{kind: LabMachine, metadata: {name: c0-0}}", c.Target.Get("Machine", "c0-0"))
	c.Target.Apply("admin", anotherCA)

	c.Pivot("unpause").Expect(0, "/c0-0 on the target is not the copy that was verified", "/c0-ca on the target is not the copy that was verified")

	expectPaused(t, c.Target, "c0", false)
}

func TestWorld_ACAThatIsReplacedAfterATakeoverStaysOnTheSource(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	proxy := c.Proxy()
	verified(c)
	takeOver(c, proxy)
	c.Target.Remove("Secret", "c0-ca")
	c.Target.Apply("issuer", anotherCA)

	stopped := c.Pivot("move").Expect(5, "/c0-ca"+writtenSinceTakeover)

	c.Same("the CA has changed", lab.DiffUntouched(originals.Only("c0-ca"), c.Source.Snapshot().Only("c0-ca")))
	follow(c, stopped, "live-copy").Expect(0)
	expectEqual(t, "what the source holds", len(c.Source.Snapshot()), 0)
}

func TestWorld_ABareCopyDoesNotStandInAfterATakeover(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) { c.Source.Fleet(2, 1) })
	proxy := c.Proxy()
	verified(c)
	c.Target.Remove("LabMachine", "c0-0")
	c.Target.Apply("gitops", "{kind: LabMachine, metadata: {name: c0-0}, spec: {size: tiny}}")
	lose(proxy, "source")
	c.Pivot("unpause", "--source-lost").Expect(5, "/c0-0: its copy on the target was replaced")
	proxy.Hook(nil)

	c.Pivot("move").Expect(5, "/c0-0")
	c.Pivot("move").Expect(5, "/c0-0")

	expectEqual(t, "the original's UID", c.Source.Get("LabMachine", "c0-0").GetUID(), originals["LabMachine/c0-0"].GetUID())
	expectPaused(t, c.Target, "c0", true)
}

func TestWorld_AnOriginalOutlastsATakeoverIfAStrangerHasReplacedItsCopy(t *testing.T) {
	t.Parallel()
	for kind, test := range map[string]struct{ name, manifest string }{
		"Secret":        {"cloud", "{kind: Secret, metadata: {name: cloud}}"},
		"BareMetalHost": {"host", spareHost},
	} {
		t.Run(kind, func(t *testing.T) {
			c, originals := worldCase(t, func(c *lab.Case) {
				smallCluster(c)
				c.Source.Apply("admin", spareHost)
				c.Source.Secret("gitops", "cloud", c.Source.Patch("gitops", "LabCluster", "c0", "{spec: {credentialsRef: {name: cloud}}}"))
			})
			proxy := c.Proxy()
			verified(c)
			c.Target.Remove(kind, test.name)
			c.Target.Apply("gitops", test.manifest)
			takeOver(c, proxy)

			stopped := c.Pivot("move").Expect(5, "/"+test.name+writtenSinceTakeover)

			expectEqual(t, "the original's UID", c.Source.Get(kind, test.name).GetUID(), originals[kind+"/"+test.name].GetUID())
			follow(c, stopped, "live-copy").Expect(0)
			expectEqual(t, "what the source holds", len(c.Source.Snapshot()), 0)
		})
	}
}

func TestWorld_AClusterThatIsPutBackAfterATakeoverCounts(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	proxy := c.Proxy()
	verified(c)
	takeOver(c, proxy)
	saved := c.Target.Get("Cluster", "c0")
	c.Target.RemoveAlone("Cluster", "c0")
	putBack(c, saved)

	c.Steps("move")

	expectEqual(t, "what the source holds", len(c.Source.Snapshot()), 0)
}

func TestWorld_AReplacedCAIsNamedAmongALiveClustersChanges(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	killAfterTheCommit(c)
	c.Target.Patch("someone", "Cluster", "c0", "{spec: {paused: false}}")
	c.Target.Patch("someone", "LabCluster", "c0", "{spec: {region: south}}")
	c.Target.Remove("Secret", "c0-ca")
	c.Target.Apply("gitops", anotherCA)

	c.Pivot("move").Expect(5, "/c0: its copy differs", "/c0-ca: its copy differs")
}

func TestWorld_AMemberOfAnAddOnThatIsPutBackAfterATakeoverCounts(t *testing.T) {
	t.Parallel()
	for _, chart := range []string{"cni", "another"} {
		t.Run(chart, func(t *testing.T) {
			c, _ := worldCase(t, func(c *lab.Case) {
				smallCluster(c)
				c.Source.Addon("cni", "c0")
			})
			proxy := c.Proxy()
			verified(c)
			takeOver(c, proxy)
			saved := c.Target.Patch("someone", "HelmReleaseProxy", "cni-c0", "{spec: {chartName: "+chart+"}}")
			c.Target.Remove("HelmReleaseProxy", "cni-c0")
			putBack(c, saved)

			result := c.Pivot("move")

			if chart == "another" {
				result = follow(c, result.Expect(5, "/cni-c0 was written after the target took over"), "live-copy")
			}
			result.Expect(0)
			expectEqual(t, "the source's Clusters", len(c.Source.List("Cluster", "")), 0)
		})
	}
}
