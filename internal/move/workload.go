package move

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

const kubeconfigField = "value"

// WorkloadCluster is the Cluster that --to-cluster names.
func (m *Move) WorkloadCluster() object.Key {
	namespace, name, _ := strings.Cut(m.Selection.ToCluster, "/")
	return object.KeyOf(object.Cluster, namespace, name)
}

func (m *Move) credentialKey() object.Key {
	return object.KeyOf(object.Secret, m.Config.RecordNamespace, "target-"+m.Name)
}

// WorkloadKubeconfig reads the kubeconfig of the Cluster that --to-cluster names, or the copy that the move has kept.
func (m *Move) WorkloadKubeconfig(ctx context.Context) ([]byte, error) {
	cluster := m.WorkloadCluster()
	places := []object.Key{object.KeyOf(object.Secret, cluster.Namespace, cluster.Name+"-kubeconfig")}
	if m.Committed() {
		places = append([]object.Key{m.credentialKey()}, places...)
	} else {
		places = append(places, m.credentialKey())
	}
	for _, place := range places {
		found, err := m.Source.Get(ctx, place)
		if err != nil {
			return nil, err
		}
		if found != nil {
			return kubeconfigIn(found)
		}
	}
	return nil, fault.Usage("--to-cluster: the source has no Secret %s-kubeconfig; check the name, or wait for the Cluster with `%s`",
		cluster.Path(), m.Command("await-cluster"))
}

// keepCredential copies the target's kubeconfig to beside the record, because release deletes the original.
func (m *Move) keepCredential(ctx context.Context) error {
	if m.Selection.ToCluster == "" {
		return nil
	}
	kubeconfig, err := m.WorkloadKubeconfig(ctx)
	if err != nil {
		return err
	}
	key := m.credentialKey()
	kept, err := object.From(object.Secret.WithVersion("v1"), corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: record.Labels("credential")},
		Data:       map[string][]byte{kubeconfigField: kubeconfig},
	})
	if err != nil {
		return err
	}
	if _, err = m.Source.Create(ctx, kept, kube.Write{Manager: object.Manager}); apierrors.IsAlreadyExists(err) {
		_, err = m.Source.Update(ctx, kept, kube.Write{Manager: object.Manager})
	}
	return err
}

// dropCredential deletes the kept kubeconfig of a closed move.
func (m *Move) dropCredential(ctx context.Context) error {
	if m.Source == nil || m.Config.DryRun || m.Record == nil || m.Record.IsOpen() || m.Record == m.stranded || m.Record.Selection.ToCluster == "" {
		return nil
	}
	kept, err := m.Source.Get(ctx, m.credentialKey())
	if kept != nil {
		_, err = m.Source.Delete(ctx, kept)
	}
	return err
}
