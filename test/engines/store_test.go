//go:build engines

package engines

import (
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

func TestStore_BackupDrillRestoreAndTheFrontDoor(t *testing.T) {
	store, err := rig.StartStore(t.Context())
	lab.Must(t, err)
	t.Cleanup(store.Stop)
	recipient := backupKey(t).Recipient().String()
	rig.Home(t).Temporary("{kind: Secret, metadata: {name: capi-pivot-s3}, stringData: {" + strings.ReplaceAll(strings.Join(store.Env(), "', ")+"'", "=", ": '") + "}}")
	onEachEngine(t, func(t *testing.T, f fixture) {
		address := "s3://" + lab.Bucket + "/" + f.Namespace + "/"
		// The schedules back up every namespace, and those of other tests are not still.
		f.runSchedule("capi-pivot-backup", 0, "Wrote 1 Cluster", "YOUR-AGE-PUBLIC-KEY", recipient,
			`{"name":"store","value":""}`, `{"name":"store","value":"`+address+`"}`, `{name: store, value: \"\"}`, `{name: store, value: '`+address+`'}`,
			`{"name":"all-namespaces","value":"true"}`, `{"name":"namespace","value":"`+f.Namespace+`"}`, `all-namespaces, value: \"true\"`, "namespace, value: "+f.Namespace,
			"generateName: capi-pivot-backup-", "generateName: nightly-", `\n  workspaces:\n    - {name: backups, persistentVolumeClaim: {claimName: capi-pivot-backups}}`, "")
		f.runSchedule("capi-pivot-drill", 0, "", "s3://YOUR-BUCKET/", address)
		f.runSchedule("capi-pivot-drill", 5, "--max-age is 1ms", "s3://YOUR-BUCKET/", address, `"24h"`, `"1ms"`)
		f.Same("the drill wrote", lab.DiffUntouched(nil, f.Target.Snapshot()))

		restore := f.whole(parameters{"store": address})
		if f.Engine == argo {
			f.Submit(t, "restore", restore).Expect(true)
		} else {
			tekton.SubmitTask(t, "restore", restore).Expect(true)
		}
		if f.Target.Get("Cluster", "c0") == nil {
			t.Fatal("the Cluster was not restored")
		}
		f.Pivot("rollback", "--name", "restore."+f.Namespace).Expect(0)

		f.frontDoor(parameters{"options": "--backup " + address + " --recipient " + recipient}).Expect(true)
		if keys := store.Keys(t, f.Namespace); len(keys) != 2 {
			t.Errorf("the store has %q", keys)
		}
	})
}
