package lab

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Tool returns a program of another project, built from the version that a module of this checkout pins.
// It is cached by the content of that module's go.mod and of the other files given.
func Tool(ctx context.Context, moduleDir, name string, build func(output string) error, files ...string) (string, error) {
	hash := sha256.New()
	for _, file := range append(files, "go.mod") {
		content, err := os.ReadFile(filepath.Join(moduleDir, file))
		if err != nil {
			return "", err
		}
		hash.Write(content)
	}
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "tools", fmt.Sprintf("%s-%x", name, hash.Sum(nil)[:6]))
	if _, err := os.Stat(path); err == nil || ctx.Err() != nil {
		return path, ctx.Err()
	}
	fmt.Fprintf(os.Stderr, "lab: building %s, which takes minutes the first time\n", name)
	if err := build(path + ".partial"); err != nil {
		return "", err
	}
	return path, os.Rename(path+".partial", path)
}

// Builder returns the way to build a static program from a package.
func Builder(ctx context.Context, moduleDir, pkg string, flags ...string) func(output string) error {
	return func(output string) error {
		args := append(append([]string{"build", "-trimpath", "-ldflags=-s -w", "-o", output}, flags...), pkg)
		_, err := Go(ctx, moduleDir, []string{"CGO_ENABLED=0"}, args...)
		return err
	}
}

// PivotAt builds the pivot of an earlier commit, which needs the repository's history.
func (l *Lab) PivotAt(t T, commit string) string {
	t.Helper()
	dir, err := os.MkdirTemp(l.Dir, "commit-")
	Must(t, err)
	export := exec.Command("sh", "-c", `git archive --output "$1/source.tar" --end-of-options "$0" && tar -xf "$1/source.tar" -C "$1"`, commit, dir)
	export.Dir = l.Root
	if output, err := export.CombinedOutput(); err != nil {
		t.Fatalf("commit %s cannot be read; use a full clone: %v\n%s", commit, err, output)
	}
	_, err = Go(t.Context(), dir, nil, "build", "-o", "pivot", "./images/pivot")
	Must(t, err)
	return filepath.Join(dir, "pivot")
}
