package rules

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/move"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

const ruleProvider = "provider"

var (
	providerKind   = clusterctlv1.GroupVersion.WithKind("Provider").GroupKind()
	deploymentKind = appsv1.SchemeGroupVersion.WithKind("Deployment").GroupKind()
)

// providers refuses a target whose controllers are missing, older or down. Where a side has no clusterctl
// inventory, as after an install by Helm, the rule about kinds has the last word on what is missing.
func providers(ctx context.Context, m *move.Move, view *move.View) ([]fault.Problem, error) {
	ours, err := listIfAllowed(ctx, m.Source, providerKind, "")
	if err != nil {
		return nil, err
	}
	theirs, err := listIfAllowed(ctx, m.Target, providerKind, "")
	if err != nil {
		return nil, err
	}
	deployments, err := listIfAllowed(ctx, m.Target, deploymentKind, clusterv1.ProviderNameLabel)
	if err != nil {
		return nil, err
	}
	unused := unusedProviders(m, view)
	var problems []fault.Problem
	for _, provider := range ours {
		if cause := shortfall(provider, theirs); cause != "" && len(theirs) > 0 && !unused.Has(provider.Meta.Name) {
			problems = append(problems, fault.Problem{
				Rule: ruleProvider, Object: "provider " + provider.Meta.Name, Cause: cause,
				Remedy: "install " + provider.Text("version") + " or later on the target",
			})
		}
	}
	for _, deployment := range deployments {
		scaledDown := deployment.Has("spec", "replicas") && !deployment.Has("status", "availableReplicas")
		if (!deployment.Condition(string(appsv1.DeploymentAvailable)).True || scaledDown) && !unused.Has(deployment.Meta.Labels[clusterv1.ProviderNameLabel]) {
			problems = append(problems, fault.Problem{
				Rule: ruleProvider, Object: deployment.Key().String(), Cause: "this provider is not available on the target",
				Remedy: "wait for it, or look at its pods",
			})
		}
	}
	return problems, nil
}

// listIfAllowed leaves a denied list to the rule about permissions.
func listIfAllowed(ctx context.Context, side *kube.Cluster, kind schema.GroupKind, selector string) ([]*object.Object, error) {
	if !side.Serves(kind) {
		return nil, nil
	}
	listing, err := side.List(ctx, kind, "", selector)
	if fault.HTTPStatus(err) == 403 {
		return nil, nil
	}
	return listing.Objects, err
}

// unusedProviders are those whose CRDs are known, and of which no object is selected.
func unusedProviders(m *move.Move, view *move.View) sets.Set[string] {
	unused := sets.New[string]()
	for _, side := range []*kube.Cluster{m.Source, m.Target} {
		for _, kind := range side.Kinds {
			unused.Insert(kind.Labels[clusterv1.ProviderNameLabel])
		}
	}
	for key := range view.Plan.Items {
		unused.Delete(m.Source.Kinds[key.GroupKind()].Labels[clusterv1.ProviderNameLabel], m.Target.Kinds[key.GroupKind()].Labels[clusterv1.ProviderNameLabel])
	}
	return unused
}

func shortfall(provider *object.Object, inventory []*object.Object) string {
	at := slices.IndexFunc(inventory, func(other *object.Object) bool {
		return other.Text("providerName") == provider.Text("providerName") && other.Text("type") == provider.Text("type")
	})
	if at < 0 {
		return "the target does not have it"
	}
	needed, neededErr := version.ParseSemantic(provider.Text("version"))
	has, hasErr := version.ParseSemantic(inventory[at].Text("version"))
	if neededErr == nil && hasErr == nil && has.LessThan(needed) {
		return fmt.Sprintf("the target has %s, which is older than the source's", inventory[at].Text("version"))
	}
	return ""
}
