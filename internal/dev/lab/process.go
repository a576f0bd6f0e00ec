package lab

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Process is a program that the lab has started. It ends when the lab's own process does, however that ends.
type Process struct {
	*exec.Cmd
	exited chan struct{}
}

// Spawn starts a command.
func Spawn(command *exec.Cmd) (*Process, error) {
	if command.SysProcAttr == nil {
		command.SysProcAttr = &syscall.SysProcAttr{}
	}
	command.SysProcAttr.Pdeathsig = syscall.SIGKILL
	p, started := &Process{Cmd: command, exited: make(chan struct{})}, make(chan error)
	go func() {
		// Pdeathsig fires when the starting OS thread ends, so this thread must live as long as the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		started <- err
		if err == nil {
			_ = command.Wait() // ProcessState has the outcome.
			close(p.exited)
		}
	}()
	return p, <-started
}

// Serve starts a server that logs to a file.
func Serve(logFile string, env []string, program string, args ...string) (*Process, error) {
	log, err := os.OpenFile(logFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	if testing.Testing() {
		// Tests trade memory for the servers' CPU. The benchmark keeps Go's defaults, as a real cluster has them.
		env = append([]string{"GOGC=400", "GOMEMLIMIT=6GiB"}, env...)
	}
	command := exec.Command(program, args...)
	command.Stdout, command.Stderr, command.Env = log, log, append([]string{"PATH=" + os.Getenv("PATH")}, env...)
	return Spawn(command)
}

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Signal sends a signal, which a process that has ended does not need.
func (p *Process) Signal(signal syscall.Signal) { _ = p.Process.Signal(signal) }

// Kill ends the process at once, and waits for that.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

var portsGiven sync.Map

// FreePort returns a loopback port that nothing listens on, and never the same one twice.
func FreePort() (int, error) {
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return 0, err
		}
		address, _ := listener.Addr().(*net.TCPAddr)
		if err := listener.Close(); err != nil {
			return 0, err
		}
		if _, given := portsGiven.LoadOrStore(address.Port, true); !given {
			return address.Port, nil
		}
	}
}

// Poll calls check until it succeeds, and returns its last error if that takes too long for any healthy lab.
func Poll(ctx context.Context, check func() error) error {
	return pollEvery(ctx, 100*time.Millisecond, check)
}

func pollEvery(ctx context.Context, interval time.Duration, check func() error) error {
	for deadline := time.Now().Add(6 * time.Minute); ; time.Sleep(interval) {
		if err := check(); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

// Go runs the go command in a folder, and returns what it printed.
func Go(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	var complaints strings.Builder
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir, command.Stderr, command.Env = dir, &complaints, append(os.Environ(), env...)
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, &complaints)
	}
	return strings.TrimSpace(string(output)), nil
}

// ModuleDir returns the source of a module that the module in dir requires.
func ModuleDir(ctx context.Context, dir, module string) (string, error) {
	if found, err := Go(ctx, dir, nil, "list", "-m", "-f", "{{.Dir}}", module); found != "" || err != nil {
		return found, err
	}
	if _, err := Go(ctx, dir, nil, "mod", "download", module); err != nil {
		return "", err
	}
	return Go(ctx, dir, nil, "list", "-m", "-f", "{{.Dir}}", module)
}

// Download returns the source of MODULE@VERSION. It needs the network only the first time.
func Download(ctx context.Context, module string) (string, error) {
	cache, err := Go(ctx, "", nil, "env", "GOMODCACHE")
	if _, statErr := os.Stat(filepath.Join(cache, module)); err == nil && statErr != nil {
		_, err = Go(ctx, os.TempDir(), nil, "mod", "download", module)
	}
	return filepath.Join(cache, module), err
}
