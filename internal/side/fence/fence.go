// Package fence finds the admission policies of rbac/fence on a cluster, and keeps the list of moved Clusters that one of them reads.
//
// pivot never writes a policy, and works without them.
package fence

import (
	"cmp"
	"context"
	"slices"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

const (
	holdsPolicy, movedPolicy = object.Manager + "-holds", object.Manager + "-moved"
	policySelector           = "app.kubernetes.io/part-of=" + object.Manager
)

var (
	policyKind  = schema.GroupKind{Group: admissionv1.GroupName, Kind: "ValidatingAdmissionPolicy"}
	bindingKind = schema.GroupKind{Group: admissionv1.GroupName, Kind: "ValidatingAdmissionPolicyBinding"}
)

// Fence is what one cluster has of it.
type Fence struct {
	// Holds says that nobody else can unpause or delete what a move holds.
	Holds bool
	// Namespace is where the policy against recreation looks for moved Clusters, or "" without that policy.
	Namespace string
}

// IsWhole reports whether both policies are in force.
func (f Fence) IsWhole() bool { return f.Holds && f.Namespace != "" }

// Finder reads each cluster's fence once. It is safe for concurrent use.
type Finder struct{ found sync.Map }

// On returns a cluster's fence. A cluster that is nil, or does not show its policies to this user, has none.
func (f *Finder) On(ctx context.Context, cluster *kube.Cluster) (Fence, error) {
	if cluster == nil || !cluster.Serves(bindingKind) {
		return Fence{}, nil
	}
	stored, _ := f.found.Load(cluster.ID)
	if known, isKnown := stored.(Fence); isKnown {
		return known, nil
	}
	found, err := read(ctx, cluster)
	if err != nil && !fault.IsForbidden(err) {
		return Fence{}, err
	}
	f.found.Store(cluster.ID, found)
	return found, nil
}

// OnBoth is On for two clusters at the same time.
func (f *Finder) OnBoth(ctx context.Context, source, target *kube.Cluster) (onSource, onTarget Fence, _ error) {
	readSource := kube.Ahead(func() (Fence, error) { return f.On(ctx, source) })
	onTarget, err := f.On(ctx, target)
	onSource, sourceErr := readSource()
	return onSource, onTarget, cmp.Or(sourceErr, err)
}

func read(ctx context.Context, cluster *kube.Cluster) (Fence, error) {
	bindings, err := cluster.List(ctx, bindingKind, "", policySelector)
	if len(bindings.Objects) == 0 {
		return Fence{}, err
	}
	policies, err := cluster.List(ctx, policyKind, "", policySelector)
	return of(policies.Objects, bindings.Objects), err
}

// of leaves out a binding that only warns or audits.
func of(policies, bindings []*object.Object) (found Fence) {
	for _, binding := range bindings {
		name := binding.Text("spec", "policyName")
		actions, _ := object.Field[[]any](binding, "spec", "validationActions")
		if !slices.Contains(actions, any(string(admissionv1.Deny))) || !slices.ContainsFunc(policies, func(policy *object.Object) bool { return policy.Meta.Name == name }) {
			continue
		}
		found.Holds = found.Holds || name == holdsPolicy
		if name == movedPolicy {
			found.Namespace = binding.Text("spec", "paramRef", "namespace")
		}
	}
	return found
}
