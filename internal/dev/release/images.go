package release

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"

	"github.com/capi-pivot/capi-pivot/internal/dev/image"
)

// images builds the image for each Linux platform, and returns the digest of their index.
func (b builder) images(ctx context.Context) (string, error) {
	var images []v1.Image
	for _, platform := range b.Platforms {
		arch, isLinux := strings.CutPrefix(platform, "linux_")
		if !isLinux {
			continue
		}
		built, err := image.Build(ctx, b.Root, b.published, arch)
		if err != nil {
			return "", err
		}
		if err := b.sbom(ctx, built, arch); err != nil {
			return "", err
		}
		images = append(images, built)
	}
	if len(images) == 0 {
		return "", fmt.Errorf("the platforms %v have no Linux for the image; add one such as linux_amd64", b.Platforms)
	}
	index, err := image.Index(images)
	if err != nil {
		return "", err
	}
	if err := b.saveLayout(index); err != nil {
		return "", err
	}
	if b.Publish {
		if _, err := image.Push(ctx, b.Repository, b.published.Version, images); err != nil {
			return "", err
		}
	}
	digest, err := index.Digest()
	return digest.String(), err
}

func (b builder) sbom(ctx context.Context, built v1.Image, arch string) error {
	saved := filepath.Join(b.scratch, arch+".tar")
	if err := image.Save(saved, b.published, built); err != nil {
		return err
	}
	sbom := filepath.Join(b.extras, fmt.Sprintf("capi-pivot_%s_image_%s.spdx.json", b.published.Version, arch))
	_, err := b.run(ctx, []string{"SYFT_CHECK_FOR_APP_UPDATE=false"}, b.tools.Syft, "scan", "docker-archive:"+saved,
		"--source-name", b.Repository, "--source-version", b.published.Version, "--output", "spdx-json="+sbom)
	return err
}

// saveLayout writes an OCI archive, the one form that keeps the digest on its way into another registry.
func (b builder) saveLayout(index v1.ImageIndex) error {
	dir := filepath.Join(b.scratch, "layout")
	path, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	if err := path.AppendIndex(index, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": b.published.Version})); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(b.extras, fmt.Sprintf("capi-pivot_%s_image.oci.tar", b.published.Version)))
	if err != nil {
		return err
	}
	packer := tar.NewWriter(file)
	return errors.Join(packer.AddFS(os.DirFS(dir)), packer.Close(), file.Close())
}
