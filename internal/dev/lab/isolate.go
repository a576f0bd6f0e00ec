package lab

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

const isolatedVariable = "PIVOT_LAB_ISOLATED"

// Isolate runs this program again in a network namespace of its own, and exits as that run does. In that run it returns.
// Controllers listen on every interface and on fixed ports, and this keeps them off the host's. Fetch everything first.
func Isolate() error {
	if os.Getenv(isolatedVariable) != "" {
		return loopbackUp()
	}
	again := exec.Command("/proc/self/exe", os.Args[1:]...)
	again.Stdout, again.Stderr, again.Env = os.Stdout, os.Stderr, append(os.Environ(), isolatedVariable+"=1", "GOPROXY=off")
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	process, err := Spawn(again)
	if err != nil {
		return errors.Join(errors.New("this needs user namespaces, which the system may have turned off"), err)
	}
	for {
		select {
		case <-signals:
			process.Signal(syscall.SIGTERM)
		case <-process.Exited():
			os.Exit(process.ProcessState.ExitCode())
		}
	}
}

func loopbackUp() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
