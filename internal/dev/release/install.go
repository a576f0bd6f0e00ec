package release

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// installFiles writes one file for each engine, and what else an install needs.
func (b builder) installFiles(ctx context.Context, digest string) error {
	tree := filepath.Join(b.scratch, "tree")
	for _, dir := range []string{"rbac", "workflows", "tasks"} {
		if err := os.CopyFS(filepath.Join(tree, dir), os.DirFS(filepath.Join(b.Root, dir))); err != nil {
			return err
		}
	}
	var problems []error
	for _, engine := range []string{"workflows", "tasks"} {
		kustomization := filepath.Join(tree, engine, "kustomization.yaml")
		content, err := os.ReadFile(kustomization)
		pinned := strings.Replace(string(content), "newName: "+b.published.Image, "newName: "+b.Repository+"\n    digest: "+digest, 1)
		problems = append(problems, err, os.WriteFile(kustomization, []byte(pinned), 0o644))
	}
	// An engine's file has the source's role too, since that is where an engine usually runs.
	for name, folders := range map[string][]string{
		"capi-pivot-argo.yaml": {"rbac/source", "workflows"}, "capi-pivot-tekton.yaml": {"rbac/source", "tasks"},
		"capi-pivot-source.yaml": {"rbac/source"}, "capi-pivot-target.yaml": {"rbac/target"},
	} {
		problems = append(problems, b.render(ctx, name, tree, folders))
	}
	for name, path := range map[string]string{
		"kubeconfig.sh": "rbac/kubeconfig.sh", "capi-pivot-alerts.yaml": "monitoring/alerts.yaml",
		"capi-pivot-argo-hooks.yaml": "workflows/hooks.yaml", "capi-pivot-tekton-hooks.yaml": "tasks/hooks.yaml",
		"capi-pivot-tekton-run.yaml": "tasks/pipeline/capi-pivot/" + b.published.Version + "/samples/run.yaml",
	} {
		content, err := os.ReadFile(filepath.Join(b.Root, path))
		problems = append(problems, err, os.WriteFile(filepath.Join(b.extras, name), content, 0o644))
	}
	return errors.Join(problems...)
}

// render joins kustomizations. They share the namespace and the account, which kustomize would not take twice.
func (b builder) render(ctx context.Context, name, tree string, folders []string) error {
	var documents []string
	for _, folder := range folders {
		rendered, err := b.run(ctx, nil, b.tools.Kubectl, "kustomize", filepath.Join(tree, folder))
		if err != nil {
			return err
		}
		for document := range strings.SplitSeq(strings.TrimSpace(rendered), "\n---\n") {
			if !slices.Contains(documents, document) {
				documents = append(documents, document)
			}
		}
	}
	return os.WriteFile(filepath.Join(b.extras, name), []byte(strings.Join(documents, "\n---\n")+"\n"), 0o644)
}
