package providers

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// initFlags are the flags of clusterctl init, by the type of provider.
var initFlags = map[clusterctlv1.ProviderType]string{
	clusterctlv1.CoreProviderType: "--core", clusterctlv1.BootstrapProviderType: "--bootstrap", clusterctlv1.ControlPlaneProviderType: "--control-plane",
	clusterctlv1.InfrastructureProviderType: "--infrastructure", clusterctlv1.IPAMProviderType: "--ipam",
	clusterctlv1.RuntimeExtensionProviderType: "--runtime-extension", clusterctlv1.AddonProviderType: "--addon",
}

// initArguments returns the flag and the value that name a provider to clusterctl, or nil if its type is not known.
func initArguments(provider archive.Provider) []string {
	if flag := initFlags[clusterctlv1.ProviderType(provider.Type)]; flag != "" {
		return []string{flag, strings.TrimSuffix(provider.Name+":"+provider.Version, ":")}
	}
	return nil
}

// Script returns the shell commands that install the providers with clusterctl. more are its further arguments.
// It leaves out one that the target has in another version, which clusterctl init refuses.
func Script(ours, theirs []archive.Provider, more []string) string {
	words, variables := []string{"clusterctl", "init"}, map[string]bool{}
	hasType := sets.New[string]()
	for _, provider := range ours {
		hasType.Insert(provider.Type)
		if twin, has := Find(theirs, provider.Label); !has || twin.Version == provider.Version {
			words = append(words, initArguments(provider)...)
		}
		for gate, on := range provider.FeatureGates {
			if name := variableOf(provider, gate); name != "" {
				variables[name] = variables[name] || on
			}
		}
	}
	for _, defaulted := range []clusterctlv1.ProviderType{clusterctlv1.BootstrapProviderType, clusterctlv1.ControlPlaneProviderType} {
		if !hasType.Has(string(defaulted)) {
			words = append(words, initFlags[defaulted], "-") // Otherwise clusterctl adds kubeadm's.
		}
	}
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		fmt.Fprintf(&script, "export %s=%t\n", name, variables[name])
	}
	return script.String() + advice.ShellLine(words, more) + "\n"
}

var (
	gateName  = regexp.MustCompile(`^[A-Za-z0-9]+$`)
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// oddVariables are the exceptions to EXP_ and the gate's name in capitals.
	oddVariables = map[string]string{
		"ClusterTopology": "CLUSTER_TOPOLOGY", "MachineWaitForVolumeDetachConsiderVolumeAttachments": "EXP_MACHINE_WAITFORVOLUMEDETACH_CONSIDER_VOLUMEATTACHMENTS",
	}
)

// variableOf returns the variable by which clusterctl sets a feature gate. That is known only for Cluster API's own providers.
func variableOf(provider archive.Provider, gate string) string {
	if (provider.Name != source.CoreProvider && provider.Name != "kubeadm") || !gateName.MatchString(gate) {
		return ""
	}
	return cmp.Or(oddVariables[gate], "EXP_"+strings.ToUpper(wordStart.ReplaceAllString(gate, "${1}_$2")))
}

type (
	manifest struct {
		metav1.TypeMeta
		Metadata reference     `json:"metadata"`
		Spec     *operatorSpec `json:"spec,omitempty"`
	}
	reference struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace,omitempty"`
	}
	operatorSpec struct {
		Version      string    `json:"version,omitempty"`
		ConfigSecret reference `json:"configSecret,omitzero"`
		Manager      struct {
			FeatureGates map[string]bool `json:"featureGates,omitempty"`
		} `json:"manager,omitzero"`
	}
)

// Manifests returns the objects with which the Cluster API Operator installs the providers, each after its Namespace.
func Manifests(providers []archive.Provider) string {
	var stream strings.Builder
	add := func(one manifest) {
		encoded, _ := yaml.Marshal(one) // Plain structs always encode.
		stream.WriteString("---\n" + string(encoded))
	}
	namespaces := sets.New[string]()
	for _, provider := range providers {
		if initArguments(provider) == nil {
			continue
		}
		namespace := cmp.Or(provider.Namespace, provider.Label+"-system")
		if !namespaces.Has(namespace) {
			add(manifest{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: object.Namespace.Kind}, Metadata: reference{Name: namespace}})
		}
		namespaces.Insert(namespace)
		spec := &operatorSpec{Version: provider.Version, ConfigSecret: reference{provider.ConfigSecret.Name, provider.ConfigSecret.Namespace}}
		spec.Manager.FeatureGates = provider.FeatureGates
		add(manifest{metav1.TypeMeta{APIVersion: source.OperatorGroup + "/v1alpha2", Kind: provider.Type}, reference{provider.Name, namespace}, spec})
	}
	return stream.String()
}
