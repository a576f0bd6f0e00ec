package main

import (
	"fmt"
	"os/exec"

	"filippo.io/age"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// backupAndRestore goes through object storage, with the pause and every check.
func backupAndRestore(b *bench) {
	store, err := b.lab.StartStore(b.t.Context())
	lab.Must(b.t, err)
	defer store.Stop()
	key, err := age.GenerateX25519Identity()
	lab.Must(b.t, err)
	measure := func(work string, clusters int) (backup, restore measurement) {
		c := b.build(fleet{clusters: clusters})
		c.Env = append(store.Env(), "PIVOT_IDENTITY_KEY="+key.String())
		originals, address := c.Source.Snapshot(), fmt.Sprintf("s3://%s/%s/", lab.Bucket, c.Namespace)
		run := func(args ...string) measurement {
			return b.report(work, b.time(c, mover{name: "pivot " + args[0], command: func(c *lab.Case) *exec.Cmd { return c.Command(args...) }}, len(originals)))
		}
		backup = run("backup", "--to-file", address, "--recipient", key.Recipient().String())
		restore = run("restore", "--from-file", address, "--kubeconfig=")
		c.Pivot("unpause", "--name", "restore."+c.Namespace, "--kubeconfig=", "--allow=outdated-backup").Expect(0)
		c.Same("the restored objects differ", lab.DiffMoved(originals, c.Target.Snapshot()))
		return backup, restore
	}
	smallBackup, smallRestore := measure("1,000 objects, object storage", 20)
	backup, restore := measure("10,000 objects, object storage", 200)
	b.ratio("A backup of 10,000 objects: time against 1,000", backup.took, smallBackup.took, 10)
	b.ratio("A restore of 10,000 objects: time against 1,000", restore.took, smallRestore.took, 10)
	b.targets = append(b.targets, target{"A backup or a restore of 10,000 objects: peak memory in MiB", float64(max(backup.peakKiB, restore.peakKiB)) / 1024, 320})
}
