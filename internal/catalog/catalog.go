// Package catalog generates the published templates and the parameter reference from catalog.yaml
// and the binary's own options, so that the three cannot drift apart. It is not shipped.
package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/capi-pivot/capi-pivot/internal/config"
)

// Catalog is catalog.yaml.
type Catalog struct {
	Version   string `json:"version"`
	Image     string `json:"image"`
	User      int    `json:"user"`
	Resources struct {
		CPU    string `json:"cpu"`
		Memory string `json:"memory"`
	} `json:"resources"`
	Parameters      []string `json:"parameters"`
	Wired           []string `json:"wired"`
	CommandLineOnly []string `json:"commandLineOnly"`
	Parallelism     int      `json:"parallelism"`
	Move            []string `json:"move"`
	Steps           []Step   `json:"steps"`
	Results         []struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	} `json:"results"`
}

// Step is one command of the binary that is published.
type Step struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Retries     int      `json:"retries"`
	Timeout     string   `json:"timeout"`
	Parameters  []string `json:"parameters"`
}

// Load reads the catalog of a checkout, and checks it against the binary's options.
func Load(root string) (*Catalog, error) {
	content, err := os.ReadFile(filepath.Join(root, "catalog.yaml"))
	if err != nil {
		return nil, err
	}
	c := &Catalog{}
	if err := yaml.UnmarshalStrict(content, c); err != nil {
		return nil, fmt.Errorf("catalog.yaml: %w", err)
	}
	return c, c.check()
}

// Reference is the image's name with its tag.
func (c *Catalog) Reference() string { return c.Image + ":" + c.Version }

func (c *Catalog) check() error {
	var problems []error
	listed := slices.Concat(c.Parameters, c.Wired, c.CommandLineOnly)
	for _, step := range c.Steps {
		listed = append(listed, step.Parameters...)
		for _, option := range c.Options(step.Name) {
			if !option.TakenBy(step.Name) {
				problems = append(problems, fmt.Errorf("catalog.yaml gives %s the parameter %s, which it does not take", step.Name, option.Flag))
			}
		}
	}
	var flags []string
	for _, option := range config.Options() {
		if flags = append(flags, option.Flag); !slices.Contains(listed, option.Flag) {
			problems = append(problems, fmt.Errorf("catalog.yaml does not list the option %s", option.Flag))
		}
	}
	for _, name := range listed {
		if !slices.Contains(flags, name) {
			problems = append(problems, fmt.Errorf("catalog.yaml lists %s, which is no option of the binary", name))
		}
	}
	return errors.Join(problems...)
}

// Step returns the step of a name, or one without a name.
func (c *Catalog) Step(name string) Step {
	if at := slices.IndexFunc(c.Steps, func(step Step) bool { return step.Name == name }); at >= 0 {
		return c.Steps[at]
	}
	return Step{}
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
