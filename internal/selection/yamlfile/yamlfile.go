// Package yamlfile reads the YAML files that users write, and reports every mistake in one with its line.
package yamlfile

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// maxValues ends the reading of a file whose aliases multiply it. A long text counts once more for every bytesOfValue.
const (
	maxValues    = 100_000
	bytesOfValue = 64
)

// maxShown is how many mistakes an error lists.
const maxShown = 50

// Reader walks one file. Its methods note a mistake and go on, so that one run shows them all.
type Reader struct {
	// Name is the file's name in messages.
	Name string

	problems []string
	visited  int
}

// Documents visits each document that is not empty.
func (r *Reader) Documents(content string, visit func(*yaml.Node)) {
	content = asYAML(content)
	documents, err := decode(content)
	for _, document := range documents {
		if !IsNull(document) {
			visit(document)
		}
	}
	if err != nil {
		r.note(r.Name + ": " + explain(content, err))
	}
}

// Where names a node's place.
func (r *Reader) Where(node *yaml.Node) string { return fmt.Sprintf("%s: line %d", r.Name, node.Line) }

// Fail notes a mistake.
func (r *Reader) Fail(node *yaml.Node, format string, args ...any) {
	r.note(r.Where(node) + ": " + fmt.Sprintf(format, args...))
}

// note keeps a mistake once, though each alias of its anchor meets it again.
func (r *Reader) note(problem string) {
	switch {
	case len(r.problems) > maxShown || slices.Contains(r.problems, problem):
	case len(r.problems) == maxShown:
		r.problems = append(r.problems, r.Name+" has more mistakes; mend these first")
	default:
		r.problems = append(r.problems, problem)
	}
}

// Err returns the mistakes, or nil if there are none.
func (r *Reader) Err() error {
	switch {
	case r.visited > maxValues:
		return fault.Usage("%s has more than %d values, with its aliases written out; shorten it", r.Name, maxValues)
	case len(r.problems) > 0:
		return fault.Usage("%s", strings.Join(r.problems, "\n"))
	}
	return nil
}

// IsNull reports whether a key was given no value.
func IsNull(node *yaml.Node) bool { return node.Tag == "!!null" }

// Pairs visits the entries of a map, and then those that its key << merges in and that it lacks.
func (r *Reader) Pairs(node *yaml.Node, visit func(key, value *yaml.Node)) {
	if node.Kind != yaml.MappingNode && !IsNull(node) {
		r.Fail(node, "expected lines of the form \"name: ...\"")
		return
	}
	visited := map[string]bool{}
	for pending := []*yaml.Node{node}; len(pending) > 0; {
		entries, own := pending[len(pending)-1].Content, map[string]bool{}
		var merged []*yaml.Node
		for i := 0; i < len(entries) && r.visited <= maxValues; i += 2 {
			switch key, value := r.enter(entries[i]), r.enter(entries[i+1]); {
			case key.Tag == "!!merge":
				merged = append(merged, r.merged(value)...)
			case own[key.Value] || !visited[key.Value]: // A key that one map has twice is for the caller to judge.
				own[key.Value], visited[key.Value] = true, true
				visit(key, value)
			}
		}
		slices.Reverse(merged) // The first wins, and pending is a stack.
		pending = append(pending[:len(pending)-1], merged...)
	}
}

// merged returns the maps that the value of << names.
func (r *Reader) merged(value *yaml.Node) (maps []*yaml.Node) {
	add := func(node *yaml.Node) {
		if node.Kind == yaml.MappingNode {
			maps = append(maps, node)
		} else {
			r.Fail(value, "expected the alias of a map, as in <<: *name")
		}
	}
	if value.Kind == yaml.SequenceNode {
		r.List(value, "a list", add)
	} else {
		add(value)
	}
	return maps
}

// List visits the elements of a list. what describes it, as in "a list of variables".
func (r *Reader) List(node *yaml.Node, what string, visit func(*yaml.Node)) {
	if node.Kind != yaml.SequenceNode && !IsNull(node) {
		r.Fail(node, "expected %s", what)
		return
	}
	for i := 0; i < len(node.Content) && r.visited <= maxValues; i++ {
		visit(r.enter(node.Content[i]))
	}
}

func (r *Reader) enter(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		node = node.Alias
	}
	r.visited += 1 + len(node.Value)/bytesOfValue
	return node
}

// Word returns a scalar that is not empty.
func (r *Reader) Word(node *yaml.Node, what string) string {
	if node.Kind != yaml.ScalarNode || IsNull(node) || node.Value == "" {
		r.Fail(node, "expected %s", what)
		return ""
	}
	return node.Value
}

// Bool returns true or false.
func (r *Reader) Bool(node *yaml.Node) (value bool) {
	if node.Kind != yaml.ScalarNode || IsNull(node) || node.Decode(&value) != nil {
		r.Fail(node, "expected true or false")
	}
	return value
}
