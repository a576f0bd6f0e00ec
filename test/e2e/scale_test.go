package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// crowd makes enough unrelated objects of a kind for pivot to watch it, and not list it again.
func crowd(c *lab.Case, kind string, count int) {
	c.Source.Each(count, func(i int) {
		c.Source.Apply("someone", fmt.Sprintf("{kind: %s, metadata: {name: unrelated-%d}}", kind, i))
	})
}

func TestScale_ALargeKindIsListedOnceAndInPages(t *testing.T) {
	c := parallelCase(t)
	for _, name := range []string{"aa", "bb"} {
		c.Source.Cluster(lab.ClusterSpec{Name: name, Small: true})
	}
	originals := c.Source.Snapshot()
	crowd(c, "Secret", 520)
	searches := []string{"argocd.argoproj.io/secret-type=cluster", "owner=helm,status=deployed"} // For what breaks. They match none of them.
	var pages atomic.Int64
	c.Proxy().Hook(func(call *lab.Call) {
		isList := call.Method == http.MethodGet && call.Name == "" && call.Resource != "" && !call.IsWatch()
		switch limit := call.URL.Query().Get("limit"); {
		case isList && limit == "":
			t.Errorf("%s is not paged", call.URL)
		case strings.HasPrefix(call.Name, "unrelated"), isList && call.Resource == "secrets" && !strings.Contains(call.Header.Get("Accept"), "PartialObjectMetadata"):
			t.Errorf("%s reads an unrelated Secret", call.URL)
		case isList && call.Side == "source" && call.Resource == "secrets" && limit != "1" && !slices.Contains(searches, call.URL.Query().Get("labelSelector")):
			pages.Add(1)
		}
	})

	c.Pivot("move", "--batch", "1").Expect(0)

	// The Secrets fill two pages of 500. One more listing is allowed, for a watch that falls behind on a busy machine.
	// Without a watch, each of the two batches would list them about five times.
	if got := pages.Load(); got != 2 && got != 4 {
		t.Errorf("%d pages of Secrets were read, want 2, or 4 at most", got)
	}
	c.Same("the copies differ", lab.DiffMoved(originals, c.Target.Snapshot()))
	expectEqual(t, "what the source keeps", len(c.Source.Snapshot()), 520)
}

// silenceWatches lets no watch deliver anything, and does something once, just before the first matching request.
func silenceWatches(c *lab.Case, match matcher, do func(*lab.Call)) {
	first := nth(1, match)
	c.Proxy().Hook(func(call *lab.Call) {
		if call.IsWatch() {
			<-call.Context().Done()
			call.Drop()
		} else if first(call) {
			do(call)
		}
	})
}

// The move writes Secrets, so it can tell that their watch is behind. It writes no ConfigMap here, and has to list those again.
func TestSilentWatch_LosesNoDependent(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"Secret", "ConfigMap"} {
		for how, name := range map[string]string{"created": "newcomer", "adopted": "unrelated-7"} {
			t.Run(kind+" "+how, func(t *testing.T) {
				c := parallelCase(t)
				cluster := smallCluster(c)
				crowd(c, kind, 100)
				silenceWatches(c, reaches("verified"), func(*lab.Call) { c.Source.Apply("adopter", "{kind: "+kind+", metadata: {name: "+name+"}}", cluster) })

				c.Steps("move")

				arrived := c.Target.Get(kind, name)
				if arrived == nil || arrived.GetOwnerReferences()[0].UID != c.Target.Get("Cluster", "c0").GetUID() || c.Source.Get(kind, name) != nil {
					t.Errorf("the late dependent has not moved: %v", arrived)
				}
			})
		}
	}
}

func TestSilentWatch_HidesNoChange(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"c0-ca", "shared"} {
		t.Run(name, func(t *testing.T) {
			c := parallelCase(t)
			smallCluster(c)
			c.Source.Secret("gitops", "shared")
			c.Source.Patch("gitops", "LabCluster", "c0", "{spec: {credentialsRef: {name: shared}}}")
			crowd(c, "Secret", 100)
			silenceWatches(c, reaches("verified"), func(*lab.Call) { c.Source.Patch("rotator", "Secret", name, "{stringData: {value: rotated}}") })

			c.Steps("move")

			expectEqual(t, "the copy's data", lab.Text(c.Target.Get("Secret", name), "data", "value"), "cm90YXRlZA==")
		})
	}
}

func TestSilentWatch_DeletesNothingThatHasComeToBeNeeded(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Cluster(lab.ClusterSpec{Name: "stays", Small: true})
	crowd(c, "LabMachine", 100)
	silenceWatches(c, reaches("verified"), func(*lab.Call) {
		c.Source.Patch("gitops", "LabMachine", "stays-0", "{spec: {credentialsRef: {name: c0-ca}}}")
	})

	runSteps(c, "c0", "move")

	expectEqual(t, "what the source keeps of c0", fmt.Sprint(c.Source.Snapshot().Only("c0").Names()), "[Secret/c0-ca]")
}

func TestSilentWatch_HidesNoPauseFromARollback(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Each(100, func(i int) {
		c.Source.Apply("someone", lab.ClusterSpec{Name: fmt.Sprint("unrelated-", i), Small: true}.Manifest())
	})
	originals := c.Source.Snapshot()
	silenceWatches(c, write("source", http.MethodPatch, "clusters"), func(call *lab.Call) {
		call.Forward()
		call.Answer(http.StatusUnprocessableEntity, status(422, "Invalid"))
	})

	c.Pivot("move", "--cluster", "c0").Expect(5, "is rolled back")

	c.ExpectAsFound(originals, nil)
}

func TestScale_BacksOffWhenPriorityAndFairnessPushesBack(t *testing.T) {
	c := parallelCase(t)
	c.Source.Fleet(2, 5)
	originals := c.Source.Snapshot()
	c.ToKubeconfig = c.Target.Create().Account(`{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}`)
	c.Target.Temporary(fmt.Sprintf(`{kind: PriorityLevelConfiguration, metadata: {name: %s}, spec: {type: Limited,
  limited: {nominalConcurrencyShares: 1, borrowingLimitPercent: 0, limitResponse: {type: Reject}}}}`, c.Namespace))
	c.Target.Temporary(fmt.Sprintf(`{kind: FlowSchema, metadata: {name: %[1]s}, spec: {matchingPrecedence: 500, priorityLevelConfiguration: {name: %[1]s},
  rules: [{subjects: [{kind: ServiceAccount, serviceAccount: {name: limited, namespace: %[1]s}}],
    resourceRules: [{verbs: [create, patch], apiGroups: ["*"], resources: ["*"], namespaces: ["*"]}]}]}}`, c.Namespace))
	lab.Eventually(t, func() error {
		if conditions := lab.Text(c.Target.Get("FlowSchema", c.Namespace), "status", "conditions"); !strings.Contains(conditions, "reason:Found") {
			return fmt.Errorf("the FlowSchema is not in force: %s", conditions)
		}
		return nil
	})

	c.Steps("move")

	c.ExpectMoved(originals)
	// Three seats and no backing off would turn most of each burst away, again and again.
	if turnedAway := rejectedRequests(c); turnedAway == 0 || turnedAway > 2*len(originals) {
		t.Errorf("%d requests were turned away for %d objects", turnedAway, len(originals))
	}
}

// rejectedRequests is the target's own count of the requests that it has rejected at the case's priority level.
func rejectedRequests(c *lab.Case) int {
	metrics, err := c.Target.Side.Typed.RESTClient().Get().AbsPath("/metrics").DoRaw(c.T.Context())
	lab.Must(c.T, err)
	total := 0
	for line := range strings.Lines(string(metrics)) {
		if strings.HasPrefix(line, "apiserver_flowcontrol_rejected_requests_total{") && strings.Contains(line, `priority_level="`+c.Namespace+`"`) {
			count, err := strconv.Atoi(strings.Fields(line)[1])
			lab.Must(c.T, err)
			total += count
		}
	}
	return total
}
