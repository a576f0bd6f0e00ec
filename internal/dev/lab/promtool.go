package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Promtool finds it on the PATH, or unpacks it from Debian's package into the cache. conda-forge's Prometheus lacks it.
func Promtool(ctx context.Context) (string, error) {
	if found, err := exec.LookPath("promtool"); err == nil {
		return found, nil
	}
	cache, err := CacheDir()
	path := filepath.Join(cache, "promtool")
	if _, absent := os.Stat(path); err != nil || absent == nil {
		return path, err
	}
	scratch, err := os.MkdirTemp(cache, "apt-")
	if err != nil {
		return "", err
	}
	// With lists of its own, apt needs no root, and changes nothing on the machine.
	command := exec.CommandContext(ctx, "sh", "-ec", `mkdir -p lists/partial
set -- -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)"
apt-get "$@" update
apt-get "$@" download promtool || apt-get "$@" download prometheus
dpkg-deb --extract prom*.deb .`)
	command.Dir = scratch
	if output, err := command.CombinedOutput(); err != nil {
		return "", errors.Join(fmt.Errorf("promtool is not on the PATH; install it (%w)\n%s", err, output), os.RemoveAll(scratch))
	}
	return path, errors.Join(os.Rename(filepath.Join(scratch, "usr", "bin", "promtool"), path), os.RemoveAll(scratch))
}
