package document

import "testing"

func TestWrapped(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"a line that fits keeps its spaces": {"a   b\n", "a   b\n"},
		"prose":                             {"  one two three four five six\n", "  one two three\n    four five six\n"},
		"a command goes on as in a shell":   {"run `pivot move --name fleet` now\n", "run `pivot move \\\n  --name fleet`\n  now\n"},
		"a quoted word stays whole":         {"`pivot --x 'a b c d e f' -v`\n", "`pivot --x \\\n  'a b c d e f' \\\n  -v`\n"},
		"a word that is too long":           {"see 12345678901234567890123\n", "see\n  12345678901234567890123\n"},
	} {
		if got := Wrapped(test.text, 20); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
