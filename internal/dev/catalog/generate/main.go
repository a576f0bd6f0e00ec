// Command generate rewrites the generated files of the checkout that it is run in.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/capi-pivot/capi-pivot/internal/dev/catalog"
	"github.com/capi-pivot/capi-pivot/steps"
)

func main() {
	published, err := catalog.Load(".")
	check(err)
	files, err := published.Generate(steps.Steps)
	check(err)
	for _, pattern := range catalog.GeneratedDirs {
		dirs, err := filepath.Glob(pattern)
		check(err)
		for _, dir := range dirs {
			check(os.RemoveAll(dir))
		}
	}
	for path, content := range files {
		check(os.MkdirAll(filepath.Dir(path), 0o755))
		check(os.WriteFile(path, []byte(content), 0o644))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
