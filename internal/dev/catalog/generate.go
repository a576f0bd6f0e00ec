package catalog

import (
	"embed"
	"encoding/json"
	"errors"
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

// GeneratedDirs match the folders that hold nothing but generated files.
var GeneratedDirs = []string{"workflows/capi-pivot*", "workflows/schedule", "tasks/stepaction", "tasks/task", "tasks/pipeline", "tasks/schedule", providerRolesDir}

// generator collects the files, by their paths in the checkout.
type generator struct {
	Entry
	templates *template.Template
	files     map[string]string
	problems  []error
}

// Generate returns every generated file, by its path in the checkout. declared are the steps as the binary has them.
func (c *Catalog) Generate(declared flow.Steps) (map[string]string, error) {
	if err := c.checkAgainst(declared); err != nil {
		return nil, err
	}
	// Both engines use braces and dollars themselves.
	g := &generator{Entry: Entry{Catalog: c, declared: declared}, templates: template.New("").Delims("<%", "%>"), files: map[string]string{}}
	g.templates.Funcs(template.FuncMap{
		"quote": quote, "options": config.Options, "join": strings.Join, "diagram": diagram,
		"include": func(name string, indent int, data Entry) (string, error) {
			var text strings.Builder
			err := g.templates.ExecuteTemplate(&text, name, data)
			margin := "\n" + strings.Repeat(" ", indent)
			return margin + strings.ReplaceAll(strings.Trim(text.String(), "\n"), "\n", margin), err
		},
	})
	if _, err := g.templates.ParseFS(templateFiles, "templates/*"); err != nil {
		return nil, err
	}
	g.argo()
	g.tekton()
	g.render("docs/parameters.md", "reference", g.Entry)
	roles, rolesErr := providerRoles(c.root, profile.BuiltIn())
	maps.Copy(g.files, roles)
	registry, err := c.Registry()
	g.files[RegistryFile] = registry
	return g.files, errors.Join(append(g.problems, rolesErr, err)...)
}

func (g *generator) render(path, name string, data Entry) {
	var text strings.Builder
	g.problems = append(g.problems, g.templates.ExecuteTemplate(&text, name, data))
	notice := "# Generated from catalog.yaml by `make generate`.\n"
	if strings.HasSuffix(path, ".md") {
		notice = "<!-- Generated from catalog.yaml by `make generate`. -->\n"
	}
	g.files[path] = notice + strings.Trim(text.String(), "\n") + "\n"
}

func (g *generator) frontDoor() Entry {
	return g.called("", "Shows the plan of a move, waits for its approval while the Clusters still run, moves them, and audits the target.")
}

func (g *generator) sweep() Entry {
	return g.called("sweep", "Moves a fleet in batches, each with a commit of its own, on several pods at a time.")
}

func (g *generator) anyCommand() Entry {
	return g.called(anyStep, "Runs any command of pivot.", anyStep)
}

func (g *generator) flow(f Flow) Entry {
	return g.called(f.Name, f.Description, slices.Concat(f.Steps, g.Move())...)
}

// argo gives each WorkflowTemplate a folder, as Artifact Hub reads them.
func (g *generator) argo() {
	var resources []string
	publish := func(body string, entry Entry) {
		dir := entry.FullName() + "/" + g.Version + "/"
		resources = append(resources, dir+"manifests.yaml")
		g.render("workflows/"+dir+"manifests.yaml", body, entry)
		g.render("workflows/"+dir+"artifacthub-pkg.yml", "argo-package", entry)
	}
	publish("argo-door", g.frontDoor())
	publish("argo-steps", g.called("steps", "One template for each step, for use by templateRef."))
	publish("argo-sweep", g.sweep())
	for _, one := range g.Flows {
		publish("argo-flow", g.flow(one))
	}
	publish("argo-single", g.anyCommand())
	publish("argo-single", g.called("dry-run", "Prints the plan of a move, and changes nothing.", "move"))
	for _, step := range g.Steps {
		if step.Publish == "alone" {
			publish("argo-single", g.Of(step.Name))
		}
	}
	g.schedules("workflows/", "argo", resources)
}

func (g *generator) tekton() {
	var resources []string
	publish := func(kind, body string, entry Entry, sample string) {
		dir := kind + "/" + entry.FullName() + "/" + g.Version + "/"
		resources = append(resources, dir+entry.FullName()+".yaml")
		g.render("tasks/"+dir+entry.FullName()+".yaml", body, entry)
		g.render("tasks/"+dir+"README.md", "tekton-readme", entry)
		if sample != "" {
			g.render("tasks/"+dir+"samples/run.yaml", sample, entry)
		}
	}
	publish("pipeline", "tekton-door", g.frontDoor(), "tekton-sample")
	publish("pipeline", "tekton-sweep", g.sweep(), "")
	publish("pipeline", "tekton-backup", g.called("backup", "Writes an encrypted backup into a workspace or object storage, and pauses nothing.", "backup"), "")
	for i, one := range g.Flows {
		publish("pipeline", "tekton-flow", g.flow(one), map[int]string{0: "tekton-sample"}[i])
	}
	publish("task", "tekton-install", g.called(installStep, "Runs a command of yours with KUBECONFIG set to the new Cluster's kubeconfig."), "")
	publish("task", "tekton-task", g.anyCommand(), "tekton-task-sample")
	for _, step := range g.Steps {
		if g.HasTask(step.Name) {
			publish("task", "tekton-task", g.Of(step.Name), map[bool]string{true: "tekton-task-sample"}[step.Publish == "alone" || step.OwnRun])
			publish("stepaction", "tekton-stepaction", g.Of(step.Name), "")
		}
	}
	slices.Sort(resources)
	g.schedules("tasks/", "tekton", resources)
}

// schedules also writes the engine's kustomization. The sweep's schedule has one of its own, so that an overlay can take it more than once.
func (g *generator) schedules(dir, engine string, resources []string) {
	g.render(dir+"schedule/schedule.yaml", engine+"-schedule", g.sweep())
	g.render(dir+"schedule/kustomization.yaml", "schedule-kustomization", g.Entry)
	for _, name := range []string{"backup", "drill", "stage", "watchdog"} {
		g.render(dir+"schedule-"+name+".yaml", engine+"-schedule-"+name, g.Of(name))
	}
	g.render(dir+"kustomization.yaml", "kustomization", g.called("", "", resources...))
}

func quote(text string) string {
	encoded, _ := json.Marshal(text) // A string always encodes.
	return string(encoded)
}
