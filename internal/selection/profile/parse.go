package profile

import (
	"cmp"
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

// texts says what each key holds whose value is a text or a list of them. Without check, any text will do.
var texts = map[string]struct {
	what  string
	check func(string) []string
}{
	"name":                {"a name such as acme", validation.IsDNS1123Subdomain},
	"description":         {what: "a line of text"},
	"machinesWithoutNode": {"a label's name", validation.IsQualifiedName},
	"annotation":          {"an annotation's name", isAnnotation},
	"unlock":              {"an annotation's name", isAnnotation},
	"value":               {what: "the annotation's value"},
	"secrets":             {"the end of a Secret's name, such as token", validation.IsDNS1123Subdomain},
	"requiredSecrets":     {"the end of a Secret's name, such as ca", validation.IsDNS1123Subdomain},
	"default":             {"an object's name", validation.IsDNS1123Subdomain},
	"prefix":              {what: "the text before the name"},
	"reason":              {what: "the reason, as a sentence"},
}

type parser struct {
	*yamlfile.File
	into yamlfile.Into
}

// Parse reads the profiles of a file. Each document is one, or a list of them. name is for messages.
func Parse(name, content string) (all []Profile, _ error) {
	file := &yamlfile.File{Name: name}
	err := file.Decode(content, func(document *yaml.Node, into yamlfile.Into) {
		for _, node := range yamlfile.Items(document) {
			all = append(all, parser{file, into}.profile(node))
		}
	})
	if err != nil || len(all) == 0 {
		return nil, cmp.Or(err, fault.Usage("%s: it has no profile; `pivot profiles NAME` prints one to start from", name))
	}
	return all, nil
}

func (p parser) profile(node *yaml.Node) (one Profile) {
	given := p.check(node, "format", "name")
	p.into(node, &one)
	for key, value := range yamlfile.Pairs(cmp.Or(given["kinds"], &yaml.Node{})) {
		kind := Kind(schema.ParseGroupKind(key.Value))
		p.traits(key, value, kind, cmp.Or(one.Kinds[kind], &Traits{}))
	}
	return one
}

// traits checks a kind's keys against each other, and completes them.
func (p parser) traits(name, node *yaml.Node, kind Kind, t *Traits) {
	for key, value := range yamlfile.Pairs(node) {
		t.NeverAcknowledges = t.NeverAcknowledges || (key.Value == "pause" && value.Value == "none")
	}
	usual := byContract(schema.GroupKind(kind))
	changesCore := (!t.Pause.IsZero() && t.Pause != usual.Pause) || t.NeverAcknowledges || t.Exclusive || t.Shared || t.Pool || t.Skip.Reason != ""
	switch {
	case kind.Group == object.Cluster.Group && (changesCore || kind.Kind == AnyKind):
		p.Fail(name, "a profile cannot change how %s is paused, or whether it moves; name a provider's kind", kind)
	case t.KeepStatus && t.DropStatus.Reason != "":
		p.Fail(node, "keepStatus and dropStatus exclude each other; choose one")
	case t.Exclusive && (t.Shared || t.Pool):
		p.Fail(node, "an exclusive kind is never shared, and is no pool; choose one")
	}
	// No Cluster's pause stops a class, an add-on or a pool, so an entry about something else must not cost it its own.
	t.Pause, t.Pool = cmp.Or(t.Pause, usual.Pause), t.Pool || (usual.Pool && !t.Exclusive)
}

// check checks a map's values, writes out their short forms, and returns them by key. Keys and shapes are the decoder's to check.
func (p parser) check(node *yaml.Node, required ...string) map[string]*yaml.Node {
	given := map[string]*yaml.Node{}
	for key, value := range yamlfile.Pairs(node) {
		switch given[key.Value] = value; key.Value {
		case "format":
			if value.Value != strconv.Itoa(Format) {
				p.Fail(value, "this pivot reads format %d, and not %q; correct it, or use a newer pivot", Format, value.Value)
			}
			_ = value.Encode(Format) // It may be in quotes.
		case "kinds":
			for kind, traits := range yamlfile.Pairs(value) {
				p.kind(kind, true)
				p.check(traits)
			}
		case "references":
			for i := 0; value.Kind == yaml.SequenceNode && i < len(value.Content); i++ {
				p.reference(value.Content[i])
			}
		case "when":
			for _, text := range yamlfile.Pairs(value) {
				p.Word(text, "the field's value")
			}
		case "pause":
			p.pause(value)
		case "dropStatus", "relocatable", "skip", "refuse", "warn":
			p.verdict(value)
		case "if", "unless":
			p.condition(value)
		default:
			for _, item := range yamlfile.Items(value) {
				p.text(key.Value, item)
			}
		}
	}
	for _, key := range required {
		if given[key] == nil && node.Kind == yaml.MappingNode {
			p.Fail(node, "%s is missing; add it", key)
		}
	}
	return given
}

func (p parser) text(key string, node *yaml.Node) {
	switch {
	case node.Kind != yaml.ScalarNode:
		return
	case (key == "field" || key == "selector") && strings.ContainsAny(node.Value, "*["):
		p.Fail(node, "%q may not pass through a list or a map's keys; name one field", node.Value)
	case key == "field" || key == "selector" || key == "path" || key == "ignoreReferences":
		node.SetString(p.path(node, node.Value, "spec."))
	case key == "secrets" || key == "requiredSecrets":
		node.SetString(strings.TrimPrefix(node.Value, "-"))
	}
	if rule, has := texts[key]; has && p.Word(node, rule.what) != "" && rule.check != nil && len(rule.check(node.Value)) > 0 {
		p.Fail(node, "expected %s, and not %q", rule.what, node.Value)
	}
}

func (p parser) pause(node *yaml.Node) {
	has := p.check(node)
	isNamed := node.Value == "none" || node.Value == "cluster"
	if !isNamed && ((has["annotation"] == nil) == (has["field"] == nil) || (has["field"] != nil && has["value"] != nil)) {
		p.Fail(node, "expected cluster, none, {annotation: NAME} or {field: spec.NAME}; a field is always set to true")
	}
	if node.Kind == yaml.ScalarNode {
		node.Kind = yaml.MappingNode // Both names stand for the zero Pause.
	}
}

func (p parser) reference(node *yaml.Node) {
	has := p.check(node, "kind")
	if has["kind"] != nil {
		p.kind(has["kind"], false)
	}
	switch {
	case len(slices.DeleteFunc([]string{"path", "selector", "annotation"}, func(key string) bool { return has[key] == nil })) != 1:
		p.Fail(node, "give one of path, selector and annotation")
	case has["when"] != nil && has["path"] == nil:
		p.Fail(node, "when is about the fields beside a path; give path, or take when out")
	case (has["default"] != nil && has["annotation"] == nil) || (has["prefix"] != nil && has["path"] == nil):
		p.Fail(node, "default goes with annotation, and prefix with path; take it out")
	}
}

func (p parser) verdict(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode {
		if node.Decode(new(bool)) == nil { // "skip: no" must not skip.
			p.Fail(node, "expected the reason, as a sentence; to turn it off, leave the key out")
		}
		*node = yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "reason"}, new(*node)}}
	}
	p.check(node, "reason")
}

// kind checks Kind.group. Of the core group, only a reference may name a kind.
func (p parser) kind(node *yaml.Node, isEntry bool) {
	kind := Kind(schema.ParseGroupKind(node.Value))
	isData := !isEntry && object.KeyOf(schema.GroupKind(kind), "", "").IsData()
	isNamed := kindName.MatchString(kind.Kind) || (isEntry && kind.Kind == AnyKind)
	if !isData && (!isNamed || !strings.Contains(kind.Group, ".") || len(validation.IsDNS1123Subdomain(kind.Group)) > 0) {
		p.Fail(node, "%q is not Kind.group of a custom resource; write it as in Rack.metal.acme.example", node.Value)
	}
}

func (p parser) condition(node *yaml.Node) {
	terms := strings.Split(node.Value, or)
	for i, term := range terms {
		path, value, hasValue := strings.Cut(term, "=")
		terms[i] = p.path(node, strings.TrimSpace(path), "spec.", "status.", Annotations, Labels)
		if value = strings.TrimSpace(value); hasValue && (value == "" || value[0] == '=') {
			p.Fail(node, "%q is no condition; write PATH, or PATH=VALUE", node.Value)
		} else if hasValue {
			terms[i] += "=" + value
		}
	}
	node.SetString(strings.Join(terms, or))
}

// path reads a path with one of these beginnings.
func (p parser) path(node *yaml.Node, written string, beginnings ...string) string {
	path := strings.TrimPrefix(everyElement.ReplaceAllString(written, ""), ".")
	begins := slices.ContainsFunc(beginnings, func(beginning string) bool { return strings.HasPrefix(path, beginning) })
	isValid := dotted.MatchString(path) && strings.Count(path, "*") <= 1
	if key, is := strings.CutPrefix(path, Annotations); is {
		isValid = len(isAnnotation(key)) == 0
	} else if key, is := strings.CutPrefix(path, Labels); is {
		isValid = len(validation.IsQualifiedName(key)) == 0
	}
	if !begins || !isValid {
		p.Fail(node, "%q is no path; join the fields' names with dots, and begin with %s", written, strings.Join(beginnings, " or "))
	}
	return path
}

func isAnnotation(name string) []string { return validation.IsQualifiedName(strings.ToLower(name)) }
