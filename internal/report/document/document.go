// Package document lays out what people read, as text for a terminal or as Markdown for a ticket.
//
// Whatever it is given is text. A name or a message from a cluster cannot move the cursor, start a line of its own,
// or become a link.
package document

import (
	"fmt"
	"strings"
	"text/tabwriter"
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
