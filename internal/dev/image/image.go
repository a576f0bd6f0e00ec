// Package image builds the one container image without a container runtime: the static binary and CA certificates.
package image

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"

	"github.com/capi-pivot/capi-pivot/internal/dev/catalog"
)

// Build returns the image for one architecture of Linux. The same source always gives the same digest.
func Build(ctx context.Context, root string, published *catalog.Catalog, arch string) (v1.Image, error) {
	binary, err := compile(ctx, root, published.Version, arch)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	files := tar.NewWriter(&packed)
	for _, file := range []struct {
		name    string
		mode    int64
		content []byte
	}{
		{"etc/", 0o755, nil}, {"etc/ssl/", 0o755, nil}, {"etc/ssl/certs/", 0o755, nil},
		{"etc/ssl/certs/ca-certificates.crt", 0o444, certificates()}, {"pivot", 0o555, binary},
	} {
		headerErr := files.WriteHeader(&tar.Header{Name: file.name, Mode: file.mode, Size: int64(len(file.content))})
		if _, err := files.Write(file.content); headerErr != nil || err != nil {
			return nil, errors.Join(headerErr, err)
		}
	}
	if err := files.Close(); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil })
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{
		Entrypoint: []string{"/pivot"}, User: fmt.Sprintf("%d:%d", published.User, published.User),
		Labels: map[string]string{"org.opencontainers.image.version": published.Version, "org.opencontainers.image.licenses": "Apache-2.0"},
	}})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

func compile(ctx context.Context, root, version, arch string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "capi-pivot-image-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary := filepath.Join(dir, "pivot")
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X main.version=v"+version, "-o", binary, "./images/pivot")
	build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch)
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("build pivot for %s: %w\n%s", arch, err, output)
	}
	return os.ReadFile(binary)
}

// certificates are Mozilla's roots, but for those with a constraint that a PEM file cannot express.
func certificates() []byte {
	var all []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			all = append(all, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return all
}

// Save writes an image as the archive that `docker load` and `kind load image-archive` take.
func Save(path string, published *catalog.Catalog, built v1.Image) error {
	tag, err := name.NewTag(published.Reference())
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), tarball.WriteToFile(path, tag, built))
}

// Push publishes the images under one tag, with the credentials that `docker login` keeps, and returns that reference.
func Push(ctx context.Context, repository, version string, images []v1.Image) (string, error) {
	tag, err := name.NewTag(repository+":"+version, name.StrictValidation)
	if err != nil || !strings.Contains(repository, "/") {
		return "", fmt.Errorf("%q is not a repository; give its registry and no tag, as in registry.example.com/platform/capi-pivot", repository)
	}
	index, err := Index(images)
	if err != nil {
		return "", err
	}
	return tag.String(), remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
}

// Index joins the images of several architectures. Its digest is the one that a registry shows after Push.
func Index(images []v1.Image) (v1.ImageIndex, error) {
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, built := range images {
		config, err := built.ConfigFile()
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: built, Descriptor: v1.Descriptor{Platform: config.Platform()}})
	}
	return index, nil
}
