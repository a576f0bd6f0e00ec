package catalog

import (
	"fmt"
	"go/format"
	"strings"
)

// RegistryFile is the binary's list of steps.
const RegistryFile = "steps/steps.go"

const registryText = `// Code generated from catalog.yaml by "make generate". DO NOT EDIT.

// Package steps lists the commands of the binary. Each has a package of its own below this one.
package steps

import (
"github.com/capi-pivot/capi-pivot/internal/flow"
%s)

// Steps are all commands, in the order of the help.
var Steps = flow.Steps{
All: []flow.Step{
%s},
Move: %#v,
}
`

// Registry returns the content of RegistryFile.
func (c *Catalog) Registry() (string, error) {
	var imports, steps strings.Builder
	for _, step := range c.Steps {
		name := strings.ReplaceAll(step.Name, "-", "")
		fmt.Fprintf(&imports, "%q\n", "github.com/capi-pivot/capi-pivot/steps/"+name)
		fmt.Fprintf(&steps, "%s.Step,\n", name)
	}
	formatted, err := format.Source(fmt.Appendf(nil, registryText, &imports, &steps, c.Move()))
	return string(formatted), err
}
