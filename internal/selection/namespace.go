package selection

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// NamespaceKinds are the kinds that make a namespace usable, those that grant access first.
var NamespaceKinds = []schema.GroupKind{
	object.RoleBinding, object.Role, object.ServiceAccount, object.Quota, {Kind: "LimitRange"}, {Group: networkingv1.GroupName, Kind: "NetworkPolicy"}, object.ConfigMap, object.Secret,
}

// madeInEachNamespace are the objects that Kubernetes, OpenShift or Istio put into every namespace.
var madeInEachNamespace = map[schema.GroupKind][]string{
	object.ServiceAccount: {"default"},
	object.ConfigMap:      {"kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert"},
	object.RoleBinding:    {"system:image-pullers", "system:image-builders", "system:deployers"},
}

// madeByControlPlane are the annotations of tokens, of OpenShift's pull Secrets, and of a leader's lock.
var madeByControlPlane = []string{
	corev1.ServiceAccountNameKey, "openshift.io/internal-registry-auth-token.service-account", "control-plane.alpha.kubernetes.io/leader",
}

// takeNamespaces adds what makes the selected Clusters' namespaces usable, or without --with-namespace only names it.
// None of it needs anything else, so it comes after the needs.
func (s *selector) takeNamespaces() {
	s.plan.Namespaces = s.scope.Namespaces.Clone()
	if s.Namespace != "" && s.scope.Selector == nil {
		s.plan.Namespaces.Insert(s.Namespace)
	}
	for key := range s.plan.Items {
		if (key.Is(object.Cluster) || key.Is(object.ClusterClass)) && s.covers(key) {
			s.plan.Namespaces.Insert(key.Namespace)
		}
	}
	maps.DeleteFunc(s.plan.Namespaces, func(name string, _ sets.Empty) bool { return IsSystemNamespace(name) })
	if s.scope.Fixed {
		return
	}
	for _, o := range s.namespaceObjects(s.plan.Namespaces) {
		switch {
		case s.taken(o), s.left.Has(o.Key()), s.scope.Excludes(o.Key()), s.scope.Abandon.Has(o.Kind.GroupKind()):
		case s.scope.WithNamespace:
			s.take(link{to: o, reason: "in the namespace, by --with-namespace"}, object.Shared, object.Key{})
			s.itemOf[o].OfNamespace = true
		default:
			s.plan.NamespaceObjects = append(s.plan.NamespaceObjects, o.Key())
		}
	}
	for _, name := range sets.List(s.plan.Namespaces) {
		if account := s.Objects[object.KeyOf(object.ServiceAccount, name, "default")]; account != nil && s.scope.WithNamespace {
			if s.read(account); IsTailored(account) {
				s.warnf("%s has settings of its own, and stays, because the target makes one of that name; give that one the same", account.Key())
			}
		}
	}
}

// IsSystemNamespace reports whether a namespace is the control plane's own.
func IsSystemNamespace(name string) bool {
	return name == metav1.NamespaceSystem || name == metav1.NamespacePublic || name == corev1.NamespaceNodeLease
}

// IsTailored reports whether a namespace's default ServiceAccount has been given settings.
func IsTailored(account *object.Object) bool {
	return account.Has("imagePullSecrets") || account.Has("automountServiceAccountToken")
}

// namespaceObjects returns what these namespaces have of NamespaceKinds, but for what goes with a Cluster, a root or a host,
// and what each management cluster makes for itself.
func (x *index) namespaceObjects(namespaces sets.Set[string]) (found []*object.Object) {
	ofOthers := sets.New(x.withDependents(slices.Concat(x.roots, x.hosts), func(*object.Object) bool { return true })...)
	for _, o := range x.sorted {
		if slices.Contains(NamespaceKinds, o.Kind.GroupKind()) && namespaces.Has(o.Meta.Namespace) && x.isCommon(o) && !ofOthers.Has(o) &&
			!x.isMadeHere(o) && !o.Terminating() && x.whySkipped(o) == "" && !x.hasOwnerInCluster(o) {
			found = append(found, o)
		}
	}
	return found
}

func (x *index) isMadeHere(o *object.Object) bool {
	return slices.Contains(madeInEachNamespace[o.Kind.GroupKind()], o.Meta.Name) || slices.ContainsFunc(madeByControlPlane, o.Annotated) ||
		x.isInstallation(o) || o.Meta.Labels["app.kubernetes.io/managed-by"] == object.Manager
}

// hasOwnerInCluster tells a Cluster's dependent of a kind that does not travel. The rule on lost dependents asks about that.
func (x *index) hasOwnerInCluster(o *object.Object) bool {
	return slices.ContainsFunc(o.Meta.OwnerReferences, func(reference metav1.OwnerReference) bool {
		return x.byUID[reference.UID] != nil && !x.isCommon(x.byUID[reference.UID])
	})
}
