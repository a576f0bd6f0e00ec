package record

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// mostDepartures keeps the record within its ConfigMap.
const mostDepartures = 500

// Departure is a Cluster that a committed move has taken from its source.
type Departure struct {
	// Cluster is its namespace/name, UID what it had on the source, and CopyUID what it got on the target.
	Cluster string    `json:"cluster"`
	UID     types.UID `json:"uid"`
	CopyUID types.UID `json:"copyUID"`
	// To and Server are the target's identity and address.
	To     types.UID `json:"to"`
	Server string    `json:"server"`
	At     time.Time `json:"at"`
	// LeftPaused says that the move ended without waking it. A person may have since.
	LeftPaused bool `json:"leftPaused,omitempty"`
}

// Key returns the Cluster's key on the source.
func (d Departure) Key() object.Key {
	namespace, name, _ := strings.Cut(d.Cluster, "/")
	return object.KeyOf(object.Cluster, namespace, name)
}

// Departures returns the Clusters that moves of this record's name have taken away. r may be nil.
func (r *Record) Departures() []Departure {
	if r == nil {
		return nil
	}
	all := slices.Clone(r.Departed)
	for _, key := range object.SortedKeys(r.Entries) {
		if entry := r.Entries[key]; key.Is(object.Cluster) && r.Phase.Reached(plan.Committed) {
			all = append(all, Departure{
				Cluster: key.Path(), UID: entry.UID, CopyUID: entry.CopyUID,
				To: r.Target.ID, Server: r.Target.Server, At: cmp.Or(r.CommittedAt, r.ClosedAt), LeftPaused: entry.LeftPaused,
			})
		}
	}
	return all
}
