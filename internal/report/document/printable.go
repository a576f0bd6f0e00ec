package document

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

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
