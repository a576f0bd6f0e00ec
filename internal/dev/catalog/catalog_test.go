package catalog

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/steps"
)

const root = "../../.."

func load(t *testing.T) *Catalog {
	t.Helper()
	published, err := Load(root)
	if err != nil {
		t.Fatal(err)
	}
	return published
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := load(t).Generate(steps.Steps)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, _ := os.ReadFile(filepath.Join(root, name)); string(got) != want {
			t.Errorf("%s is out of date; run `make generate`", name)
		}
	}
	lines := 0
	for _, top := range []string{"workflows", "tasks", "rbac"} {
		err := fs.WalkDir(os.DirFS(root), top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			isBelow := func(pattern string) bool {
				matches, _ := path.Match(pattern, strings.Join(strings.Split(name, "/")[:2], "/"))
				return matches
			}
			if slices.ContainsFunc(GeneratedDirs, isBelow) && files[name] == "" {
				t.Errorf("%s is not generated any more; run `make generate`", name)
			}
			content, err := os.ReadFile(filepath.Join(root, name))
			if top != "rbac" && !isBelow("*/check") {
				lines += bytes.Count(content, []byte("\n"))
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
	if lines > 4000 {
		t.Errorf("the templates have %d lines, which is more than a reviewer will read", lines)
	}
}

func TestCheck_FindsDisagreementsWithTheBinary(t *testing.T) {
	for want, edit := range map[string]func(*Catalog){
		`uses the step "undo"`:             func(c *Catalog) { c.Flows[0].Steps = []string{"undo"} },
		`publishes preflight as "half"`:    func(c *Catalog) { c.Steps[0].Publish = "half" },
		"lists the step polish":            func(c *Catalog) { c.Steps = append(c.Steps, Step{Name: "polish"}) },
		"lists colour, which is no option": func(c *Catalog) { c.Form[0].Flag = "colour" },
	} {
		published := load(t)
		edit(published)
		if _, err := published.Generate(steps.Steps); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGenerate_ANewStepNeedsOnlyItsEntry(t *testing.T) {
	published, declared := load(t), steps.Steps
	at := slices.IndexFunc(published.Steps, func(step Step) bool { return step.Name == "release" })
	published.Steps = slices.Insert(published.Steps, at, Step{Name: "smoke-test", InMove: true, Publish: "step"})
	declared.All = append(slices.Clone(declared.All), flow.Step{Name: "smoke-test", Summary: "Try the copies"})

	files, err := published.Generate(declared)
	if err != nil {
		t.Fatal(err)
	}

	for name, want := range map[string]string{
		RegistryFile: `"smoke-test", "release"`,
		"workflows/capi-pivot-move/0.1.0/manifests.yaml":                    "depends: smoke-test.Succeeded",
		"tasks/pipeline/capi-pivot-move/0.1.0/capi-pivot-move.yaml":         "runAfter: [smoke-test]",
		"tasks/task/capi-pivot-smoke-test/0.1.0/capi-pivot-smoke-test.yaml": "command: [/pivot, smoke-test]",
		"docs/parameters.md": "| `smoke-test` | Try the copies |",
	} {
		if !strings.Contains(files[name], want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
}
