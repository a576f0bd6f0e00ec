package nemesis

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// record is what the observer reads of a move's record or mirror.
type record struct {
	Name, Phase, Attempt                      string
	Essentials, Mirrored, Staged, FromStandby bool
	Departed                                  []departure
	isMirror                                  bool
}

type departure struct {
	Cluster string
	UID     types.UID
	At      time.Time
}

func parseRecord(configMap *lab.Object) (r record, ok bool) {
	if json.Unmarshal([]byte(lab.Text(configMap, "data", "record.json")), &r) != nil {
		return r, false
	}
	r.isMirror = strings.HasPrefix(configMap.GetName(), "mirror-")
	return r, true
}

func readRecords(space lab.Space) (records []record) {
	for _, configMap := range space.List("ConfigMap", "") {
		if r, ok := parseRecord(&configMap); ok {
			records = append(records, r)
		}
	}
	return records
}

// listsObjects reports whether it has the list of objects that a complete pause fixes.
func (r record) listsObjects() bool {
	return (r.Essentials || (r.Mirrored && !r.Staged)) && !r.isClosed()
}

func (r record) isClosed() bool { return r.Phase == "rolled-back" || r.Phase == "done" }

// hold is the field manager by which one attempt holds or has made an object: capi-pivot/MOVE/ATTEMPT.
type hold string

func holdsOn(o *lab.Object) (holds []hold) {
	if o == nil {
		return nil
	}
	for _, entry := range o.GetManagedFields() {
		if strings.HasPrefix(entry.Manager, "capi-pivot/") {
			holds = append(holds, hold(strings.TrimSuffix(entry.Manager, "/copy")))
		}
	}
	return holds
}

func (h hold) attempt() string { return string(h[strings.LastIndex(string(h), "/")+1:]) }

func (h hold) isOfRestore() bool { return strings.HasPrefix(string(h), "capi-pivot/restore.") }

func isRestored(o *lab.Object) bool { return slices.ContainsFunc(holdsOn(o), hold.isOfRestore) }
