// Package flux runs Flux's real kustomize-controller on a side. The lab takes the place of source-controller, which only
// packs a commit and says where it is.
package flux

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const (
	controller       = "kustomize-controller"
	controllerModule = "github.com/fluxcd/" + controller
	sourceModule     = "github.com/fluxcd/source-controller@v1.9.0"
)

// Flux is the controller's program, and its CRDs.
type Flux struct {
	program string
	crds    []*lab.Object
}

// Build does all that needs the network.
func Build(ctx context.Context) (*Flux, error) {
	root, err := lab.Root(ctx)
	if err != nil {
		return nil, err
	}
	tools, f := filepath.Join(root, "internal", "dev", "lab", "tools", "flux"), &Flux{}
	if f.program, err = lab.Tool(ctx, tools, controller, lab.Builder(ctx, tools, controllerModule)); err != nil {
		return nil, err
	}
	own, ownErr := lab.ModuleDir(ctx, tools, controllerModule)
	sources, err := lab.Download(ctx, sourceModule)
	for _, dir := range []string{own, sources} {
		crds, readErr := lab.ReadManifests(filepath.Join(dir, "config/crd/bases/*.yaml"))
		f.crds, err = append(f.crds, crds...), errors.Join(err, readErr)
	}
	return f, errors.Join(ownErr, err)
}

// Start installs it on a side.
func (f *Flux) Start(ctx context.Context, side *lab.Side) error {
	if err := side.Install(ctx, f.crds...); err != nil {
		return err
	}
	return side.Run(controller, []string{"KUBECONFIG=" + side.Kubeconfig, "HOME=" + side.Dir, "TMPDIR=" + side.Dir}, f.program,
		"--metrics-addr=0", "--health-addr=0", "--no-remote-bases")
}

// Repository is a GitRepository, with a Kustomization of the same name that applies and prunes it.
type Repository struct {
	Space lab.Space
	Name  string

	url, revision string
	artifacts     sync.Map
}

// NewRepository creates both, without a commit.
func NewRepository(space lab.Space, name string) *Repository {
	r := &Repository{Space: space, Name: name}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		stored, _ := r.artifacts.Load(request.URL.Path)
		artifact, _ := stored.([]byte)
		_, _ = w.Write(artifact) // The controller checks the digest.
	}))
	space.T.Cleanup(server.Close)
	r.url = server.URL
	space.Apply("admin", fmt.Sprintf("{kind: GitRepository, metadata: {name: %s}, spec: {interval: 1h, url: %q}}", name, r.url))
	space.Apply("admin", fmt.Sprintf(`{kind: Kustomization, metadata: {name: %[1]s},
  spec: {interval: 1h, retryInterval: 1h, prune: true, sourceRef: {kind: GitRepository, name: %[1]s}}}`, name))
	return r
}

// Commit replaces what Git has.
func (r *Repository) Commit(manifests ...string) {
	t := r.Space.T
	t.Helper()
	content := r.Space.Render(manifests...)
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	files := tar.NewWriter(compressor)
	lab.Must(t, files.WriteHeader(&tar.Header{Name: "all.yaml", Mode: 0o600, Size: int64(len(content))}))
	_, err := files.Write(content)
	lab.Must(t, errors.Join(err, files.Close(), compressor.Close()))
	digest := fmt.Sprintf("%x", sha256.Sum256(packed.Bytes()))
	r.artifacts.Store("/"+digest, packed.Bytes())
	r.revision = "main@sha1:" + digest[:40]
	r.Space.Patch("source-controller", "GitRepository", r.Name, fmt.Sprintf(`{status: {artifact: {url: "%s/%s", path: %[2]q, digest: "sha256:%[2]s",
  revision: %q, lastUpdateTime: "2026-01-01T00:00:00Z"}}}`, r.url, digest, r.revision), "status")
}

// Run asks for a run, waits for its end, and returns its failure, or "".
func (r *Repository) Run() (failure string) {
	r.Space.T.Helper()
	request := rand.Text()
	r.Space.Patch("flux", "Kustomization", r.Name, "{metadata: {annotations: {reconcile.fluxcd.io/requestedAt: "+request+"}}}")
	lab.Eventually(r.Space.T, func() error {
		current := r.Space.Get("Kustomization", r.Name)
		status, message := lab.Condition(current, "Ready")
		if lab.Text(current, "status", "lastHandledReconcileAt") != request || status == "Unknown" || lab.Text(current, "status", "lastAttemptedRevision") != r.revision {
			return fmt.Errorf("the run has not ended: %v\n%s", current.Object["status"], r.Space.Side.LogTail(controller))
		}
		failure = ""
		if status != "True" {
			failure = message
		}
		return nil
	})
	return failure
}

// Sync is Run that must succeed.
func (r *Repository) Sync() {
	r.Space.T.Helper()
	if failure := r.Run(); failure != "" {
		r.Space.T.Fatalf("Flux failed on the %s: %s", r.Space.Side.Name, failure)
	}
}

// Suspend does what `flux suspend` or `flux resume` does.
func (r *Repository) Suspend(suspend bool) {
	r.Space.T.Helper()
	r.Space.Patch("flux", "Kustomization", r.Name, fmt.Sprintf("{spec: {suspend: %t}}", suspend))
}
