// Package record keeps a move's state in the clusters themselves, so that any process can take the move on.
//
// A Record holds the phase and the identities of the objects, never their content. A Store saves it by
// compare-and-swap: on the source, and as a mirror on the target. A Lease admits one step at a time.
package record

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Format is the version of the stored form. Raise it with any change that an older pivot would misread.
const Format = 1

// Record is the state of one move.
type Record struct {
	Format  int    `json:"format"`
	Name    string `json:"name"`
	Phase   Phase  `json:"phase"`
	Attempt string `json:"attempt"`
	// Earlier are the attempts that were rolled back before this one.
	Earlier []string `json:"earlier,omitempty"`
	// Run is the workflow run that opened the attempt.
	Run string `json:"run,omitempty"`
	// Wave is the wave that the move is a batch of.
	Wave      string    `json:"wave,omitempty"`
	Source    Side      `json:"source"`
	Target    Side      `json:"target"`
	Selection Selection `json:"selection"`

	// Backup says that the pauses are only for a backup, which has no target, and always ends by lifting them.
	Backup bool `json:"backup,omitempty"`
	// Mirrored says that the target may hold a mirror and copies.
	Mirrored bool `json:"mirrored,omitempty"`
	// Mending says that copies have been written since the last pass, which a takeover then cannot rest on.
	Mending bool `json:"mending,omitempty"`
	// Taken says that the target woke the Clusters while the source was lost.
	Taken bool `json:"taken,omitempty"`
	// Uncleared says that a rollback freed the source while the target was lost.
	Uncleared bool `json:"uncleared,omitempty"`

	OpenedAt     time.Time `json:"openedAt"`
	ClosedAt     time.Time `json:"closedAt,omitzero"`
	ClusterCount int       `json:"clusterCount"`
	ObjectCount  int       `json:"objectCount"`

	// Entries are the move's objects, by their key on the source. They are stored compressed, apart from the rest.
	Entries map[object.Key]*Entry `json:"-"`

	// packed is the entries as they were last compressed, and packedSum the digest of what went in.
	packed    []byte
	packedSum [sha256.Size]byte
}

// Side identifies a cluster by the UID of its kube-system namespace.
type Side struct {
	ID     types.UID `json:"id"`
	Server string    `json:"server"`
	// InCluster says that Server is a pod's address for its own cluster, which means nothing anywhere else.
	InCluster bool `json:"inCluster,omitempty"`
}

// Selection is the options that later steps must share with the first.
type Selection struct {
	// Namespace is "" for all namespaces.
	Namespace    string   `json:"namespace,omitempty"`
	Clusters     []string `json:"clusters,omitempty"`
	Selector     string   `json:"selector,omitempty"`
	ToNamespace  string   `json:"toNamespace,omitempty"`
	ToCluster    string   `json:"toCluster,omitempty"`
	KeepStatus   []string `json:"keepStatus,omitempty"`
	Include      []string `json:"includeKinds,omitempty"`
	Abandon      []string `json:"abandonKinds,omitempty"`
	Exclude      []string `json:"exclude,omitempty"`
	Allow        []string `json:"allow,omitempty"`
	DropManagers []string `json:"dropManagers,omitempty"`
	ClassMap     []string `json:"classMap,omitempty"`
	Conversion   string   `json:"conversion,omitempty"`
}

// Entry is what the move knows of one object.
type Entry struct {
	object.Key
	UID      types.UID   `json:"uid"`
	Fate     object.Fate `json:"fate"`
	Cluster  object.Key  `json:"cluster,omitzero"`
	MayLeave bool        `json:"mayLeave,omitempty"`
	// Displaced is saved before the pause that displaces it.
	Displaced *object.Displaced `json:"displaced,omitempty"`
	// CopyUID is the object's UID on the target. Adopted says that it was there already, so it is not ours to delete.
	CopyUID types.UID `json:"copyUID,omitempty"`
	Adopted bool      `json:"adopted,omitempty"`
	// Held says that the move holds the object on the target.
	Held bool `json:"held,omitempty"`
	// Verified is the original's resourceVersion at the last pass. It tells a changed original from a damaged copy.
	Verified string `json:"verified,omitempty"`
	// HadNode says that a controller on the source had found this Machine's Node.
	HadNode bool `json:"hadNode,omitempty"`
	// Controlled says that a controller on the source looked after this Cluster.
	Controlled bool `json:"controlled,omitempty"`
	// WasLive says that this Cluster's copy was found unpaused.
	WasLive bool `json:"wasLive,omitempty"`
}

// Open starts a new attempt. previous is the move's closed record, or nil.
func Open(name string, previous *Record) *Record {
	return &Record{
		Format: Format, Name: name, Phase: Pausing, Attempt: strings.ToLower(rand.Text()[:8]), Earlier: previous.Undone(),
		OpenedAt: time.Now().UTC().Truncate(time.Millisecond), Entries: map[object.Key]*Entry{},
	}
}

// Undone returns the latest attempts that were rolled back, whose late requests may have left marks.
func (r *Record) Undone() []string {
	const remembered = 10
	if r == nil || r.Phase != RolledBack {
		return nil
	}
	attempts := append(slices.Clone(r.Earlier), r.Attempt)
	return attempts[max(0, len(attempts)-remembered):]
}

// Mover returns the attempt's identity.
func (r *Record) Mover() object.Mover {
	return object.Mover{Move: r.Name, Attempt: r.Attempt, Earlier: r.Earlier}
}

// IsOpen reports whether there is a move that has neither finished nor been undone.
func (r *Record) IsOpen() bool { return r != nil && r.Phase != Done && r.Phase != RolledBack }

// PausedFor is how long the Clusters have been paused, or were.
func (r *Record) PausedFor() time.Duration {
	if r.ClosedAt.IsZero() {
		return time.Since(r.OpenedAt)
	}
	return r.ClosedAt.Sub(r.OpenedAt)
}

// Close shrinks the record to a receipt. That of a rollback keeps what a later sweep needs.
func (r *Record) Close(phase Phase) {
	if r.Phase = phase; r.ClosedAt.IsZero() {
		r.ClosedAt = time.Now().UTC().Truncate(time.Millisecond)
	}
	if r.Uncleared {
		return
	}
	for key, entry := range r.Entries {
		if phase == Done || (entry.Displaced == nil && entry.Fate != object.Shared) {
			delete(r.Entries, key)
		} else {
			entry.CopyUID = "" // A copy that the rollback spared is another move's now.
		}
	}
}
