package catalog

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

func load(t *testing.T) *Catalog {
	t.Helper()
	published, err := Load(root)
	if err != nil {
		t.Fatal(err)
	}
	return published
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := load(t).Generate()
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, _ := os.ReadFile(filepath.Join(root, path)); string(got) != want {
			t.Errorf("%s is out of date; run `make generate`", path)
		}
	}
	for _, dir := range GeneratedDirs {
		err := fs.WalkDir(os.DirFS(root), dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && files[path] == "" {
				t.Errorf("%s is not generated any more; run `make generate`", path)
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestCheck_FindsDisagreementsWithTheBinary(t *testing.T) {
	for want, edit := range map[string]func(*Catalog){
		"does not list the option selector": func(c *Catalog) {
			c.Parameters = slices.DeleteFunc(c.Parameters, func(name string) bool { return name == "selector" })
		},
		"lists colour, which is no option":          func(c *Catalog) { c.Parameters = append(c.Parameters, "colour") },
		"gives preflight the parameter target-lost": func(c *Catalog) { c.Steps[0].Parameters = []string{"target-lost"} },
	} {
		published := load(t)
		edit(published)
		if err := published.check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
