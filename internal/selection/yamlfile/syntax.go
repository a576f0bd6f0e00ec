package yamlfile

import (
	"encoding/json"
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	// jsonEscape matches a pair of surrogates as one escape.
	jsonEscape    = regexp.MustCompile(`\\u[dD][89abAB]..\\u[dD]...|\\u....|\\.`)
	libraryPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
)

// Text returns a file's content as UTF-8, by its byte-order mark if it has one.
func Text(content string) string {
	content, _, _ = transform.String(unicode.BOMOverride(transform.Nop), content) // It replaces what it cannot decode.
	return content
}

// asYAML returns a file's text. If it is JSON, the escapes that only JSON has become YAML's.
func asYAML(content string) string {
	content = Text(content)
	if !json.Valid([]byte(content)) {
		return content
	}
	return jsonEscape.ReplaceAllStringFunc(content, func(escape string) string {
		var character string
		_ = json.Unmarshal([]byte(`"`+escape+`"`), &character) // The whole is valid.
		quoted := strconv.QuoteToASCII(character)
		return quoted[1 : len(quoted)-1]
	})
}

// parse returns the first mistake of syntax, or io.EOF.
func parse(content string) (err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(content)); err == nil; {
		err = decoder.Decode(new(yaml.Node))
	}
	return err
}

// explain words a mistake of syntax. The library names the line on which the enclosing map begins, or none,
// so this looks for the fewest lines that have the same mistake.
func explain(content string, mistake error) string {
	lines := strings.SplitAfter(content, "\n")
	line := 1 + sort.Search(len(lines)-1, func(last int) bool {
		return parse(strings.Join(lines[:last+1], "")).Error() == mistake.Error()
	})
	cause := libraryPrefix.ReplaceAllString(mistake.Error(), "")
	remedy := `indent with spaces, close each bracket and quote, and quote a text that has ": " in it or begins with a sign such as *`
	if strings.Contains(cause, "UTF-8") || strings.Contains(cause, "control characters") {
		remedy = "save the file as UTF-8 text"
	} else if strings.Contains(strings.Join(lines[max(0, line-2):line], ""), "\u00a0") {
		remedy = "replace the no-break spaces in this line or the one above with plain ones"
	}
	return fmt.Sprintf("line %d: %s; %s", line, cause, remedy)
}
