// Package catalog generates the binary's list of steps, the published templates and the parameter reference from
// catalog.yaml, the steps' declarations and the binary's options, so that none can drift apart. It also generates
// each provider's roles from its profile. It is not shipped.
package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// Catalog is catalog.yaml, whose comments explain each field.
type Catalog struct {
	Version, Image, PullPolicy string
	User                       int
	Resources                  struct{ CPU, Memory string }

	Parameters, Wired, CommandLineOnly []string
	Parallelism                        int

	Steps     []Step
	Install   struct{ Name, Kubeconfig, Description string }
	FrontDoor FrontDoor
	Flows     []Flow
	Sweep     struct {
		Name, Plan, Part, End, Description string
		Passes                             []string
	}
	DryRun   struct{ Name, Step, Description string }
	Schedule struct{ Backup, Drill, Submit, Watchdog string }
	Results  []struct{ Name, Description string }

	root string
}

// Step is one command of the binary, and how it is published.
type Step struct {
	Name, Description, Timeout, File, Outputs string
	Retries                                   int
	Parameters                                []string

	InMove, Approval, Alone, ListsParts, OwnRun, Unpublished bool
}

// FrontDoor is the template with the short form.
type FrontDoor struct {
	Description, Plan, Await, Check, End string
	Review, Pod                          string
	Form                                 []Field
	Approval                             Field
}

// Field is one line of that form.
type Field struct{ Flag, Default, Help string }

// Flow is a published sequence of steps.
type Flow struct {
	Name, Description, Move, Undo string
	Steps                         []string
	Argo                          bool
}

// Load reads the catalog of a checkout.
func Load(root string) (*Catalog, error) {
	content, err := os.ReadFile(filepath.Join(root, "catalog.yaml"))
	if err != nil {
		return nil, err
	}
	c := &Catalog{root: root}
	if err := yaml.UnmarshalStrict(content, c); err != nil {
		return nil, fmt.Errorf("catalog.yaml: %w", err)
	}
	return c, nil
}

// Reference is the image's name with its tag.
func (c *Catalog) Reference() string { return c.Image + ":" + c.Version }

// Step returns the step of a name, or one without a name.
func (c *Catalog) Step(name string) Step {
	if at := slices.IndexFunc(c.Steps, func(step Step) bool { return step.Name == name }); at >= 0 {
		return c.Steps[at]
	}
	return Step{}
}

// Move returns the steps of a move, in order.
func (c *Catalog) Move() []string {
	var names []string
	for _, step := range c.Steps {
		if step.InMove {
			names = append(names, step.Name)
		}
	}
	return names
}

// sequence returns the steps that a flow runs.
func (c *Catalog) sequence(f Flow) []string {
	move := c.Move()
	approval := slices.IndexFunc(move, func(name string) bool { return c.Step(name).Approval })
	return slices.Concat(f.Steps, map[string][]string{"all": move, "before": move[:approval], "after": move[approval:]}[f.Move])
}

// Options returns a step's parameters. For "" they are those that all steps have.
func (c *Catalog) Options(step string) []config.Option {
	var options []config.Option
	all := config.Options()
	for _, name := range slices.Concat(c.Parameters, c.Step(step).Parameters) {
		if at := slices.IndexFunc(all, func(option config.Option) bool { return option.Flag == name }); at >= 0 {
			options = append(options, all[at])
		}
	}
	return options
}
