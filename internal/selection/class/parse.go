package class

import (
	"cmp"
	"fmt"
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

// rules is the shape of a conversion file. A value stays a node, since the decoder would round a number.
type rules struct {
	Rename, Set, Compute map[string]yaml.Node
	Drop                 []yaml.Node
	WorkerClasses        map[string]yaml.Node `yaml:"workerClasses"`
}

type parser struct {
	*Conversion
	*yamlfile.File
	// written holds the line on which each resulting variable is given.
	written map[string]int
}

// ParseConversion reads a conversion file. name is for messages.
func ParseConversion(name, content string) (*Conversion, error) {
	file := &yamlfile.File{Name: name, TopKeysRepeat: true}
	p, sections := &parser{&Conversion{renames: map[string]string{}, workerClasses: map[string]string{}}, file, map[string]int{}}, 0
	err := p.Decode(content, func(document *yaml.Node, into yamlfile.Into) {
		if document.Kind != yaml.MappingNode {
			into(document, &rules{})
		}
		// The file's order becomes that of the Cluster's variables.
		for key, body := range yamlfile.Pairs(document) {
			var section rules
			into(&yaml.Node{Kind: yaml.MappingNode, Line: key.Line, Content: []*yaml.Node{key, body}}, &section)
			p.add(section, body)
			sections++
		}
	})
	if err != nil || sections == 0 {
		return nil, cmp.Or(err, fault.Usage("%s: it has no rule; give rename, set, compute, drop or workerClasses", name))
	}
	return p.Conversion, nil
}

func (p *parser) add(section rules, body *yaml.Node) {
	for _, name := range section.Drop {
		p.rename(&name, "")
	}
	for name, value := range yamlfile.Pairs(body) {
		switch {
		case section.Rename != nil:
			p.rename(name, p.writes(name, p.Word(value, "the variable's new name")))
		case section.Set != nil:
			p.set(name, value)
		case section.Compute != nil:
			p.compute(name, value)
		case section.WorkerClasses != nil:
			if p.workerClasses[name.Value] != "" {
				p.Fail(name, "the worker class %s is renamed twice", name.Value)
			}
			p.workerClasses[name.Value] = p.Word(value, "the worker class's new name")
		}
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
	if node.Tag == yamlfile.Empty {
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
	p.assignments = append(p.assignments, assignment{name: p.writes(name, name.Value), program: program, where: fmt.Sprintf("%s: line %d", p.Name, node.Line)})
}
