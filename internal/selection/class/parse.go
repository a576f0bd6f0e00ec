package class

import (
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"go.yaml.in/yaml/v3"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/selection/yamlfile"
)

// Conversion says how variables and worker classes change. Every rule reads the Cluster as it was before any of them.
type Conversion struct {
	// renames maps a variable to its new name, or to "" if it is dropped.
	renames       map[string]string
	assignments   []assignment
	workerClasses map[string]string
}

// assignment gives a variable a fixed value, or a computed one.
type assignment struct {
	name    string
	value   any
	program cel.Program
	where   string
}

type parser struct {
	*Conversion
	*yamlfile.Reader
	// written holds the line on which each resulting variable is given.
	written map[string]int
}

// ParseConversion reads a conversion file. name is for messages.
func ParseConversion(name, content string) (*Conversion, error) {
	p := &parser{&Conversion{renames: map[string]string{}, workerClasses: map[string]string{}}, &yamlfile.Reader{Name: name}, map[string]int{}}
	sections := 0
	p.Documents(content, func(document *yaml.Node) {
		p.Pairs(document, func(key, value *yaml.Node) {
			sections++
			p.section(key, value)
		})
	})
	if err := p.Err(); err != nil {
		return nil, err
	}
	if sections == 0 {
		return nil, fault.Usage("%s: it has no rule; give rename, set, compute, drop or workerClasses", name)
	}
	return p.Conversion, nil
}

func (p *parser) section(key, body *yaml.Node) {
	switch key.Value {
	case "rename":
		p.Pairs(body, func(old, successor *yaml.Node) {
			p.rename(old, p.writes(old, p.Word(successor, "the variable's new name")))
		})
	case "drop":
		p.List(body, "a list of variables, such as [a, b]", func(name *yaml.Node) { p.rename(name, "") })
	case "set":
		p.Pairs(body, p.set)
	case "compute":
		p.Pairs(body, p.compute)
	case "workerClasses":
		p.Pairs(body, func(old, successor *yaml.Node) {
			if p.workerClasses[old.Value] != "" {
				p.Fail(old, "the worker class %s is renamed twice", old.Value)
			}
			p.workerClasses[old.Value] = p.Word(successor, "the worker class's new name")
		})
	default:
		p.Fail(key, "%q is no rule; use rename, set, compute, drop or workerClasses", key.Value)
	}
}

func (p *parser) rename(old *yaml.Node, successor string) {
	if _, twice := p.renames[old.Value]; twice {
		p.Fail(old, "%s is renamed or dropped already", old.Value)
	}
	p.renames[p.Word(old, "a variable's name")] = successor
}

func (p *parser) writes(node *yaml.Node, name string) string {
	if line, twice := p.written[name]; twice {
		p.Fail(node, "%s already gets its value on line %d", name, line)
	}
	p.written[name] = node.Line
	return name
}

func (p *parser) set(name, node *yaml.Node) {
	if yamlfile.IsNull(node) {
		p.Fail(node, "the value of %s is empty; to remove a variable, use drop", name.Value)
	}
	p.assignments = append(p.assignments, assignment{name: p.writes(name, name.Value), value: p.value(node)})
}

func (p *parser) compute(name, node *yaml.Node) {
	anything := cel.MapType(cel.StringType, cel.DynType)
	env, err := cel.NewEnv(append([]cel.EnvOption{
		cel.Variable("variables", anything), cel.Variable("cluster", anything), cel.OptionalTypes(), ext.Strings(), ext.Lists(),
	}, boundedStrings()...)...)
	if err != nil {
		p.Fail(node, "%v", err)
		return
	}
	if strings.Count(node.Value, "optMap")+strings.Count(node.Value, "optFlatMap") > maxOptionalMaps {
		p.Fail(node, "the expression for %s is over the limit of %d uses of optMap and optFlatMap; simplify it", name.Value, maxOptionalMaps)
		return
	}
	tree, issues := env.Compile(p.Word(node, "a CEL expression, in quotes"))
	if issues.Err() != nil {
		p.Fail(node, "the expression for %s is wrong: %s", name.Value, issues.Errors()[0].Message)
		return
	}
	program, err := env.Program(tree, cel.CustomDecoratorV2(boundLiterals), cel.CostTracking(bySize{}), cel.CostLimit(maxCELCost))
	if err != nil {
		p.Fail(node, "the expression for %s is wrong: %v", name.Value, err)
	}
	p.assignments = append(p.assignments, assignment{name: p.writes(name, name.Value), program: program, where: p.Where(node)})
}
