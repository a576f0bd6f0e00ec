package lab

import (
	"fmt"
	"os"
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Account gives the namespace's ServiceAccount "limited" just these cluster-wide rules, and returns the path of its kubeconfig.
func (s Space) Account(rules string) string {
	s.T.Helper()
	s.Apply("lab", "{kind: ServiceAccount, metadata: {name: limited}}")
	s.Temporary("{kind: ClusterRole, metadata: {name: " + s.Namespace + "}, rules: [" + rules + "]}")
	s.Temporary(fmt.Sprintf(`{kind: ClusterRoleBinding, metadata: {name: %[1]s}, subjects: [{kind: ServiceAccount, name: limited, namespace: %[1]s}],
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}}`, s.Namespace))
	token, err := s.Side.Typed.CoreV1().ServiceAccounts(s.Namespace).CreateToken(s.context(), "limited", &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	Must(s.T, err)
	path := filepath.Join(s.Side.Dir, s.Namespace+".kubeconfig")
	Must(s.T, os.WriteFile(path, KubeconfigFor(s.Side.Config.Host, s.Side.Config.CAData, token.Status.Token), 0o600))
	return path
}
