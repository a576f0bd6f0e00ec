package engines

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/guest"
)

// installRoles follows docs/permissions.md for an engine that runs on the source.
func (r *Rig) installRoles(ctx context.Context) error {
	var err error
	if r.setup.FromRelease {
		err = r.Kubectl(ctx, r.Target, "apply", "-f", "capi-pivot-target.yaml")
	} else {
		err = errors.Join(r.Kubectl(ctx, r.Source, "apply", "-k", "rbac/source"), r.Kubectl(ctx, r.Target, "apply", "-k", "rbac/target"))
	}
	return errors.Join(err, r.KeepKubeconfig(ctx, r.Target, "capi-pivot-target"), r.KeepKubeconfig(ctx, r.Source, "capi-pivot-source"))
}

// KeepKubeconfig makes a kubeconfig for a side's shipped ServiceAccount, and keeps it in a Secret beside the engine.
func (r *Rig) KeepKubeconfig(ctx context.Context, side *lab.Side, secret string) error {
	kubeconfig, err := r.shell(ctx, side, "sh", filepath.Join(cmp.Or(r.Release, filepath.Join(r.Root, "rbac")), "kubeconfig.sh"))
	if err != nil {
		return err
	}
	if r.setup.RealNode {
		kubeconfig = guest.Address(kubeconfig)
	}
	return r.Source.Install(ctx, &lab.Object{Object: map[string]any{
		"kind": "Secret", "metadata": map[string]any{"name": secret, "namespace": Namespace}, "stringData": map[string]any{"kubeconfig": kubeconfig},
	}})
}

// Enforce sets the Pod Security level of the engines' namespace. The lab's is stricter than the published one.
func (r *Rig) Enforce(ctx context.Context, level string) error {
	return r.Kubectl(ctx, r.Source, "label", "--overwrite", "namespace", Namespace, "pod-security.kubernetes.io/enforce="+level)
}

// install applies the engine's file of the release, or a copy of its published folder in which only the image's name
// is changed, in the one place meant for that.
func (r *Rig) install(ctx context.Context, engine Engine, folder string) error {
	if r.setup.FromRelease {
		return lab.Poll(ctx, func() error { return r.Kubectl(ctx, r.Source, "apply", "-f", "capi-pivot-"+engine.Name()+".yaml") })
	}
	checkout := filepath.Join(r.Dir, "checkout-"+folder)
	kustomization := filepath.Join(checkout, folder, "kustomization.yaml")
	for _, dir := range []string{"rbac", folder} {
		if err := os.CopyFS(filepath.Join(checkout, dir), os.DirFS(filepath.Join(r.Root, dir))); err != nil {
			return err
		}
	}
	content, err := os.ReadFile(kustomization)
	if err != nil {
		return err
	}
	if err := os.WriteFile(kustomization, []byte(strings.Replace(string(content), "newName: capi-pivot", "newName: "+Repository, 1)), 0o644); err != nil {
		return err
	}
	// An engine's webhook may need a moment more.
	return lab.Poll(ctx, func() error { return r.Kubectl(ctx, r.Source, "apply", "-k", filepath.Dir(kustomization)) })
}

// Install applies a published file that no kustomization has, with the lab's image in it, and texts replaced in pairs.
func (r *Rig) Install(t lab.T, path string, edits ...string) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(r.Root, path))
	lab.Must(t, err)
	r.apply(t, string(content), edits)
}

// InstallOverlay is Install for a kustomization.
func (r *Rig) InstallOverlay(t lab.T, dir string, edits ...string) {
	t.Helper()
	rendered, err := r.shell(t.Context(), r.Source, r.kubectl, "kustomize", filepath.Join(r.Root, dir))
	lab.Must(t, err)
	r.apply(t, rendered, edits)
}

func (r *Rig) apply(t lab.T, manifests string, edits []string) {
	t.Helper()
	file := filepath.Join(r.Dir, rand.Text()+".yaml")
	edited := strings.NewReplacer(append(edits, r.PublishedImage, r.Image)...).Replace(manifests)
	lab.Must(t, errors.Join(os.WriteFile(file, []byte(edited), 0o600), r.Kubectl(t.Context(), r.Source, "apply", "-f", file)))
}
