// Package object holds what every other package says about a Kubernetes object: its identity, its content,
// its owners and its field owners. Nothing here talks to a cluster.
//
// An Object is never changed once it has been read. Functions that derive one work on a Clone.
package object

import (
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Groups of Cluster API that the mover treats specially.
const (
	AddonsGroup = "addons.cluster.x-k8s.io"
	IPAMGroup   = "ipam.cluster.x-k8s.io"
)

// Kinds that the mover knows by name.
var (
	Cluster            = clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind).GroupKind()
	ClusterClass       = clusterv1.GroupVersion.WithKind(clusterv1.ClusterClassKind).GroupKind()
	Machine            = clusterv1.GroupVersion.WithKind("Machine").GroupKind()
	MachineSet         = clusterv1.GroupVersion.WithKind("MachineSet").GroupKind()
	MachineDeployment  = clusterv1.GroupVersion.WithKind("MachineDeployment").GroupKind()
	MachinePool        = clusterv1.GroupVersion.WithKind("MachinePool").GroupKind()
	HealthCheck        = clusterv1.GroupVersion.WithKind("MachineHealthCheck").GroupKind()
	ResourceSet        = schema.GroupKind{Group: AddonsGroup, Kind: "ClusterResourceSet"}
	Binding            = schema.GroupKind{Group: AddonsGroup, Kind: "ClusterResourceSetBinding"}
	IPAddress          = schema.GroupKind{Group: IPAMGroup, Kind: "IPAddress"}
	Secret             = schema.GroupKind{Kind: "Secret"}
	ConfigMap          = schema.GroupKind{Kind: "ConfigMap"}
	Namespace          = schema.GroupKind{Kind: "Namespace"}
	CRD                = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	ServiceAccount     = schema.GroupKind{Kind: "ServiceAccount"}
	Quota              = schema.GroupKind{Kind: "ResourceQuota"}
	Role               = schema.GroupKind{Group: rbacv1.GroupName, Kind: "Role"}
	RoleBinding        = schema.GroupKind{Group: rbacv1.GroupName, Kind: "RoleBinding"}
	ClusterRole        = schema.GroupKind{Group: rbacv1.GroupName, Kind: "ClusterRole"}
	ClusterRoleBinding = schema.GroupKind{Group: rbacv1.GroupName, Kind: "ClusterRoleBinding"}
	Event              = schema.GroupKind{Kind: "Event"}
)

// Key identifies an object on either side. UIDs differ between clusters, so they are not part of it.
type Key struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// KeyOf builds a key.
func KeyOf(kind schema.GroupKind, namespace, name string) Key {
	return Key{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
}

// GroupKind returns the key's kind.
func (k Key) GroupKind() schema.GroupKind { return schema.GroupKind{Group: k.Group, Kind: k.Kind} }

// Is reports whether the key is of the kind.
func (k Key) Is(kind schema.GroupKind) bool { return k.GroupKind() == kind }

// IsZero reports whether the key names nothing.
func (k Key) IsZero() bool { return k == Key{} }

// IsData reports whether the key names a Secret or a ConfigMap, whose content is read only when it is selected.
func (k Key) IsData() bool { return k.Is(Secret) || k.Is(ConfigMap) }

// Path is namespace/name, or the name alone for a cluster-scoped object.
func (k Key) Path() string {
	if k.Namespace == "" {
		return k.Name
	}
	return k.Namespace + "/" + k.Name
}

func (k Key) String() string { return k.Kind + " " + k.Path() }

// Compare orders keys by namespace, kind and name.
func (k Key) Compare(other Key) int {
	switch {
	case k.Namespace != other.Namespace:
		return strings.Compare(k.Namespace, other.Namespace)
	case k.Kind != other.Kind:
		return strings.Compare(k.Kind, other.Kind)
	case k.Group != other.Group:
		return strings.Compare(k.Group, other.Group)
	}
	return strings.Compare(k.Name, other.Name)
}

// SortedKeys returns a map's keys in order, so that plans and reports come out the same every time.
func SortedKeys[V any](byKey map[Key]V) []Key {
	keys := slices.AppendSeq(slices.Grow([]Key(nil), len(byKey)), maps.Keys(byKey))
	slices.SortFunc(keys, Key.Compare)
	return keys
}
