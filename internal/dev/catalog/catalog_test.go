package catalog

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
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
		`uses the step "undo"`:                      func(c *Catalog) { c.Flows[0].Undo = "undo" },
		`the move "half"`:                           func(c *Catalog) { c.Flows[0].Move = "half" },
		"lists the step polish":                     func(c *Catalog) { c.Steps = append(c.Steps, Step{Name: "polish"}) },
		"lists colour, which is no option":          func(c *Catalog) { c.Parameters = append(c.Parameters, "colour") },
		"gives preflight the parameter target-lost": func(c *Catalog) { c.Steps[0].Parameters = []string{"target-lost"} },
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
	at := slices.IndexFunc(published.Steps, func(step Step) bool { return step.Approval })
	published.Steps = slices.Insert(published.Steps, at, Step{Name: "smoke-test", InMove: true, Retries: 1, Timeout: "5m"})
	declared.All = append(slices.Clone(declared.All), flow.Step{Name: "smoke-test", Summary: "Try the copies"})

	files, err := published.Generate(declared)

	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		RegistryFile: `"smoke-test", "release"`,
		"workflows/capi-pivot/0.1.0/manifests.yaml":                         "- name: approval\n            depends: smoke-test.Succeeded",
		"tasks/pipeline/capi-pivot-prepare/0.1.0/capi-pivot-prepare.yaml":   "- name: smoke-test\n      runAfter: [",
		"tasks/task/capi-pivot-smoke-test/0.1.0/capi-pivot-smoke-test.yaml": "command: [/pivot, smoke-test]",
		"docs/parameters.md": "| `smoke-test` | Try the copies. |",
	} {
		if !strings.Contains(files[path], want) {
			t.Errorf("%s lacks %q", path, want)
		}
	}
}

func TestTemplates_NameNoStep(t *testing.T) {
	paths, err := fs.Glob(templateFiles, "templates/*")
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no templates:", err)
	}
	for _, path := range paths {
		text, _ := templateFiles.ReadFile(path)
		for _, step := range load(t).Steps {
			use := regexp.MustCompile(strings.ReplaceAll(`"STEP"|[{ ]name: capi-pivot-STEP[}\n]|- name: STEP\b|\.STEP\.(results|outputs)|STEP\.Succeeded|\[(/pivot, )?STEP]`, "STEP", step.Name))
			if found := use.Find(text); found != nil {
				t.Errorf("%s names a step, in %q; give catalog.yaml a field for it", path, found)
			}
		}
	}
}
