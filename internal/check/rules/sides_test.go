package rules

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/fence"
	"github.com/capi-pivot/capi-pivot/internal/side/gitops"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

func TestPruned(t *testing.T) {
	const (
		underFlux = "Cluster a: {metadata: {labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: fleet}}}"
		lists     = "status: {inventory: {entries: [{id: fleet_a_cluster.x-k8s.io_Cluster}]}}"
		running   = "Kustomization apps: {spec: {prune: true}, " + lists + "}"
	)
	rule := Servers{Kubectl: func(onSource bool, words ...string) string {
		return map[bool]string{true: "on-source ", false: "on-target "}[onSource] + strings.Join(words, " ")
	}}
	for name, test := range map[string]struct {
		tool      string
		ownership transfer.Ownership
		want      []string
	}{
		"a running tool":     {tool: running, want: []string{"pruned: Cluster fleet/a: Flux would prune or overwrite its copy: the target's Kustomization fleet/apps .*run `on-target .*apps"}},
		"a suspended tool":   {tool: "Kustomization apps: {spec: {prune: true, suspend: true}, " + lists + "}", want: []string{"warning: the target's Kustomization fleet/apps will take the copies of Cluster fleet/a"}},
		"an empty inventory": {tool: "Kustomization apps: {spec: {prune: true}}"},
		"the target's own":   {tool: running, ownership: transfer.Adopted},
	} {
		in, tools := all(underFlux), gitops.NewTools(objecttest.Objects(test.tool), "")
		in.Transfer.Items[objecttest.Key("Cluster a")].Ownership = test.ownership
		expect(t, name, rule.judgePruners(arrivals(in), kube.Target, tools, tools.PrunersOf), test.want...)
	}
}

func TestShortCredential(t *testing.T) {
	const ofEKS = "k8s-aws-v1.token"
	for name, test := range map[string]struct {
		token, toCluster, allow string
		isOpen                  bool
		want                    []string
	}{
		"one that the pause stops renewing": {token: ofEKS, toCluster: "fleet/a", want: []string{"short-credential: Cluster fleet/a: its kubeconfig expires within 2h"}},
		"the same, accepted":                {token: ofEKS, toCluster: "fleet/a", allow: config.AllowShortCredential, want: []string{"warning: Cluster fleet/a: its kubeconfig expires"}},
		"the user's own":                    {token: ofEKS, want: []string{"warning: the target's credential expires within 2h"}},
		"a move that has begun":             {token: ofEKS, toCluster: "fleet/a", isOpen: true},
		"no known end":                      {token: "static", toCluster: "fleet/a"},
	} {
		in := allowing(test.allow, all(plainCluster))
		in.Selection.ToCluster, in.Open = test.toCluster, test.isOpen
		sides := &endpoint.Endpoints{Target: &kube.Cluster{Config: &rest.Config{BearerToken: test.token}}}
		result, err := Servers{Endpoints: sides}.shortCredential(t.Context(), in)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, name, result, test.want...)
	}
}

func TestAMissingFenceIsReportedAndRefusesNothing(t *testing.T) {
	for name, test := range map[string]struct {
		source *kube.Cluster
		want   *report.Fence
	}{
		"a move":    {&kube.Cluster{}, &report.Fence{Source: new(false), Target: new(false)}},
		"a restore": {nil, &report.Fence{Target: new(false)}},
	} {
		out := &report.Observer{Report: report.New("move")}
		sides := &endpoint.Endpoints{Source: test.source, Target: &kube.Cluster{}}
		result, err := Servers{Endpoints: sides, Fences: &fence.Finder{}, Out: out}.fenced(t.Context(), Input{})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, name, result)
		if difference := cmp.Diff(test.want, out.Report.Fence); difference != "" {
			t.Errorf("%s (-want +got):\n%s", name, difference)
		}
	}
}
