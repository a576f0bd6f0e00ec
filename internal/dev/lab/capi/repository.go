package capi

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// LabVersion is that of the lab's own provider in the Repository.
const LabVersion = "v0.3.1"

// Repository is a folder from which the real clusterctl installs Cluster API, kubeadm's providers and the lab's own.
// Each has its real CRDs and its manager's real arguments. No kubelet runs the Deployments.
type Repository struct {
	t lab.T
	// Version is Cluster API's.
	Version     string
	deployments []*lab.Object
}

// NewRepository puts clusterctl on the PATH of a Case's Shell, with a configuration that names only that folder.
func NewRepository(t lab.T, l *lab.Lab) *Repository {
	t.Helper()
	ctx := t.Context()
	program, programErr := Tool(ctx, "cmd/clusterctl")
	module, moduleErr := l.ClusterAPIDir(ctx)
	crds, err := l.ClusterAPICRDs(ctx)
	lab.Must(t, errors.Join(programErr, moduleErr, err, os.Symlink(program, filepath.Join(l.Dir, "clusterctl"))))
	r := &Repository{t: t, Version: module[strings.LastIndex(module, "@")+1:]}
	config := "CLUSTERCTL_DISABLE_VERSIONCHECK: \"true\"\nproviders:\n"
	for _, one := range []struct{ label, name, kind, folder, namespace, version string }{
		{"bootstrap-kubeadm", "kubeadm", "BootstrapProvider", "bootstrap/kubeadm", "capi-kubeadm-bootstrap-system", r.Version},
		{"control-plane-kubeadm", "kubeadm", "ControlPlaneProvider", "controlplane/kubeadm", "capi-kubeadm-control-plane-system", r.Version},
		{"cluster-api", "cluster-api", "CoreProvider", "core", "capi-system", r.Version},
		{"infrastructure-lab", "lab", "InfrastructureProvider", "", "lab-system", LabVersion},
	} {
		objects := r.manager(module, one.folder, one.label, one.namespace, one.version)
		crds = slices.DeleteFunc(crds, func(crd *lab.Object) bool {
			_, err := os.Stat(filepath.Join(module, one.folder, "config/crd/bases", lab.Text(crd, "spec", "group")+"_"+lab.Text(crd, "spec", "names", "plural")+".yaml"))
			if one.folder == "" || err == nil {
				objects = append(objects, crd)
			}
			return err == nil
		})
		var components []byte
		for _, o := range objects {
			encoded, err := yaml.Marshal(o.Object)
			lab.Must(t, err)
			components = append(append(components, "---\n"...), encoded...)
		}
		dir, numbers := filepath.Join(l.Dir, "repository", one.label, one.version), strings.Split(one.version[1:], ".")
		metadata := fmt.Sprintf("apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3\nkind: Metadata\nreleaseSeries: [{major: %s, minor: %s, contract: v1beta2}]\n", numbers[0], numbers[1])
		lab.Must(t, errors.Join(lab.WriteFile(filepath.Join(dir, "components.yaml"), bytes.NewReader(components), 0o600),
			lab.WriteFile(filepath.Join(dir, "metadata.yaml"), strings.NewReader(metadata), 0o600)))
		config += fmt.Sprintf("  - {name: %s, type: %s, url: %s/components.yaml}\n", one.name, one.kind, dir)
	}
	lab.Must(t, lab.WriteFile(filepath.Join(l.Dir, ".config", "cluster-api", "clusterctl.yaml"), strings.NewReader(config), 0o600))
	return r
}

// manager returns a provider's Namespace and Deployment. The lab's own also has a Secret with credentials.
func (r *Repository) manager(module, folder, label, namespace, version string) []*lab.Object {
	objects, err := lab.Parse(fmt.Sprintf(`{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[2]s, namespace: %[1]s, labels: {cluster.x-k8s.io/provider: %[2]s}}, spec: {selector: {matchLabels: {app: manager}},
  template: {metadata: {labels: {app: manager}}, spec: {containers: [{name: manager, image: "registry.invalid/%[2]s:%[3]s"}]}}}}`, namespace, label, version))
	lab.Must(r.t, err)
	pod, _, _ := unstructured.NestedFieldNoCopy(objects[1].Object, "spec", "template", "spec")
	container := pod.(map[string]any)["containers"].([]any)[0].(map[string]any)
	r.deployments = append(r.deployments, objects[1])
	if folder == "" {
		container["envFrom"] = []any{map[string]any{"secretRef": map[string]any{"name": "credentials"}}}
		secret, err := lab.Parse(`{apiVersion: v1, kind: Secret, metadata: {name: credentials, namespace: ` + namespace + `}, stringData: {password: "${LAB_PASSWORD:=none}"}}`)
		lab.Must(r.t, err)
		return append(objects, secret...)
	}
	own, err := lab.ReadManifests(filepath.Join(module, folder, "config/manager/manager.yaml"))
	lab.Must(r.t, err)
	containers, _, _ := unstructured.NestedSlice(own[0].Object, "spec", "template", "spec", "containers")
	container["args"] = containers[0].(map[string]any)["args"]
	return objects
}

// Prepare gives a side the two kinds by which clusterctl takes cert-manager for installed, so that it downloads nothing.
func (r *Repository) Prepare(side *lab.Side) {
	r.t.Helper()
	for _, kind := range []string{"Issuer", "Certificate"} {
		crd, err := lab.Parse(lab.CRD{Group: "cert-manager.io", Kind: kind, Versions: []string{"v1"}}.Manifest())
		lab.Must(r.t, errors.Join(err, side.Install(r.t.Context(), crd...)))
	}
}

var variable = regexp.MustCompile(`\$\{\w+:=([^}]*)\}`)

// Show gives a side whose managers run already the Deployments that Helm would have made, and returns the way to take them off.
func (r *Repository) Show(side *lab.Side) (remove func()) {
	r.t.Helper()
	for _, deployment := range r.deployments {
		encoded, err := deployment.MarshalJSON()
		lab.Must(r.t, err)
		manifest := variable.ReplaceAllString(strings.ReplaceAll(string(encoded), "${CLUSTER_TOPOLOGY:=false}", "true"), "$1")
		lab.Space{T: r.t, Side: side, Namespace: deployment.GetNamespace()}.Create().Apply("helm", manifest)
	}
	r.MarkAvailable(side)
	return func() {
		for _, deployment := range r.deployments {
			lab.Space{T: r.t, Side: side, Namespace: deployment.GetNamespace()}.Delete("Deployment", deployment.GetName())
		}
	}
}

// MarkAvailable says of each Deployment what a node would bring about.
func (r *Repository) MarkAvailable(side *lab.Side) {
	r.t.Helper()
	for _, deployment := range r.deployments {
		lab.Space{T: r.t, Side: side, Namespace: deployment.GetNamespace()}.Patch("lab", "Deployment", deployment.GetName(),
			`{status: {replicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: "True"}]}}`, "status")
	}
}
