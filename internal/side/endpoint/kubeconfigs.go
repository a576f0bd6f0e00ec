package endpoint

import (
	"context"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
)

const podAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount/"

// LoadKubeconfigs reads both kubeconfigs, and returns the namespace of the source's context.
func (e *Endpoints) LoadKubeconfigs(ctx context.Context) (namespace string, err error) {
	c, isRestore := e.Request.Options, e.Request.Mode == request.Restore
	switch {
	case isRestore && !c.HasTarget() && c.Kubeconfig+c.KubeconfigContext+c.KubeconfigSecret != "":
		return "", fault.Usage("a restore has no source; name its cluster with --to-kubeconfig, --to-kubeconfig-context or --to-kubeconfig-secret")
	case isRestore:
	case c.Source != nil:
		e.sourceConfig.Config = c.Source()
	case c.KubeconfigSecret != "":
		e.sourceConfig, err = e.kubeconfigFromSecret(ctx, "kubeconfig-secret", c.KubeconfigSecret, c.KubeconfigContext)
	default:
		e.sourceConfig, err = kube.LoadKubeconfig("kubeconfig", c.Kubeconfig, c.KubeconfigContext)
	}
	switch {
	case err != nil:
	case c.Target != nil:
		e.targetConfig.Config = c.Target()
	case c.ToKubeconfigSecret != "":
		e.targetConfig, err = e.kubeconfigFromSecret(ctx, "to-kubeconfig-secret", c.ToKubeconfigSecret, c.ToKubeconfigContext)
	case c.ToInCluster:
		e.targetConfig, err = inClusterConfig("--to-in-cluster")
	// A restore has only one cluster, so the usual kubeconfig can only mean the target.
	case c.ToKubeconfig != "" || c.ToKubeconfigContext != "" || (isRestore && !e.Request.OnlyLooks):
		e.targetConfig, err = kube.LoadKubeconfig("to-kubeconfig", c.ToKubeconfig, c.ToKubeconfigContext)
	}
	return e.sourceConfig.Namespace, err
}

// SourceAddress returns the server that the source's kubeconfig names.
func (e *Endpoints) SourceAddress() string { return e.sourceConfig.Config.Host }

func inClusterConfig(what string) (kube.Kubeconfig, error) {
	own, configErr := rest.InClusterConfig()
	namespace, err := os.ReadFile(podAccountDir + "namespace")
	if configErr != nil || err != nil {
		return kube.Kubeconfig{}, fault.Usage("%s works only in a pod that has a ServiceAccount token", what)
	}
	return kube.Kubeconfig{Config: own, Namespace: strings.TrimSpace(string(namespace))}, nil
}

// InCluster prepares a connection to the cluster that this pod runs in, and returns the pod's namespace. what names the need, for an error.
func (e *Endpoints) InCluster(what string) (*kube.Cluster, string, error) {
	own, err := inClusterConfig(what)
	if err != nil {
		return nil, "", err
	}
	cluster, err := kube.New(own.Config, e.options("pod's cluster"))
	return cluster, own.Namespace, err
}

// kubeconfigFromSecret asks the API for the Secret. A mount would leave the pod pending on a wrong name, without a word.
func (e *Endpoints) kubeconfigFromSecret(ctx context.Context, flag, name, contextName string) (kube.Kubeconfig, error) {
	cluster, namespace, err := e.InCluster("--" + flag)
	if err != nil {
		return kube.Kubeconfig{}, err
	}
	key := object.KeyOf(object.Secret, namespace, name)
	secret, err := cluster.Get(ctx, key)
	switch {
	case fault.IsForbidden(err):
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
