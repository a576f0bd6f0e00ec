package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestCLI_BadInputGetsOneLine(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	broken := c.WriteFile([]byte("users: [token: " + lab.SecretMarker))
	needsPlugin := c.WriteFile([]byte(`{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
  clusters: [{name: a, cluster: {server: "` + rig.Target.Config.Host + `"}}],
  users: [{name: a, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: cloud-login, interactiveMode: Never}}}]}`))
	wrongToken := c.WriteFile(lab.KubeconfigFor(rig.Source.Config.Host, rig.Source.Config.CAData, "wrong"))
	wrongCA := c.WriteFile(lab.KubeconfigFor(rig.Source.Config.Host, rig.Target.Config.CAData, "wrong"))
	for _, test := range []struct {
		args []string
		code int
		text string
	}{
		{[]string{"--kubeconfig", "absent.yaml"}, 4, "--kubeconfig: there is no file absent.yaml"},
		{[]string{"--to-kubeconfig", "absent.yaml"}, 4, "--to-kubeconfig: there is no file"},
		{[]string{"--kubeconfig", ""}, 4, "names no cluster to use"},
		{[]string{"--kubeconfig", c.WriteFile(nil)}, 4, "names no cluster to use"},
		{[]string{"--kubeconfig", broken}, 4, "cannot be read as a kubeconfig"},
		{[]string{"--kubeconfig", rig.Dir}, 4, "cannot be read as a kubeconfig"},
		{[]string{"--kubeconfig", wrongToken}, 4, "cannot be used with this kubeconfig"},
		{[]string{"--kubeconfig", c.WriteFile(lab.KubeconfigFor(rig.Source.Config.Host, rig.Source.Config.CAData, ""))}, 3, "system:anonymous"},
		{[]string{"--kubeconfig", wrongCA}, 4, "certificate"},
		{[]string{"--to-kubeconfig", needsPlugin}, 4, "docs/permissions.md"},
		{[]string{"--kubeconfig-context", "nope"}, 4, `has no context "nope"`},
		{[]string{"--to-kubeconfig", ""}, 4, "no target is given"},
		{[]string{"-n", "nowhere"}, 4, `no namespace "nowhere"`},
		{[]string{"--cluster", ""}, 4, "empty value"},
		{[]string{"--wait", "soon"}, 4, "--wait"},
		{[]string{"--kubeconfig", "absent.yaml"}, 4, "there is no file absent.yaml"},
		{[]string{"--frobnicate"}, 4, "unknown flag"},
		{[]string{"--kubeconfig", closedKubeconfig(c), "--wait", "0s"}, 75, "does not answer"},
	} {
		result := c.Pivot(append([]string{"move"}, test.args...)...).Expect(test.code, test.text)
		lines := strings.Split(strings.TrimSpace(result.Stdout+result.Stderr), "\n")
		for _, line := range lines[:len(lines)-1] {
			if !strings.HasPrefix(line, "preflight: ") {
				t.Errorf("%v printed more than progress and one line:\n%s", test.args, result.Stdout+result.Stderr)
			}
		}
	}
	expectPhase(t, c, "none")
}

// closedKubeconfig names a loopback port on which nothing listens.
func closedKubeconfig(c *lab.Case) string {
	port, err := lab.FreePort()
	lab.Must(c.T, err)
	return c.WriteFile(lab.KubeconfigFor(fmt.Sprintf("https://127.0.0.1:%d", port), nil, "none"))
}

func TestCLI_Version(t *testing.T) {
	parallelCase(t).Pivot("version").Expect(0, "pivot ", "record format 2")
}

func TestCLI_ProgressOnATerminalAndInALog(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	if log := c.Pivot("preflight").Expect(0, "preflight: started\n").Stderr; strings.ContainsAny(log, "\r\x1b") {
		t.Errorf("a log has terminal codes: %q", log)
	}
	screen, terminal, err := pty.Open()
	lab.Must(t, err)
	command := c.Command("move")
	command.Stderr = terminal
	process, err := lab.Spawn(command)
	lab.Must(t, err)
	lab.Must(t, terminal.Close())
	shown, _ := io.ReadAll(screen) // Reading a closed pty returns an error instead of EOF.
	<-process.Exited()

	for _, text := range []string{"\r\x1b[K… copy          copying 0/6", "\r\x1b[K✓ unpause"} {
		if !strings.Contains(string(shown), text) {
			t.Errorf("the terminal did not show %q:\n%q", text, shown)
		}
	}
}

func TestCLI_RetryLimitBoundsTheTriesOfOneProcess(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Patch("provider", "LabCluster", "c0", `{metadata: {annotations: {clusterctl.cluster.x-k8s.io/block-move: ""}}}`)
	tries := func(result lab.Result) int { return strings.Count(result.Stderr, "pivot: ") }

	if refused := c.Pivot("pause", "--retry-limit=2", "--cluster", "absent").Expect(3); tries(refused) != 1 {
		t.Errorf("a refusal was tried %d times:\n%s", tries(refused), refused.Stderr)
	}
	if blocked := c.Pivot("pause", "--retry-limit=2", "--wait=1s").Expect(75, "block-move"); tries(blocked) != 3 {
		t.Errorf("a temporary failure was tried %d times, not 3:\n%s", tries(blocked), blocked.Stderr)
	}
}

func TestSignal_AStepThatIsSlowToStopStillSaysWhy(t *testing.T) {
	c, dir := parallelCase(t), t.TempDir()
	smallCluster(c)
	c.Env = []string{"PIVOT_MESSAGE_FILE=" + filepath.Join(dir, "message"), "PIVOT_SUMMARY_FILE=" + filepath.Join(dir, "summary")}
	copying, ended := make(chan struct{}), make(chan struct{})
	defer close(ended)
	reach := sync.OnceFunc(func() { close(copying) })
	c.Proxy().Hook(func(call *lab.Call) {
		if call.Resource == "labmachines" && call.Method == http.MethodPost && !strings.Contains(call.URL.RawQuery, "dryRun") {
			reach()
		}
		select {
		case <-copying:
			<-ended
		default:
		}
	})
	run := c.Start("move")
	<-copying

	run.Signal(syscall.SIGTERM)
	run.Result().Expect(75)

	for file, want := range map[string]string{"message": "stopped by a signal", "summary": `"exitCode":75`} {
		if got, _ := os.ReadFile(filepath.Join(dir, file)); !strings.Contains(string(got), want) {
			t.Errorf("the %s is %q", file, got)
		}
	}
}

func TestFlags_WhatDoesNothingIsRefused(t *testing.T) {
	c := parallelCase(t)
	smallCluster(c)
	c.Source.Tenant()
	c.Pivot("move", "--include-kind=RoleBinding").Expect(3, "--include-kind RoleBinding", "--with-namespace")
	c.Pivot("move", "--include-kind=RoleBinding", "--batch=1").Expect(3, "--include-kind RoleBinding")
	c.Pivot("move", "-n", c.Namespace, "-n", "other").Expect(4, "--namespace is given more than once")
	c.Pivot("move", "--after-hook=notice").Expect(4, "hooks run only under")
}
