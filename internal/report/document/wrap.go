package document

import (
	"strings"
	"unicode/utf8"
)

// Wrapped breaks each line that is wider than width at its spaces. A command in backticks is continued as a shell does, so that it
// still runs as printed. A word that is too long stays whole.
func Wrapped(text string, width int) string {
	var wrapped strings.Builder
	for line := range strings.Lines(text) {
		body := strings.TrimLeft(line, " ")
		indent := line[:len(line)-len(body)]
		if utf8.RuneCountInString(line) <= width+len("\n") {
			wrapped.WriteString(line)
			continue
		}
		column, inCommand := len(indent), false
		wrapped.WriteString(indent)
		for i, word := range words(strings.TrimSuffix(body, "\n")) {
			length := utf8.RuneCountInString(word)
			switch {
			case i == 0:
			case column+len(" ")+length+len(` \`) <= width:
				wrapped.WriteString(" ")
				column++
			case inCommand:
				wrapped.WriteString(" \\\n" + indent + "  ")
				column = len(indent) + 2
			default:
				wrapped.WriteString("\n" + indent + "  ")
				column = len(indent) + 2
			}
			wrapped.WriteString(word)
			column, inCommand = column+length, inCommand != (strings.Count(word, "`")%2 == 1)
		}
		wrapped.WriteString("\n")
	}
	return wrapped.String()
}

// words splits a line at its spaces, but for those that a command has in quotes.
func words(line string) (all []string) {
	start, inCommand, inQuotes := 0, false, false
	for at, char := range line {
		switch {
		case char == '`' && !inQuotes:
			inCommand = !inCommand
		case char == '\'' && inCommand && (inQuotes || line[at-1] != '\\'):
			inQuotes = !inQuotes
		case char == ' ' && !inQuotes:
			all, start = append(all, line[start:at]), at+1
		}
	}
	return append(all, line[start:])
}
