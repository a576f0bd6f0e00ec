// Package objecttest builds objects for tests that need no server.
//
// An object is one line of YAML: its kind and name, and then its fields. "owners" is short for owner references.
//
//	objecttest.New("Machine m: {owners: [Cluster c], spec: {version: v1.34.0}}")
//
// A name without a namespace is in Namespace. A mistake in a line panics.
package objecttest

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Namespace is where an object is unless its name says otherwise.
const Namespace = "fleet"

// Kinds returns Cluster API's usual kinds, a made-up provider's, and a few others. Those named Global... are cluster-scoped.
func Kinds() object.Kinds {
	kinds := object.Kinds{}
	for apiVersion, names := range map[string]string{
		"v1":                       "Secret ConfigMap PersistentVolumeClaim ResourceQuota ServiceAccount",
		"apps/v1":                  "Deployment StatefulSet",
		"example.com/v1":           "Widget Rack Image BootImage Install Courier SecretStore Range GlobalZone",
		"metal3.io/v1alpha1":       "BareMetalHost",
		"cluster.x-k8s.io/v1beta2": "Cluster ClusterClass Machine MachineSet MachineDeployment MachineHealthCheck MachinePool",

		"kustomize.toolkit.fluxcd.io/v1":          "Kustomization",
		"helm.toolkit.fluxcd.io/v2":               "HelmRelease",
		"fluxcd.controlplane.io/v1":               "ResourceSet",
		"argoproj.io/v1alpha1":                    "Application ApplicationSet",
		"addons.cluster.x-k8s.io/v1beta2":         "ClusterResourceSet ClusterResourceSetBinding HelmChartProxy HelmReleaseProxy",
		"controlplane.cluster.x-k8s.io/v1beta2":   "KubeadmControlPlane KThreesControlPlane LabControlPlane",
		"infrastructure.cluster.x-k8s.io/v1beta2": "LabCluster LabMachine LabClusterTemplate LabMachineTemplate LabDataTemplate LabData GlobalIdentity",
		"ipam.cluster.x-k8s.io/v1beta2":           "IPAddress IPAddressClaim InClusterIPPool GlobalInClusterIPPool",
	} {
		for name := range strings.FieldsSeq(names) {
			kind := schema.FromAPIVersionAndKind(apiVersion, name)
			plural, _ := meta.UnsafeGuessKindToResource(kind)
			kinds[kind.GroupKind()] = object.Kind{
				GroupKind: kind.GroupKind(), Resource: plural.Resource, Version: kind.Version, Versions: []string{kind.Version},
				Namespaced: !strings.HasPrefix(name, "Global"), Collectable: true, StatusVersions: map[bool][]string{true: {kind.Version}}[kind.Group != ""], Custom: strings.Contains(kind.Group, "."),
			}
		}
	}
	return kinds
}

var known = Kinds()

// Kind returns the one of Kinds that has the name.
func Kind(name string) object.Kind {
	for _, kind := range known {
		if kind.Kind == name {
			return kind
		}
	}
	panic("objecttest has no kind " + name)
}

// Key reads "Kind name" or "Kind namespace/name".
func Key(text string) object.Key {
	kindName, name, _ := strings.Cut(text, " ")
	kind, namespace := Kind(kindName), ""
	if before, after, qualified := strings.Cut(name, "/"); qualified {
		namespace, name = before, after
	} else if kind.Namespaced {
		namespace = Namespace
	}
	return object.KeyOf(kind.GroupKind, namespace, name)
}

// Name writes a key as Key reads it.
func Name(key object.Key) string { return strings.Replace(key.String(), " "+Namespace+"/", " ", 1) }

// UID returns the UID that New gives the object with this key.
func UID(key object.Key) types.UID { return types.UID("uid:" + key.Kind + ":" + key.Path()) }

// New makes an object from "Kind name" or "Kind name: {fields}".
func New(line string) *object.Object {
	name, fields, _ := strings.Cut(line, ": ")
	o := &object.Object{Body: map[string]any{}}
	if err := yaml.Unmarshal([]byte(fields), o); err != nil {
		panic(fmt.Sprintf("%s: %v", line, err))
	}
	key := Key(name)
	o.Kind, o.Meta.Namespace, o.Meta.Name, o.Meta.UID = Kind(key.Kind).InUse(), key.Namespace, key.Name, UID(key)
	owners, _ := object.Field[[]any](o, "owners")
	delete(o.Body, "owners")
	for _, owner := range owners {
		o = Owned(o, fmt.Sprint(owner))
	}
	return o
}

// Objects makes an object of each line.
func Objects(lines ...string) map[object.Key]*object.Object {
	objects := map[object.Key]*object.Object{}
	for _, line := range lines {
		o := New(line)
		objects[o.Key()] = o
	}
	return objects
}

// Owned returns the object with more owners, which are named as for Key.
func Owned(o *object.Object, owners ...string) *object.Object {
	owned := o.Clone()
	for _, owner := range owners {
		key := Key(owner)
		owned.Meta.OwnerReferences = append(owned.Meta.OwnerReferences, metav1.OwnerReference{
			APIVersion: Kind(key.Kind).InUse().GroupVersion().String(), Kind: key.Kind, Name: key.Name, UID: UID(key),
		})
	}
	return owned
}

// Managed returns the object with one more Update entry in its managedFields.
func Managed(o *object.Object, manager string, paths ...fieldpath.Path) *object.Object {
	managed := o.Clone()
	entry := metav1.ManagedFieldsEntry{Manager: manager, Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: o.Kind.GroupVersion().String()}
	managed.Meta.ManagedFields = append(managed.Meta.ManagedFields, object.WithFields(entry, fieldpath.NewSet(paths...)))
	return managed
}
