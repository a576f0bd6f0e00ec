package profile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

func fileWith(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "profile.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoad_ReadsTheFilesInOrderAndThenTheText(t *testing.T) {
	own, err := Load([]string{fileWith(t, "{format: 1, name: c}\n---\n{format: 1, name: b}"), fileWith(t, "{format: 1, name: d}")}, "{format: 1, name: a}")
	if err != nil {
		t.Fatal(err)
	}
	expectSame(t, "the profiles", own, Set{{Format: 1, Name: "c"}, {Format: 1, Name: "b"}, {Format: 1, Name: "d"}, {Format: 1, Name: "a"}})
}

func TestLoad_NothingGivenIsTheBuiltInProfiles(t *testing.T) {
	if own, err := Load(nil, ""); own != nil || err != nil {
		t.Errorf("got %v and %v", own, err)
	}
}

func TestLoad_Refuses(t *testing.T) {
	long := strings.Repeat("x", maxBytes*2/3)
	large, wrong := fileWith(t, "{format: 1, name: a, description: "+long+"}"), fileWith(t, "format: 1\nnom: a")
	for name, test := range map[string]struct {
		paths      []string
		text, want string
	}{
		"a missing file":        {paths: []string{wrong + ".absent"}, want: ".absent"},
		"a folder":              {paths: []string{t.TempDir()}, want: "give the path of a profile's file"},
		"an empty file":         {paths: []string{fileWith(t, "# To do.\n")}, want: "`pivot profiles "},
		"a mistake in a file":   {paths: []string{large, wrong}, want: wrong + ": line 2: "},
		"a mistake in the text": {text: "format: 1\nnom: a", want: "--profile-yaml: line 2: "},
		"a large file":          {paths: []string{fileWith(t, long+long)}, want: "profile.yaml is larger than 128 KiB"},
		"a large text":          {text: long + long, want: "--profile-yaml is larger than 128 KiB"},
		"two that are large":    {paths: []string{large, large}, want: "together are larger than 128 KiB"},
		"large by its aliases":  {text: "{format: 1, name: a, description: &x " + long + ", kinds: {A.b.c: {warn: *x}}}", want: "together are larger"},
	} {
		if own, err := Load(test.paths, test.text); own != nil || fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}
