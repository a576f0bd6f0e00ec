package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// In these tests the copies have been live, so nothing is copied again, and an original may be the last.

const writtenSinceTakeover = " was written after the target took over, or its copy was"

func twoSmallClusters(c *lab.Case) {
	for _, name := range []string{"c0", "c1"} {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true})
	}
}

func spareHostWithSecret(c *lab.Case) {
	smallCluster(c)
	c.Source.Apply("admin", spareHost)
	c.Source.Secret("admin", "bmc", c.Source.Patch("admin", "BareMetalHost", "host", "{spec: {bmc: {credentialsName: bmc}}}"))
}

func expectKept(c *lab.Case, originals lab.Snapshot, kind, name string) {
	c.T.Helper()
	if kept := c.Source.Get(kind, name); kept == nil || kept.GetUID() != originals[kind+"/"+name].GetUID() {
		c.T.Fatalf("the original of %s %s is gone", kind, name)
	}
}

func TestWorld_ACAIsReplacedAfterATakeoverWhileTheOriginalsAreMarked(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	proxy := c.Proxy()
	verified(c)
	takeOver(c, proxy)
	before(proxy, write("source", http.MethodPatch, "labmachines"), func() {
		c.Target.Remove("Secret", "c0-ca")
		c.Target.Apply("issuer", anotherCA)
	})

	c.Pivot("move").Expect(5, "/c0-ca"+writtenSinceTakeover)

	expectKept(c, originals, "Secret", "c0-ca")
}

func TestWorld_AClusterThatATakeoverHasNotWokenCannotBeReplaced(t *testing.T) {
	t.Parallel()
	for name, replace := range map[string]func(*lab.Case, *lab.Object){
		"by a namesake": func(c *lab.Case, _ *lab.Object) {
			createNamesake(c, "c0")
			c.Target.Patch("manager", "Cluster", "c0", "{metadata: {finalizers: [cluster.cluster.x-k8s.io]}}")
		},
		"from a backup": func(c *lab.Case, saved *lab.Object) { putBack(c, saved) },
	} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, twoSmallClusters)
			proxy := c.Proxy()
			verified(c)
			saved := c.Target.Get("Cluster", "c0")
			c.Target.RemoveAlone("Cluster", "c0")
			replace(c, saved)
			lose(proxy, "source")
			c.Pivot("unpause", "--source-lost").Expect(5, "/c0: its copy on the target was replaced", "with their UIDs")
			proxy.Hook(nil)

			c.Pivot("move").Expect(5, "/c0: its copy on the target was replaced")

			expectEqual(t, "what the source holds", fmt.Sprint(c.Source.Snapshot().Names()), fmt.Sprint(originals.Only("/c0").Names()))
		})
	}
}

func TestWorld_ASpareHostsSecretOutlastsATakeover(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ says, risk string }{
		"lost":     {"/bmc: its copy on the target is gone", "last-copy"},
		"replaced": {"/bmc" + writtenSinceTakeover, "live-copy"},
	} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, spareHostWithSecret)
			proxy := c.Proxy()
			verified(c)
			takeOver(c, proxy)
			c.Target.Remove("Secret", "bmc")
			if name == "replaced" {
				c.Target.Apply("gitops", "{kind: Secret, metadata: {name: bmc}}")
			}

			stopped := c.Pivot("move").Expect(5, test.says)

			expectKept(c, originals, "Secret", "bmc")
			expectEqual(t, "the printed unpause commands", len(stopped.Commands("pivot unpause")), 0)
			follow(c, stopped, test.risk).Expect(0)
			expectEqual(t, "what the source holds", len(c.Source.Snapshot()), 0)
		})
	}
}

func TestWorld_AHostsStatusOutlastsATakeover(t *testing.T) {
	withEachHost(t, func(t *testing.T, c *lab.Case, host string) {
		c.Source.Patch("bmo", "BareMetalHost", "host", "{status: {provisioning: {state: provisioned}}}", "status")
		originals, proxy := c.Source.Snapshot(), c.Proxy()
		verified(c)
		takeOver(c, proxy)
		c.Target.Remove("BareMetalHost", "host")
		c.Target.Apply("gitops", host)
		c.Target.Patch("admin", "BareMetalHost", "host", `{metadata: {annotations: {baremetalhost.metal3.io/paused: ""}}}`)

		stopped := c.Pivot("move").Expect(5, "/host"+writtenSinceTakeover)

		expectKept(c, originals, "BareMetalHost", "host")
		follow(c, stopped, "--allow last-copy=", "--allow live-copy=").Expect(0)
		expectEqual(t, "what the source holds", len(c.Source.Snapshot()), 0)
	})
}
