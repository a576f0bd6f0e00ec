package catalog

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

//go:embed templates
var templateFiles embed.FS

// GeneratedDirs hold nothing but generated files.
var GeneratedDirs = []string{"workflows/capi-pivot", "tasks/stepaction", "tasks/task", "tasks/pipeline", providerRolesDir}

// Generate returns every generated file, by its path in the checkout. declared are the steps as the binary has them.
func (c *Catalog) Generate(declared flow.Steps) (map[string]string, error) {
	if err := c.checkAgainst(declared); err != nil {
		return nil, err
	}
	// Both engines use braces and dollars themselves.
	templates := template.New("").Delims("<<", ">>")
	templates.Funcs(template.FuncMap{
		"quote": quote, "options": config.Options, "join": strings.Join, "diagram": diagram,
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
	whole, argo := Entry{Catalog: c, declared: declared}, "workflows/capi-pivot/"+c.Version+"/"
	render(argo+"manifests.yaml", "argo-manifests", whole)
	render(argo+"artifacthub-pkg.yml", "argo-package", whole)
	render("workflows/schedule.yaml", "argo-schedule", whole)
	render("workflows/schedule-backup.yaml", "argo-schedule-backup", whole)
	render("workflows/schedule-drill.yaml", "argo-drill", whole)
	render("workflows/schedule-watchdog.yaml", "argo-watchdog", whole)
	render("workflows/kustomization.yaml", "argo-kustomization", whole)
	tekton := []Entry{whole.OfFrontDoor(), whole.OfSweep(), whole.as("task").Called(c.Install.Name, c.Install.Description)}
	for _, one := range c.Flows {
		tekton = append(tekton, whole.OfFlow(one))
	}
	for _, step := range whole.Published() {
		tekton = append(tekton, whole.as("stepaction").Of(step.Name), whole.as("task").Of(step.Name))
	}
	var resources []string
	for _, entry := range tekton {
		dir, body := fmt.Sprintf("%s/%s/%s/", entry.Kind, entry.FullName(), c.Version), "tekton-"+entry.Kind
		if entry.Name == "" {
			body = "tekton-door"
		}
		resources = append(resources, dir+entry.FullName()+".yaml")
		render("tasks/"+resources[len(resources)-1], body, entry)
		render("tasks/"+dir+"README.md", "tekton-readme", entry)
		switch step := entry.This(); {
		case entry.Kind == "pipeline" && (entry.Name == "" || entry.Name == c.Flows[0].Name):
			render("tasks/"+dir+"samples/run.yaml", "tekton-sample", entry)
		case entry.Kind == "task" && (step.Alone || step.OwnRun || entry.HasFile()):
			render("tasks/"+dir+"samples/run.yaml", "tekton-task-sample", entry)
		}
	}
	slices.Sort(resources)
	render("tasks/schedule-drill.yaml", "tekton-drill", whole)
	render("tasks/schedule-watchdog.yaml", "tekton-watchdog", whole)
	render("tasks/schedule.yaml", "tekton-schedule", whole)
	render("tasks/schedule-backup.yaml", "tekton-schedule", whole.Of(c.Schedule.Backup))
	render("tasks/kustomization.yaml", "tekton-kustomization", Entry{Catalog: c, Sequence: resources})
	render("docs/parameters.md", "reference", whole)
	render("docs/phases.md", "phases", whole)
	roles, rolesErr := providerRoles(c.root, profile.BuiltIn())
	maps.Copy(files, roles)
	registry, err := c.Registry()
	files[RegistryFile] = registry
	return files, errors.Join(append(problems, rolesErr, err)...)
}

func quote(text string) string {
	encoded, _ := json.Marshal(text) // A string always encodes.
	return string(encoded)
}
