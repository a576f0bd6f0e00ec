package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func (p *pod) volumeDir(name string) string {
	for _, volume := range p.Spec.Volumes {
		if volume.Name == name && volume.PersistentVolumeClaim != nil {
			return p.node.ClaimDir(volume.PersistentVolumeClaim.ClaimName)
		}
	}
	return filepath.Join(p.dir, "volumes", name)
}

// ClaimDir is the folder that stands for a PersistentVolumeClaim.
func (n *Node) ClaimDir(claim string) string { return filepath.Join(n.Side.Dir, "claims", claim) }

func (p *pod) writeFile(volume, name, content string) error {
	return lab.WriteFile(filepath.Join(p.volumeDir(volume), name), strings.NewReader(content), 0o644)
}

func (p *pod) writeVolumes(ctx context.Context) error {
	for _, volume := range p.Spec.Volumes {
		err := os.MkdirAll(p.volumeDir(volume.Name), 0o777)
		switch {
		case err != nil, volume.EmptyDir != nil, volume.DownwardAPI != nil, volume.PersistentVolumeClaim != nil:
		case volume.Secret != nil:
			err = p.writeSecret(ctx, volume)
		case strings.HasPrefix(volume.Name, "kube-api-access-"):
			err = p.writeAccount(ctx, volume.Name)
		default:
			err = fmt.Errorf("volume %s is of a type that is not supported", volume.Name)
		}
		if err != nil {
			return err
		}
	}
	return p.writeDownwardVolumes()
}

func (p *pod) writeSecret(ctx context.Context, volume corev1.Volume) error {
	data, err := p.secret(ctx, volume.Secret.SecretName, volume.Secret.Optional)
	for name, value := range data {
		err = errors.Join(err, p.writeFile(volume.Name, name, string(value)))
	}
	return err
}

func (p *pod) writeAccount(ctx context.Context, volume string) error {
	token, err := p.node.Side.Typed.CoreV1().ServiceAccounts(p.Namespace).
		CreateToken(ctx, p.Spec.ServiceAccountName, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	return errors.Join(p.writeFile(volume, "token", token.Status.Token), p.writeFile(volume, "namespace", p.Namespace),
		p.writeFile(volume, "ca.crt", string(p.node.Side.Config.CAData)))
}

func (p *pod) writeDownwardVolumes() error {
	var errs []error
	for _, volume := range p.Spec.Volumes {
		if volume.DownwardAPI == nil {
			continue
		}
		for _, item := range volume.DownwardAPI.Items {
			errs = append(errs, p.writeFile(volume.Name, item.Path, p.field(item.FieldRef)))
		}
	}
	return errors.Join(errs...)
}

func (p *pod) field(selector *corev1.ObjectFieldSelector) string {
	if annotation, is := strings.CutPrefix(selector.FieldPath, "metadata.annotations['"); is {
		return p.Annotations[strings.TrimSuffix(annotation, "']")]
	}
	return map[string]string{"metadata.name": p.Name, "metadata.namespace": p.Namespace, "metadata.uid": string(p.UID)}[selector.FieldPath]
}
