package lab

import (
	"fmt"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TenantObjects are what Tenant makes, as a Snapshot names them.
var TenantObjects = []string{
	"ConfigMap/settings", "LimitRange/limits", "NetworkPolicy/isolated", "ResourceQuota/quota", "Role/operator",
	"RoleBinding/operators", "RoleBinding/viewers", "Secret/registry", "ServiceAccount/ci",
}

// TenantKinds are those of TenantObjects that a Snapshot has to be asked for.
var TenantKinds = []string{"LimitRange", "NetworkPolicy", "ResourceQuota", "Role", "RoleBinding", "ServiceAccount"}

// Tenant sets the namespace up for a team: the user alice and the ServiceAccount ci operate its Clusters.
// It also makes what a control plane would.
func (s Space) Tenant() {
	s.T.Helper()
	s.Apply("platform", "{kind: Namespace, metadata: {name: "+s.Namespace+", labels: {team: blue}}}")
	s.Secret("platform", "registry")
	for _, manifest := range []string{
		"{kind: ConfigMap, metadata: {name: settings}, data: {colour: blue}}",
		"{kind: LimitRange, metadata: {name: limits}, spec: {limits: [{type: Container, max: {cpu: 2}}]}}",
		"{kind: NetworkPolicy, metadata: {name: isolated}, spec: {podSelector: {}, policyTypes: [Ingress]}}",
		"{kind: ResourceQuota, metadata: {name: quota}, spec: {hard: {count/clusters.cluster.x-k8s.io: 500}}}",
		"{kind: ServiceAccount, metadata: {name: ci}}",
		"{kind: Role, metadata: {name: operator}, rules: [{apiGroups: [cluster.x-k8s.io], resources: [clusters], verbs: [get, patch]}]}",
		`{kind: RoleBinding, metadata: {name: operators}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: operator},
  subjects: [{kind: User, name: alice}, {kind: ServiceAccount, name: ci, namespace: ` + s.Namespace + "}]}",
		"{kind: RoleBinding, metadata: {name: viewers}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, subjects: [{kind: Group, name: blue}]}",
		"{kind: ServiceAccount, metadata: {name: default}}",
		"{kind: ConfigMap, metadata: {name: kube-root-ca.crt}, data: {ca.crt: own}}",
		"{kind: Secret, metadata: {name: ci-token, annotations: {kubernetes.io/service-account.name: ci}}, type: kubernetes.io/service-account-token}",
	} {
		s.Apply("platform", manifest)
	}
}

// AwaitRights waits until the server lets each of a Tenant's users do just that to the namespace's Clusters, such as "get patch".
func (s Space) AwaitRights(want string) {
	s.T.Helper()
	Eventually(s.T, func() error {
		for _, user := range []string{"alice", "system:serviceaccount:" + s.Namespace + ":ci"} {
			var allowed []string
			for _, verb := range []string{"get", "patch", "delete"} {
				review, err := s.Side.Typed.AuthorizationV1().SubjectAccessReviews().Create(s.context(), &authorizationv1.SubjectAccessReview{
					Spec: authorizationv1.SubjectAccessReviewSpec{
						User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: s.Namespace, Verb: verb, Group: "cluster.x-k8s.io", Resource: "clusters"},
					},
				}, metav1.CreateOptions{})
				if err != nil {
					return err
				} else if review.Status.Allowed {
					allowed = append(allowed, verb)
				}
			}
			if got := strings.Join(allowed, " "); got != want {
				return fmt.Errorf("on the %s, %s may %q, want %q", s.Side.Name, user, got, want)
			}
		}
		return nil
	})
}
