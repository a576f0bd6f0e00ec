package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// recordText returns all that a record namespace stores, inflated.
func recordText(t *testing.T, records lab.Space) string {
	t.Helper()
	var text strings.Builder
	for _, stored := range records.List("ConfigMap", "") {
		compressed, err := base64.StdEncoding.DecodeString(lab.Text(&stored, "binaryData", "objects.jsonl.gz"))
		lab.Must(t, err)
		inflated, err := gzip.NewReader(bytes.NewReader(compressed))
		lab.Must(t, err)
		_, err = io.Copy(&text, inflated)
		lab.Must(t, err)
		fmt.Fprint(&text, stored.Object)
	}
	return text.String()
}

func TestRecord_UnreadableGetsAClearErrorAndNoWrite(t *testing.T) {
	head := func(edit func(string) string) func(*lab.Object) string {
		return func(stored *lab.Object) string {
			return fmt.Sprintf("{data: {record.json: %q}}", edit(lab.Text(stored, "data", "record.json")))
		}
	}
	replace := func(old, with string) func(*lab.Object) string {
		return head(func(text string) string { return strings.Replace(text, old, with, 1) })
	}
	for name, test := range map[string]struct {
		damage func(*lab.Object) string
		text   string
	}{
		"newer format":  {replace(`"format": 2`, `"format": 3`), "newer format 3"},
		"edited phase":  {replace(`"copied"`, `"committed"`), "does not match its checksum"},
		"unknown phase": {replace(`"copied"`, `"sideways"`), "is damaged"},
		"cut head":      {head(func(text string) string { return text[:40] }), "is damaged"},
		"lost list":     {func(*lab.Object) string { return "{binaryData: null}" }, "is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			c := parallelCase(t)
			records := c.Source.In(c.Namespace + "-record")
			c.Env = []string{"PIVOT_RECORD_NAMESPACE=" + records.Namespace}
			smallCluster(c)
			c.Steps("pause", "copy")
			records.Patch("vandal", "ConfigMap", "move-"+c.Namespace, test.damage(records.Get("ConfigMap", "move-"+c.Namespace)))
			c.Proxy().Hook(func(call *lab.Call) {
				if call.IsWrite() {
					t.Errorf("pivot sent %s %s", call.Method, call.URL.Path)
				}
			})

			for _, command := range []string{"move", "release", "unpause", "rollback", "status"} {
				c.Pivot(command).Expect(5, "move-"+c.Namespace, test.text, "nothing was changed")
			}
		})
	}
}

func TestRecord_ADamagedOneCanBeDeleted(t *testing.T) {
	c := parallelCase(t)
	records := c.Namespace + "-record"
	c.Env = []string{"PIVOT_RECORD_NAMESPACE=" + records}
	smallCluster(c)
	originals := c.Source.Snapshot()
	c.Steps(untilVerified...)
	c.Source.In(records).Patch("vandal", "ConfigMap", "move-"+c.Namespace, "{data: null, binaryData: null}")
	c.Pivot("move").Expect(5, "is damaged")

	c.Source.In(records).Delete("ConfigMap", "move-"+c.Namespace)

	c.Steps("move")
	c.ExpectMoved(originals)
}

func TestRecord_HoldsAHundredThousandObjects(t *testing.T) {
	c := parallelCase(t)
	source, err := kube.Connect(t.Context(), rig.Source.Config, kube.Options{
		Side: "source", Concurrency: 4, RetryTimeout: time.Minute, Log: slog.New(slog.DiscardHandler), Warn: func(string) {},
	})
	lab.Must(t, err)
	saved := record.Open("huge", nil)
	for i := range 100_000 {
		key := object.KeyOf(object.Machine, "fleet", fmt.Sprintf("cluster-%d-workers-%.5s", i/50, uuid.NewUUID()))
		saved.Entries[key] = &record.Entry{
			Key: key, UID: uuid.NewUUID(), CopyUID: uuid.NewUUID(), Fate: object.Moved, Verified: fmt.Sprint(i * 7919),
			Cluster: object.KeyOf(object.Cluster, "fleet", fmt.Sprint("cluster-", i/50)),
		}
	}
	records := store.OnSource(source, c.Namespace, "huge")

	lab.Must(t, records.Save(t.Context(), saved))

	loaded, err := store.OnSource(source, c.Namespace, "huge").Load(t.Context())
	lab.Must(t, err)
	if !reflect.DeepEqual(loaded.Entries, saved.Entries) {
		t.Errorf("%d entries were saved, and %d other ones loaded", len(saved.Entries), len(loaded.Entries))
	}
	saved.Enter(plan.State{Phase: plan.Done, Attempt: saved.Attempt})
	lab.Must(t, records.Save(t.Context(), saved))
	expectEqual(t, "the ConfigMaps of the receipt", len(c.Source.List("ConfigMap", "")), 1)
}
