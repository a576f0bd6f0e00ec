// Package catalog generates the binary's list of steps, the published templates and the parameter reference from
// catalog.yaml, the steps' declarations and the binary's options, so that none can drift apart. It also generates
// each provider's roles from its profile. It is not shipped.
package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// Catalog is catalog.yaml, whose comments explain each field.
type Catalog struct {
	Version, Image, PullPolicy string
	User                       int
	Resources                  struct{ CPU, Memory string }
	Form                       []Field
	Steps                      []Step
	Flows                      []Flow

	root string
}

// Step is one command of the binary, and how it is published.
type Step struct {
	Name, Description, Publish, Timeout, File, Outputs string
	InMove, OwnRun                                     bool
}

// Field is one line of the form.
type Field struct{ Flag, Help string }

// Variable is the field's in the binary.
func (f Field) Variable() string { return config.VariableOf(f.Flag) }

// Flow is a published sequence of steps.
type Flow struct {
	Name, Description string
	Steps             []string
}

// installStep is the user's own in a bootstrap pivot, and anyStep runs the command that it is given.
const installStep, anyStep = "install-providers", "run"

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

func optionOf(flag string) config.Option {
	all := config.Options()
	if at := slices.IndexFunc(all, func(option config.Option) bool { return option.Flag == flag }); at >= 0 {
		return all[at]
	}
	return config.Option{}
}

// checkAgainst finds where the catalog disagrees with itself, the steps' declarations or the binary's options.
func (c *Catalog) checkAgainst(declared flow.Steps) error {
	var problems []error
	require := func(holds bool, format string, args ...any) {
		if !holds {
			problems = append(problems, fmt.Errorf("catalog.yaml "+format, args...))
		}
	}
	for _, field := range c.Form {
		require(optionOf(field.Flag).Flag != "", "lists %s, which is no option of the binary", field.Flag)
	}
	for _, step := range c.Steps {
		require(declared.Named(step.Name).Name != "", "lists the step %s, and its package declares another name", step.Name)
		require(slices.Contains([]string{"", "reads", "writes"}, step.File), "gives %s the file %q; give reads or writes", step.Name, step.File)
		require(slices.Contains([]string{"", "inner", "step", "alone"}, step.Publish), "publishes %s as %q; give inner, step or alone", step.Name, step.Publish)
	}
	for _, one := range c.Flows {
		for _, name := range one.Steps {
			require(c.Step(name).Publish != "" || name == installStep, "uses the step %q, which is not published", name)
		}
	}
	return errors.Join(problems...)
}
