package catalog

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
)

//go:embed templates
var templateFiles embed.FS

// GeneratedDirs hold nothing but generated files.
var GeneratedDirs = []string{"workflows/capi-pivot", "tasks/stepaction", "tasks/task", "tasks/pipeline"}

// Entry is one thing that is published, as a template sees it.
type Entry struct {
	*Catalog
	// Kind is stepaction, task or pipeline for Tekton.
	Kind, Name, Description string
	// File is the path of a backup or of a plan's parts, as the step sees it.
	File string
	// Sequence is the steps that it runs, in order, and Undoes whether a failure rolls them back.
	Sequence []string
	Undoes   bool
}

// Of returns the entry for one step.
func (e Entry) Of(step string) Entry {
	return Entry{Catalog: e.Catalog, Kind: e.Kind, Name: step, Description: e.Step(step).Description, Sequence: []string{step}}
}

// Called returns the entry under another name.
func (e Entry) Called(name, description string) Entry {
	e.Name, e.Description = name, description
	return e
}

// HasFile reports whether the entry's step writes or reads a backup.
func (e Entry) HasFile() bool { return e.Name == "backup" || e.Name == "restore" }

// At returns the entry with its file's path.
func (e Entry) At(file string) Entry {
	e.File = file
	return e
}

// Own returns the parameters of the step that the entry is named after.
func (e Entry) Own() []config.Option { return e.Options(e.Name) }

// Last is the final step of the sequence.
func (e Entry) Last() string { return e.Sequence[len(e.Sequence)-1] }

// Before returns the step before another in the sequence, or "".
func (e Entry) Before(step string) string {
	if at := slices.Index(e.Sequence, step); at > 0 {
		return e.Sequence[at-1]
	}
	return ""
}

// Installs reports whether the sequence has the user's own step.
func (e Entry) Installs() bool { return slices.Contains(e.Sequence, "install-providers") }

// Flows returns the sequences of steps that are published.
func (c *Catalog) Flows() []Entry {
	commit := slices.Index(c.Move, "release")
	flow := func(name, description string, undoes bool, sequence []string) Entry {
		return Entry{Catalog: c, Kind: "pipeline", Name: name, Description: description, Undoes: undoes, Sequence: sequence}
	}
	return []Entry{
		flow("move", "Moves Cluster API objects to another management cluster, and rolls back on a failure before the commit.", true, c.Move),
		flow("bootstrap", "Waits for a new Cluster, has your step install its providers, and moves the objects into it.", true,
			slices.Concat([]string{"await-cluster", "install-providers", "await-providers"}, c.Move)),
		flow("prepare", "Runs a move up to verify, and leaves both sides paused for a cut-over or a rollback.", true, c.Move[:commit]),
		flow("cut-over", "Commits a prepared move, deletes the originals, and wakes the Clusters on the target.", false, c.Move[commit:]),
		flow("backup", "Writes an encrypted backup into a workspace, and pauses nothing.", false, []string{"backup"}),
	}
}

// Sweep returns the flow that moves a wave. It fans out, so it is no sequence.
func (c *Catalog) Sweep() Entry {
	return Entry{Catalog: c, Kind: "pipeline", Name: "sweep", Description: "Moves a fleet in batches, each with a commit of its own, on several pods at a time."}
}

// Generate returns every generated file, by its path in the checkout.
func (c *Catalog) Generate() (map[string]string, error) {
	// Both engines use braces and dollars themselves.
	templates := template.New("").Delims("<<", ">>")
	templates.Funcs(template.FuncMap{
		"quote": quote, "options": config.Options, "join": strings.Join, "diagram": protocol.Diagram,
		"list": func(items ...string) []string { return items },
		"include": func(name string, indent int, data Entry) (string, error) {
			var text strings.Builder
			err := templates.ExecuteTemplate(&text, name, data)
			margin := "\n" + strings.Repeat(" ", indent)
			return margin + strings.ReplaceAll(strings.Trim(text.String(), "\n"), "\n", margin), err
		},
	})
	if _, err := templates.ParseFS(templateFiles, "templates/*"); err != nil {
		return nil, err
	}
	files := map[string]string{}
	var problems []error
	render := func(path, name string, data Entry) {
		var text strings.Builder
		problems = append(problems, templates.ExecuteTemplate(&text, name, data))
		notice := "# Generated from catalog.yaml by `make generate`.\n"
		if strings.HasSuffix(path, ".md") {
			notice = "<!-- Generated from catalog.yaml by `make generate`. -->\n"
		}
		files[path] = notice + strings.Trim(text.String(), "\n") + "\n"
	}
	whole, argo := Entry{Catalog: c}, "workflows/capi-pivot/"+c.Version+"/"
	render(argo+"manifests.yaml", "argo-manifests", whole)
	render(argo+"artifacthub-pkg.yml", "argo-package", whole)
	render("workflows/schedule.yaml", "argo-schedule", whole)
	render("workflows/schedule-backup.yaml", "argo-schedule-backup", whole)
	render("workflows/kustomization.yaml", "argo-kustomization", whole)
	tekton := append(c.Flows(), c.Sweep())
	for _, step := range c.Steps {
		tekton = append(tekton, Entry{Catalog: c, Kind: "stepaction"}.Of(step.Name), Entry{Catalog: c, Kind: "task"}.Of(step.Name))
	}
	tekton = append(tekton, Entry{
		Catalog: c, Kind: "task", Name: "install-providers", Description: "Runs a command of yours with KUBECONFIG set to the new Cluster's kubeconfig.",
	})
	var resources []string
	for _, entry := range tekton {
		dir := fmt.Sprintf("%s/capi-pivot-%s/%s/", entry.Kind, entry.Name, c.Version)
		resources = append(resources, dir+"capi-pivot-"+entry.Name+".yaml")
		render("tasks/"+resources[len(resources)-1], "tekton-"+entry.Kind, entry)
		render("tasks/"+dir+"README.md", "tekton-readme", entry)
	}
	slices.Sort(resources)
	render("tasks/pipeline/capi-pivot-move/"+c.Version+"/samples/run.yaml", "tekton-sample", whole)
	render("tasks/schedule.yaml", "tekton-schedule", whole)
	render("tasks/schedule-backup.yaml", "tekton-schedule", whole.Of("backup"))
	render("tasks/kustomization.yaml", "tekton-kustomization", Entry{Catalog: c, Sequence: resources})
	render("docs/parameters.md", "reference", whole)
	render("docs/phases.md", "phases", whole)
	return files, errors.Join(problems...)
}

func quote(text string) string {
	encoded, _ := json.Marshal(text) // A string always encodes.
	return string(encoded)
}
