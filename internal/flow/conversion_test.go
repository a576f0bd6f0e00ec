package flow

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

func conversionIn(t *testing.T, content string) (string, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "v2.yaml")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return readConversion(&config.Config{Conversion: file})
}

// The record keeps the text as JSON, which has no room for other bytes. One more newline would be part of the value.
func TestReadConversion_GivesTheFilesOwnText(t *testing.T) {
	const text = "set:\n  motd: |+\n    café 😀\n"
	for name, form := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		content, err := form.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := conversionIn(t, content); got != text || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestReadConversion_AnEmptyFileIsRefused(t *testing.T) {
	for _, content := range []string{"", "\ufeff", "\xff\xfe"} {
		if _, err := conversionIn(t, content); err == nil || !strings.Contains(err.Error(), "it has no rule") {
			t.Errorf("%q: got %v", content, err)
		}
	}
}
