package object

import (
	"cmp"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Paused reports whether a Cluster's spec.paused is true.
func (o *Object) Paused() bool { return o.True("spec", "paused") }

// Class returns the key of a Cluster's class, or the zero key.
func (o *Object) Class() Key {
	name := cmp.Or(o.Text("spec", "topology", "classRef", "name"), o.Text("spec", "topology", "class"))
	if name == "" || !o.Is(Cluster) {
		return Key{}
	}
	return KeyOf(ClusterClass, cmp.Or(o.Text("spec", "topology", "classRef", "namespace"), o.Text("spec", "topology", "classNamespace"), o.Meta.Namespace), name)
}

// KubeadmKeys are the endings of the Secrets that kubeadm makes together with the CA.
var KubeadmKeys = []string{"etcd", "sa", "proxy"}

// Authorities are the endings of the Secrets that a Cluster keeps for life.
var Authorities = append([]string{"ca"}, KubeadmKeys...)

// SecretNamed returns the key of the Secret that has this Cluster's name and an ending.
func (k Key) SecretNamed(ending string) Key { return KeyOf(Secret, k.Namespace, k.Name+"-"+ending) }

// SecretPurposes are the endings of the Secrets that Cluster API finds by name alone.
var SecretPurposes = []string{"kubeconfig", "ca", "etcd", "sa", "proxy", "apiserver-etcd-client"}

// IsCertificateOf reports whether the key names one of a Cluster's certificate or kubeconfig Secrets.
func (k Key) IsCertificateOf(cluster Key) bool {
	purpose, isNamedAfter := strings.CutPrefix(k.Name, cluster.Name+"-")
	return k.Is(Secret) && k.Namespace == cluster.Namespace && isNamedAfter && slices.Contains(SecretPurposes, purpose)
}

// IsInert reports whether the kind only holds data. No controller acts on such an object, so both clusters may have it.
func (k Key) IsInert() bool {
	return k.IsData() || k.IsCredential() || strings.HasSuffix(k.Kind, "Template")
}

// IsCredential reports whether the kind decides which account a Cluster's machines are managed with.
func (k Key) IsCredential() bool { return k.Is(Secret) || strings.HasSuffix(k.Kind, "Identity") }

// ClusterName returns the name of the Cluster that the object says it belongs to, or "".
func (o *Object) ClusterName() string {
	if name := o.Meta.Labels[clusterv1.ClusterNameLabel]; name != "" || o.Body == nil {
		return name
	}
	return cmp.Or(o.Text("spec", "clusterName"), o.Text("spec", "clusterRef", "name"))
}
