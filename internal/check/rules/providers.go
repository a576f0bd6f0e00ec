package rules

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

var deploymentKind = appsv1.SchemeGroupVersion.WithKind("Deployment").GroupKind()

// providers refuses a target whose controllers are missing, older or down. Where a side has no clusterctl
// inventory, as after an install by Helm, the rule about kinds has the last word on what is missing.
func (s Servers) providers(ctx context.Context, in Input) (Result, error) {
	ours, oursErr := s.Originals.Providers(ctx)
	theirs, theirsErr := source.Live{Cluster: s.Endpoints.Target}.Providers(ctx)
	deployments, deploymentsErr := s.Endpoints.Target.List(ctx, deploymentKind, "", clusterv1.ProviderNameLabel)
	for _, err := range []error{oursErr, theirsErr, deploymentsErr} {
		if err != nil && !fault.IsForbidden(err) { // A denied list is left to the rule about permissions.
			return Result{}, err
		}
	}
	return judgeProviders(in, ours, theirs, deployments.Objects), nil
}

func judgeProviders(in Input, ours, theirs []archive.Provider, deployments []*object.Object) (result Result) {
	unused := unusedProviders(in)
	for _, provider := range ours {
		if cause := shortfall(provider, theirs); cause != "" && len(theirs) > 0 && !unused.Has(provider.Label) {
			result.refuse(fault.Problem{
				Rule: Provider, Object: "provider " + provider.Label, Cause: cause,
				Remedy: "install " + provider.Version + " or later on the target",
			})
		}
	}
	for _, deployment := range deployments {
		scaledDown := deployment.Has("spec", "replicas") && !deployment.Has("status", "availableReplicas")
		if (!deployment.Condition(string(appsv1.DeploymentAvailable)).True || scaledDown) && !unused.Has(deployment.Meta.Labels[clusterv1.ProviderNameLabel]) {
			result.refuse(fault.Problem{
				Rule: Provider, Object: deployment.Key().String(), Cause: "this provider is not available on the target",
				Remedy: "wait for it, or look at its pods",
			})
		}
	}
	return result
}

// unusedProviders are those whose CRDs are known, and of which no object is selected.
func unusedProviders(in Input) sets.Set[string] {
	unused := sets.New[string]()
	for _, kinds := range []object.Kinds{in.SourceKinds, in.TargetKinds} {
		for _, kind := range kinds {
			unused.Insert(kind.Labels[clusterv1.ProviderNameLabel])
		}
	}
	for key := range in.Plan.Items {
		unused.Delete(in.SourceKinds[key.GroupKind()].Labels[clusterv1.ProviderNameLabel], in.TargetKinds[key.GroupKind()].Labels[clusterv1.ProviderNameLabel])
	}
	return unused
}

func shortfall(provider archive.Provider, inventory []archive.Provider) string {
	at := slices.IndexFunc(inventory, func(other archive.Provider) bool {
		return other.Name == provider.Name && other.Type == provider.Type
	})
	if at < 0 {
		return "the target does not have it"
	}
	needed, neededErr := version.ParseSemantic(provider.Version)
	has, hasErr := version.ParseSemantic(inventory[at].Version)
	if neededErr == nil && hasErr == nil && has.LessThan(needed) {
		return fmt.Sprintf("the target has %s, which is older than the source's", inventory[at].Version)
	}
	return ""
}
