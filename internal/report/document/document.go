// Package document lays out what people read, as text for a terminal or as Markdown for a ticket.
//
// Whatever it is given is text. A name or a message from a cluster cannot move the cursor, start a line of its own,
// or become a link.
package document

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Section is a table, a list or a block, or several of them in that order. One with none of them is left out.
type Section struct {
	Title string
	// Bare leaves the title out of the text form, where the content speaks for itself.
	Bare bool
	// Header names the columns. Without it, each row is a label and its value.
	Header []string
	Rows   [][]string
	Lines  []Line
	// Block keeps its lines as they are. Language names their syntax for Markdown.
	Block, Language string
}

// Line is one item of a list.
type Line struct {
	// Prefix draws the line's place in the text form, and Depth gives it in Markdown.
	Prefix string
	Depth  int
	Text   string
}

// Table is a section with a row for each item. Its title shows in Markdown only.
func Table[T any](title string, header []string, items []T, row func(T) []string) Section {
	section := Section{Title: title, Bare: true, Header: header}
	for _, item := range items {
		section.Rows = append(section.Rows, row(item))
	}
	return section
}

// Addf adds a line.
func (s *Section) Addf(format string, args ...any) {
	s.Lines = append(s.Lines, Line{Text: fmt.Sprintf(format, args...)})
}

// Nest adds a line below the last one that Addf added, or below the title.
func (s *Section) Nest(text string) {
	depth := 0
	if len(s.Lines) > 0 {
		last := s.Lines[len(s.Lines)-1]
		depth = last.Depth
		if last.Prefix == "" {
			depth++
		}
	}
	s.Lines = append(s.Lines, Line{Prefix: "  ", Depth: depth, Text: text})
}

func (s Section) isEmpty() bool { return len(s.Rows) == 0 && len(s.Lines) == 0 && s.Block == "" }

func join(sections []Section, write func(Section, *strings.Builder)) string {
	var parts []string
	for _, section := range sections {
		if !section.isEmpty() {
			var text strings.Builder
			write(section, &text)
			parts = append(parts, strings.TrimRight(text.String(), "\n")+"\n")
		}
	}
	return strings.Join(parts, "\n")
}

// Text lays the sections out for a terminal or a log.
func Text(sections ...Section) string { return join(sections, Section.writeText) }

func (s Section) writeText(text *strings.Builder) {
	if !s.Bare && s.Title != "" {
		text.WriteString(OneLine(s.Title) + "\n")
	}
	columns := tabwriter.NewWriter(text, 0, 0, 3, ' ', 0)
	if len(s.Header) > 0 && len(s.Rows) > 0 {
		_, _ = fmt.Fprintln(columns, strings.ToUpper(strings.Join(s.Header, "\t")))
	}
	for _, row := range s.Rows {
		_, _ = fmt.Fprintln(columns, strings.Join(each(row, OneLine), "\t"))
	}
	_ = columns.Flush()
	for _, line := range s.Lines {
		text.WriteString(line.Prefix + OneLine(line.Text) + "\n")
	}
	text.WriteString(Printable(s.Block))
}

func each(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

// steers reports whether a terminal or a browser obeys the character instead of showing it.
func steers(char rune) bool {
	return unicode.IsControl(char) || unicode.In(char, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func spellOut(text, kept string, spell func(rune) string) string {
	var safe strings.Builder
	for _, char := range text {
		if steers(char) && !strings.ContainsRune(kept, char) {
			safe.WriteString(spell(char))
		} else {
			safe.WriteRune(char)
		}
	}
	return safe.String()
}

func goEscape(char rune) string { return strings.Trim(strconv.QuoteRuneToASCII(char), "'") }

// Printable spells out control characters, as in \x1b. It keeps line ends and tabs.
func Printable(text string) string { return spellOut(text, "\n\t", goEscape) }

// OneLine is Printable, and spells out line ends and tabs too.
func OneLine(text string) string { return spellOut(text, "", goEscape) }

// PrintableJSON escapes the control characters that JSON allows in a string. The values stay the same.
func PrintableJSON(encoded []byte) string {
	return spellOut(string(encoded), "\n", func(char rune) string { return fmt.Sprintf(`\u%04x`, char) })
}
