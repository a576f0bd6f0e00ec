package snapshot

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

// judge turns what has been read into the pairs that plan.Decide is given. Nothing else says whether an object
// is the move's copy, has been live, or is someone else's.
type judge struct {
	Sides
	attempt *attempt.Attempt
	// snapshot is nil for a reading of metadata alone.
	snapshot *Snapshot
	// compares says that content is compared too.
	compares bool
}

// Pairs judges a reading of these entries' metadata. It notes in the entries which copies have been live.
func (s Sides) Pairs(a *attempt.Attempt, entries []*record.Entry) []plan.Pair {
	return judge{Sides: s, attempt: a}.pairs(entries)
}

// Pairs judges a snapshot that has been listed in the record. It notes there which copies have been live.
func (s *Snapshot) Pairs(a *attempt.Attempt, compares bool) []plan.Pair {
	j := s.judge(a)
	j.askedCopies, j.compares = sets.New(s.paired...), compares && s.Transfer != nil && !a.Record.Taken
	entries := a.AllEntries()
	pairs := j.pairs(entries)
	if a.Record.Staged && !a.Record.IsListed() {
		j.judgeRunning(entries, pairs)
	}
	if a.Record.FromStandby && a.Record.IsTakenOver() {
		j.judgeRetired(entries, pairs)
	}
	return pairs
}

func (s *Snapshot) judge(a *attempt.Attempt) judge {
	return judge{Sides: Sides{Originals: s.Survey.Objects, Copies: s.Copies}, attempt: a, snapshot: s}
}

func (j judge) pairs(entries []*record.Entry) []plan.Pair {
	// This has to be kept before the deletion marks, which pause a copy again.
	for _, entry := range entries {
		entry.WasLive = entry.WasLive || wasLive(j.attempt, entry, j.Copies[entry.Key])
	}
	pairs := make([]plan.Pair, len(entries))
	for i, entry := range entries {
		pairs[i] = plan.Pair{
			Key: entry.Key, Cluster: entry.Cluster, NeededBy: entry.NeededBy, Shared: entry.Fate != object.Moved, MayLeave: entry.MayLeave,
			Exclusive: j.attempt.IsExclusive(entry.Key), Original: j.original(entry), Copy: j.counterpart(entry),
		}
		if (j.compares || pairs[i].Original.IsLate) && j.item(entry) != nil {
			if differences, drifted := j.snapshot.Compare(entry.Key); len(differences) > 0 && drifted {
				pairs[i].Comparison = plan.Stale
			} else if len(differences) > 0 {
				pairs[i].Comparison = plan.Tampered
			}
		}
	}
	return pairs
}

// item returns an entry's transfer, or nil if the reading has none.
func (j judge) item(entry *record.Entry) *transfer.Item {
	if j.snapshot == nil || j.snapshot.Transfer == nil {
		return nil
	}
	return j.snapshot.Transfer.Items[entry.Key]
}

func (j judge) pause(entry *record.Entry) object.Pause {
	return j.attempt.Selection.Profiles.Of(entry.GroupKind()).Pause
}

// Stands reports whether an object, which may be nil, can be relied on to stay.
func Stands(a *attempt.Attempt, o *object.Object) bool {
	return judge{attempt: a}.presence(o) == plan.Present
}

func (j judge) presence(o *object.Object) plan.Verdict {
	switch {
	case o == nil:
		return plan.Missing
	case o.Terminating():
		return plan.Terminating
	case pausing.IsMarkedByOtherMove(o, j.attempt.Record.Mover()):
		return plan.Leaving
	}
	return plan.Present
}

func (j judge) original(entry *record.Entry) plan.Original {
	a, s, o := j.attempt, j.snapshot, j.Originals[entry.Key]
	judged := plan.Original{Verdict: j.presence(o)}
	// A Secret or a template that is made anew has only been changed. A Machine has not.
	isAnother := o != nil && o.Meta.UID != entry.UID && (entry.UID != "" || entry.Is(object.Cluster))
	isUnlisted := a.Record.Staged && entry.IsAuthority() && (s == nil || s.Plan.Items[entry.Key] == nil)
	if isAnother && (entry.IsMember() || a.IsExclusive(entry.Key)) && (!entry.IsInert() || isUnlisted) {
		judged.Verdict = plan.Stranger
	}
	if s == nil {
		// A move's early copies are no reason to stand in the way of a deletion that came before its pause.
		if cluster := j.Originals[entry.Cluster]; a.Record.Staged && !a.Record.FromStandby && !a.Record.Listed {
			judged.MovedOn = a.Entry(entry.Cluster).TornDown || (cluster != nil && cluster.Terminating() && !a.Record.Mover().Holds(cluster))
		}
		if !j.askedOriginals.Has(entry.Key) {
			if entry.Stays {
				return plan.Original{Verdict: plan.Present}
			}
			return plan.Original{}
		}
		judged.WouldWake = a.IsExclusive(entry.Key) && j.wouldWake(entry, o)
		return judged
	}
	selected := s.Plan.Items[entry.Key]
	if selected != nil {
		judged.NeedsHold, judged.HeldLast, judged.Busy = s.NeedsHold(a, selected), selected.PausesLast(), s.Busy(a, selected) != ""
		judged.HasMore = a.Committed() && s.Transfer != nil && j.hasMore(entry, selected)
		judged.IsLate = a.Record.WokeFirst && entry.Verified == "" && j.item(entry) != nil && j.lacksFinishedCopy(entry)
	}
	switch cluster := j.Originals[entry.Cluster]; {
	case selected == nil && a.Committed(): // Whatever has its name now is not the move's to delete.
		judged.Verdict = plan.Missing
	case selected != nil && IsRemembered(selected.Object):
		judged.Verdict = plan.Remembered
	case cluster != nil && a.IsDeletedUnpaused(cluster): // Its deletion is none of the move's business.
		judged.Verdict = plan.Unread
	}
	return judged
}

// wouldWake also holds for a Cluster that is gone, since controllers would start on what is left of it.
func (j judge) wouldWake(entry *record.Entry, o *object.Object) bool {
	stored, pause := j.attempt.Record, j.pause(entry)
	switch {
	case entry.Is(object.Cluster) && (o == nil || o.Meta.UID != entry.UID):
		return stored.IsListed()
	case o == nil || !stored.Mover().Holds(o):
		return false
	case pause.IsZero(): // Only a Cluster's pause stops it.
		return entry.Cluster.IsZero()
	}
	return (pause.Field != "" && o.Body == nil) || !pause.IsOn(pausing.Lifted(o, stored.Mover(), entry.Displaced))
}

// hasMore stands in for the comparison where nothing is copied: onto the target's own object, and after a takeover.
// The copies may have changed by then, so an original has nothing more if it is as it was when it last equalled its copy.
func (j judge) hasMore(entry *record.Entry, selected *selection.Item) bool {
	item := j.item(entry)
	if stored := j.attempt.Record; !stored.Taken || (stored.WokeFirst && entry.Fate == object.Shared) {
		return len(item.Differences) > 0 || len(j.snapshot.Transfer.StatusOnlyOnSource(item)) > 0
	}
	isUnchanged := entry.Verified == selected.Meta.ResourceVersion || (entry.Sum != "" && entry.Sum == sumOf(item)) ||
		pausing.IsMarkedForDeletion(selected.Object, j.attempt.Mover())
	isEqual := item.Copy != nil && len(item.Differences) == 0
	return item.Ownership == transfer.Foreign || (item.Exclusive && j.isStranger(entry)) || (!isUnchanged && !isEqual)
}

func (j judge) counterpart(entry *record.Entry) plan.Counterpart {
	if !j.askedCopies.Has(entry.Key) {
		return plan.Counterpart{}
	}
	a, mover, o := j.attempt, j.attempt.Record.Mover(), j.Copies[entry.Key]
	judged := plan.Counterpart{Verdict: j.presence(o), WasLive: entry.WasLive, Adopted: entry.Adopted}
	// Every entry has just been told whether it was live. To ask a Cluster's copy again for each member would be most of a large pause.
	isLive := entry.WasLive || slices.ContainsFunc(entry.Units(), func(unit object.Key) bool { return a.Entry(unit).WasLive })
	if item := j.item(entry); item != nil && !a.Record.Taken && isLive && !j.isYetToCome(entry) {
		judged.Diverged = j.snapshot.Transfer.Diverged(item) || (item.Ownership == transfer.Foreign && !item.Shared)
	}
	if o == nil {
		judged.WasLive = entry.WasLive && entry.Is(object.Cluster) // A host's new copy will not have been live.
		return judged
	}
	judged.Ours, judged.Held, judged.OtherHolder = a.Created(entry, o), mover.Holds(o), mover.OtherHolder(o)
	judged.Awake = a.IsExclusive(entry.Key) && !j.pause(entry).IsOn(o) && (j.pause(entry).Field == "" || o.Body != nil)
	switch {
	case j.isStranger(entry):
		judged.Verdict = plan.Stranger
	case judged.Verdict == plan.Present && mover.Marked(o):
		judged.Verdict = plan.Unfinished
	}
	return judged
}

// isYetToCome reports whether an entry is of a late dependent that has no finished copy. Even a live Cluster cannot have changed that.
func (j judge) isYetToCome(entry *record.Entry) bool {
	return IsRemembered(j.snapshot.Plan.Items[entry.Key].Object) && j.lacksFinishedCopy(entry)
}

func (j judge) lacksFinishedCopy(entry *record.Entry) bool {
	o := j.Copies[entry.Key]
	return o == nil || j.attempt.Mover().Marked(o)
}

// isLive reports whether the object's copy, or that of a Cluster which needs it, has been unpaused.
func (j judge) isLive(entry *record.Entry) bool {
	a := j.attempt
	return a.Record.Taken || entry.WasLive || slices.ContainsFunc(entry.Units(), func(unit object.Key) bool {
		return wasLive(a, a.Entry(unit), j.Copies[unit])
	})
}

// wasLive reports whether the move's own copy of a Cluster or a host, which may be nil, is or has been unpaused.
func wasLive(a *attempt.Attempt, entry *record.Entry, o *object.Object) bool {
	if o == nil || entry.WasLive || !a.IsExclusive(entry.Key) || !a.Created(entry, o) {
		return entry.WasLive
	}
	if entry.Is(object.Cluster) {
		// Only a controller that finds a Cluster unpaused sets its observedGeneration, which never travels.
		return pausing.WasUnpaused(o) || o.Has("status", "observedGeneration")
	}
	pause := a.Selection.Profiles.Of(entry.GroupKind()).Pause
	showsPause := !pause.IsZero() && !entry.Annotated && (pause.Field == "" || o.Body != nil)
	return showsPause && !o.Terminating() && !pause.IsOn(o)
}

// isStranger reports whether the target has an object in the copy's place that cannot stand in for it.
// Even an equal Cluster or host may have driven machines already.
func (j judge) isStranger(entry *record.Entry) bool {
	a, o, item := j.attempt, j.Copies[entry.Key], j.item(entry)
	if o == nil || o.Meta.UID == entry.CopyUID || a.Created(entry, o) {
		return false
	}
	isPutBack := item != nil && item.Ownership == transfer.Adopted && a.Record.Taken
	switch {
	case entry.Is(object.Cluster): // Nothing would check that a paused one is whole, or lift its pause.
		return !isPutBack || !entry.WasLive || (o.Paused() && !item.Desired.Paused())
	case item != nil && item.Exclusive: // Nothing would give it its status.
		lacksStatus := item.Status != transfer.DropStatus && item.Desired.CarriedStatus(nil) != nil && o.CarriedStatus(nil) == nil
		return !isPutBack || lacksStatus || !item.Pause.IsOn(o)
	case entry.CopyUID == "" || !entry.IsMember() || entry.IsInert() || (item != nil && !j.isLive(entry)):
		return false
	case a.IsExclusive(entry.Key) && j.pause(entry).IsOn(o):
		return false
	}
	// One that a GitOps tool has made from its manifest has no owner among the copies. One that is back from a backup has.
	for _, other := range j.Copies {
		if o.OwnedBy(other.Meta.UID) {
			return false
		}
	}
	return true
}

// isOthers reports whether the record must not list the target's object as the copy.
func (j judge) isOthers(entry *record.Entry) bool {
	item := j.item(entry)
	return j.isStranger(entry) || (entry.CopyUID != "" && item.Ownership == transfer.Foreign && (!item.Shared || j.isLive(entry)))
}

// Replaced reports whether someone has put another object in the place of an entry's copy since it was compared.
func (s Sides) Replaced(a *attempt.Attempt, entry *record.Entry) bool {
	o := s.Copies[entry.Key]
	return o != nil && entry.CopyUID != "" && o.Meta.UID != entry.CopyUID && !a.Created(entry, o)
}
