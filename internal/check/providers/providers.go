// Package providers compares two management clusters' providers, and words how to install those of one on the other. It has no I/O.
package providers

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// Rule is the code of a provider that the target lacks, has in an older version, or does not run.
const Rule = "provider"

// HowToInstall ends the remedy for a provider that is missing.
const HowToInstall = "`pivot providers` prints the command"

// Of returns the label of the provider that a kind comes with, or "" if nothing says.
func Of(kind schema.GroupKind, sides ...object.Kinds) string {
	for _, kinds := range sides {
		if label := kinds[kind].Labels[clusterv1.ProviderNameLabel]; label != "" {
			return label
		}
	}
	switch {
	case kind.Group == object.Cluster.Group, kind == object.ResourceSet, kind == object.Binding, kind.Group == object.IPAMGroup && strings.HasPrefix(kind.Kind, "IPAddress"):
		return source.CoreProvider
	case strings.HasPrefix(kind.Kind, "KubeadmConfig"):
		return "bootstrap-kubeadm"
	case strings.HasPrefix(kind.Kind, "KubeadmControlPlane"):
		return "control-plane-kubeadm"
	}
	return ""
}

// Unused returns the providers whose CRDs are known, and have none of the used kinds among them.
func Unused(used sets.Set[schema.GroupKind], sides ...object.Kinds) sets.Set[string] {
	unused := sets.New[string]()
	for _, kinds := range sides {
		for _, kind := range kinds {
			unused.Insert(kind.Labels[clusterv1.ProviderNameLabel])
		}
	}
	for kind := range used {
		for _, kinds := range sides {
			unused.Delete(Of(kind, kinds))
		}
	}
	return unused
}

// Shortfall is a problem with one provider on the target.
type Shortfall struct {
	fault.Problem
	Label string
	// Unproven says that the target shows nothing for it or against it. It may run where no Deployment tells.
	Unproven bool
}

// Compare returns what the target lacks of the source's providers, and which of its own do not run.
func Compare(ours, theirs []archive.Provider, unused sets.Set[string]) (shortfalls []Shortfall) {
	add := func(label, subject, cause, remedy string, isUnproven bool) {
		if !unused.Has(label) {
			shortfalls = append(shortfalls, Shortfall{fault.Problem{Rule: Rule, Object: subject, Cause: cause, Remedy: remedy}, label, isUnproven})
		}
	}
	for _, provider := range ours {
		subject, install := "provider "+provider.Label, "install it on the target; "+HowToInstall
		if provider.Version != "" {
			install = "install " + provider.Version + " or later on the target; " + HowToInstall
		}
		switch twin, has := Find(theirs, provider.Label); {
		case !has:
			add(provider.Label, subject, "the target does not have it", install, len(theirs) == 0)
		case isOlder(twin, provider):
			add(provider.Label, subject, "the target has "+twin.Version+", which is older than the source's", install, false)
		case provider.Deployed && !twin.Deployed:
			add(provider.Label, subject, "the target lists it, and has no Deployment of it", install, true)
		}
	}
	for _, provider := range theirs {
		for _, deployment := range provider.Unavailable {
			add(provider.Label, deployment.String(), "this provider is not available on the target", "wait for it, or look at its pods", false)
		}
	}
	return shortfalls
}

// Find returns the provider with a label.
func Find(providers []archive.Provider, label string) (archive.Provider, bool) {
	if at := slices.IndexFunc(providers, func(one archive.Provider) bool { return one.Label == label }); at >= 0 {
		return providers[at], true
	}
	return archive.Provider{}, false
}

func isOlder(one, other archive.Provider) bool {
	has, hasErr := version.ParseSemantic(one.Version)
	needed, neededErr := version.ParseSemantic(other.Version)
	return hasErr == nil && neededErr == nil && has.LessThan(needed)
}
