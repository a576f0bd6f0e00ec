// Package yamlfile decodes the YAML files that users write into structs, and reports every mistake in one with its line.
package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

const (
	// maxValues ends the reading of a file whose aliases multiply it. A long text counts once more for every bytesOfValue.
	maxValues    = 100_000
	bytesOfValue = 64
	// maxShown is how many mistakes an error lists.
	maxShown = 50
	// Empty is the tag of the empty map that stands for a null. The decoder would skip a null, and read "refuse:" as no refusal.
	Empty = "!!empty"
)

// complaint matches the decoder's messages, which name Go types and quote values that may be secret.
var complaint = regexp.MustCompile(`(?s)^line (\d+): (?:field (.*) not found in type|cannot unmarshal (\S+).* into) (\S+)$`)

// File reads one file. Its methods note a mistake and go on, so that one run shows them all.
type File struct {
	// Name is the file's name in messages.
	Name string
	// TopKeysRepeat lets a document have a key more than once.
	TopKeysRepeat bool

	mistakes []string
	values   int
}

// Into decodes a part of a document into target. A key that target lacks is a mistake.
type Into func(node *yaml.Node, target any)

// The decoder has KnownFields only for an UnmarshalYAML that takes a function, and shows the node only to one that takes a node.
type (
	withDecoder func(unmarshal func(any) error)
	withNode    struct{ node *yaml.Node }
)

func (w *withDecoder) UnmarshalYAML(unmarshal func(any) error) error { (*w)(unmarshal); return nil }
func (w *withNode) UnmarshalYAML(node *yaml.Node) error              { w.node = node; return nil }

// Decode calls read with each document that is not empty, and returns the mistakes.
func (f *File) Decode(content string, read func(document *yaml.Node, into Into)) (err error) {
	each := withDecoder(func(unmarshal func(any) error) {
		var root withNode
		_ = unmarshal(&root) // It takes any node.
		if document := f.expand(root.node, f.TopKeysRepeat); f.values <= maxValues {
			read(document, func(node *yaml.Node, target any) {
				written := *root.node
				*root.node = *node // The root is all that unmarshal reads.
				f.reword(node, reflect.TypeOf(target), unmarshal(target))
				*root.node = written
			})
		}
	})
	content = asYAML(content)
	decoder := yaml.NewDecoder(strings.NewReader(content))
	for decoder.KnownFields(true); err == nil; {
		err = decoder.Decode(&each)
	}
	switch {
	case f.values > maxValues:
		return fault.Usage("%s has more than %d values, with its aliases written out; shorten it", f.Name, maxValues)
	case !errors.Is(err, io.EOF):
		f.note(explain(content, err))
	case len(f.mistakes) == 0:
		return nil
	}
	return fault.Usage("%s", strings.Join(f.mistakes, "\n"))
}

// expand copies a node with its aliases and merges written out, so that a check sees what is decoded and may rewrite it.
func (f *File) expand(node *yaml.Node, keysRepeat bool) *yaml.Node {
	node = cmp.Or(node.Alias, node)
	f.values += 1 + len(node.Value)/bytesOfValue
	out := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value, Line: node.Line}
	for i := 0; i < len(node.Content) && f.values <= maxValues; i++ {
		out.Content = append(out.Content, f.expand(node.Content[i], false))
	}
	if node.Tag == "!!null" {
		out.Kind, out.Tag, out.Content = yaml.MappingNode, Empty, nil
	} else if node.Kind == yaml.MappingNode && f.values <= maxValues {
		out.Content = f.merge(out.Content, keysRepeat)
	}
	return out
}

// merge returns a map's entries, and then those that << adds. The decoder would let those win over keys that are not plain strings.
func (f *File) merge(entries []*yaml.Node, keysRepeat bool) (merged []*yaml.Node) {
	for i, own, lines := 0, len(entries), map[string]int{}; i < len(entries); i += 2 {
		switch key, value := entries[i], entries[i+1]; {
		case key.Tag == "!!merge":
			for _, source := range Items(value) {
				if source.Kind != yaml.MappingNode || source.Tag == Empty {
					f.Fail(source, "expected the alias of a map, as in <<: *name")
				} else {
					entries = append(entries, source.Content...)
				}
			}
		case key.Kind != yaml.ScalarNode && key.Tag != Empty:
			f.Fail(key, "expected a text as the key")
		case lines[key.Value] == 0 || (keysRepeat && i < own):
			key.Kind, key.Tag, lines[key.Value] = yaml.ScalarNode, "!!str", key.Line
			merged = append(merged, key, value)
		case i < own:
			f.Fail(key, "%q is given on line %d already; keep one", key.Value, lines[key.Value])
		}
	}
	return merged
}

// reword notes the decoder's complaints in a user's words.
func (f *File) reword(node *yaml.Node, target reflect.Type, err error) {
	wrong, is := errors.AsType[*yaml.TypeError](err)
	if err == nil {
		return
	} else if !is {
		f.Fail(node, "a value here or below does not fit its tag; take the tag off")
		return
	}
	forms := map[string]string{}
	describe(target, forms)
	for _, message := range wrong.Errors {
		switch m := complaint.FindStringSubmatch(message); {
		case m == nil:
			f.note(message)
		case m[3] == "":
			f.note(fmt.Sprintf("line %s: %q is no key here; expected %s", m[1], m[2], forms[m[4]]))
		case m[3] != Empty || !strings.HasPrefix(m[4], "[]"): // A list may be left empty.
			f.note(fmt.Sprintf("line %s: expected %s", m[1], forms[m[4]]))
		}
	}
}

// describe says how to write a type, and each type in it.
func describe(t reflect.Type, forms map[string]string) {
	form := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.Slice: "a list, such as [a, b]", reflect.Map: `lines of the form "name: ..."`}
	if t.Kind() == reflect.Struct && t != reflect.TypeFor[yaml.Node]() {
		var keys []string
		for field := range t.Fields() {
			keys = append(keys, cmp.Or(field.Tag.Get("yaml"), strings.ToLower(field.Name)))
			describe(field.Type, forms)
		}
		form[reflect.Struct] = "a map with keys from: " + strings.Join(keys, ", ")
	} else if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		describe(t.Elem(), forms)
	}
	forms[t.String()] = cmp.Or(form[t.Kind()], "a text")
}

// Fail notes a mistake.
func (f *File) Fail(node *yaml.Node, format string, args ...any) {
	f.note(fmt.Sprintf("line %d: %s", node.Line, fmt.Sprintf(format, args...)))
}

// note keeps a mistake once, though each alias of its anchor meets it again.
func (f *File) note(mistake string) {
	switch mistake = f.Name + ": " + mistake; {
	case len(f.mistakes) > maxShown || slices.Contains(f.mistakes, mistake):
	case len(f.mistakes) == maxShown:
		f.mistakes = append(f.mistakes, f.Name+" has more mistakes; mend these first")
	default:
		f.mistakes = append(f.mistakes, mistake)
	}
}

// Word returns a scalar that is not empty.
func (f *File) Word(node *yaml.Node, what string) string {
	if node.Kind != yaml.ScalarNode || node.Value == "" {
		f.Fail(node, "expected %s", what)
	}
	return node.Value
}

// Items returns the elements of a list, or else the node itself.
func Items(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// Pairs yields the entries of a map in their order, and none for anything else.
func Pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content) && yield(node.Content[i], node.Content[i+1]); {
			i += 2
		}
	}
}
