package guest

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed" // For the guest's first process.
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

//go:embed init.sh
var initScript []byte

// unpack fetches Debian's packages with all that they need, and unpacks them without running anything of theirs but busybox's depmod.
// The kernel has NVMe and ext4 built in, so it needs no initramfs.
const unpack = `set -eu
mkdir -p debs/partial root
: >status
apt-get install --quiet --yes --download-only --no-install-recommends -o Dir::State::status="$PWD/status" -o Dir::Cache::archives="$PWD/debs" -o Debug::NoLocking=1 \
  containerd runc containernetworking-plugins iptables busybox-static mount util-linux linux-image-cloud-amd64
for deb in debs/*.deb; do dpkg-deb -x "$deb" root; done
root/bin/busybox depmod -b root "$(ls root/lib/modules)"
mv root/boot/vmlinuz-* kernel
cp root/bin/busybox busybox
cp "$1/kubelet" root/usr/bin/
cp init root/init
PATH=$PATH:/usr/sbin mke2fs -q -t ext4 -d root disk 6G
rm -r root debs`

// Fetch returns the folder with the guest's kernel and root disk, and builds them the first time. That needs Debian 12 on amd64.
func Fetch(ctx context.Context) (string, error) {
	if _, err := exec.LookPath(qemu); err != nil {
		return "", errors.New(qemu + " is not on the PATH; install the package qemu-system-x86")
	}
	cache, cacheErr := lab.CacheDir()
	servers, err := lab.Binaries(ctx)
	if err = errors.Join(cacheErr, err); err != nil {
		return "", err
	}
	dir := filepath.Join(cache, fmt.Sprintf("guest-%.6x", sha256.Sum256(append([]byte(unpack+servers), initScript...))))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	fmt.Fprintln(os.Stderr, "lab: building the guest in", dir)
	staging := dir + ".partial"
	if err := errors.Join(os.RemoveAll(staging), lab.WriteFile(filepath.Join(staging, "init"), bytes.NewReader(initScript), 0o755)); err != nil {
		return "", err
	}
	build := exec.CommandContext(ctx, "sh", "-c", unpack, "unpack", servers)
	build.Dir = staging
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("the guest cannot be built; it needs Debian's apt-get and mke2fs, and a kubelet beside the servers: %w\n%s", err, output)
	}
	return dir, os.Rename(staging, dir)
}
