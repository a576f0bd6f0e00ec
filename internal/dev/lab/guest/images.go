package guest

import (
	"archive/tar"
	"bytes"
	"errors"
	"io/fs"
	"os"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const sandboxImage = "registry.invalid/sandbox"

// ToolsImage has /busybox.
const ToolsImage = sandboxImage + ":latest"

// saveImages packs each root folder as the image of its name. Nothing is compressed, since the guest is slow to undo that.
func saveImages(path string, roots map[string]string) error {
	images := map[name.Reference]v1.Image{}
	for reference, root := range roots {
		config := v1.Config{User: "65532", Env: []string{"PATH=/bin"}}
		if reference == sandboxImage {
			config.Entrypoint = []string{"/busybox", "sleep", "2147483647"}
		}
		tag, tagErr := name.NewTag(reference)
		files, packErr := pack(os.DirFS(root))
		base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: "amd64", RootFS: v1.RootFS{Type: "layers"}, Config: config})
		if err = errors.Join(tagErr, packErr, err); err == nil {
			images[tag], err = mutate.AppendLayers(base, static.NewLayer(files, types.DockerUncompressedLayer))
		}
		if err != nil {
			return err
		}
	}
	return tarball.MultiRefWriteToFile(path, images)
}

func pack(files fs.FS) ([]byte, error) {
	var packed bytes.Buffer
	packer := tar.NewWriter(&packed)
	err := errors.Join(packer.AddFS(files), packer.Close())
	return packed.Bytes(), err
}
