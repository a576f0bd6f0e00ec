package node

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const longestTerminationMessage = 4096

var variableReference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// container is one container's run.
type container struct {
	corev1.Container
	pod     *pod
	sandbox *lab.Process
	// pid is that of the container's first process, as the node sees it.
	pid        int
	startedAt  metav1.Time
	terminated *corev1.ContainerStateTerminated
}

func (c *container) messageFile() string { return filepath.Join(c.pod.dir, c.Name+".message") }

func (c *container) start(ctx context.Context) error {
	env, err := c.environment(ctx)
	if err != nil {
		return err
	}
	args, err := c.sandboxArgs()
	if err != nil {
		return err
	}
	for _, word := range slices.Concat(c.Command, c.Args) {
		args = append(args, expand(word, env))
	}
	log, logErr := os.Create(c.pod.node.logFile(c.pod.Pod, c.Name))
	info, infoWriter, pipeErr := os.Pipe()
	if err := errors.Join(logErr, pipeErr); err != nil {
		return err
	}
	command := exec.Command(c.pod.node.Bubblewrap, args...)
	command.Stdout, command.Stderr, command.ExtraFiles = log, log, []*os.File{infoWriter}
	for name, value := range env {
		command.Env = append(command.Env, name+"="+value)
	}
	sandbox, err := lab.Spawn(command)
	if err = errors.Join(err, log.Close(), infoWriter.Close()); err != nil {
		return err
	}
	var started struct {
		PID int `json:"child-pid"`
	}
	err = json.NewDecoder(info).Decode(&started)
	c.sandbox, c.pid, c.startedAt = sandbox, started.PID, metav1.Now()
	return errors.Join(err, info.Close())
}

func (c *container) sandboxArgs() ([]string, error) {
	root, known := c.pod.node.Images[c.Image]
	if !known {
		return nil, fmt.Errorf("there is no image %s", c.Image)
	}
	own := cmp.Or(c.SecurityContext, &corev1.SecurityContext{})
	user := fmt.Sprint(*cmp.Or(own.RunAsUser, cmp.Or(c.pod.Spec.SecurityContext, &corev1.PodSecurityContext{}).RunAsUser, new(int64(65532))))
	args := []string{
		"--unshare-user", "--unshare-pid", "--unshare-ipc", "--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--uid", user, "--gid", user, "--info-fd", "3", "--proc", "/proc", "--dev", "/dev", "--chdir", "/",
	}
	entries, err := os.ReadDir(root)
	if err = errors.Join(err, os.WriteFile(c.messageFile(), nil, 0o666)); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		args = append(args, "--ro-bind", filepath.Join(root, entry.Name()), "/"+entry.Name())
	}
	mounts := slices.SortedFunc(slices.Values(c.VolumeMounts), func(a, b corev1.VolumeMount) int { return cmp.Compare(a.MountPath, b.MountPath) })
	for _, mount := range mounts {
		source, flag := filepath.Join(c.pod.volumeDir(mount.Name), mount.SubPath), "--bind"
		if mount.ReadOnly {
			flag = "--ro-bind"
		}
		if err := os.MkdirAll(source, 0o777); err != nil {
			return nil, err
		}
		args = append(args, flag, source, mount.MountPath)
	}
	args = append(args, "--bind", c.messageFile(), c.TerminationMessagePath)
	if own.ReadOnlyRootFilesystem != nil && *own.ReadOnlyRootFilesystem {
		args = append(args, "--remount-ro", "/")
	}
	return append(args, "--"), nil
}

func (c *container) environment(ctx context.Context) (map[string]string, error) {
	server, err := url.Parse(c.pod.node.Side.Config.Host)
	if err != nil {
		return nil, err
	}
	env := map[string]string{"PATH": "/bin", "HOME": "/", "KUBERNETES_SERVICE_HOST": server.Hostname(), "KUBERNETES_SERVICE_PORT": server.Port()}
	for _, from := range c.EnvFrom {
		data, err := c.pod.secret(ctx, from.SecretRef.Name, from.SecretRef.Optional)
		if err != nil {
			return nil, err
		}
		for name, value := range data {
			env[name] = string(value)
		}
	}
	for _, variable := range c.Env {
		switch from := cmp.Or(variable.ValueFrom, &corev1.EnvVarSource{}); {
		case from.FieldRef != nil:
			env[variable.Name] = c.pod.field(from.FieldRef)
		case from.SecretKeyRef != nil:
			data, err := c.pod.secret(ctx, from.SecretKeyRef.Name, from.SecretKeyRef.Optional)
			env[variable.Name] = string(data[from.SecretKeyRef.Key])
			if err != nil {
				return nil, err
			}
		default:
			env[variable.Name] = expand(variable.Value, env)
		}
	}
	return env, nil
}

func (p *pod) secret(ctx context.Context, name string, optional *bool) (map[string][]byte, error) {
	secret, err := p.node.Side.Typed.CoreV1().Secrets(p.Namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) && optional != nil && *optional {
		return nil, nil
	}
	return secret.Data, err
}

// expand replaces $(NAME) and $$ as a kubelet does. An unknown name stays as written.
func expand(text string, env map[string]string) string {
	return variableReference.ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		if value, known := env[strings.Trim(reference, "$()")]; known {
			return value
		}
		return reference
	})
}

func (c *container) running() bool {
	if c.sandbox == nil {
		return false
	}
	select {
	case <-c.sandbox.Exited():
		return false
	default:
		return true
	}
}

func (c *container) signal(signal syscall.Signal) {
	if c.running() && c.pid > 0 {
		_ = syscall.Kill(c.pid, signal) // It may end by itself at this moment.
	}
}

// terminate sends SIGTERM, and for a slow pod then holds every process of the container.
func (c *container) terminate(latest *corev1.Pod) {
	if c.signal(syscall.SIGTERM); latest.Annotations[SlowAnnotation] == "" || !c.running() {
		return
	}
	time.Sleep(5 * time.Millisecond)
	held := withDescendants(c.pid)
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGCONT} {
		for _, process := range held {
			_ = process.Signal(signal) // It may have ended.
		}
		time.Sleep(stallTime)
	}
}

func withDescendants(pid int) (all []*os.Process) {
	if process, err := os.FindProcess(pid); err == nil {
		all = append(all, process)
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // The pattern is well-formed.
	for _, list := range lists {
		children, _ := os.ReadFile(list) // A thread that has ended has none.
		for child := range strings.FieldsSeq(string(children)) {
			if pid, err := strconv.Atoi(child); err == nil {
				all = append(all, withDescendants(pid)...)
			}
		}
	}
	return all
}

func (c *container) status() corev1.ContainerStatus {
	status := corev1.ContainerStatus{Name: c.Name, Image: c.Image, ImageID: c.Image}
	switch {
	case c.sandbox == nil:
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "PodInitializing"}
	case c.running():
		status.Ready, status.State.Running = true, &corev1.ContainerStateRunning{StartedAt: c.startedAt}
	default:
		if c.terminated == nil {
			message, _ := os.ReadFile(c.messageFile()) // It was created before the start.
			message = message[max(0, len(message)-longestTerminationMessage):]
			share := podMessageBytes / (len(c.pod.inits) + len(c.pod.mains))
			c.terminated = &corev1.ContainerStateTerminated{
				ExitCode: int32(c.sandbox.ProcessState.ExitCode()), Reason: "Completed", StartedAt: c.startedAt, FinishedAt: metav1.Now(),
				Message: string(message[:min(len(message), share)]),
			}
			if c.terminated.ExitCode != 0 {
				c.terminated.Reason = "Error"
			}
		}
		status.State.Terminated = c.terminated
	}
	return status
}
