package plan

import (
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Presence is what a fresh reading shows of an object on one side.
type Presence string

// The presences. Each but the first two completes the sentence "its copy ..." or "its original ...".
const (
	// Unread stands for a side that the command did not read, such as a lost one.
	Unread      Presence = ""
	Present     Presence = "is there"
	Absent      Presence = "is gone"
	Terminating Presence = "is being deleted"
	Replaced    Presence = "was replaced by another object"
	Leaving     Presence = "is being released by another move"
	Unfinished  Presence = "was never completed"
	NotInBackup Presence = "is missing, and the backup does not have it; create it there"
)

// IsLost reports whether the object was read, and cannot be relied on.
func (p Presence) IsLost() bool { return p != Unread && p != Present }

// exists reports whether there is something to delete.
func (p Presence) exists() bool { return p != Absent && p != Replaced }

// Pair is one essential object on both sides.
type Pair struct {
	Key            object.Key
	Original, Copy Presence
}

// Cluster is a fresh reading of one Cluster on both sides.
type Cluster struct {
	Key        object.Key
	Essentials []Pair
	// Namesakes are the Cluster and its hosts where the other side has them too, so that waking would give two drivers.
	Namesakes []object.Key
	// WasLive says that the copy is or has been unpaused, and Differing which copies differ from their originals.
	WasLive   bool
	Differing []object.Key
	// Strays are the members that its copy has, and that the source never had.
	Strays []object.Key
	// MovedOn says that a finished move has since taken the Cluster to a third cluster.
	MovedOn bool
}

// Action is something that a command may do only if no guard objects.
type Action int

// The actions.
const (
	// Proceed is any step towards the commit.
	Proceed Action = iota
	WriteCopies
	// CreateCopies is making copies again that the target has lost.
	CreateCopies
	DeleteOriginals
	DeleteCopies
	WakeSource
	WakeTarget
)

// Risk is a value of --allow that gets past a guard.
type Risk = string

// The risks.
const (
	// LostOriginal lets copies stand in for originals that are gone.
	LostOriginal Risk = "lost-original"
	// LiveCopy keeps a live copy as it is in a move, and deletes it in a rollback.
	LiveCopy Risk = "live-copy"
	// LastCopy deletes an object that the other side lacks.
	LastCopy Risk = "last-copy"
	// StayPaused gets past no guard: it closes the move, and leaves paused what must not be woken.
	StayPaused Risk = "stay-paused"
)

// The names of the guards that no risk gets past.
const (
	Incomplete = "incomplete"
	OneDriver  = "one-driver"
	Stray      = "stray"
)

// StrayCause is what is wrong with one of a Cluster's Strays.
const StrayCause = "the target has it and the source never had, so a controller there may have ignored the pause"

// Objection is one guard's reason against an action.
type Objection struct {
	Guard           string
	Action          Action
	Cluster, Object object.Key
	Cause           string
}

// Guard keeps one promise for one action.
type Guard struct {
	// Name is the rule in a report. If it is a Risk, accepting that switches the guard off.
	Name   string
	Action Action
	causes func(Cluster) map[object.Key]string
}

// Guards are a set of guards.
type Guards []Guard

// All are the guards of every command.
var All = Guards{
	{LostOriginal, Proceed, eachEssential(lostOriginal)},
	{LiveCopy, WriteCopies, changedWhileLive},
	{LiveCopy, DeleteCopies, wasLive},
	{LastCopy, DeleteOriginals, eachEssential(withoutCopy)},
	{LastCopy, DeleteCopies, eachEssential(withoutOriginal)},
	{Incomplete, WakeSource, eachEssential(lostOriginal)},
	{Incomplete, WakeTarget, eachEssential(lostCopy)},
	{OneDriver, CreateCopies, namesakes("it appeared on the target during the move")},
	{OneDriver, WakeSource, namesakes("the target has a live one of this name")},
	{OneDriver, WakeTarget, namesakes("it was recreated on the source")},
}

// Doubts are the guards that --strict=false turns off.
var Doubts = Guards{
	{Stray, WakeTarget, func(cluster Cluster) map[object.Key]string { return sameCause(cluster.Strays, StrayCause) }},
}

// Check returns the objections to an action on the Clusters, but for those whose risk is accepted.
func (guards Guards) Check(action Action, accepted []Risk, clusters ...Cluster) []Objection {
	var objections []Objection
	for _, guard := range guards {
		if guard.Action != action || slices.Contains(accepted, guard.Name) {
			continue
		}
		for _, cluster := range clusters {
			causes := guard.causes(cluster)
			for _, key := range object.SortedKeys(causes) {
				objections = append(objections, Objection{Guard: guard.Name, Action: action, Cluster: cluster.Key, Object: key, Cause: causes[key]})
			}
		}
	}
	return objections
}

func eachEssential(cause func(Cluster, Pair) string) func(Cluster) map[object.Key]string {
	return func(cluster Cluster) map[object.Key]string {
		causes := map[object.Key]string{}
		for _, pair := range cluster.Essentials {
			if why := cause(cluster, pair); why != "" {
				causes[pair.Key] = why
			}
		}
		return causes
	}
}

func lostOriginal(_ Cluster, pair Pair) string {
	// Another move cannot finish releasing what this Cluster needs, so its mark alone breaks nothing.
	if pair.Original.IsLost() && pair.Original != Leaving {
		return "its original on the source " + string(pair.Original)
	}
	return ""
}

func lostCopy(_ Cluster, pair Pair) string {
	if pair.Copy.IsLost() {
		return "its copy on the target " + string(pair.Copy)
	}
	return ""
}

// withoutCopy also objects to a copy whose original has gone already: the garbage collector may be about to take
// that copy's dependents. A live Cluster may have dropped it on purpose.
func withoutCopy(cluster Cluster, pair Pair) string {
	if pair.Copy == Unfinished || (cluster.WasLive && !pair.Original.exists()) {
		return ""
	}
	return lostCopy(cluster, pair)
}

func withoutOriginal(cluster Cluster, pair Pair) string {
	if pair.Copy.exists() && pair.Original.IsLost() && !cluster.MovedOn {
		return "its original on the source " + string(pair.Original) + ", so the target has the last copy"
	}
	return ""
}

func wasLive(cluster Cluster) map[object.Key]string {
	if !cluster.WasLive {
		return nil
	}
	return map[object.Key]string{cluster.Key: "its copy is or has been unpaused on the target"}
}

func changedWhileLive(cluster Cluster) map[object.Key]string {
	if !cluster.WasLive {
		return nil
	}
	return sameCause(cluster.Differing, "its copy differs, and it or its Cluster is or has been unpaused on the target")
}

func namesakes(cause string) func(Cluster) map[object.Key]string {
	return func(cluster Cluster) map[object.Key]string { return sameCause(cluster.Namesakes, cause) }
}

func sameCause(keys []object.Key, cause string) map[object.Key]string {
	causes := make(map[object.Key]string, len(keys))
	for _, key := range keys {
		causes[key] = cause
	}
	return causes
}
