package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// checkAgainst finds where the catalog disagrees with itself, the steps' declarations or the binary's options.
func (c *Catalog) checkAgainst(declared flow.Steps) error {
	var problems []error
	complain := func(format string, args ...any) {
		problems = append(problems, fmt.Errorf("catalog.yaml "+format, args...))
	}
	listed := slices.Concat(c.Parameters, c.Wired, c.CommandLineOnly)
	for _, field := range c.FrontDoor.Form {
		listed = append(listed, field.Flag)
	}
	for _, step := range c.Steps {
		listed = append(listed, step.Parameters...)
		if declared.Named(step.Name).Name == "" {
			complain("lists the step %s, and its package declares another name", step.Name)
		}
		if !slices.Contains([]string{"", "reads", "writes"}, step.File) {
			complain("gives %s the file %q; give reads or writes", step.Name, step.File)
		}
		for _, option := range c.Options(step.Name) {
			if option.Own && !declared.Named(step.Name).Takes(option) {
				complain("gives %s the parameter %s, which it does not take", step.Name, option.Flag)
			}
		}
	}
	flags := sets.New[string]()
	for _, option := range config.Options() {
		flags.Insert(option.Flag)
	}
	for _, flag := range sets.List(flags.Difference(sets.New(listed...))) {
		complain("does not list the option %s", flag)
	}
	for _, name := range sets.List(sets.New(listed...).Difference(flags)) {
		complain("lists %s, which is no option of the binary", name)
	}
	named := []string{c.Install.Kubeconfig, c.Sweep.Plan, c.Sweep.Part, c.Sweep.End, c.DryRun.Step, c.Schedule.Backup, c.Schedule.Submit,
		c.Schedule.Watchdog, c.Schedule.Drill, c.FrontDoor.Plan, c.FrontDoor.Await, c.FrontDoor.Check, c.FrontDoor.End}
	for _, one := range c.Flows {
		named = slices.Concat(named, one.Steps, strings.Fields(one.Undo))
		if !slices.Contains([]string{"", "all", "before", "after"}, one.Move) {
			complain("gives the flow %s the move %q; give all, before or after", one.Name, one.Move)
		}
	}
	for _, name := range named {
		if c.Step(name).Name == "" && name != c.Install.Name {
			complain("uses the step %q, which is not among its steps", name)
		}
	}
	return errors.Join(problems...)
}
