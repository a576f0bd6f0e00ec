//go:build engines

package engines

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

// The rest of this package runs on an install from these files.
func TestRelease_FilesAreSummedAndTheImageIsPinned(t *testing.T) {
	t.Parallel()
	check := exec.CommandContext(t.Context(), "sha256sum", "--check", "checksums.txt")
	check.Dir = rig.Release
	summed, err := check.CombinedOutput()
	files, _ := os.ReadDir(rig.Release)
	if err != nil || strings.Count(string(summed), ": OK") != len(files)-1 {
		t.Errorf("of %d files, these are summed (%v):\n%s", len(files), err, summed)
	}
	for _, engine := range []string{"argo", "tekton"} {
		content := released(t, "capi-pivot-"+engine+".yaml")
		if strings.Contains(content, rig.PublishedImage) || !strings.Contains(content, rig.Image) || !strings.Contains(rig.Image, "@sha256:") {
			t.Errorf("the file for %s does not run just %s", engine, rig.Image)
		}
	}
	if sbom := released(t, "*.spdx.json"); !strings.Contains(sbom, "pkg:golang/k8s.io/client-go@") {
		t.Error("the SBOM does not list the binary's modules")
	}
}

func released(t *testing.T, pattern string) string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(rig.Release, pattern))
	if len(files) != 1 {
		t.Fatalf("the release has %v for %s", files, pattern)
	}
	content, err := os.ReadFile(files[0])
	lab.Must(t, err)
	return string(content)
}

func TestRelease_TheArchiveHasBothPlugins(t *testing.T) {
	t.Parallel()
	f, bin := newFixture(t, argo), t.TempDir()
	unpack := exec.CommandContext(t.Context(), "tar", "-xzf", "-", "-C", bin)
	unpack.Stdin = strings.NewReader(released(t, "*_linux_*.tar.gz"))
	lab.Must(t, unpack.Run())
	kubectl, err := lab.Program(t.Context(), "kubectl", "kubernetes-client")
	lab.Must(t, err)
	clusterctl, err := capi.Tool(t.Context(), "cmd/clusterctl")
	lab.Must(t, errors.Join(err, os.Symlink(kubectl, filepath.Join(bin, "kubectl")), os.Symlink(clusterctl, filepath.Join(bin, "clusterctl"))))
	inBin := "export PATH=" + bin + " HOME=" + bin + " CLUSTERCTL_DISABLE_VERSIONCHECK=true KUBECONFIG=" + f.Kubeconfig + "; "
	flags := " -n " + f.Namespace + " --to-kubeconfig " + f.ToKubeconfig

	f.Shell(inBin + "kubectl pivot pause" + flags).Expect(0)
	f.Shell(inBin+"clusterctl pivot verify"+flags).Expect(3, "`clusterctl pivot copy ")
	f.Shell(inBin + "clusterctl pivot move" + flags).Expect(0)

	f.ExpectMoved(f.originals)
}

func TestKustomization_SetsThePullPolicyEverywhere(t *testing.T) {
	t.Parallel()
	kubectl, err := lab.Program(t.Context(), "kubectl", "kubernetes-client")
	lab.Must(t, err)
	copied := t.TempDir()
	for _, folder := range []string{"rbac", "workflows", "tasks"} {
		lab.Must(t, os.CopyFS(filepath.Join(copied, folder), os.DirFS(filepath.Join(rig.Root, folder))))
	}
	for _, folder := range []string{"workflows", "tasks"} {
		file := filepath.Join(copied, folder, "kustomization.yaml")
		content, err := os.ReadFile(file)
		lab.Must(t, errors.Join(err, os.WriteFile(file, []byte(strings.Replace(string(content), "newName: IfNotPresent", "newName: Always", 1)), 0o644)))
		rendered, err := exec.CommandContext(t.Context(), kubectl, "kustomize", filepath.Dir(file)).Output()
		if text := string(rendered); err != nil || strings.Contains(text, "IfNotPresent") || !strings.Contains(text, "imagePullPolicy: Always") {
			t.Errorf("%s keeps its pull policy somewhere (%v)", folder, err)
		}
	}
}

func TestInstall_APullSecretIsAskedForAndSurvivesAnUpgrade(t *testing.T) {
	t.Parallel()
	secrets := func() string {
		return lab.Text(rig.Home(t).Get("ServiceAccount", "capi-pivot-schedule"), "imagePullSecrets")
	}
	if got := secrets() + lab.Text(rig.Home(t).Get("ServiceAccount", "capi-pivot"), "imagePullSecrets"); got != "" {
		t.Errorf("the accounts ship with %s", got)
	}
	lab.Must(t, errors.Join(
		rig.Kubectl(t.Context(), rig.Source, "patch", "-n", "capi-pivot", "serviceaccount", "capi-pivot-schedule", "-p", `{"imagePullSecrets": [{"name": "capi-pivot-registry"}]}`),
		rig.Kubectl(t.Context(), rig.Source, "apply", "-n", "capi-pivot", "-f", filepath.Join(rig.Root, "tasks", "rbac.yaml"))))
	if !strings.Contains(secrets(), "capi-pivot-registry") {
		t.Error("an upgrade has taken the pull Secret off")
	}
}

func TestKubeconfigScript_KeepsTheWayToTheServer(t *testing.T) {
	t.Parallel()
	kubectl, err := lab.Program(t.Context(), "kubectl", "kubernetes-client")
	lab.Must(t, err)
	own, err := clientcmd.LoadFromFile(rig.Target.Kubeconfig)
	lab.Must(t, err)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		server, err := net.Dial("tcp", strings.TrimPrefix(rig.Target.Config.Host, "https://"))
		client, _, hijackErr := http.NewResponseController(w).Hijack()
		if errors.Join(err, hijackErr) == nil {
			_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(client, server) }()
			_, _ = io.Copy(server, client)
			_ = errors.Join(server.Close(), client.Close())
		}
	}))
	defer proxy.Close()
	for _, cluster := range own.Clusters {
		cluster.Server, cluster.TLSServerName, cluster.ProxyURL = "https://behind-the-proxy.invalid", "127.0.0.1", proxy.URL
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	lab.Must(t, clientcmd.WriteToFile(*own, path))
	script := exec.CommandContext(t.Context(), "sh", filepath.Join(rig.Release, "kubeconfig.sh"))
	script.Env = []string{"KUBECONFIG=" + path, "HOME=" + t.TempDir(), "PATH=" + filepath.Dir(kubectl) + ":" + os.Getenv("PATH")}

	made, err := script.Output()

	lab.Must(t, err)
	f := newFixture(t, argo)
	f.ToKubeconfig = f.WriteFile(made)
	f.Pivot("preflight").Expect(0)
}
