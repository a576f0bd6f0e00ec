package profile

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/yamlfile"
)

var (
	kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	dotted   = regexp.MustCompile(`^[A-Za-z]+(\.([\w-]+|\*))+$`)
	// everyElement is how people write that a path passes through a list, which it does anyway.
	everyElement = regexp.MustCompile(`\[\*?\]`)
)

type parser struct{ *yamlfile.Reader }

// keys says how to read the value of each key that a map may have.
type keys map[string]func(*yaml.Node)

// Parse reads the profiles of a file. Each document is one, or a list of them. name is for messages.
func Parse(name, content string) ([]Profile, error) {
	var all []Profile
	p := parser{&yamlfile.Reader{Name: name}}
	add := func(node *yaml.Node) { all = append(all, p.profile(node)) }
	p.Documents(content, func(document *yaml.Node) {
		if document.Kind == yaml.SequenceNode {
			p.List(document, "a list of profiles", add)
		} else {
			add(document)
		}
	})
	if err := p.Err(); err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, fault.Usage("%s: it has no profile; `pivot profiles NAME` prints one to start from", name)
	}
	return all, nil
}

// read reads a map, which must have the required keys.
func (p parser) read(node *yaml.Node, known keys, required ...string) {
	lines := map[string]int{}
	p.Pairs(node, func(key, value *yaml.Node) {
		switch read := known[key.Value]; {
		case read == nil:
			p.Fail(key, "%q is no key here; use %s", key.Value, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		case lines[key.Value] > 0:
			p.Fail(key, "%s is given on line %d already; keep one", key.Value, lines[key.Value])
		default:
			lines[key.Value] = key.Line
			read(value)
		}
	})
	for _, key := range required {
		if lines[key] == 0 && (node.Kind == yaml.MappingNode || yamlfile.IsNull(node)) {
			p.Fail(node, "%s is missing; add it", key)
		}
	}
}

func (p parser) profile(node *yaml.Node) Profile {
	one := Profile{Format: Format}
	p.read(node, keys{
		"format": func(value *yaml.Node) {
			if value.Value != strconv.Itoa(Format) {
				p.Fail(value, "this pivot reads format %d, and not %q; correct it, or use a newer pivot", Format, value.Value)
			}
		},
		"name": func(value *yaml.Node) {
			one.Name = p.checked(value, "a name such as acme", validation.IsDNS1123Subdomain)
		},
		"description": func(value *yaml.Node) { one.Description = p.Word(value, "a line of text") },
		"kinds":       func(value *yaml.Node) { one.Kinds = p.kinds(value) },
		"references":  func(value *yaml.Node) { one.References = p.references(value) },
		"machinesWithoutNode": func(value *yaml.Node) {
			one.MachinesWithoutNode = p.names(value, "a label's name", validation.IsQualifiedName)
		},
	}, "format", "name")
	return one
}

func (p parser) kinds(node *yaml.Node) map[Kind]*Traits {
	kinds, lines := map[Kind]*Traits{}, map[Kind]int{}
	p.Pairs(node, func(key, value *yaml.Node) {
		kind, traits := p.kind(key, true), p.traits(value)
		usual := byContract(schema.GroupKind(kind))
		changesCore := (!traits.Pause.IsZero() && traits.Pause != usual.Pause) || traits.NeverAcknowledges || traits.Exclusive || traits.Shared || traits.Pool || traits.Skip.Reason != ""
		switch {
		case lines[kind] > 0:
			p.Fail(key, "%s is given on line %d already; put all its keys there", kind, lines[kind])
		case kind.Group == object.Cluster.Group && (changesCore || kind.Kind == AnyKind):
			p.Fail(key, "a profile cannot change how %s is paused, or whether it moves; name a provider's kind", kind)
		case traits.Pause.IsZero():
			// No Cluster's pause stops a class, an add-on or a pool, so an entry about something else must not cost it its own.
			traits.Pause = usual.Pause
		}
		traits.Pool = traits.Pool || (usual.Pool && !traits.Exclusive)
		kinds[kind], lines[kind] = traits, key.Line
	})
	return kinds
}

// kind reads Kind.group. Of the core group, only a reference may name a kind.
func (p parser) kind(node *yaml.Node, isEntry bool) Kind {
	kind := Kind(schema.ParseGroupKind(node.Value))
	isData := !isEntry && object.KeyOf(schema.GroupKind(kind), "", "").IsData()
	isNamed := kindName.MatchString(kind.Kind) || (isEntry && kind.Kind == AnyKind)
	if !isData && (!isNamed || !strings.Contains(kind.Group, ".") || len(validation.IsDNS1123Subdomain(kind.Group)) > 0) {
		p.Fail(node, "%q is not Kind.group of a custom resource; write it as in Rack.metal.acme.example", node.Value)
	}
	return kind
}

func (p parser) traits(node *yaml.Node) *Traits {
	t := &Traits{}
	flag := func(into *bool) func(*yaml.Node) { return func(value *yaml.Node) { *into = p.Bool(value) || *into } }
	verdict := func(into *Verdict) func(*yaml.Node) { return func(value *yaml.Node) { *into = p.verdict(value) } }
	endings := func(into *[]string) func(*yaml.Node) {
		return func(value *yaml.Node) { *into = p.endings(value) }
	}
	p.read(node, keys{
		"pause": func(value *yaml.Node) { p.pause(value, t) }, "pauseLast": flag(&t.PauseLast), "neverAcknowledges": flag(&t.NeverAcknowledges),
		"keepStatus": flag(&t.KeepStatus), "exclusive": flag(&t.Exclusive), "shared": flag(&t.Shared), "pool": flag(&t.Pool),
		"references": func(value *yaml.Node) { t.References = p.references(value) },
		"ignoreReferences": func(value *yaml.Node) {
			p.List(value, "a list of paths", func(path *yaml.Node) { t.IgnoreReferences = append(t.IgnoreReferences, p.path(path, "spec.")) })
		},
		"secrets": endings(&t.Secrets), "requiredSecrets": endings(&t.RequiredSecrets),
		"unlock":          func(value *yaml.Node) { t.Unlock = p.names(value, "an annotation's name", isAnnotation) },
		"stopsWhenPaused": flag(&t.StopsWhenPaused), "harmlessFinalizer": flag(&t.HarmlessFinalizer),
		"dropStatus": verdict(&t.DropStatus), "relocatable": verdict(&t.Relocatable),
		"skip": verdict(&t.Skip), "refuse": verdict(&t.Refuse), "warn": verdict(&t.Warn),
	})
	if t.KeepStatus && t.DropStatus.Reason != "" {
		p.Fail(node, "keepStatus and dropStatus exclude each other; choose one")
	}
	if t.Exclusive && (t.Shared || t.Pool) {
		p.Fail(node, "an exclusive kind is never shared, and is no pool; choose one")
	}
	return t
}

func (p parser) pause(node *yaml.Node, t *Traits) {
	const forms = "expected cluster, none, {annotation: NAME} or {field: spec.NAME}"
	if node.Kind != yaml.MappingNode {
		t.NeverAcknowledges = t.NeverAcknowledges || node.Value == "none"
		if node.Value != "none" && node.Value != "cluster" {
			p.Fail(node, forms)
		}
		return
	}
	p.read(node, keys{
		"annotation": func(value *yaml.Node) { t.Pause.Annotation = p.checked(value, "an annotation's name", isAnnotation) },
		"value":      func(value *yaml.Node) { t.Pause.Value = p.Word(value, "the annotation's value") },
		"field":      func(value *yaml.Node) { t.Pause.Field = string(p.plainPath(value)) },
	})
	if (t.Pause.Annotation == "") == (t.Pause.Field == "") || (t.Pause.Field != "" && t.Pause.Value != "") {
		p.Fail(node, forms+"; a field is always set to true")
	}
}

func (p parser) references(node *yaml.Node) (all []Reference) {
	p.List(node, "a list such as [{path: spec.rackName, kind: Rack.metal.acme.example}]", func(element *yaml.Node) {
		var r Reference
		places := 0
		p.read(element, keys{
			"path":     func(value *yaml.Node) { r.Path, places = p.path(value, "spec."), places+1 },
			"selector": func(value *yaml.Node) { r.Selector, places = p.plainPath(value), places+1 },
			"annotation": func(value *yaml.Node) {
				r.Annotation, places = p.checked(value, "an annotation's name", isAnnotation), places+1
			},
			"kind": func(value *yaml.Node) { r.Kind = p.kind(value, false) },
			"default": func(value *yaml.Node) {
				r.Default = p.checked(value, "an object's name", validation.IsDNS1123Subdomain)
			},
			"prefix":   func(value *yaml.Node) { r.Prefix = p.Word(value, "the text before the name") },
			"optional": func(value *yaml.Node) { r.Optional = p.Bool(value) },
			"when": func(value *yaml.Node) {
				r.When = map[string]string{}
				p.Pairs(value, func(field, text *yaml.Node) { r.When[field.Value] = p.Word(text, "the field's value") })
			},
		}, "kind")
		switch {
		case places != 1:
			p.Fail(element, "give one of path, selector and annotation")
		case r.When != nil && r.Path == "":
			p.Fail(element, "when is about the fields beside a path; give path, or take when out")
		case (r.Default != "" && r.Annotation == "") || (r.Prefix != "" && r.Path == ""):
			p.Fail(element, "default goes with annotation, and prefix with path; take it out")
		}
		all = append(all, r)
	})
	return all
}

func (p parser) verdict(node *yaml.Node) (v Verdict) {
	if node.Kind != yaml.MappingNode {
		// The library tags yes and no as text, and "skip: no" must not skip.
		if !yamlfile.IsNull(node) && node.Decode(new(bool)) == nil {
			p.Fail(node, "expected the reason, as a sentence; to turn it off, leave the key out")
		}
		return Verdict{Reason: p.Word(node, "the reason, as a sentence")}
	}
	p.read(node, keys{
		"reason": func(value *yaml.Node) { v.Reason = p.Word(value, "the reason, as a sentence") },
		"if":     func(value *yaml.Node) { v.If = p.condition(value) },
		"unless": func(value *yaml.Node) { v.Unless = p.condition(value) },
	}, "reason")
	return v
}

func (p parser) condition(node *yaml.Node) Condition {
	var terms []string
	for term := range strings.SplitSeq(node.Value, or) {
		written := *node
		path, value, hasValue := strings.Cut(term, "=")
		written.Value = strings.TrimSpace(path)
		term = string(p.path(&written, "spec.", "status.", Annotations, Labels))
		if value = strings.TrimSpace(value); hasValue && (value == "" || value[0] == '=') {
			p.Fail(node, "%q is no condition; write PATH, or PATH=VALUE", node.Value)
		} else if hasValue {
			term += "=" + value
		}
		terms = append(terms, term)
	}
	return Condition(strings.Join(terms, or))
}

// path reads a path with one of these beginnings.
func (p parser) path(node *yaml.Node, beginnings ...string) Path {
	path := strings.TrimPrefix(everyElement.ReplaceAllString(node.Value, ""), ".")
	begins := slices.ContainsFunc(beginnings, func(beginning string) bool { return strings.HasPrefix(path, beginning) })
	isValid := dotted.MatchString(path) && strings.Count(path, "*") <= 1
	if key, is := strings.CutPrefix(path, Annotations); is {
		isValid = len(isAnnotation(key)) == 0
	} else if key, is := strings.CutPrefix(path, Labels); is {
		isValid = len(validation.IsQualifiedName(key)) == 0
	}
	if !begins || !isValid {
		p.Fail(node, "%q is no path; join the fields' names with dots, and begin with %s", node.Value, strings.Join(beginnings, " or "))
	}
	return Path(path)
}

// plainPath reads the path of one field.
func (p parser) plainPath(node *yaml.Node) Path {
	if strings.ContainsAny(node.Value, "*[") {
		p.Fail(node, "%q may not pass through a list or a map's keys; name one field", node.Value)
	}
	return p.path(node, "spec.")
}

func isAnnotation(name string) []string { return validation.IsQualifiedName(strings.ToLower(name)) }

func (p parser) checked(node *yaml.Node, what string, check func(string) []string) string {
	name := p.Word(node, what)
	if name != "" && len(check(name)) > 0 {
		p.Fail(node, "expected %s, and not %q", what, name)
	}
	return name
}

func (p parser) names(node *yaml.Node, what string, check func(string) []string) (names []string) {
	p.List(node, "a list, such as [a, b]", func(element *yaml.Node) { names = append(names, p.checked(element, what, check)) })
	return names
}

// endings takes both token and -token.
func (p parser) endings(node *yaml.Node) []string {
	endings := p.names(node, "the end of a Secret's name, such as token", func(ending string) []string {
		return validation.IsDNS1123Subdomain(strings.TrimPrefix(ending, "-"))
	})
	for i, ending := range endings {
		endings[i] = strings.TrimPrefix(ending, "-")
	}
	return endings
}
