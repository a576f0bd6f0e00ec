package report

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

func TestMermaid_KeepsUsersTextAsText(t *testing.T) {
	r := New("move")
	r.Objects = []Outcome{{Key: object.KeyOf(object.Secret, "a", "b"), Fate: object.Shared, Reason: "in spec.\"]\nclick n0 <b>"}}
	if got, want := r.Mermaid(), `n0["Secret a/b<br/>shared: in spec.#34;]#10;click n0 #60;b#62;"]:::shared`; !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant %s", got, want)
	}
}

func TestWriteResults_FitTektonsLimit(t *testing.T) {
	for text, limit := range map[string]int{"plain ": 3600, "short ": 1000, `"<quoted>"`: 1000, "日本語\n": 1000} {
		r := New("preflight")
		r.Move, r.Next = strings.Repeat("n", 63), strings.Repeat(text, 500)
		r.Close(errors.New(strings.Repeat(text, 5000)))
		files := []string{filepath.Join(t.TempDir(), "message"), filepath.Join(t.TempDir(), "summary")}
		if err := r.WriteResults(files[0], files[1], limit); err != nil {
			t.Fatal(err)
		}
		message, _ := os.ReadFile(files[0])
		summary, _ := os.ReadFile(files[1])
		encoded, _ := json.Marshal([]string{string(message), string(summary)})
		if len(encoded) > limit || !json.Valid(summary) || !strings.HasPrefix(string(message), text) {
			t.Errorf("%q: the results take %d bytes: %s", text, len(encoded), encoded)
		}
	}
}
