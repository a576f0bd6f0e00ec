package lab

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")
	// varies matches what differs from run to run: times, durations, addresses, digests, versions, and generated names.
	varies = regexp.MustCompile(`\d{4}-\S+Z|\d{4}-\S+ \S+ UTC|\b(\d+m)?[\d.]+m?s\b|(https|lab)://\S+|\b[0-9a-f]{16}\b|^Version .*|_\d{8}T\S+|` +
		`\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|-workers(-\w{5})+`)
)

// Turn is one command of a guide, and the output that the guide shows for it.
type Turn struct{ Command, Shown string }

// ReadGuide returns the commands in a page's console blocks.
func ReadGuide(t T, path string) (turns []Turn) {
	t.Helper()
	page, err := os.ReadFile(path)
	Must(t, err)
	for _, block := range consoleBlock.FindAllStringSubmatch(string(page), -1) {
		for _, text := range strings.Split("\n"+block[1], "\n$ ")[1:] {
			command, shown, _ := strings.Cut(text, "\n")
			turns = append(turns, Turn{command, shown})
		}
	}
	return turns
}

// Check expects each shown line among those that the command has printed.
func (turn Turn) Check(t T, result Result) {
	t.Helper()
	steady := func(line string) string { return strings.Join(strings.Fields(varies.ReplaceAllString(line, "*")), " ") }
	printed := strings.Split(result.Stdout+result.Stderr, "\n")
	var lacking string
	for line := range strings.Lines(turn.Shown) {
		if want := steady(line); want != "[...]" && !slices.ContainsFunc(printed, func(got string) bool { return steady(got) == want }) {
			lacking += line
		}
	}
	if lacking != "" {
		t.Errorf("%s does not print:\n%s\nIt prints:\n%s%s", turn.Command, lacking, result.Stdout, result.Stderr)
	}
}
