package document

import (
	"regexp"
	"strings"
)

// Markdown lays the sections out under a title, in GitHub's flavour and with no HTML.
func Markdown(title string, sections ...Section) string {
	return "## " + inline(title) + "\n\n" + join(sections, Section.writeMarkdown)
}

func (s Section) writeMarkdown(text *strings.Builder) {
	if s.Title != "" {
		text.WriteString("### " + inline(s.Title) + "\n\n")
	}
	if len(s.Rows) > 0 {
		header := s.Header
		if len(header) == 0 {
			header = make([]string, len(s.Rows[0]))
		}
		writeRow := func(cells []string) { text.WriteString("| " + strings.Join(each(cells, inline), " | ") + " |\n") }
		writeRow(header)
		text.WriteString(strings.Repeat("|---", len(header)) + "|\n")
		for _, row := range s.Rows {
			writeRow(row)
		}
		text.WriteString("\n")
	}
	for _, line := range s.Lines {
		text.WriteString(strings.Repeat("  ", line.Depth) + "- " + inline(line.Text) + "\n")
	}
	if s.Block != "" {
		fence := "```"
		for strings.Contains(s.Block, fence) {
			fence += "`"
		}
		text.WriteString(fence + s.Language + "\n" + strings.TrimRight(Printable(s.Block), "\n") + "\n" + fence + "\n")
	}
}

var (
	// asCode matches our own commands, and what a ticket system turns into a link or a mention even when it is escaped.
	asCode = regexp.MustCompile("`(?:pivot|kubectl|flux|argocd) [^`|<]*`" +
		`|(?:[[:alnum:]]+://[\w./:%?=&#@~+-]*[\w/]|(?i:www)\.[\w./-]*\w|[\w.+-]*@[\w./-]*\w|#\d+)+`)
	syntax     = regexp.MustCompile("[\\\\`*_\\[\\]>|&~#$]")
	blockStart = regexp.MustCompile(`^(\d+)([.)])( |$)|^()([-+=])( |[-+=]+$|[-+=]+ |$)`)
)

// inline writes text so that it is shown as it is, in a heading, a cell or an item.
func inline(text string) string {
	text = strings.TrimSpace(OneLine(text))
	var marked strings.Builder
	plain := func(part string) {
		marked.WriteString(strings.ReplaceAll(syntax.ReplaceAllString(part, `\$0`), "<", "&lt;"))
	}
	done := 0
	for _, span := range asCode.FindAllStringIndex(text, -1) {
		plain(text[done:span[0]])
		if done == span[0] && done > 0 {
			marked.WriteString(" ") // Two spans that touch would read as one.
		}
		marked.WriteString("`" + strings.Trim(text[span[0]:span[1]], "`") + "`")
		done = span[1]
	}
	plain(text[done:])
	return blockStart.ReplaceAllString(marked.String(), `$1$4\$2$5$3$6`)
}
