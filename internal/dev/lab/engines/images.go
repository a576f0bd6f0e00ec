package engines

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/capi-pivot/capi-pivot/internal/dev/catalog"
	"github.com/capi-pivot/capi-pivot/internal/dev/image"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/release"
)

func (r *Rig) imageDir(name string) string {
	r.Node.Images[name] = filepath.Join(r.Dir, "images", fmt.Sprint(len(r.Node.Images)))
	return r.Node.Images[name]
}

// addImage makes an image of one program.
func (r *Rig) addImage(name, path, program string) error {
	content, err := os.Open(program)
	if err != nil {
		return err
	}
	return errors.Join(lab.WriteFile(filepath.Join(r.imageDir(name), path), content, 0o755), content.Close())
}

func (r *Rig) unpackImage(ctx context.Context) error {
	published, err := catalog.Load(r.Root)
	if err != nil {
		return err
	}
	r.Image, r.PublishedImage = Repository+":"+published.Version, published.Reference()
	var built v1.Image
	if r.setup.FromRelease {
		built, err = r.releasedImage(ctx, published.Version)
	} else {
		built, err = image.Build(ctx, r.Root, published, runtime.GOARCH)
	}
	if err != nil {
		return err
	}
	root := r.imageDir(r.Image)
	for files := tar.NewReader(mutate.Extract(built)); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			err = lab.WriteFile(filepath.Join(root, header.Name), files, header.FileInfo().Mode())
		}
		if err != nil {
			return err
		}
	}
}

func (r *Rig) installerImage(ctx context.Context) error {
	root := r.imageDir(InstallerImage)
	crds, err := r.ClusterAPICRDs(ctx)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(crds)
	return errors.Join(err, lab.Builder(ctx, r.Root, "./internal/dev/lab/engines/installer")(filepath.Join(root, "install")),
		os.WriteFile(filepath.Join(root, "providers.json"), encoded, 0o644))
}

// releasedImage builds the release, and takes the image out of its archive by the digest that the install files have.
func (r *Rig) releasedImage(ctx context.Context, version string) (_ v1.Image, err error) {
	r.Release = filepath.Join(r.Dir, "release")
	r.Image, err = release.Build(ctx, release.Options{Root: r.Root, Out: r.Release, Repository: Repository, Platforms: []string{"linux_" + runtime.GOARCH}})
	unpacked := filepath.Join(r.Dir, "layout")
	if err = errors.Join(err, os.Mkdir(unpacked, 0o755)); err != nil {
		return nil, err
	}
	if _, err := r.shell(ctx, r.Source, "tar", "-xf", "capi-pivot_"+version+"_image.oci.tar", "-C", unpacked); err != nil {
		return nil, err
	}
	digest, digestErr := v1.NewHash(strings.TrimPrefix(r.Image, Repository+"@"))
	archive, err := layout.ImageIndexFromPath(unpacked)
	if err = errors.Join(digestErr, err); err != nil {
		return nil, err
	}
	index, err := archive.ImageIndex(digest)
	if err != nil {
		return nil, err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	return index.Image(listed.Manifests[0].Digest)
}
