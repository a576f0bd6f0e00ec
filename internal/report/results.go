package report

import (
	"encoding/json"
	"errors"
	"os"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

const (
	// engineFileMode lets the engine's own container, which may run as another user, read the file.
	engineFileMode = 0o644
	// Tekton has 1536 bytes for a step's results in a pod of seven steps, after encoding them as JSON once more.
	longestMessage = 800
	longestSummary = 300
	// longestNext has room for two commands with the longest name.
	longestNext = 420
)

// WriteResults writes the files from which an engine takes a step's results. An empty path is skipped.
func (r *Report) WriteResults(messageFile, summaryFile string) error {
	message := ""
	if r.ExitCode != 0 {
		message = cut(document.Printable(r.Message), longestMessage)
		if r.Next != "" {
			message += "\nNext: " + cut(document.OneLine(r.Next), longestNext)
		}
	}
	summary := r.Summary
	summary.Message, summary.Next = cut(document.Printable(summary.Message), longestSummary), cut(summary.Next, longestNext)
	encoded, err := json.Marshal(summary)
	return errors.Join(err, writeResult(messageFile, message), writeResult(summaryFile, document.PrintableJSON(encoded)))
}

func writeResult(path, content string) error {
	if path == "" {
		return nil
	}
	return os.WriteFile(path, []byte(content), engineFileMode)
}

// cut shortens text until its JSON form fits the limit.
func cut(text string, limit int) string {
	const more = "... (the step's log has the rest)"
	kept := text[:min(len(text), limit)]
	for encoded, _ := json.Marshal(kept); len(encoded) > limit+len(`""`); encoded, _ = json.Marshal(kept) {
		kept = kept[:len(kept)*9/10]
	}
	if kept == text {
		return text
	}
	return strings.ToValidUTF8(kept, "") + more
}
