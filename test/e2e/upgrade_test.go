package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// firstRelease is the commit whose records, backups and wave plans have format 1.
const firstRelease = "025c6d5"

func TestUpgrade_FromTheFirstRelease(t *testing.T) {
	program := rig.PivotAt(t, firstRelease)
	begin := func(t *testing.T) (c, old *lab.Case, proxy *lab.Proxy, originals lab.Snapshot) {
		c = parallelCase(t)
		originals, proxy = mixedFleet(c), c.Proxy()
		released := *c
		released.Program = program
		return c, &released, proxy, originals
	}
	for name, test := range map[string]struct {
		at       func() matcher
		commands []string
	}{
		"pausing":   {func() matcher { return write("source", http.MethodPatch, "clusters") }, []string{"move", "rollback"}},
		"copying":   {func() matcher { return write("target", http.MethodPost, "machines") }, []string{"move", "rollback"}},
		"verified":  {func() matcher { return reaches("verified") }, []string{"move", "rollback"}},
		"committed": {func() matcher { return write("source", http.MethodDelete, "labmachines") }, []string{"move"}},
		"released":  {func() matcher { return reaches("released") }, []string{"move"}},
	} {
		for _, command := range test.commands {
			t.Run(name+" then "+command, func(t *testing.T) {
				c, old, proxy, originals := begin(t)
				expectEqual(t, "killed", killAt(old, proxy, test.at(), true, "move"), true)

				c.Steps(command)

				switch {
				case command == "rollback":
					c.ExpectAsFound(originals, nil)
				case slices.Contains(test.commands, "rollback"):
					c.ExpectMoved(originals)
				default:
					expectMovedButForStatus(c, originals)
				}
			})
		}
	}
	t.Run("the guards hold for its record", func(t *testing.T) {
		c, old, _, _ := begin(t)
		verified(old)
		c.Source.Delete("Secret", "c0-sa")
		c.Pivot("rollback").Expect(5, "/c0-sa: its original on the source is gone")
	})
	t.Run("a wave", func(t *testing.T) {
		c, old, proxy, originals := begin(t)
		killAt(old, proxy, nth(2, reaches("verified")), true, "move", "--batch", "1", "--run-id", "one")
		c.Pivot("move", "--batch", "1", "--run-id", "one").Expect(0, "2 Clusters moved")
		expectMovedButForStatus(c, originals)
	})
	t.Run("a backup and an open restore", func(t *testing.T) {
		c, old, _, originals := begin(t)
		file := c.WriteFile(nil)
		onSource(old).Pivot("backup", "--to-file", file).Expect(0)
		c.Source.Wipe()
		unread := follow(c, onTarget(old).Pivot("restore", "--from-file", file).Expect(0), "unpause").Expect(5, "Nodes cannot be read")
		follow(c, unread, "outdated-backup").Expect(0)
		expectMovedButForStatus(c, originals)
		onTarget(c).Pivot("move", "--from-file", file).Expect(0, "restored already")
	})
}

// expectMovedButForStatus is for what the first release has finished copying, since it carried no status.
func expectMovedButForStatus(c *lab.Case, originals lab.Snapshot) {
	c.T.Helper()
	c.Same("the copies differ from the originals", lab.DiffMoved(originals, c.Target.Snapshot()))
	c.Same("the source is not empty", strings.Join(c.Source.Snapshot().Names(), " "))
}
