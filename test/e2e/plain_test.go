package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestBackup_APlainOneSaysSo(t *testing.T) {
	c, dir := parallelCase(t), t.TempDir()
	smallCluster(c)
	source, encrypted := onSource(c), filepath.Join(dir, "fleet.tar.gz.age")
	expectPlain := func(result lab.Result, want bool) {
		t.Helper()
		expectEqual(t, "backupPlain", strings.Contains(strings.ReplaceAll(result.Expect(0).Stdout, " ", ""), `"backupPlain":true`), want)
	}

	source.Pivot("backup", "--to-file", encrypted).Expect(4, "must be encrypted", "--recipient")
	if _, err := os.Stat(encrypted); err == nil {
		t.Error("the refused backup was written")
	}
	for _, form := range []string{"file", "directory"} {
		place := filepath.Join(dir, form)
		source.Pivot("backup", "--to-"+form, place).Expect(0, place+" is plain")
		expectPlain(source.Pivot("backup", "--to-"+form, place, "-o", "json"), true)
		c.Pivot("check-backup", "--from-"+form, place).Expect(0, place+" is plain")
	}

	key, err := age.GenerateX25519Identity()
	lab.Must(t, err)
	expectPlain(source.Pivot("backup", "--to-file", encrypted, "--recipient", key.Recipient().String(), "-o", "json"), false)
	expectPlain(c.Pivot("check-backup", "--from-file", encrypted, "--identity", c.WriteFile([]byte(key.String())), "-o", "json"), false)
	expectPlain(c.Pivot("move", "--backup", filepath.Join(dir, "before.tar.gz"), "-o", "json"), true)
}
