// Package argocd runs Argo CD's real application controller and repository server on a side, with Redis and Git.
package argocd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// Namespace is Argo CD's own.
const Namespace = "argocd"

const (
	module     = "github.com/argoproj/argo-cd/v3"
	controller = "argocd-application-controller"
	settings   = `{kind: Namespace, metadata: {name: argocd}}
---
{kind: ConfigMap, metadata: {namespace: argocd, name: argocd-cm, labels: {app.kubernetes.io/part-of: argocd}}}
---
{kind: Secret, metadata: {namespace: argocd, name: argocd-secret, labels: {app.kubernetes.io/part-of: argocd}}, stringData: {server.secretkey: of-the-lab}}
---
{kind: AppProject, metadata: {namespace: argocd, name: default}, spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}]}}`
)

// ArgoCD is its programs and its CRDs.
type ArgoCD struct {
	program, redis string
	crds           []*lab.Object
}

// Build does all that needs the network.
func Build(ctx context.Context) (*ArgoCD, error) {
	root, err := lab.Root(ctx)
	if err != nil {
		return nil, err
	}
	tools, a := filepath.Join(root, "internal", "dev", "lab", "tools", "argocd"), &ArgoCD{}
	if a.program, err = lab.Tool(ctx, tools, "argocd", lab.Builder(ctx, tools, module+"/cmd")); err != nil {
		return nil, err
	}
	if a.redis, err = lab.Program(ctx, "redis-server", "redis-server"); err != nil {
		return nil, err
	}
	source, err := lab.ModuleDir(ctx, tools, module)
	if err == nil {
		a.crds, err = lab.ReadManifests(filepath.Join(source, "manifests/crds/*-crd.yaml"))
	}
	return a, err
}

// Start installs it on a side. Its metrics listen on every address, so it needs a network namespace.
func (a *ArgoCD) Start(ctx context.Context, side *lab.Side) error {
	objects, err := lab.Parse(settings)
	if err = errors.Join(err, side.Install(ctx, a.crds...), side.Install(ctx, objects...)); err != nil {
		return err
	}
	var ports [4]string
	for i := range ports {
		port, err := lab.FreePort()
		if err != nil {
			return err
		}
		ports[i] = fmt.Sprint(port)
	}
	redis, repositories := "--redis=127.0.0.1:"+ports[0], ports[1]
	run := func(name string, args ...string) error {
		return side.Run(name, []string{
			"ARGOCD_BINARY_NAME=" + name, "ARGOCD_FAKE_IN_CLUSTER=true", "KUBECONFIG=" + side.Kubeconfig, "ARGOCD_GPG_ENABLED=false", "HOME=" + side.Dir, "TMPDIR=" + side.Dir,
			"ARGOCD_ASK_PASS_SOCK=" + filepath.Join(side.Dir, "ask.sock"), "ARGOCD_TLS_DATA_PATH=" + side.Dir, "ARGOCD_SSH_DATA_PATH=" + side.Dir,
		}, a.program, args...)
	}
	return errors.Join(
		side.Run("redis", nil, a.redis, "--bind", "127.0.0.1", "--port", ports[0], "--save", ""),
		run("argocd-repo-server", redis, "--address=127.0.0.1", "--port="+repositories, "--metrics-address=127.0.0.1", "--metrics-port="+ports[2]),
		run(controller, redis, "--repo-server=127.0.0.1:"+repositories, "--namespace="+Namespace, "--metrics-port="+ports[3]),
	)
}

// Repository is a Git repository, with an Application that syncs, heals and prunes it automatically. That is named after the namespace.
type Repository struct {
	Space lab.Space

	dir, revision string
}

// NewRepository creates both, with a first commit.
func NewRepository(space lab.Space, manifests ...string) *Repository {
	space.T.Helper()
	r := &Repository{Space: space, dir: filepath.Join(space.Side.Dir, "git-"+space.Namespace)}
	lab.Must(space.T, os.MkdirAll(r.dir, 0o700))
	r.git("init", "--initial-branch=main")
	r.Commit(manifests...)
	space.In(Namespace).Apply("admin", fmt.Sprintf(`{kind: Application, metadata: {name: %[1]s}, spec: {project: default,
  source: {repoURL: "file://%[2]s", targetRevision: main, path: .}, destination: {server: "https://kubernetes.default.svc", namespace: %[1]s},
  syncPolicy: {automated: {prune: true, selfHeal: true}}}}`, space.Namespace, r.dir))
	return r
}

func (r *Repository) git(args ...string) string {
	r.Space.T.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=lab", "-c", "user.email=lab@lab.invalid"}, args...)...)
	command.Dir, command.Env = r.dir, []string{"HOME=" + r.dir}
	output, err := command.CombinedOutput()
	if err != nil {
		r.Space.T.Fatalf("git %s: %v\n%s", args[0], err, output)
	}
	return strings.TrimSpace(string(output))
}

// Commit replaces what Git has.
func (r *Repository) Commit(manifests ...string) {
	r.Space.T.Helper()
	lab.Must(r.Space.T, os.WriteFile(filepath.Join(r.dir, "all.yaml"), r.Space.Render(manifests...), 0o600))
	r.git("add", "all.yaml")
	r.git("commit", "--allow-empty", "--message=change")
	r.revision = r.git("rev-parse", "HEAD")
}

// Refresh has Argo CD look at Git, and waits until it has seen the last commit.
func (r *Repository) Refresh() {
	r.Space.T.Helper()
	own, name := r.Space.In(Namespace), r.Space.Namespace
	lab.Eventually(r.Space.T, func() error {
		current := own.Get("Application", name)
		if lab.Text(current, "status", "sync", "revision") == r.revision {
			return nil
		}
		own.Patch("argocd-server", "Application", name, "{metadata: {annotations: {argocd.argoproj.io/refresh: hard}}}")
		return fmt.Errorf("the Application has not seen the commit: %v\n%s", current.Object["status"], r.Space.Side.LogTail(controller))
	})
}

// Sync is Refresh, and then waits until the side is as that commit says.
func (r *Repository) Sync() {
	r.Space.T.Helper()
	r.Refresh()
	lab.Eventually(r.Space.T, func() error {
		current := r.Space.In(Namespace).Get("Application", r.Space.Namespace)
		if lab.Text(current, "status", "sync", "status") != "Synced" || lab.Text(current, "operation") != "" {
			return fmt.Errorf("the Application is not synced: %v\n%s", current.Object["status"], r.Space.Side.LogTail(controller))
		}
		return nil
	})
}
