// Package record is the stored forms of a move and of a wave. It has no I/O.
//
// A Record holds the phase and the identities of the objects, never their content.
package record

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// Format is the version of the stored form. Raise it with any change that an older pivot would misread.
const Format = 2

// Record is the state of one move.
type Record struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	plan.State
	// Run is the workflow run that opened the attempt.
	Run string `json:"run,omitempty"`
	// Wave is the wave that the move is a batch of.
	Wave      string    `json:"wave,omitempty"`
	Source    Side      `json:"source"`
	Target    Side      `json:"target"`
	Selection Selection `json:"selection"`

	// Backup says that the pauses are only for a backup, which has no target, and always ends by lifting them.
	// Written says that it got as far as its file or folder.
	Backup  bool `json:"backup,omitempty"`
	Written bool `json:"written,omitempty"`
	// Listed says that the pause has fixed the list of objects.
	Listed bool `json:"essentials,omitempty"`
	// Unproven says that staged copies stand in for originals that were lost before they were paused and copied again.
	Unproven bool `json:"unproven,omitempty"`
	// Fenced is as the sides were when the attempt began.
	Fenced Fenced `json:"fenced,omitzero"`
	// Trackers are the GitOps tools that applied the originals, as of the commit.
	Trackers []Tracker `json:"trackers,omitempty"`
	// Watched has, by kind, the source's resourceVersion at the commit. A release that was killed watches again from there.
	Watched map[string]string `json:"watched,omitempty"`
	// StoppedIn is the run in which a guard last stopped the move. The entries say what it named.
	StoppedIn string `json:"stoppedIn,omitempty"`
	// Failure is why the move gave up and rolled back by itself, or what is wrong with a standby as a whole.
	Failure string `json:"failure,omitempty"`
	// Departed are the Clusters that earlier moves of this name took away, since this record has replaced their receipts.
	Departed []Departure `json:"departed,omitempty"`
	// Operators are the commands that have worked on the attempt, and Plan the digest of the plan that it was admitted by.
	Operators Operators `json:"operators,omitempty"`
	Plan      string    `json:"plan,omitempty"`

	OpenedAt     time.Time `json:"openedAt"`
	CommittedAt  time.Time `json:"committedAt,omitzero"`
	WokenAt      time.Time `json:"wokenAt,omitzero"`
	ClosedAt     time.Time `json:"closedAt,omitzero"`
	ClusterCount int       `json:"clusterCount"`
	ObjectCount  int       `json:"objectCount"`

	// Entries are the move's objects, by their key on the source. They are stored compressed, apart from the rest.
	Entries map[object.Key]*Entry `json:"-"`

	// packed is the entries as they were last compressed, and packedSum the digest of what went in.
	packed    []byte
	packedSum [sha256.Size]byte
}

// Fenced says on which sides the move holds all its objects, because the fence protects only what is held.
type Fenced struct {
	Source bool `json:"source,omitempty"`
	Target bool `json:"target,omitempty"`
}

// Tracker is a GitOps tool. Resume has kubectl's arguments for each suspension of pivot's that keeps it stopped.
type Tracker struct {
	Name   string     `json:"name"`
	Resume [][]string `json:"resume,omitempty"`
}

// Side identifies a cluster by the UID of its kube-system namespace.
type Side struct {
	ID     types.UID `json:"id"`
	Server string    `json:"server"`
	// InCluster says that Server is a pod's address for its own cluster, which means nothing anywhere else.
	InCluster bool `json:"inCluster,omitempty"`
	// CAs are the SHA-256 sums of the certificates that such a pod trusts. They tell its cluster at another address.
	CAs []string `json:"cas,omitempty"`
	// Revision tells apart backups of the same objects. Time is when one was made, or when a standby last took in a change.
	Revision string    `json:"revision,omitempty"`
	Time     time.Time `json:"time,omitzero"`
}

// IsListed reports whether every listed object counts. Before the pause is complete and after a rollback, controllers replace objects as they please.
func (r *Record) IsListed() bool {
	return (r.Listed || (r.Mirrored && (!r.Staged || r.Taken))) && r.Phase != plan.RolledBack
}

// Open starts a new attempt. previous is the move's closed record, or nil.
func Open(name string, previous *Record) *Record {
	departed := previous.Departures()
	return &Record{
		Format: Format, Name: name, State: plan.Open(strings.ToLower(rand.Text()[:8]), previous.Current()),
		OpenedAt: time.Now().UTC().Truncate(time.Millisecond), Entries: map[object.Key]*Entry{}, Departed: departed[max(0, len(departed)-mostDepartures):],
	}
}

// Current returns the record's state, or nil if there is no record.
func (r *Record) Current() *plan.State {
	if r == nil {
		return nil
	}
	return &r.State
}

// Mover returns the attempt's identity.
func (r *Record) Mover() object.Mover {
	return object.Mover{Move: r.Name, Attempt: r.Attempt, Earlier: r.Earlier}
}

// IsOpen reports whether there is a move that has neither finished nor been undone.
func (r *Record) IsOpen() bool { return r.Current().IsOpen() }

// PausedFor is how long the Clusters have been paused, or were.
func (r *Record) PausedFor() time.Duration {
	if r.isOnlyStaged() {
		return 0
	}
	return cmp.Or(r.WokenAt, r.ClosedAt, time.Now()).Sub(r.OpenedAt)
}

// Origin names what copies without a pass have been made from.
func (r *Record) Origin() string {
	if r.FromStandby {
		return "standby"
	} else if r.Staged {
		return "staged copy"
	}
	return "backup"
}

func (r *Record) isOnlyStaged() bool { return r.Phase == plan.Staged || (r.Standby && !r.Taken) }

// NoteWake notes that the last Cluster is awake on the target, unless that is known.
func (r *Record) NoteWake() {
	r.WokenAt = cmp.Or(r.WokenAt, time.Now().UTC().Truncate(time.Millisecond))
}

// MayPause reports whether the move may still keep a Cluster from healing. Health checks are woken only as it comes to rest.
func (r *Record) MayPause() bool {
	hasChecks := slices.ContainsFunc(object.SortedKeys(r.Entries), func(key object.Key) bool { return key.Is(object.HealthCheck) })
	return r.IsOpen() && !r.isOnlyStaged() && (r.WokenAt.IsZero() || hasChecks)
}

// Enter sets the record's state. A finished move keeps only the entries of its Clusters, and of what Git has. A rolled-back one
// also keeps certificates and shared objects, which a repeated rollback needs.
func (r *Record) Enter(state plan.State) {
	if r.Phase == plan.Staged && state.Phase != plan.Staged { // Nothing was paused until now.
		r.OpenedAt = time.Now().UTC().Truncate(time.Millisecond)
	}
	r.State = state
	if r.Phase.Undoing() { // The originals are paused until it closes.
		r.WokenAt = time.Time{}
	}
	if r.Phase == plan.Committed && r.CommittedAt.IsZero() {
		r.CommittedAt = time.Now().UTC().Truncate(time.Millisecond)
	}
	if r.IsOpen() {
		return
	}
	if r.ClosedAt.IsZero() {
		r.ClosedAt = time.Now().UTC().Truncate(time.Millisecond)
	}
	if r.Uncleared || (r.Standby && r.Taken) { // One side has still to be cleared, by this list.
		return
	}
	r.Watched = nil
	receipt := map[object.Key]*Entry{}
	for key, entry := range r.Entries {
		kept := *entry
		switch {
		case r.Phase == plan.Done && (key.Is(object.Cluster) || len(entry.TrackedBy) > 0):
			receipt[key] = &kept
		case r.Phase == plan.RolledBack && (entry.IsLasting() || entry.Fate == object.Shared):
			kept.CopyUID, kept.WasLive = "", false // A copy that the rollback spared is another move's now.
			receipt[key] = &kept
		}
	}
	r.Entries = receipt
}

// Shortened keeps a record, or a wave plan with many failures, within its ConfigMap.
func Shortened(message string) string {
	const limit = 600
	if len(message) <= limit {
		return message
	}
	return strings.ToValidUTF8(message[:limit], "") + "... (the command's log has the rest)"
}
