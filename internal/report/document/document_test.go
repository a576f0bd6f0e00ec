package document

import (
	"encoding/json"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"
)

// hostile draws text from pieces that a terminal or a Markdown renderer would act on.
func hostile(t *rapid.T) string {
	pieces := []string{"\x1b[2J", "\u009b", "\u202e", "\n", "\r", "\t", "\x7f", "\xff", " ", "a", "é", "1.", "-", "+", "=", "---", "#", "#12", "*", "**", "_", "~~", "`", "```", "|", "\\",
		"<img src=x>", "<!--", "&amp;", "[a](b)", "![a](b)", "[ ]", ">", "https://example.com/a_b", "www.example.com", "@all", "a@example.com", "`pivot copy`", "$"}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces"), "")
}

func everywhere(text string) Section {
	return Section{Title: text, Header: []string{"a", "b"}, Rows: [][]string{{text, text}}, Lines: []Line{{Text: text}}}
}

func TestText_NothingSteersTheTerminalOrStartsALine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := strings.Split(Text(everywhere(hostile(t))), "\n")
		if len(lines) != 5 || strings.ContainsFunc(strings.Join(lines, ""), steers) {
			t.Fatalf("got %q", lines)
		}
	})
}

func TestMarkdown_RendersAsTheTextThatItWasGiven(t *testing.T) {
	renderer, tag := goldmark.New(goldmark.WithExtensions(extension.GFM)), regexp.MustCompile(`<[^>]*>`)
	render := func(t rapid.TB, text string) (tags, shown string) {
		var page strings.Builder
		if err := renderer.Convert([]byte(Markdown(text, everywhere(text))), &page); err != nil {
			t.Fatal(err)
		}
		bare := strings.NewReplacer("<code>", "", "</code>", "").Replace(page.String())
		return strings.Join(tag.FindAllString(bare, -1), ""), html.UnescapeString(tag.ReplaceAllString(bare, ""))
	}
	squeeze := strings.NewReplacer(" ", "", "\n", "", "`", "").Replace
	wantTags, _ := render(t, "x")
	rapid.Check(t, func(t *rapid.T) {
		text := hostile(t)
		given := OneLine(text)
		if tags, shown := render(t, text); tags != wantTags || squeeze(shown) != squeeze(given+given+"ab"+given+given+given) {
			t.Fatalf("%s\nhas the tags %s and shows %q", Markdown(text, everywhere(text)), tags, shown)
		}
	})
}

func TestMarkdown_ADiffCannotCloseItsFence(t *testing.T) {
	if got, want := Markdown("t", Section{Language: "diff", Block: "```\n\x1b"}), "## t\n\n````diff\n```\n\\x1b\n````\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPrintableJSON_KeepsTheValue(t *testing.T) {
	const value = "a\u009b\x7f\u202e\x1b\n"
	encoded, _ := json.Marshal(value)
	var got string
	if safe := PrintableJSON(encoded); json.Unmarshal([]byte(safe), &got) != nil || got != value || strings.ContainsFunc(safe, steers) {
		t.Errorf("%q reads as %q", safe, got)
	}
}
