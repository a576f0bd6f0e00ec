package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/sample"
)

// The samples are in a folder for each commit whose pivot wrote them.
const (
	// firstRelease marks no essential objects in its records, and secondRelease does.
	firstRelease  = "025c6d5"
	secondRelease = "211e5e5"
)

func samplePath(t *testing.T, release, file string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", "released", release, file))
	lab.Must(t, err)
	return path
}

// replayed returns a case that is as an old release left it, and the fleet as that release found it.
func replayed(t *testing.T, release, name string) (*lab.Case, lab.Snapshot) {
	t.Helper()
	c := parallelCase(t)
	c.Proxy()
	return c, sample.Load(t, samplePath(t, release, name+".json")).Replay(c)
}

// expectMovedButForStatus is for what an old release has finished copying, since neither carried status.
func expectMovedButForStatus(c *lab.Case, originals lab.Snapshot) {
	c.T.Helper()
	c.Same("the copies differ from the originals", lab.DiffMoved(originals, c.Target.Snapshot()))
	c.Same("the source is not empty", strings.Join(c.Source.Snapshot().Names(), " "))
}

var beforeTheCommit = []struct{ release, name string }{
	{firstRelease, "pausing"}, {firstRelease, "copying"}, {firstRelease, "verified"}, {secondRelease, "verified"},
}

func TestSamples_AnOpenMoveGoesOn(t *testing.T) {
	t.Parallel()
	for _, open := range beforeTheCommit {
		t.Run(open.release+" "+open.name, func(t *testing.T) {
			c, originals := replayed(t, open.release, open.name)
			c.Steps("move")
			c.ExpectMoved(originals)
		})
	}
}

func TestSamples_AnOpenMoveRollsBack(t *testing.T) {
	t.Parallel()
	for _, open := range beforeTheCommit {
		t.Run(open.release+" "+open.name, func(t *testing.T) {
			c, originals := replayed(t, open.release, open.name)
			for name, replica := range c.Source.Snapshot() {
				originals[name].SetCreationTimestamp(replica.GetCreationTimestamp())
			}
			c.Steps("rollback")
			c.ExpectAsFound(originals, nil)
		})
	}
}

func TestSamples_ACommittedMoveFinishes(t *testing.T) {
	t.Parallel()
	for _, release := range []string{firstRelease, secondRelease} {
		for _, phase := range []string{"committed", "released"} {
			t.Run(release+" "+phase, func(t *testing.T) {
				c, originals := replayed(t, release, phase)
				expectPhase(t, c, phase)
				c.Steps("move")
				expectMovedButForStatus(c, originals)
			})
		}
	}
}

func TestSamples_TheMirrorStandsInForALostRecord(t *testing.T) {
	t.Parallel()
	for _, release := range []string{firstRelease, secondRelease} {
		t.Run(release, func(t *testing.T) {
			c, originals := replayed(t, release, "committed")
			c.Source.In("capi-pivot").Delete("ConfigMap", "move-"+c.Namespace)
			c.Steps("move")
			expectMovedButForStatus(c, originals)
		})
	}
}

func TestSamples_NoRollbackWithoutAnOriginal(t *testing.T) {
	t.Parallel()
	for _, release := range []string{firstRelease, secondRelease} {
		t.Run(release, func(t *testing.T) {
			c, _ := replayed(t, release, "verified")
			expectPhase(t, c, "verified")
			c.Source.Delete("Secret", "c0-ca")
			c.Pivot("rollback").Expect(5, "/c0-ca: its original on the source is gone")
		})
	}
}

func TestSamples_AWaveGoesOn(t *testing.T) {
	c, originals := replayed(t, firstRelease, "wave")
	c.Pivot("move", "--batch", "1", "--run-id", "one").Expect(0, "2 Clusters moved")
	expectMovedButForStatus(c, originals)
}

// aloneCase is for restoring a sample. Its Machines are those of every other replay, so the target may have no other.
func aloneCase(t *testing.T) *lab.Case {
	t.Helper()
	c := rig.Case(t)
	t.Cleanup(func() { c.Target.Wipe() })
	return c
}

func TestSamples_AnOpenRestoreWakes(t *testing.T) {
	c := aloneCase(t)
	c.Proxy()
	originals := sample.Load(t, samplePath(t, firstRelease, "restored.json")).Replay(c)
	unread := onTarget(c).Pivot("unpause", "--name", "restore."+c.Namespace).Expect(5, "Nodes cannot be read")
	follow(c, unread, "outdated-backup").Expect(0)
	expectMovedButForStatus(c, originals)
}

func TestSamples_ABackupIsRestored(t *testing.T) {
	c, file := aloneCase(t), samplePath(t, firstRelease, "backup.tar.gz")
	// The file is read as it was written, so its objects keep their namespace.
	backedUp := sample.Load(t, samplePath(t, firstRelease, "restored.json"))
	c.Namespace, c.Target = backedUp.Namespace, c.Target.In(backedUp.Namespace)
	c = onTarget(c)

	c.Pivot("restore", "--from-file", file).Expect(0)
	c.Pivot("unpause", "--name", "restore."+c.Namespace, noNodes).Expect(0)

	c.Same("the restored objects differ", lab.DiffMoved(backedUp.OriginalsByName(), c.Target.Snapshot()))
	c.Pivot("move", "--from-file", file).Expect(0, "restored already")
}

func TestSamples_ASavedPlanStillBinds(t *testing.T) {
	c := parallelCase(t)
	planned := sample.Load(t, samplePath(t, secondRelease, "planned.json"))
	originals, plan := planned.ReplayWithPlan(c, samplePath(t, secondRelease, "plan.json"))

	c.Pivot("move", "--plan", plan, "--cluster", "c0").Expect(3, "not the approved plan")
	c.Pivot("move", "--plan", plan).Expect(0, "2 Clusters moved")

	c.ExpectMoved(originals)
}

// anOldListStillFencesOff is a part of TestFence, since a lab can install the fence only once.
func anOldListStillFencesOff(t *testing.T) {
	c := parallelCase(t)
	sample.Load(t, samplePath(t, secondRelease, "fenced.json")).Replay(c)

	c.Source.AwaitFencedOff("c0")
	c.Pivot("unfence", "--name", c.Namespace).Expect(0, "2 Clusters can be created")
	lab.Eventually(t, func() error { return c.Source.TryCreating("c0") })
}
