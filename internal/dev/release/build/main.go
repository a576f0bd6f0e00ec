// Command build writes a release to dist/release. REPOSITORY, PLATFORMS and PUBLISH are its options.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/release"
)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	root, err := lab.Root(ctx)
	if err != nil {
		return err
	}
	out := filepath.Join(root, "dist", "release")
	if err := os.RemoveAll(out); err != nil {
		return err
	}
	pinned, err := release.Build(ctx, release.Options{
		Root: root, Out: out, Repository: os.Getenv("REPOSITORY"), Platforms: strings.Fields(os.Getenv("PLATFORMS")), Publish: os.Getenv("PUBLISH") == "true",
	})
	if err == nil {
		fmt.Printf("wrote dist/release, whose install files run %s\n", pinned)
	}
	return err
}
