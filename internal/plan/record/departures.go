package record

import (
	"cmp"
	"encoding/json"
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
	// ToNamespace is where it went, if that is another namespace. Keys are its entry's.
	ToNamespace string            `json:"toNamespace,omitempty"`
	Keys        map[string]string `json:"keys,omitempty"`
	// LeftPaused says that the move ended without waking it. A person may have since.
	LeftPaused bool `json:"leftPaused,omitempty"`
}

// Key returns the Cluster's key on the source.
func (d Departure) Key() object.Key {
	namespace, name, _ := strings.Cut(d.Cluster, "/")
	return object.KeyOf(object.Cluster, namespace, name)
}

// Place returns the Cluster's key on the target.
func (d Departure) Place() object.Key {
	key := d.Key()
	key.Namespace = cmp.Or(d.ToNamespace, key.Namespace)
	return key
}

// SumOf returns the checksum of a Cluster's authority. The data has a private key, so no guess can be tried against it.
func SumOf(secret *object.Object, cluster types.UID) string {
	data, _ := json.Marshal(secret.Body["data"]) // It was read as JSON.
	return Digest(append([]byte(cluster), data...))[:16]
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
				Cluster: key.Path(), UID: entry.UID, CopyUID: entry.CopyUID, ToNamespace: r.Selection.ToNamespace, Keys: entry.Keys,
				To: r.Target.ID, Server: r.Target.Server, At: cmp.Or(r.CommittedAt, r.ClosedAt), LeftPaused: entry.LeftPaused,
			})
		}
	}
	return all
}
