package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const deleteForMove = "clusterctl.cluster.x-k8s.io/delete-for-move"

// denyDeleting installs a real ValidatingAdmissionPolicy, which lets a Cluster go only if the expression is true.
func denyDeleting(c *lab.Case, expression string) {
	c.Source.Temporary(fmt.Sprintf(`{kind: ValidatingAdmissionPolicy, metadata: {name: %s}, spec: {validations: [{expression: %q, message: protected}],
  matchConstraints: {resourceRules: [{apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], operations: [DELETE], resources: [clusters]}]}}}`, c.Namespace, expression))
	c.Source.Temporary(fmt.Sprintf(`{kind: ValidatingAdmissionPolicyBinding, metadata: {name: %[1]s}, spec: {policyName: %[1]s, validationActions: [Deny],
  matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}}}}`, c.Namespace))
	lab.Eventually(c.T, func() error {
		if c.Source.Client("Cluster").Delete(c.T.Context(), "c0", metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}) == nil {
			return errors.New("the policy is not in force yet")
		}
		return nil
	})
}

func denying(space lab.Space, resource string, denies func(*admissionv1.AdmissionRequest) bool) {
	space.Webhook(resource, func(request *admissionv1.AdmissionRequest) lab.Verdict {
		if denies(request) {
			return lab.Verdict{Denial: "protected"}
		}
		return lab.Verdict{}
	})
}

func TestWorld_TheSourceWouldDenyRelease(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		arrange func(*lab.Case)
		text    string
	}{
		"a policy on one Cluster of two": {func(c *lab.Case) {
			c.Source.Cluster(lab.ClusterSpec{Name: "a-first", Small: true})
			denyDeleting(c, "oldObject.metadata.name != 'c0'")
		}, "/c0: the source would not let release delete it"},
		"a webhook on a Secret": {func(c *lab.Case) {
			denying(c.Source, "secrets", func(r *admissionv1.AdmissionRequest) bool {
				return r.Name == "c0-ca" && r.Operation == admissionv1.Delete
			})
		}, "/c0-ca: the source would not let release delete it"},
		"a webhook on finalizers": {func(c *lab.Case) {
			denying(c.Source, "labmachines", func(r *admissionv1.AdmissionRequest) bool {
				return r.Operation == admissionv1.Update && !strings.Contains(string(r.Object.Raw), `"finalizers":[`)
			})
		}, "remove its finalizers"},
		"a webhook on an object that stays": {func(c *lab.Case) {
			c.Source.Apply("someone", deployment("co-owned", ""), c.Source.Get("Cluster", "c0"), c.Source.Apply("someone", deployment("stays", "")))
			denying(c.Source, "deployments", func(*admissionv1.AdmissionRequest) bool { return true })
		}, "/co-owned: it stays"},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := worldCase(t, plainCluster)
			test.arrange(c)
			expectRefusal(c, []string{test.text})
		})
	}
}

func TestWorld_APolicyThatAppearsDuringTheMoveStopsItBeforeTheCommit(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	before(c.Proxy(), reaches("verified"), func() { denyDeleting(c, "false") })

	c.Pivot("move").Expect(5, "nothing was committed", "is rolled back")

	c.ExpectAsFound(originals, nil)
}

func TestWorld_APolicyThatLetsAMoveThroughRefusesNothing(t *testing.T) {
	t.Parallel()
	t.Run("policy", func(t *testing.T) {
		c, originals := worldCase(t, plainCluster)
		denyDeleting(c, "has(oldObject.metadata.annotations) && '"+deleteForMove+"' in oldObject.metadata.annotations")
		c.Steps("move")
		c.ExpectMoved(originals)
	})
	t.Run("webhook", func(t *testing.T) {
		c, originals := worldCase(t, plainCluster)
		denying(c.Source, "labmachines", func(r *admissionv1.AdmissionRequest) bool {
			return r.Operation == admissionv1.Delete && !strings.Contains(string(r.OldObject.Raw), deleteForMove)
		})
		c.Pivot("move").Expect(3, "--allow denied-delete")
		c.Pivot("move", "--allow", "denied-delete").Expect(0)
		c.ExpectMoved(originals)
	})
}

func TestWorld_AWebhookNeedsWhatAnObjectRefersTo(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) {
		c.Source.Fleet(1, 2)
		c.Source.Apply("provider", "{kind: Gadget, metadata: {name: disk}}", c.Source.Get("Machine", "c0-1"))
		c.Source.Patch("provider", "LabMachine", "c0-0", "{spec: {diskRef: {kind: Gadget, name: disk}}}")
	})
	for _, side := range []lab.Space{c.Source, c.Target} {
		for _, resource := range []string{"labmachines", "machines"} {
			denying(side, resource, func(r *admissionv1.AdmissionRequest) bool {
				needsDisk := resource == "labmachines" && r.Name == "c0-0"
				return !*r.DryRun && (side.Get("LabCluster", "c0") == nil || (needsDisk && side.Get("Gadget", "disk") == nil))
			})
		}
	}

	c.Steps("pause", "copy", "rollback", "move")

	c.ExpectMoved(originals)
}

func TestWorld_TheGarbageCollectorsFinalizers(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) {
		smallCluster(c)
		c.Source.Patch("someone", "Secret", "c0-0", "{metadata: {finalizers: [orphan]}}")
		c.Source.Patch("someone", "Machine", "c0-0", "{metadata: {finalizers: [foregroundDeletion]}}")
		c.Source.Patch("someone", "LabMachine", "c0-0", "{metadata: {finalizers: [lab.test/machine, orphan]}}")
	})
	c.Proxy()

	c.Steps("pause", "copy", "rollback", "move")

	c.ExpectMoved(originals)
}

func TestWorld_AnImmutableObjectIsRecreated(t *testing.T) {
	t.Parallel()
	for name, at := range map[string]matcher{"before the commit": reaches("patched"), "after the commit": reaches("committed")} {
		t.Run(name, func(t *testing.T) {
			c, _ := worldCase(t, plainCluster)
			sealed := func(value string) {
				c.Source.Apply("sealer", "{kind: Secret, metadata: {name: sealed}, immutable: true, stringData: {value: "+value+"}}", c.Source.Get("Cluster", "c0"))
			}
			sealed("old")
			originals := c.Source.Snapshot()
			before(c.Proxy(), at, func() {
				c.Source.Delete("Secret", "sealed")
				sealed("new")
				originals["Secret/sealed"] = c.Source.Get("Secret", "sealed")
			})

			c.Steps("move")

			c.ExpectMoved(originals)
		})
	}
}

func TestWorld_ARegeneratedCANeverReplacesTheCopy(t *testing.T) {
	t.Parallel()
	for name, killed := range map[string]bool{"in one run": false, "after a kill": true} {
		t.Run(name, func(t *testing.T) {
			c, originals := worldCase(t, plainCluster)
			deletesCA := func(call *lab.Call) bool {
				return call.Is("source", http.MethodDelete, "secrets") && call.Name == "c0-ca"
			}
			regenerate := func() {
				c.Source.Apply("issuer", "{kind: Secret, metadata: {name: c0-ca}, stringData: {value: another}}", originals["Cluster/c0"])
			}
			proxy := c.Proxy()
			if killed {
				killAt(c, proxy, deletesCA, true, "move", "--concurrency=1")
				regenerate()
			} else {
				proxy.Hook(func(call *lab.Call) {
					if deletesCA(call) {
						call.Forward()
						regenerate()
					}
				})
			}

			c.Pivot("move").Expect(0, "/c0-ca ")

			c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
		})
	}
}

func TestWorld_AProtectedClassStaysAndHoldsNothingBack(t *testing.T) {
	c, originals := worldCase(t, classAndSharedSecret)
	verified(c)
	denying(c.Source, "clusterclasses", func(r *admissionv1.AdmissionRequest) bool { return r.Operation == admissionv1.Delete })

	c.Pivot("move").Expect(0, "/standard was copied, and also stays on the source")

	c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	c.Same("what stays has changed", lab.DiffKept(originals.Only("standard", "shared"), c.Source.Snapshot()))
}

func TestWorld_NoControllerSeesADeletion(t *testing.T) {
	c, originals := worldCase(t, func(c *lab.Case) {
		// Its only owner is in a cycle with it, and goes first.
		cluster := smallCluster(c)
		const tenant, zone = "{kind: Gadget, metadata: {name: tenant, finalizers: [lab.test/database]}}", "{kind: Gadget, metadata: {name: a-zone}}"
		c.Source.Apply("kamaji", zone, cluster, c.Source.Apply("kamaji", tenant))
		c.Source.Apply("kamaji", tenant, c.Source.Get("Gadget", "a-zone"))
	})
	c.Env = append(c.Env, "PIVOT_STRICT=false")
	var putsBack atomic.Bool
	c.Proxy().Hook(func(call *lab.Call) {
		if !call.IsWrite() || !slices.Contains([]string{"gadgets", "labmachines"}, call.Resource) {
			return
		}
		side := map[string]lab.Space{"source": c.Source, "target": c.Target}[call.Side]
		if putsBack.Load() && call.Is("source", http.MethodDelete, "gadgets") && call.Name == "tenant" {
			side.Patch("kamaji", "Gadget", "tenant", "{metadata: {finalizers: [lab.test/database]}}")
		}
		call.Forward()
		for _, o := range []*lab.Object{side.Get("Gadget", "tenant"), side.Get("LabMachine", "c0-0")} {
			if o != nil && o.GetDeletionTimestamp() != nil {
				t.Errorf("%s %s stands terminating on the %s", o.GetKind(), o.GetName(), call.Side)
			}
		}
	})
	c.Steps("pause", "copy", "reown", "rollback")
	putsBack.Store(true)

	c.Pivot("move").Expect(5, "/tenant was not deleted", "lab.test/database keeps coming back", "by kamaji")

	expectPaused(t, c.Target, "c0", true)
	putsBack.Store(false)
	c.Steps("move")
	c.ExpectMoved(originals)
}

func TestWorld_AConversionWebhookIsDown(t *testing.T) {
	c := rig.Case(t)
	smallCluster(c)
	originals := c.Source.Snapshot()
	port, err := lab.FreePort()
	lab.Must(t, err)
	const crd = "widgets.lab.test"
	conversion := func(strategy string) {
		for _, side := range []lab.Space{c.Source, c.Target} {
			side.Patch("lab", "CustomResourceDefinition", crd, "{spec: {conversion: "+strategy+"}}")
		}
	}
	for _, side := range []lab.Space{c.Source, c.Target.Create()} {
		installCRD(side, lab.CRD{Group: "lab.test", Kind: "Widget", Versions: []string{"v1", "v2"}})
		side.Apply("someone", "{apiVersion: lab.test/v1, kind: Widget, metadata: {name: one}}")
		// The Widget stays stored in v1, so that even a read in the new storage version needs the webhook.
		side.Apply("lab", lab.CRD{Group: "lab.test", Kind: "Widget", Versions: []string{"v2", "v1"}}.Manifest())
	}
	verified(c)
	conversion(fmt.Sprintf(`{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: "https://127.0.0.1:%d"}}}`, port))
	t.Cleanup(func() { conversion("{strategy: None, webhook: null}") })
	lab.Eventually(t, func() error {
		result := c.Pivot("verify")
		if result.Code == 0 {
			return errors.New("the conversion is not in force yet")
		}
		result.Expect(75, "Widget")
		return nil
	})

	c.Pivot("rollback").Expect(0, "the source cannot list Widget.lab.test")

	c.ExpectAsFound(originals, nil)
	c.Pivot("move").Expect(75, "Widget.lab.test: the source cannot list it", "--abandon-kind Widget.lab.test")
	c.Pivot("move", "--abandon-kind", "Widget.lab.test").Expect(0)
	c.ExpectMoved(originals)
}

func TestWorld_PreflightAsksForEveryRightOfRelease(t *testing.T) {
	c, _ := worldCase(t, plainCluster)
	c.Source.Apply("someone", deployment("co-owned", ""), c.Source.Get("Cluster", "c0"), c.Source.Apply("someone", deployment("stays", "")))
	c.Kubeconfig = c.Source.Account(`{apiGroups: ["*"], resources: ["*"], verbs: [get, list, create, update, delete]},
  {apiGroups: ["", cluster.x-k8s.io, infrastructure.cluster.x-k8s.io], resources: [secrets, clusters, machines, labclusters, labmachines], verbs: [watch, patch]}`)

	expectRefusal(c, []string{
		"deployments.apps in " + c.Namespace + ": the source's user may not patch them",
		"configmaps in " + c.Namespace + ": the source's user may not watch them",
		"machinesets.cluster.x-k8s.io in " + c.Namespace + ": the source's user may not watch them",
	})
}

func TestWorld_ADeniedWatchHoldsBackTheDeletion(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	proxy, denied := c.Proxy(), make(chan struct{})
	once := sync.OnceFunc(func() { close(denied) })
	proxy.Hook(func(call *lab.Call) {
		if call.IsWatch() && call.Resource == "secrets" {
			call.Answer(http.StatusForbidden, status(403, "Forbidden"))
			once()
		} else if call.Is("source", http.MethodPatch, "labmachines") {
			<-denied
		}
	})

	c.Pivot("move").Expect(5, "watch Secret on the source")

	expectEqual(t, "what the source holds", len(c.Source.Snapshot()), len(originals))
	proxy.Hook(nil)
	c.Steps("move")
	c.ExpectMoved(originals)
}

func TestWorld_ReleaseWaitsForItsWatch(t *testing.T) {
	c, originals := worldCase(t, plainCluster)
	c.Source.Secret("someone", "unselected")
	atOwnersEnd, late := nth(2, write("source", http.MethodPatch, "machines")), make(chan *lab.Object, 1)
	c.Proxy().Hook(func(call *lab.Call) {
		// Once other tests have filled the servers, pivot also caches Cluster API's kinds of all namespaces, whole.
		mayCache := !strings.Contains(call.URL.Path, "/namespaces/") && strings.Contains(call.URL.Path, "cluster.x-k8s.io/")
		switch {
		case call.IsWatch() && !mayCache && !strings.Contains(call.Header.Get("Accept"), "PartialObjectMetadata"):
			t.Errorf("%s streams whole objects", call.URL)
		case call.IsWatch() && !call.URL.Query().Has("timeoutSeconds"):
			<-call.Context().Done()
			call.Drop()
		case atOwnersEnd(call):
			late <- c.Source.Secret("someone", "late", originals["Machine/c0-0"])
			call.Forward()
			for c.Source.Get("Secret", "late") != nil {
				time.Sleep(20 * time.Millisecond)
			}
		}
	})

	c.Steps("move")

	originals["Secret/late"] = <-late
	c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
}
