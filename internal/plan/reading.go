package plan

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Verdict is what a reading shows of an object on one side.
type Verdict string

// The verdicts. Each but the first completes the sentence "its copy ..." or "its original ...".
const (
	// Unread stands for an object that the command did not read, such as one on a lost side.
	Unread      Verdict = ""
	Present     Verdict = "is there"
	Missing     Verdict = "is gone"
	Terminating Verdict = "is being deleted"
	Stranger    Verdict = "was replaced by another object"
	Leaving     Verdict = "is being released by another move"
	Unfinished  Verdict = "was never completed"
	// Remembered is an original that the garbage collector has taken, and whose content a watch has saved.
	Remembered Verdict = "was collected with its owner"
)

// IsLost reports whether the object was read, and cannot be relied on.
func (v Verdict) IsLost() bool { return v != Unread && v != Present }

// Exists reports whether there is something to delete.
func (v Verdict) Exists() bool {
	return v == Present || v == Terminating || v == Leaving || v == Unfinished
}

// Comparison is how a copy compares with its original.
type Comparison uint8

// The comparisons.
const (
	// Equal also stands for a pair that the goal does not compare.
	Equal Comparison = iota
	// Stale says that the copy differs or is missing, and that the original has been written since it was copied.
	Stale
	// Tampered says the same of an original that has not been written.
	Tampered
)

// Pair is one object of a move on both sides.
type Pair struct {
	Key object.Key
	// Cluster is the one that the object belongs to, if any. NeededBy are further Clusters, or hosts, that cannot do without it.
	Cluster  object.Key
	NeededBy []object.Key
	// Shared says that the original stays on the source. With MayLeave it goes once nothing there uses it.
	Shared, MayLeave bool
	// Exclusive says that it is a Cluster or a host, which must never be awake on both sides.
	Exclusive bool

	Original   Original
	Copy       Counterpart
	Comparison Comparison
}

// Original is a pair's object on the source.
type Original struct {
	Verdict Verdict
	// NeedsHold says that it is not paused or claimed yet. HeldLast says that its provider must first see the other pauses.
	NeedsHold, HeldLast bool
	// Busy says that its controller has yet to acknowledge the pause.
	Busy bool
	// WouldWake says that lifting the move's holds would start the controllers of this Cluster or host.
	WouldWake bool
	// HasMore says that it has content or status which the target's object lacks, and which no write of the move will bring there.
	HasMore bool
	// IsLate says that it came after the commit, and has no finished copy yet.
	IsLate bool
	// MovedOn says that it has left on purpose: a move has taken it to a third cluster, or its controller was seen tearing it down.
	MovedOn bool

	// The rest is only of a source that has run since its copies were made.
	// Needed says that it is lost, and that its Cluster still refers to it. Unselected says that it is there, and no longer asked for.
	Needed, Unselected bool
	// Claimed says that another move holds this Cluster, and Unstoppable that no pause is known to stop a copy's controller.
	Claimed, Unstoppable bool
}

// Counterpart is a pair's object on the target.
type Counterpart struct {
	Verdict Verdict
	// Ours says that the move created it, and Held that the move holds it. OtherHolder is another move that does.
	Ours, Held  bool
	OtherHolder string
	// Adopted says that the target had its own before the move.
	Adopted bool
	// Awake says that this Cluster or host is unpaused, and WasLive that the move's own copy of it is or has been.
	Awake, WasLive bool
	// Diverged says that the copy of a live Cluster's object, or of a live host, has changes of its own or is gone.
	Diverged bool
	// Retired says that since a failover it has gone with a Machine or a MachineSet, as in a scale-down or a rollout.
	Retired bool
}

// Unit returns what the object is paused, deleted and woken with: its Cluster or, if it has none, itself.
func (p *Pair) Unit() object.Key { return cmp.Or(p.Cluster, p.Key) }

// Units returns its own unit, and those that cannot do without it.
func (p *Pair) Units() []object.Key { return append([]object.Key{p.Unit()}, p.NeededBy...) }

// IsMember reports whether the object moves with a Cluster.
func (p *Pair) IsMember() bool { return !p.Shared && !p.Cluster.IsZero() }

// IsLasting reports whether an object lives as long as its Cluster does. Running controllers may replace any other.
func IsLasting(key, cluster object.Key) bool {
	return key.Is(object.Cluster) || key.IsCertificateOf(cluster)
}

// Reading is all that a decision rests on, besides the record's state.
type Reading struct {
	// Pairs are the move's objects, in order.
	Pairs []Pair
	// HasSource says that the command pauses and wakes a source, and HasTarget that it has reached the move's own target.
	HasSource, HasTarget bool
	// IsRestore says that the originals are in a backup.
	IsRestore bool
	// Listed says that the pause has fixed the list of objects. Before it, and after a rollback, controllers delete what they please.
	Listed bool
	// Unsettled says that controllers which give no sign have not had their time since the last pause.
	Unsettled bool
	// MayWakeFirst says that the command goes on to unpause, that the source is fenced, and that the commit has rested on this very reading.
	MayWakeFirst bool
	// Refused says that one of the rules in package rules refuses the move as it is now.
	Refused bool
	// Doubts are reasons against waking a Cluster that no pair shows, such as a Node without a Machine.
	Doubts []Objection

	// The rest is what this run has tried already.

	// Restless says that copying again has not made the pairs equal.
	Restless bool
	// Failed are the units that could not be copied again or deleted. The zero key stands for what belongs to no Cluster.
	Failed sets.Set[object.Key]
	// Cleared says that a rollback has deleted all that it will on the target.
	Cleared bool
}
