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
	longestMessage = 800
	longestSummary = 300
	// longestNext has room for two commands with the longest name.
	longestNext = 420
)

// WriteResults writes the files from which an engine takes a step's results. An empty path is skipped.
// limit is for both together, as Tekton encodes them once more. A kubelet shares 12 KiB among a pod's containers, and cuts the rest off.
func (r *Report) WriteResults(messageFile, summaryFile string, limit int) error {
	for percent := 100; ; percent -= 5 {
		message, summary := "", r.Summary
		summary.Message, summary.Next = cut(document.Printable(summary.Message), longestSummary*percent/100), cut(summary.Next, longestNext*percent/100)
		if r.ExitCode != 0 {
			message = cut(document.Printable(r.Message), longestMessage*percent/100)
			if r.Next != "" {
				message += "\nNext: " + cut(document.OneLine(r.Next), longestNext*percent/100)
			}
			if percent < 100 { // The message has both.
				summary.Message, summary.Next = "", ""
			}
		}
		encoded, err := json.Marshal(summary)
		both, _ := json.Marshal([]string{message, document.PrintableJSON(encoded)}) // Strings always encode.
		if limit == 0 || len(both) <= limit || percent == 5 {
			return errors.Join(err, writeResult(messageFile, message), writeResult(summaryFile, document.PrintableJSON(encoded)))
		}
	}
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
