//go:build controllers

package aws

import (
	"path/filepath"
	"testing"

	"filippo.io/age"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestBackup_AndItsRestoreChangeNothingInTheCloud(t *testing.T) {
	t.Parallel()
	f := newFleet(t, kubeadm, eks)
	key, err := age.GenerateX25519Identity()
	lab.Must(t, err)
	file := filepath.Join(t.TempDir(), "fleet.tar.gz.age")
	standby := f.ToKubeconfig
	f.ToKubeconfig = ""

	f.Pivot("backup", "--to-file", file, "--recipient", key.Recipient().String()).Expect(0)
	f.expectOnlyOn("the backup", f.Source, f.Target)

	// The other tests need the source, so it is gone only for these Clusters and for pivot.
	pause(f.Source)
	f.Kubeconfig, f.ToKubeconfig = "", standby
	restored := f.Pivot("restore", "--from-file", file, "--identity", f.WriteFile([]byte(key.String()))).Expect(0, "Its Clusters are paused", "`pivot unpause")
	f.Shell(restored.Commands("unpause")[0] + " --wait 6m").Expect(0)

	f.expectUndisturbed("the restore", f.Target)
	f.expectScaleDown(f.Target)
}
