package yamlfile

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// walk reads every value of a file, as "path=value". The keys flag, map, list and struct are decoded as such.
func walk(content string) (string, error) {
	f := &File{Name: "file", TopKeysRepeat: true}
	var values []string
	var visit func(name string, node *yaml.Node, into Into)
	visit = func(name string, node *yaml.Node, into Into) {
		switch {
		case name == "flag":
			var flag bool
			into(node, &flag)
			values = append(values, fmt.Sprint("flag=", flag))
		case name == "map":
			into(node, new(map[string]string))
		case name == "list":
			into(node, new([]string))
		case name == "struct":
			type named struct{ Word string }
			into(node, new(named))
		case node.Tag == "!!map":
			for key, value := range Pairs(node) {
				visit(key.Value, value, into)
			}
		case node.Kind == yaml.SequenceNode:
			for _, element := range node.Content {
				visit("-", element, into)
			}
		default:
			values = append(values, name+"="+f.Word(node, "a word"))
		}
	}
	err := f.Decode(content, func(document *yaml.Node, into Into) { visit("", document, into) })
	return strings.Join(values, " "), err
}

func TestFile_Reads(t *testing.T) {
	for name, test := range map[string]struct{ content, want string }{
		"nothing":                     {"# Only a comment.\n", ""},
		"documents, some empty":       {"---\na: 1\n---\n---\nb: 2\n---\n", "a=1 b=2"},
		"a map or list left empty":    {"map:\nlist:\n", ""},
		"yes and no":                  {"- flag: yes\n- flag: False", "flag=true flag=false"},
		"an alias as value and key":   {"a: &x b\n*x : *x", "a=b b=b"},
		"a key twice":                 {"a: 1\na: 2", "a=1 a=2"},
		"own keys over merged ones":   {"- &x {a: 1, b: 1}\n- {<<: *x, a: 2}", "a=1 b=1 a=2 b=1"},
		"the first merged map wins":   {"<<: [{<<: {a: 1}}, {a: 2, b: 2}]", "a=1 b=2"},
		"JSON's own escapes":          {`{"a": "x\/y \ud83d\ude00 \u00e9 \\/ \"z\""}`, `a=x/y 😀 é \/ "z"`},
		"JSON with tabs":              {"{\n\t\"a\":\t1\n}", "a=1"},
		"a backslash in YAML is text": {`a: x\/y`, `a=x\/y`},
	} {
		if got, err := walk(test.content); err != nil || got != test.want {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, test.want)
		}
	}
}

func TestFile_NamesTheLineAndARemedy(t *testing.T) {
	const above = "a:\n  b: 1\n\n  # A comment.\n"
	for name, test := range map[string]struct{ line5, want string }{
		"too little indentation": {" c: 2", "indent with spaces"},
		"too much indentation":   {"    c: 2", "indent with spaces"},
		"a tab":                  {"\tc: 2", "indent with spaces"},
		"an open bracket":        {"  c: [1, 2", "close each bracket"},
		"an open quote":          {`  c: "text`, "close each bracket and quote"},
		"a colon in a text":      {"  c: beware: a colon", "quote a text"},
		"a star":                 {"  *.acme.example: 1", "begins with a sign such as *"},
		"an unknown anchor":      {"  c: *absent", "absent"},
		"Latin-1":                {"  c: caf\xe9 noir", "save the file as UTF-8"},
		"a control character":    {"  c: \x00", "save the file as UTF-8"},
		"a no-break space":       {"  c:\u00a02", "no-break spaces"},
		"no map":                 {"  map: text", `expected lines of the form "name: ..."`},
		"no list":                {"  list: text", "expected a list"},
		"an unknown key":         {"  struct: {wrod: a}", `"wrod" is no key here; expected a map with keys from: word`},
		"a key twice":            {"  b: 2", "on line 2 already; keep one"},
		"a wrong tag":            {"  flag: !!int a", "take the tag off"},
		"no word":                {"  c:", "expected a word"},
		"no truth":               {"  flag: maybe", "expected true or false"},
		"a merged text":          {"  <<: text", "as in <<: *name"},
	} {
		content := above + test.line5 + "\nd: 3\ne: 4\n"
		forms := map[string]string{"LF": content, "CRLF": strings.ReplaceAll(content, "\n", "\r\n")}
		if name != "Latin-1" {
			forms["UTF-16"], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
		}
		for form, content := range forms {
			_, err := walk(content)
			if message := fmt.Sprint(err); fault.Code(err) != fault.CodeUsage || !strings.HasPrefix(message, "file: line 5: ") || !strings.Contains(message, test.want) {
				t.Errorf("%s, with %s: got %v, want line 5 and %q", name, form, err, test.want)
			}
		}
	}
}

func TestFile_FindsAMistakeOfSyntaxAtEitherEnd(t *testing.T) {
	for content, line := range map[string]int{"a: b: c\nd: 1\n": 1, "a: 1\n---\nb: 2\nc: d: e": 4, "{\n\"a\": 1,\n\"b\": 2\n\"c\": 3\n}": 3} {
		if _, err := walk(content); !strings.HasPrefix(fmt.Sprint(err), fmt.Sprintf("file: line %d: ", line)) {
			t.Errorf("%q: got %v, want line %d", content, err, line)
		}
	}
}

func TestFile_ListsEachMistakeOnce(t *testing.T) {
	_, err := walk("- &x {flag: maybe}\n- *x\n- {list: 1}\n")
	if want := "file: line 1: expected true or false\nfile: line 3: expected a list, such as [a, b]"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestFile_SaysThatItLeavesMistakesOut(t *testing.T) {
	_, err := walk(strings.Repeat("- flag: maybe\n", 3*maxShown))
	if lines := strings.Split(fmt.Sprint(err), "\n"); len(lines) != maxShown+1 || !strings.Contains(lines[maxShown], "more mistakes") {
		t.Errorf("got %v", err)
	}
}

func TestFile_StopsWhereAliasesMultiplyAFile(t *testing.T) {
	doubling := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for name, content := range map[string]string{
		"lists that double":        doubling,
		"a list within itself":     "&x [*x]",
		"a map that merges itself": "&x {<<: [*x, *x]}",
		"a long text, many times":  "[&x " + strings.Repeat("x", 50_000) + strings.Repeat(", *x", 500) + "]",
	} {
		if _, err := walk(content); fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), "aliases") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
