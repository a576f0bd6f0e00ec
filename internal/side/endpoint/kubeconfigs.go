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
		e.targetConfig, err = InClusterConfig("--to-in-cluster")
	// A restore has only one cluster, so the usual kubeconfig can only mean the target.
	case c.ToKubeconfig != "" || c.ToKubeconfigContext != "" || (isRestore && !e.Request.OnlyLooks):
		e.targetConfig, err = kube.LoadKubeconfig("to-kubeconfig", c.ToKubeconfig, c.ToKubeconfigContext)
	}
	return e.sourceConfig.Namespace, err
}

// SourceAddress returns the server that the source's kubeconfig names.
func (e *Endpoints) SourceAddress() string { return e.sourceConfig.Config.Host }

// InClusterConfig returns the way to the cluster that this pod runs in. what names the need, for an error.
func InClusterConfig(what string) (kube.Kubeconfig, error) {
	own, configErr := rest.InClusterConfig()
	namespace, err := os.ReadFile(podAccountDir + "namespace")
	if configErr != nil || err != nil {
		return kube.Kubeconfig{}, fault.Usage("%s works only in a pod that has a ServiceAccount token", what)
	}
	return kube.Kubeconfig{Config: own, Namespace: strings.TrimSpace(string(namespace))}, nil
}

// PodSecret asks the API for a Secret in the pod's namespace. A mount would leave the pod pending on a wrong name, without a word.
func (e *Endpoints) PodSecret(ctx context.Context, flag, name string) (*object.Object, error) {
	own, err := InClusterConfig("--" + flag)
	if err != nil {
		return nil, err
	}
	cluster, err := kube.New(own.Config, e.options("pod's cluster"))
	if err != nil {
		return nil, err
	}
	key := object.KeyOf(object.Secret, own.Namespace, name)
	secret, err := cluster.Get(ctx, key)
	switch {
	case fault.IsForbidden(err):
		return nil, fault.Usage("--%s: this pod may not read %s; add its name to the Role capi-pivot-kubeconfigs", flag, key)
	case err == nil && secret == nil:
		return nil, fault.Usage("--%s: there is no %s; check its name, or create it as the manual shows", flag, key)
	}
	return secret, err
}

func (e *Endpoints) kubeconfigFromSecret(ctx context.Context, flag, name, contextName string) (kube.Kubeconfig, error) {
	secret, err := e.PodSecret(ctx, flag, name)
	if err != nil {
		return kube.Kubeconfig{}, err
	}
	data, err := kubeconfigIn(secret)
	if err != nil {
		return kube.Kubeconfig{}, err
	}
	return kube.ParseKubeconfig(secret.Key().String(), data, contextName)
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
