package move

import (
	"context"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/archive"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

const podAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount/"

func (m *Move) loadKubeconfigs(ctx context.Context) (err error) {
	m.outcomes, m.Admitted = map[object.Key]report.Outcome{}, map[object.Key]string{}
	c := m.Config
	if m.conversion, err = m.readConversion(); err != nil {
		return err
	}
	if _, err := archive.ParseRecipients(c.Recipient); err != nil {
		return err
	}
	switch {
	case m.IsRestore() && !c.HasTarget() && c.Kubeconfig+c.KubeconfigContext+c.KubeconfigSecret != "":
		return fault.Usage("a restore has no source; name its cluster with --to-kubeconfig, --to-kubeconfig-context or --to-kubeconfig-secret")
	case m.IsRestore():
	case c.KubeconfigSecret != "":
		m.sourceConfig, err = m.kubeconfigFromSecret(ctx, "kubeconfig-secret", c.KubeconfigSecret, c.KubeconfigContext)
	default:
		m.sourceConfig, err = kube.LoadKubeconfig("kubeconfig", c.Kubeconfig, c.KubeconfigContext)
	}
	switch {
	case err != nil:
	case c.ToKubeconfigSecret != "":
		m.targetConfig, err = m.kubeconfigFromSecret(ctx, "to-kubeconfig-secret", c.ToKubeconfigSecret, c.ToKubeconfigContext)
	case c.ToInCluster:
		m.targetConfig, err = podsOwn("--to-in-cluster")
	// A restore has only one cluster, so the usual kubeconfig can only mean the target.
	case c.ToKubeconfig != "" || c.ToKubeconfigContext != "" || m.IsRestore():
		m.targetConfig, err = kube.LoadKubeconfig("to-kubeconfig", c.ToKubeconfig, c.ToKubeconfigContext)
	}
	return err
}

func podsOwn(what string) (kube.Kubeconfig, error) {
	config, configErr := rest.InClusterConfig()
	namespace, err := os.ReadFile(podAccountDir + "namespace")
	if configErr != nil || err != nil {
		return kube.Kubeconfig{}, fault.Usage("%s works only in a pod that has a ServiceAccount token", what)
	}
	return kube.Kubeconfig{Config: config, Namespace: strings.TrimSpace(string(namespace))}, nil
}

// PodsCluster prepares a connection to the cluster that this pod runs in, and returns the pod's namespace.
func (m *Move) PodsCluster(what string) (*kube.Cluster, string, error) {
	own, err := podsOwn(what)
	if err != nil {
		return nil, "", err
	}
	cluster, err := kube.New(own.Config, m.options("pod's cluster"))
	return cluster, own.Namespace, err
}

// kubeconfigFromSecret asks the API for the Secret. A mount would leave the pod pending on a wrong name, without a word.
func (m *Move) kubeconfigFromSecret(ctx context.Context, flag, name, contextName string) (kube.Kubeconfig, error) {
	cluster, namespace, err := m.PodsCluster("--" + flag)
	if err != nil {
		return kube.Kubeconfig{}, err
	}
	key := object.KeyOf(object.Secret, namespace, name)
	secret, err := cluster.Get(ctx, key)
	switch {
	case fault.HTTPStatus(err) == 403:
		return kube.Kubeconfig{}, fault.Usage("--%s: this pod may not read %s; add its name to the Role capi-pivot-kubeconfigs", flag, key)
	case err != nil:
		return kube.Kubeconfig{}, err
	case secret == nil:
		return kube.Kubeconfig{}, fault.Usage("--%s: there is no %s; create it as docs/permissions.md shows", flag, key)
	}
	data, err := kubeconfigIn(secret)
	if err != nil {
		return kube.Kubeconfig{}, err
	}
	return kube.ParseKubeconfig(key.String(), data, contextName)
}

// kubeconfigIn returns a Secret's key kubeconfig, or the one under which Cluster API keeps it.
func kubeconfigIn(found *object.Object) ([]byte, error) {
	var secret corev1.Secret
	err := found.Into(&secret)
	if data, has := secret.Data["kubeconfig"]; has {
		return data, err
	}
	return secret.Data[kubeconfigField], err
}
