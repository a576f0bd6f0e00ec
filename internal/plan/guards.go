package plan

import (
	"cmp"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Intent is something that a command may do only if no guard objects.
type Intent uint8

// The intents.
const (
	// Proceed is any step towards the commit.
	Proceed Intent = iota
	WriteCopies
	// CreateCopies is making copies again that the target has lost.
	CreateCopies
	// RelyOnCopies is taking the copies for equal to their originals.
	RelyOnCopies
	DeleteOriginals
	// GiveUpChanges is deleting originals after a takeover, when nothing is copied any more.
	GiveUpChanges
	DeleteCopies
	WakeSource
	WakeTarget
	// StageCopies is writing copies while the source runs, and FollowDeletions deleting those whose originals it has lost.
	StageCopies
	FollowDeletions
)

// The names of the guards that no risk gets past.
const (
	Incomplete = "incomplete"
	OneDriver  = "one-driver"
	Stray      = "stray"
	Differs    = "differs"
	Held       = "held"
	// Order says that an earlier step has not finished, and Rules that one of package rules refuses.
	Order = "order"
	Rules = "rules"
)

// StrayCause is what is wrong with a member that only the copy of a Cluster has.
const StrayCause = "the target has it and the source never had, so a controller there may have ignored the pause"

// HeldCause says that another move has claimed a Cluster.
func HeldCause(holder string) string { return "the open move " + holder + " holds it" }

// Objection is one guard's reason to hold a unit back.
type Objection struct {
	// Guard is the rule in a report. If it is a Risk, the user can accept it.
	Guard  string
	Intent Intent
	// Object is what is wrong, and Home its own unit. That is not Unit if Unit only needs the object.
	Unit, Object, Home object.Key
	Cause              string
}

// guard keeps one promise for one intent. cause says why a pair holds back one of its units, or is "".
type guard struct {
	name   string
	intent Intent
	cause  func(d *decision, unit object.Key, p *Pair) string
}

var guards = []guard{
	{LostOriginal, Proceed, lostBeforeCommit},
	{LiveCopy, WriteCopies, changedWhileLive},
	{OneDriver, CreateCopies, placeIsTaken},
	{Differs, RelyOnCopies, unequalCopy},
	{LastCopy, DeleteOriginals, withoutCopy},
	{LiveCopy, GiveUpChanges, changedAfterTakeover},
	{LastCopy, DeleteCopies, withoutOriginal},
	{LiveCopy, DeleteCopies, hasBeenLive},
	{Held, DeleteCopies, heldByOtherMove},
	{Incomplete, WakeSource, sourceLacks},
	{OneDriver, WakeSource, targetDrives},
	{Incomplete, WakeTarget, targetLacks},
	{OneDriver, WakeTarget, sourceDrives},
	{OneDriver, StageCopies, standbyDrives},
	{LastCopy, FollowDeletions, lostByAccident},
}

// check returns the objections to the intents, but for those whose risk is accepted.
func (d *decision) check(intents ...Intent) []Objection {
	var objections []Objection
	for _, guard := range d.guards {
		if !slices.Contains(intents, guard.intent) {
			continue
		}
		for i := range d.Pairs {
			p := &d.Pairs[i]
			for _, unit := range p.Units() {
				if cause := guard.cause(d, unit, p); cause != "" {
					objections = append(objections, Objection{Guard: guard.name, Intent: guard.intent, Unit: unit, Object: p.Key, Home: p.Unit(), Cause: cause})
				}
			}
		}
	}
	return d.unaccepted(objections)
}

func (d *decision) unaccepted(objections []Objection) (left []Objection) {
	for _, objection := range objections {
		// Before the first copy there is nothing that could stand in for a lost original.
		if d.accepted.Has(objection.Guard, objection.Subject(objection.Guard)) && (objection.Guard != LostOriginal || d.Mirrored) {
			d.plan.Accepted = append(d.plan.Accepted, objection)
		} else {
			left = append(left, objection)
		}
	}
	return left
}

func because(holds bool, cause string) string {
	if !holds {
		return ""
	}
	return cause
}

// counts reports whether the loss of an original is the move's concern, and not the work of a running controller.
func (d *decision) counts(p *Pair) bool {
	return d.Listed || p.Original.Needed || IsLasting(p.Key, p.Cluster)
}

func (d *decision) lostOriginal(p *Pair) string {
	// Another move cannot finish releasing what this one needs, so its mark alone breaks nothing.
	if verdict := p.Original.Verdict; verdict.IsLost() && verdict != Leaving && d.counts(p) {
		return "its original on the source " + string(verdict)
	}
	return ""
}

func lostCopy(p *Pair) string {
	if p.Copy.Verdict.IsLost() {
		return "its copy on the target " + string(p.Copy.Verdict)
	}
	return ""
}

func lostBeforeCommit(d *decision, _ object.Key, p *Pair) string {
	if !d.HasSource || d.head(p.Unit()).Original.MovedOn { // What has left on purpose while it was staged simply drops out.
		return ""
	}
	return d.lostOriginal(p)
}

func changedWhileLive(d *decision, unit object.Key, p *Pair) string {
	isLive := d.head(unit).Copy.WasLive
	if unit == p.Unit() { // A member that another live Cluster needs is kept too, so its own Cluster has to agree.
		isLive = isLive || p.Copy.WasLive || (p.IsMember() && slices.ContainsFunc(p.NeededBy, func(other object.Key) bool { return d.head(other).Copy.WasLive }))
	}
	return because(isLive && p.Copy.Diverged, "its copy differs, and it or its Cluster is or has been unpaused on the target")
}

// placeIsTaken holds where the copies may be the last. Otherwise the rule name-taken refuses the move, which can then be undone.
func placeIsTaken(d *decision, unit object.Key, p *Pair) string {
	mayBeLast := d.Phase.Reached(Committed) || (d.Mirrored && len(d.accepted[LostOriginal]) > 0)
	return because(mayBeLast && !d.Taken && p.Exclusive && p.Copy.Verdict == Stranger && unit == p.Unit(), "it appeared on the target during the move")
}

func unequalCopy(d *decision, unit object.Key, p *Pair) string {
	return because((d.isUnequal(p) && unit == p.Unit()) || (d.awaitsCopy(p) && unit != p.Unit() && d.left.Has(unit)), "its copy is not equal")
}

// awaitsCopy reports whether an unequal pair can be copied again, now or once a namesake has been removed.
func (d *decision) awaitsCopy(p *Pair) bool {
	return d.isUnequal(p) || (p.Comparison != Equal && d.Phase.Reached(Committed) && d.displaced.Has(p.Unit()))
}

// withoutCopy also objects to a lost copy whose original has gone already: the garbage collector may be about to take that copy's dependents.
func withoutCopy(d *decision, unit object.Key, p *Pair) string {
	switch {
	case d.awaitsCopy(p): // An original that can be copied again is never given up.
		return ""
	case d.isKeptUnfinished(unit, p):
		return ""
	case d.heads[unit] == nil, d.Phase.Reached(Committed) && !d.left.Has(unit): // The original simply stays, or there is nothing left to delete.
		return ""
	case !p.Original.Verdict.Exists() && (d.Taken || d.head(unit).Copy.WasLive): // A live Cluster may have dropped it on purpose.
		return ""
	case p.Copy.Retired && unit == p.Unit() && d.head(unit).Copy.Verdict == Present && d.head(unit).Copy.WasLive:
		return ""
	}
	return lostCopy(p)
}

// isKeptUnfinished reports whether a copy went live before it was complete, and the user keeps it as it is.
func (d *decision) isKeptUnfinished(unit object.Key, p *Pair) bool {
	return p.Copy.Verdict == Unfinished && d.accepted.Has(LiveCopy, unit)
}

func changedAfterTakeover(d *decision, unit object.Key, p *Pair) string {
	if d.Taken && !p.Shared && p.Original.HasMore && !p.Original.IsLate && unit == p.Unit() {
		return p.Key.String() + " was written after the target took over, or its copy was"
	}
	return ""
}

func withoutOriginal(d *decision, _ object.Key, p *Pair) string {
	// On a source that is awake, only a Cluster that is still there can have replaced a member on purpose.
	counts := d.counts(p) || d.Standby || p.Exclusive || !p.IsMember() || d.head(p.Cluster).Original.Verdict.IsLost()
	if original := p.Original; p.Copy.Ours && original.Verdict.IsLost() && !original.MovedOn && counts {
		return "its original on the source " + string(original.Verdict) + ", so the target has the last copy"
	}
	return ""
}

func hasBeenLive(_ *decision, unit object.Key, p *Pair) string {
	return because(p.Copy.WasLive && unit == p.Unit(), "its copy is or has been unpaused on the target")
}

// heldByOtherMove objects because lifting our hold would leave the Cluster for that move to wake.
func heldByOtherMove(_ *decision, _ object.Key, p *Pair) string {
	if p.Key.Is(object.Cluster) && p.Copy.Ours && p.Copy.OtherHolder != "" {
		return "on the target, " + HeldCause(p.Copy.OtherHolder)
	}
	return ""
}

func sourceLacks(d *decision, unit object.Key, p *Pair) string {
	if !d.HasSource || !d.head(unit).Original.WouldWake {
		return ""
	}
	return d.lostOriginal(p)
}

// targetDrives also counts a live copy of our own, once the rollback has had to leave it there.
func targetDrives(d *decision, unit object.Key, p *Pair) string {
	wakes := d.head(unit).Original.WouldWake || (p.Original.WouldWake && unit == p.Unit())
	return because(d.HasSource && wakes && p.Copy.Awake && (!p.Copy.Ours || (d.Cleared && p.Copy.WasLive)), "the target has a live one of this name")
}

func targetLacks(d *decision, unit object.Key, p *Pair) string {
	switch head := d.head(unit).Copy; {
	case head.Verdict.Exists() && (head.Awake || !head.Held) && !IsLasting(p.Key, unit): // It is awake, and replaces its Machines as it pleases.
		return ""
	case !unit.Is(object.Cluster) && d.IsTakenOver() && d.HasSource: // The takeover has judged it, and the target has been in use since.
		return ""
	case d.heads[unit] == nil && p.Copy.Adopted && p.Original.Verdict == Present: // The move has neither brought it, nor taken it away.
		return ""
	}
	return lostCopy(p)
}

func sourceDrives(_ *decision, unit object.Key, p *Pair) string {
	return because(p.Exclusive && !p.Shared && p.Original.Verdict == Stranger && unit == p.Unit(), "it was recreated on the source")
}

// Doubt returns one of a Reading's Doubts.
func Doubt(guard string, cluster, subject object.Key, cause string) Objection {
	return Objection{Guard: guard, Intent: WakeTarget, Unit: cluster, Object: subject, Home: cluster, Cause: cause}
}

func standbyDrives(_ *decision, unit object.Key, p *Pair) string {
	if !p.Exclusive || unit != p.Unit() {
		return ""
	}
	return cmp.Or(because(p.Copy.WasLive, "its copy is or has been unpaused on the target"), because(p.Copy.Verdict == Stranger, "the target has another of this name"))
}

// lostByAccident names all that a broken unit has lost. What is in no Cluster may have gone in the same accident.
func lostByAccident(d *decision, unit object.Key, p *Pair) string {
	isStruck := d.broken.Has(unit) || (p.Cluster.IsZero() && unit == p.Key && len(d.broken) > 0 && !p.Original.MovedOn)
	return because(isStruck && d.hasOnlyItsCopy(p), "its original on the source "+string(p.Original.Verdict)+", so the target has the last copy")
}
