package lab

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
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
