//go:build engines

// Package engines tests the published files on the real Argo and Tekton controllers.
package engines

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
)

var (
	rig    *engines.Rig
	argo   = &engines.Argo{V4: os.Getenv("PIVOT_TEST_ARGO") == "v4"}
	tekton = &engines.Tekton{}
)

func TestMain(m *testing.M) {
	_, err := capi.Tool(context.Background(), "cmd/clusterctl") // The rig has no network.
	if err == nil {
		_, err = lab.FetchStore(context.Background())
	}
	if err == nil {
		rig, err = engines.Start(context.Background(), engines.Setup{FromRelease: true}, argo, tekton)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer rig.Stop()
	m.Run()
}

type parameters = map[string]any

// fixture is one engine and a namespace with a small Cluster in it.
type fixture struct {
	*lab.Case
	engines.Engine
	originals lab.Snapshot
}

func newFixture(t *testing.T, engine engines.Engine) fixture {
	t.Helper()
	c := rig.Case(t)
	c.Source.Cluster(lab.ClusterSpec{Name: "c0", Small: true, Manager: "gitops", Labels: "capi-pivot: scheduled", Spec: "paused: false"})
	return fixture{Case: c, Engine: engine, originals: c.Source.Snapshot()}
}

func onEachEngine(t *testing.T, test func(*testing.T, fixture)) {
	t.Helper()
	t.Parallel()
	for _, engine := range []engines.Engine{argo, tekton} {
		t.Run(engine.Name(), func(t *testing.T) {
			t.Parallel()
			test(t, newFixture(t, engine))
		})
	}
}

// whole returns the parameters that move the whole namespace, with changes.
func (f fixture) whole(changes parameters) parameters {
	all := parameters{"namespace": f.Namespace, "all": "true", "to-kubeconfig-secret": "capi-pivot-target", "lease": "10s"}
	maps.Copy(all, changes)
	return all
}

func (f fixture) move(changes parameters) engines.Run { return f.Submit(f.T, "move", f.whole(changes)) }

// tamperBeforeVerify damages a copy once, at the moment when patch-fields announces its end.
func (f fixture) tamperBeforeVerify() {
	var done atomic.Bool
	f.Source.Webhook("events", func(request *admissionv1.AdmissionRequest) lab.Verdict {
		if strings.HasSuffix(request.Name, ".patched") && !done.Swap(true) {
			f.Target.Patch("vandal", "LabMachine", "c0-0", "{spec: {size: tiny}}")
		}
		return lab.Verdict{}
	})
}

func expectPods(t *testing.T, run engines.Run, step string, want int) {
	t.Helper()
	if got := len(run.Pods(step)); got != want {
		t.Errorf("%s ran in %d pods, want %d:\n%s", step, got, want, run.Logs())
	}
}
