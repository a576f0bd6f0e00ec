package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestWorld_ASecretIsRotatedBetweenSteps(t *testing.T) {
	t.Parallel()
	for _, done := range []int{3, 5} {
		t.Run("after "+eightSteps[done-1], func(t *testing.T) {
			c, originals := worldCase(t, plainCluster)
			c.Steps(eightSteps[1:done]...)
			originals["Secret/c0-ca"] = c.Source.Patch("rotator", "Secret", "c0-ca", "{stringData: {value: rotated}}")

			c.Steps(eightSteps[done:]...)

			c.ExpectMoved(originals)
		})
	}
}

func TestWorld_TheFirstVerifyStillTellsTamperingFromDrift(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	c.Steps(eightSteps[1:5]...)
	c.Target.Patch("vandal", "LabMachine", "c0-0", "{spec: {size: tiny}}")

	c.Pivot("verify").Expect(5, "spec.size differs (written on the target by vandal)")
}

func TestWorld_ACopyChangedJustBeforeVerifyIsMendedInOneRun(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	before(c.Proxy(), reaches("patched"), func() { c.Target.Patch("vandal", "LabMachine", "c0-0", "{spec: {size: tiny}}") })

	c.Steps("move")

	c.ExpectMoved(originals)
}

func TestWorld_AFieldKeepsChanging(t *testing.T) {
	t.Parallel()
	const field, flag = "metadata.annotations.lab.test/seen", "LabMachine.infrastructure.cluster.x-k8s.io:metadata.annotations.lab.test/seen"
	var clock atomic.Int64
	heartbeat := func(side string) func(*lab.Case) {
		return func(c *lab.Case) {
			space := map[string]lab.Space{"source": c.Source, "target": c.Target}[side]
			c.Proxy().Hook(func(call *lab.Call) {
				if call.Side == side && call.Resource == "labmachines" && call.Method == http.MethodGet && call.Name == "" && !call.IsWatch() {
					call.Forward()
					_, _ = space.TryPatch("heartbeat", "LabMachine", "c0-0", fmt.Sprintf("{metadata: {annotations: {lab.test/seen: t%d}}}", clock.Add(1)))
				}
			})
		}
	}
	stamp := func(c *lab.Case) {
		c.Target.Webhook("labmachines", func(request *admissionv1.AdmissionRequest) lab.Verdict {
			if request.Operation == admissionv1.Delete {
				return lab.Verdict{}
			}
			return lab.Verdict{Patch: fmt.Sprintf(`[{"op": "add", "path": "/metadata/annotations/lab.test~1seen", "value": "t%d"}]`, clock.Add(1))}
		})
	}
	for name, test := range map[string]struct {
		annotation string
		arrange    func(*lab.Case)
		code       int
		text       string
	}{
		"on the source":               {"seen", heartbeat("source"), 5, field + " differs (written on the source by heartbeat)"},
		"by a webhook":                {"other", stamp, 5, field + " was added (changed on the target by no field manager, perhaps by the admission webhook labmachines.lab.test)"},
		"by a webhook on either side": {"seen", stamp, 3, field + " differs, perhaps by the admission webhook labmachines.lab.test"},
	} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, plainCluster)
			c.Source.Patch("heartbeat", "LabMachine", "c0-0", "{metadata: {annotations: {lab.test/"+test.annotation+": t0}}}")
			test.arrange(c)

			c.Pivot("move").Expect(test.code, test.text, "--ignore-field")
			c.Pivot("move", "--ignore-field", flag).Expect(0)

			copies := c.Target.Snapshot()
			c.Same("the other copies differ", lab.DiffMoved(originals.Without("LabMachine"), copies.Without("LabMachine")))
			expectEqual(t, "whether the field was copied", lab.Text(copies["LabMachine/c0-0"], "metadata", "annotations", "lab.test/seen") != "", true)
			expectEqual(t, "what the source holds", len(c.Source.Snapshot()), 0)
		})
	}
}

func TestWorld_AConflictOnTheDryRunIsNoTampering(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	c.Target.Webhook("labclusters", func(*admissionv1.AdmissionRequest) lab.Verdict {
		return lab.Verdict{Patch: `[{"op": "add", "path": "/spec/zone", "value": "a"}]`}
	})
	c.Steps(eightSteps[1:5]...)
	dryRun := func(call *lab.Call) bool { return call.Method == http.MethodPut && call.URL.Query().Has("dryRun") }
	before(c.Proxy(), dryRun, func() { c.Target.Patch("manager", "LabCluster", "c0", "{status: {seen: true}}", "status") })

	c.Pivot("verify").Expect(0, "has the target's defaults: spec.zone was added")
}

func TestWorld_ASecretOfTwoBatchesArrivesExactly(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		parallel string
		apart    bool
	}{"one manager": {"1", false}, "a manager for each owner": {"1", true}, "side by side": {"2", true}} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, func(c *lab.Case) {
				c.Source.Cluster(lab.ClusterSpec{Name: "a-canary", Small: true})
				first, second := c.Source.Cluster(lab.ClusterSpec{Name: "aa", Small: true}), c.Source.Cluster(lab.ClusterSpec{Name: "bb", Small: true})
				if !test.apart {
					c.Source.Secret("manager", "common", first, second)
					return
				}
				c.Source.Secret("manager", "common", first)
				c.Source.Apply("other", fmt.Sprintf("{kind: Secret, metadata: {name: common, ownerReferences: [{apiVersion: %s, kind: Cluster, name: bb, uid: %s}]}}",
					second.GetAPIVersion(), second.GetUID()))
			})

			c.Pivot("move", "--batch", "1", "--parallel", test.parallel).Expect(0)

			// Owners are a set, and arrive in the order of their batches.
			copies := c.Target.Snapshot()
			owners := copies["Secret/common"].GetOwnerReferences()
			slices.SortFunc(owners, func(a, b metav1.OwnerReference) int { return strings.Compare(a.Name, b.Name) })
			copies["Secret/common"].SetOwnerReferences(owners)
			c.Same("the copies differ", lab.DiffMoved(originals, copies))
			expectEqual(t, "what the source holds", len(c.Source.Snapshot()), 0)
		})
	}
}
