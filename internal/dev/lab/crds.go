package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	clusterctlLabel    = "clusterctl.cluster.x-k8s.io"
	moveHierarchyLabel = clusterctlLabel + "/move-hierarchy"
	contractLabel      = "cluster.x-k8s.io/v1beta2"
	infrastructure     = "infrastructure.cluster.x-k8s.io"
)

// CRD describes a kind of the lab's own.
type CRD struct {
	Group, Kind, ShortName string
	// Versions default to v1beta2; the first is stored.
	Versions      []string
	Labels        []string
	ClusterScoped bool
	// Spec is the schema of spec, as YAML on one line. Without it, any spec is valid.
	Spec string
}

// providerCRDs are shaped and labelled as the providers that they stand for install theirs.
var providerCRDs = []CRD{
	{Group: infrastructure, Kind: "LabCluster", Labels: []string{clusterctlLabel}},
	{Group: infrastructure, Kind: "LabClusterTemplate", Labels: []string{clusterctlLabel}},
	{Group: infrastructure, Kind: "LabMachine", Labels: []string{clusterctlLabel}},
	{Group: infrastructure, Kind: "LabMachineTemplate", Labels: []string{clusterctlLabel}},
	{Group: infrastructure, Kind: "LabIdentity", Labels: []string{clusterctlLabel}},
	{Group: infrastructure, Kind: "LabGlobalIdentity", Labels: []string{clusterctlLabel, moveHierarchyLabel}, ClusterScoped: true},
	{Group: "addons.cluster.x-k8s.io", Kind: "HelmChartProxy", Labels: []string{moveHierarchyLabel}},
	{Group: "addons.cluster.x-k8s.io", Kind: "HelmReleaseProxy"},
	{Group: "ipam.cluster.x-k8s.io", Kind: "InClusterIPPool", Labels: []string{clusterctlLabel, moveHierarchyLabel}},
	{Group: "metal3.io", Kind: "BareMetalHost", ShortName: "bmh"},
	{Group: "lab.test", Kind: "Gadget"},
}

// Manifest returns the CRD as YAML.
func (c CRD) Manifest() string {
	plural, scope := strings.TrimSuffix(strings.ToLower(c.Kind), "y"), "Namespaced"
	if plural != strings.ToLower(c.Kind) {
		plural += "ie"
	}
	if c.ClusterScoped {
		scope = "Cluster"
	}
	labels := []string{contractLabel + ": v1beta2"}
	for _, label := range c.Labels {
		labels = append(labels, label+`: ""`)
	}
	const anything = "{type: object, x-kubernetes-preserve-unknown-fields: true}"
	if len(c.Versions) == 0 {
		c.Versions = []string{"v1beta2"}
	}
	var versions []string
	for i, version := range c.Versions {
		versions = append(versions, fmt.Sprintf("{name: %s, served: true, storage: %t, subresources: {status: {}}, "+
			"schema: {openAPIV3Schema: {type: object, properties: {spec: %s, status: %s}}}}", version, i == 0, cmp.Or(c.Spec, anything), anything))
	}
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]ss.%[2]s, labels: {%[3]s}},
  spec: {group: %[2]s, scope: %[4]s, names: {kind: %[5]s, plural: %[1]ss, shortNames: [%[6]s]}, versions: [%[7]s]}}`,
		plural, c.Group, strings.Join(labels, ", "), scope, c.Kind, c.ShortName, strings.Join(versions, ", "))
}

// ClusterAPIDir returns the source of the Cluster API module that this checkout requires.
func (l *Lab) ClusterAPIDir(ctx context.Context) (string, error) {
	return ModuleDir(ctx, l.Root, "sigs.k8s.io/cluster-api")
}

// CoreCRDs returns Cluster API's CRDs with kubeadm's, labelled as `clusterctl init` labels them.
func (l *Lab) CoreCRDs(ctx context.Context) ([]*Object, error) {
	module, err := l.ClusterAPIDir(ctx)
	if err != nil {
		return nil, err
	}
	var crds []*unstructured.Unstructured
	for _, provider := range []string{"core", "bootstrap/kubeadm", "controlplane/kubeadm"} {
		found, err := ReadCRDs(filepath.Join(module, provider, "config/crd/bases/*.yaml"))
		if err != nil {
			return nil, err
		}
		crds = append(crds, found...)
	}
	return crds, nil
}

// ClusterAPICRDs returns those of CoreCRDs, and the lab's providers'.
func (l *Lab) ClusterAPICRDs(ctx context.Context) ([]*Object, error) {
	crds, coreErr := l.CoreCRDs(ctx)
	providers, err := providerManifests()
	return append(crds, providers...), errors.Join(coreErr, err)
}

// ReadCRDs reads a provider's CRDs, and labels them as `clusterctl init` does.
func ReadCRDs(pattern string) ([]*Object, error) {
	crds, err := ReadManifests(pattern)
	for _, crd := range crds {
		crd.SetLabels(map[string]string{clusterctlLabel: "", contractLabel: "v1beta2"})
		// Descriptions are most of a CRD, and only slow the servers down.
		dropDescriptions(crd.Object)
	}
	return crds, err
}

// InstallClusterAPI installs the CRDs of ClusterAPICRDs on a side.
func (l *Lab) InstallClusterAPI(ctx context.Context, side *Side) error {
	crds, err := l.ClusterAPICRDs(ctx)
	if err != nil {
		return err
	}
	return side.Install(ctx, crds...)
}

// V1beta1Dir returns the source of a Cluster API release whose CRDs store v1beta1.
func V1beta1Dir(ctx context.Context) (string, error) {
	return Download(ctx, "sigs.k8s.io/cluster-api@v1.8.4")
}

// V1beta1Side starts one more side, whose Cluster API CRDs store v1beta1.
func (l *Lab) V1beta1Side(ctx context.Context, name string) (*Side, error) {
	module, err := V1beta1Dir(ctx)
	if err != nil {
		return nil, err
	}
	side, err := l.BareSide(ctx, name)
	if err != nil {
		return nil, err
	}
	crds, err := providerManifests()
	for _, dir := range []string{"", "bootstrap/kubeadm", "controlplane/kubeadm"} {
		found, readErr := ReadManifests(filepath.Join(module, dir, "config/crd/bases/*.yaml"))
		crds, err = append(crds, found...), errors.Join(err, readErr)
	}
	for _, crd := range crds {
		dropDescriptions(crd.Object)
	}
	return side, errors.Join(err, side.Install(ctx, crds...))
}

func providerManifests() ([]*Object, error) {
	var manifests []string
	for _, crd := range providerCRDs {
		manifests = append(manifests, crd.Manifest())
	}
	return Parse(strings.Join(manifests, "\n---\n"))
}

func dropDescriptions(value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			dropDescriptions(element)
		}
	case map[string]any:
		if _, isText := value["description"].(string); isText {
			delete(value, "description")
		}
		for _, child := range value {
			dropDescriptions(child)
		}
	}
}

// ReadManifests reads the objects in all files that match a pattern. No match is an error.
func ReadManifests(pattern string) ([]*unstructured.Unstructured, error) {
	files, _ := filepath.Glob(pattern) // A bad pattern matches nothing.
	if len(files) == 0 {
		return nil, fmt.Errorf("no file matches %s", pattern)
	}
	var objects []*unstructured.Unstructured
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		parsed, err := Parse(string(content))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		objects = append(objects, parsed...)
	}
	return objects, nil
}
