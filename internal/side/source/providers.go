package source

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// The kinds that show a provider, besides the Operator's.
var (
	ProviderKind   = clusterctlv1.GroupVersion.WithKind("Provider").GroupKind()
	DeploymentKind = appsv1.SchemeGroupVersion.WithKind("Deployment").GroupKind()
)

// OperatorGroup is that of the Cluster API Operator. Its kinds are named as the types of provider are.
const OperatorGroup = "operator.cluster.x-k8s.io"

// ProviderTypes are in the order in which providers are installed.
var ProviderTypes = []clusterctlv1.ProviderType{
	clusterctlv1.CoreProviderType, clusterctlv1.BootstrapProviderType, clusterctlv1.ControlPlaneProviderType, clusterctlv1.InfrastructureProviderType,
	clusterctlv1.IPAMProviderType, clusterctlv1.RuntimeExtensionProviderType, clusterctlv1.AddonProviderType,
}

// CoreProvider is the name and the label of Cluster API itself.
const CoreProvider = "cluster-api"

// Providers reads all that shows a provider, whatever has installed it. Beside a denial it returns what it could read.
func (l Live) Providers(ctx context.Context) ([]archive.Provider, error) {
	kinds := []schema.GroupKind{ProviderKind, DeploymentKind}
	for _, one := range ProviderTypes {
		kinds = append(kinds, schema.GroupKind{Group: OperatorGroup, Kind: string(one)})
	}
	kinds = slices.DeleteFunc(kinds, func(kind schema.GroupKind) bool { return !l.Cluster.Serves(kind) })
	var denial atomic.Pointer[error]
	objects, err := kube.Collect(ctx, len(kinds)+1, kinds, func(ctx context.Context, kind schema.GroupKind) ([]*object.Object, error) {
		selector := ""
		if kind == DeploymentKind {
			selector = clusterv1.ProviderNameLabel
		}
		listing, err := l.Cluster.List(ctx, kind, "", selector)
		if fault.IsForbidden(err) {
			denial.Store(&err)
			return nil, nil
		}
		return listing.Objects, err
	})
	if denied := denial.Load(); denied != nil && err == nil {
		err = *denied
	}
	return ProvidersIn(objects), err
}

// ProvidersIn puts together what these objects say of each provider. An image's tag is the weakest word on a version.
func ProvidersIn(objects []*object.Object) (providers []archive.Provider) {
	byLabel := map[string]*archive.Provider{}
	find := func(label, namespace string) *archive.Provider {
		byLabel[label] = cmp.Or(byLabel[label], providerOfLabel(label, namespace))
		return byLabel[label]
	}
	objects = slices.SortedFunc(slices.Values(objects), func(a, b *object.Object) int { return a.Key().Compare(b.Key()) })
	for _, o := range objects {
		switch {
		case o.Is(ProviderKind):
			find(clusterctlv1.ManifestLabel(o.Text("providerName"), clusterctlv1.ProviderType(o.Text("type"))), o.Meta.Namespace).Version = o.Text("version")
		case o.Kind.Group == OperatorGroup:
			provider := find(clusterctlv1.ManifestLabel(o.Meta.Name, clusterctlv1.ProviderType(o.Kind.Kind)), o.Meta.Namespace)
			provider.Version = cmp.Or(o.Text("status", "installedVersion"), provider.Version, o.Text("spec", "version"))
			if name := o.Text("spec", "configSecret", "name"); name != "" {
				provider.ConfigSecret = object.KeyOf(object.Secret, cmp.Or(o.Text("spec", "configSecret", "namespace"), o.Meta.Namespace), name)
			}
		}
	}
	for _, o := range objects {
		if label := o.Meta.Labels[clusterv1.ProviderNameLabel]; o.Is(DeploymentKind) && label != "" {
			addDeployment(find(label, o.Meta.Namespace), o)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		providers = append(providers, *byLabel[label])
	}
	rank := func(p archive.Provider) uint {
		return uint(slices.Index(ProviderTypes, clusterctlv1.ProviderType(p.Type)))
	} // An unknown type comes last.
	slices.SortStableFunc(providers, func(a, b archive.Provider) int { return cmp.Compare(rank(a), rank(b)) })
	return providers
}

func providerOfLabel(label, namespace string) *archive.Provider {
	provider := &archive.Provider{Label: label, Name: label, Namespace: namespace}
	for _, one := range ProviderTypes {
		prefix := clusterctlv1.ManifestLabel("", one)
		if name, has := strings.CutPrefix(label, prefix); has && (prefix != "" || label == CoreProvider) {
			provider.Name, provider.Type = name, string(one)
		}
	}
	return provider
}

func addDeployment(provider *archive.Provider, o *object.Object) {
	var deployment appsv1.Deployment
	_ = o.Into(&deployment) // The server has checked it.
	isScaledDown := deployment.Spec.Replicas != nil && deployment.Status.AvailableReplicas == 0
	if !o.Condition(string(appsv1.DeploymentAvailable)).True || isScaledDown || o.Terminating() {
		provider.Unavailable = append(provider.Unavailable, o.Key())
	}
	pod := deployment.Spec.Template.Spec
	for _, container := range pod.Containers {
		gates := featureGates(slices.Concat(container.Command, container.Args))
		if len(provider.FeatureGates) == 0 {
			provider.FeatureGates = gates
		}
		if isManager := len(gates) > 0 || container.Name == "manager" || len(pod.Containers) == 1; isManager && provider.Version == "" {
			provider.Version = versionOfImage(container.Image)
		}
	}
	provider.Deployed = true
	provider.Secrets = sets.List(secretsOf(pod).Insert(provider.Secrets...))
}

func featureGates(words []string) (gates map[string]bool) {
	for i, word := range words {
		list, has := strings.CutPrefix(word, "--feature-gates=")
		if !has && (i == 0 || words[i-1] != "--feature-gates") {
			continue
		}
		for pair := range strings.SplitSeq(list, ",") {
			name, text, _ := strings.Cut(pair, "=")
			if on, err := strconv.ParseBool(strings.TrimSpace(text)); err == nil {
				if gates == nil {
					gates = map[string]bool{}
				}
				gates[strings.TrimSpace(name)] = on
			}
		}
	}
	return gates
}

func versionOfImage(image string) string {
	name, _, _ := strings.Cut(image, "@")
	tag := name[strings.LastIndex(name, ":")+1:]
	if _, err := version.ParseSemantic(tag); err != nil {
		return ""
	}
	return "v" + strings.TrimPrefix(tag, "v")
}

// secretsOf leaves out a webhook's certificate, which each cluster issues for itself.
func secretsOf(pod corev1.PodSpec) sets.Set[string] {
	names := sets.New[string]()
	for _, volume := range pod.Volumes {
		if volume.Secret != nil && !strings.HasSuffix(volume.Secret.SecretName, "-cert") {
			names.Insert(volume.Secret.SecretName)
		}
	}
	for _, container := range pod.Containers {
		for _, variable := range container.Env {
			if variable.ValueFrom != nil && variable.ValueFrom.SecretKeyRef != nil {
				names.Insert(variable.ValueFrom.SecretKeyRef.Name)
			}
		}
		for _, from := range container.EnvFrom {
			if from.SecretRef != nil {
				names.Insert(from.SecretRef.Name)
			}
		}
	}
	return names
}
