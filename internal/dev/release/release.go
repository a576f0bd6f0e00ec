// Package release builds what a tag publishes: archives of the binary, the image with its SBOMs, install files, and checksums.
package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/dev/catalog"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// Options say what to build.
type Options struct {
	// Root is the checkout, and Out the folder that gets the files.
	Root, Out string
	// Repository is where the install files expect the image.
	Repository string
	// Platforms are pairs such as linux_amd64. Without any, those of .goreleaser.yaml are built.
	Platforms []string
	// Publish pushes the image, and makes the release of the checkout's tag.
	Publish bool
}

// Tools are the programs that a release is made with.
type Tools struct{ Goreleaser, Syft, Kubectl string }

// FetchTools finds or installs them.
func FetchTools(ctx context.Context) (Tools, error) {
	goreleaser, goreleaserErr := lab.Program(ctx, "goreleaser", "goreleaser")
	syft, syftErr := lab.Program(ctx, "syft", "syft")
	kubectl, err := lab.Program(ctx, "kubectl", "kubernetes-client")
	return Tools{goreleaser, syft, kubectl}, errors.Join(goreleaserErr, syftErr, err)
}

type builder struct {
	Options
	tools     Tools
	published *catalog.Catalog
	// extras holds the files that goreleaser does not make itself.
	scratch, extras string
}

var targetsLine = regexp.MustCompile(`targets: \[(.*)\]`)

// Build makes the release, and returns the image's name with its digest.
func Build(ctx context.Context, options Options) (pinned string, err error) {
	b := builder{Options: options}
	if b.published, err = catalog.Load(b.Root); err != nil {
		return "", err
	}
	b.Repository = cmp.Or(b.Repository, b.published.Image)
	if b.tools, err = FetchTools(ctx); err != nil {
		return "", err
	}
	settings, err := os.ReadFile(filepath.Join(b.Root, ".goreleaser.yaml"))
	if err != nil {
		return "", err
	}
	if len(b.Platforms) == 0 {
		b.Platforms = strings.Split(string(targetsLine.FindSubmatch(settings)[1]), ", ")
	}
	if err := b.requireTag(ctx); err != nil {
		return "", err
	}
	// goreleaser finds extra files only below the checkout.
	if err := os.MkdirAll(filepath.Join(b.Root, "bin"), 0o755); err != nil {
		return "", err
	}
	if b.scratch, err = os.MkdirTemp(filepath.Join(b.Root, "bin"), "release-"); err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()
	b.extras = filepath.Join(b.scratch, "extras")
	if err := os.Mkdir(b.extras, 0o755); err != nil {
		return "", err
	}
	digest, err := b.images(ctx)
	if err != nil {
		return "", err
	}
	if err := b.installFiles(ctx, digest); err != nil {
		return "", err
	}
	return b.Repository + "@" + digest, b.archives(ctx, settings)
}

// requireTag comes before the image is pushed, under the catalog's version.
func (b builder) requireTag(ctx context.Context) error {
	if !b.Publish {
		return nil
	}
	tag, err := b.run(ctx, nil, "git", "describe", "--tags", "--exact-match")
	if want := "v" + b.published.Version; err != nil || strings.TrimSpace(tag) != want {
		return fmt.Errorf("only the commit with the tag %s can be published, since catalog.yaml has that version; tag it, or leave out PUBLISH", want)
	}
	return nil
}

// archives has goreleaser pack the binaries and sum up every file, and then gathers those in Out.
func (b builder) archives(ctx context.Context, settings []byte) error {
	links, dist, config := filepath.Join(b.scratch, "links"), filepath.Join(b.scratch, "dist"), filepath.Join(b.scratch, "goreleaser.yaml")
	settings = targetsLine.ReplaceAllLiteral(settings, []byte("targets: ["+strings.Join(b.Platforms, ", ")+"]"))
	if err := errors.Join(os.WriteFile(config, fmt.Appendf(settings, "dist: %q\n", dist), 0o644), os.Mkdir(links, 0o755),
		os.WriteFile(filepath.Join(links, "pivot"), nil, 0o755),
		os.Symlink("pivot", filepath.Join(links, "kubectl-pivot")), os.Symlink("pivot", filepath.Join(links, "clusterctl-pivot"))); err != nil {
		return err
	}
	args := []string{"release", "--config", config, "--timeout", "1h"}
	if !b.Publish {
		args = append(args, "--snapshot")
	}
	below := func(path string) string { return strings.TrimPrefix(path, b.Root+"/") }
	if _, err := b.run(ctx, []string{"VERSION=" + b.published.Version, "EXTRAS=" + below(b.extras), "LINKS=" + below(links)}, b.tools.Goreleaser, args...); err != nil {
		return err
	}
	made, err := filepath.Glob(filepath.Join(dist, "*.tar.gz"))
	for _, file := range append(made, filepath.Join(dist, "checksums.txt")) {
		err = errors.Join(err, os.Rename(file, filepath.Join(b.extras, filepath.Base(file))))
	}
	return errors.Join(err, os.CopyFS(b.Out, os.DirFS(b.extras)))
}

func (b builder) run(ctx context.Context, env []string, program string, args ...string) (string, error) {
	var complaints strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env, command.Stderr = b.Root, append(os.Environ(), env...), &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s%s", filepath.Base(program), strings.Join(args, " "), err, output, &complaints)
	}
	return string(output), nil
}
