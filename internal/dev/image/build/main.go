// Command build writes the image for each architecture to dist/, and pushes them when REPOSITORY is set.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/capi-pivot/capi-pivot/internal/dev/catalog"
	"github.com/capi-pivot/capi-pivot/internal/dev/image"
)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	published, err := catalog.Load(".")
	if err != nil {
		return err
	}
	var images []v1.Image
	for _, arch := range strings.Fields(cmp.Or(os.Getenv("ARCHS"), "amd64 arm64")) {
		built, err := image.Build(ctx, ".", published, arch)
		if err != nil {
			return err
		}
		path := fmt.Sprintf("dist/capi-pivot-%s-%s.tar", published.Version, arch)
		if err := image.Save(path, published, built); err != nil {
			return err
		}
		fmt.Println("wrote", published.Reference(), "to", path)
		images = append(images, built)
	}
	if repository := os.Getenv("REPOSITORY"); repository != "" {
		pushed, err := image.Push(ctx, repository, published.Version, images)
		if err != nil {
			return err
		}
		fmt.Println("pushed", pushed)
	}
	return nil
}
