package lab

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
)

// BinariesVariable names a folder that holds the servers, for those who bring their own.
const BinariesVariable = "PIVOT_LAB_BIN"

var servers = []string{"etcd", "kube-apiserver", "kube-controller-manager"}

// release is an archive that a project publishes, with its SHA-256 or SHA-512.
type release struct{ url, checksum string }

const (
	etcdReleases       = "https://github.com/etcd-io/etcd/releases/download/v3.5.21/etcd-v3.5.21-linux-"
	kubernetesReleases = "https://dl.k8s.io/v1.33.6/kubernetes-server-linux-"
)

var releases = map[string][]release{
	"amd64": {
		{etcdReleases + "amd64.tar.gz", "adddda4b06718e68671ffabff2f8cee48488ba61ad82900e639d108f2148501c"},
		{kubernetesReleases + "amd64.tar.gz", "99f31e950cbff1ff30c3802983b6bc974048a4927695599ff33e1532d88c0761ea05530ef09ad974d8d165156577e0d1c414c6322ef8f5772a47e65c5270bb49"},
	},
	"arm64": {
		{etcdReleases + "arm64.tar.gz", "95bf6918623a097c0385b96f139d90248614485e781ec9bee4768dbb6c79c53f"},
		{kubernetesReleases + "arm64.tar.gz", "c04f59b948cd72922f69d4093642c149e8c061fc8793120683aca292cc95bf15486a62e8d7162fe62980de03c39bc956c1b92236f94380411d33c5e65d4d8191"},
	},
}

// CacheDir is where the lab keeps what it fetches and builds.
func CacheDir() (string, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(base, "capi-pivot-lab")
	return dir, os.MkdirAll(dir, 0o755)
}

// Binaries returns a folder with etcd, kube-apiserver and kube-controller-manager, and fetches them if need be.
func Binaries(ctx context.Context) (string, error) {
	if dir := os.Getenv(BinariesVariable); dir != "" {
		if !holds(dir, servers) {
			return "", fmt.Errorf("%s names %s, which lacks one of %v; put them there, or unset it", BinariesVariable, dir, servers)
		}
		return dir, nil
	}
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	fromConda, fromReleases := filepath.Join(cache, "conda-servers", "bin"), filepath.Join(cache, "servers")
	for _, dir := range []string{fromConda, fromReleases} {
		if holds(dir, servers) {
			return dir, nil
		}
	}
	fmt.Fprintln(os.Stderr, "lab: fetching etcd and the Kubernetes servers into", cache)
	condaErr := installWithConda(ctx, filepath.Dir(fromConda), "kubernetes-server=1.34.3", "etcd")
	if condaErr == nil {
		return fromConda, nil
	}
	if err := download(ctx, fromReleases, releases[runtime.GOARCH]); err != nil {
		return "", fmt.Errorf("%w; set %s to a folder that has %v", errors.Join(condaErr, err), BinariesVariable, servers)
	}
	return fromReleases, nil
}

func holds(dir string, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err != nil
	})
}

// Program finds a program on the PATH or in the cache, and otherwise installs its package from conda-forge.
func Program(ctx context.Context, name, condaPackage string) (string, error) {
	if found, err := exec.LookPath(name); err == nil {
		return found, nil
	}
	installed, err := Pinned(ctx, name, condaPackage)
	if err != nil {
		return "", fmt.Errorf("%s is not on the PATH; install the package %s (%w)", name, condaPackage, err)
	}
	return installed, nil
}

// Pinned is Program for one whose version matters, and so never looks on the PATH.
func Pinned(ctx context.Context, name string, condaPackages ...string) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "conda-"+name)
	if !holds(filepath.Join(prefix, "bin"), []string{name}) {
		if err := installWithConda(ctx, prefix, condaPackages...); err != nil {
			return "", fmt.Errorf("%s cannot be installed from conda-forge: %w", name, err)
		}
	}
	return filepath.Join(prefix, "bin", name), nil
}

func installWithConda(ctx context.Context, prefix string, packages ...string) error {
	for _, client := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(client); err != nil {
			continue
		}
		args := append([]string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}, packages...)
		if output, err := exec.CommandContext(ctx, client, args...).CombinedOutput(); err != nil {
			return errors.Join(fmt.Errorf("%s failed: %w\n%s", client, err, output), os.RemoveAll(prefix))
		}
		return nil
	}
	return errors.New("no micromamba, mamba or conda is on the PATH")
}

// download unpacks the servers from the archives into dir, which appears whole or not at all.
func download(ctx context.Context, dir string, archives []release) error {
	staging, err := os.MkdirTemp(filepath.Dir(dir), "download-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	for _, archive := range archives {
		if err := unpack(ctx, staging, archive); err != nil {
			return fmt.Errorf("download %s: %w", archive.url, err)
		}
	}
	if !holds(staging, servers) {
		return fmt.Errorf("the releases for %s do not hold all the servers", runtime.GOARCH)
	}
	return os.Rename(staging, dir)
}

func unpack(ctx context.Context, dir string, archive release) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, archive.url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	hash := sha512.New()
	if len(archive.checksum) == hex.EncodedLen(sha256.Size) {
		hash = sha256.New()
	}
	body := io.TeeReader(response.Body, hash)
	inflated, err := gzip.NewReader(body)
	if err != nil {
		return err
	}
	for files := tar.NewReader(inflated); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if name := path.Base(header.Name); header.Typeflag == tar.TypeReg && slices.Contains(servers, name) {
			if err := WriteFile(filepath.Join(dir, name), files, 0o755); err != nil {
				return err
			}
		}
	}
	if _, err := io.Copy(io.Discard, body); err != nil {
		return err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); sum != archive.checksum {
		return fmt.Errorf("its checksum is %s, not the pinned %s", sum, archive.checksum)
	}
	return nil
}

// WriteFile writes a stream to a new file, and makes the folders above it.
func WriteFile(name string, content io.Reader, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
