package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// stage brings paused copies up to date while the source runs, and writes nothing there. An objection holds back only its own unit.
func (d *decision) stage() {
	d.findBroken()
	held := d.Failed.Clone()
	for _, objection := range d.check(StageCopies, FollowDeletions) {
		held.Insert(objection.Unit)
		if objection.Intent == StageCopies || !d.accepted.Has(LostOriginal, objection.Object) {
			d.plan.HeldBack = append(d.plan.HeldBack, objection)
		}
	}
	for key, head := range d.heads { // What is on its way out is left as it was, until it has gone.
		if key == head.Unit() && (head.Original.Claimed || head.Original.Verdict == Terminating || head.Original.Verdict == Leaving) {
			held.Insert(key)
		}
	}
	follows := func(p *Pair) bool {
		isInUse := slices.ContainsFunc(p.NeededBy, func(unit object.Key) bool { return d.head(unit).Copy.WasLive })
		return p.Original.Verdict == Present && !p.Original.Unselected && !held.Has(p.Unit()) && !isInUse
	}
	isWritten := func(p *Pair) bool { return follows(p) && !p.Original.Unstoppable }
	d.do(List, Target, d.keys(follows))
	if len(d.keys(func(p *Pair) bool { return isWritten(p) && p.Comparison != Equal })) > 0 {
		d.save(Update) // A takeover has to know what a Cluster lacks, should this go no further.
		for _, verb := range []Verb{Create, SetOwners, SetFields, Pass} {
			d.do(verb, Target, d.keys(isWritten))
		}
	}
	if !d.dropCopies(held) {
		d.finish(Update)
	}
}

// findBroken tells an accident from the work of running controllers, which never leave a Cluster without what it needs.
func (d *decision) findBroken() {
	d.broken = sets.New[object.Key]()
	for i := range d.Pairs {
		p := &d.Pairs[i]
		isVital := p.Exclusive || p.Original.Needed || IsLasting(p.Key, p.Cluster)
		for _, unit := range p.Units() {
			if head := d.head(unit).Original; isVital && d.hasOnlyItsCopy(p) && !p.Original.MovedOn && !head.MovedOn {
				d.broken.Insert(unit)
			}
		}
	}
}

func (d *decision) hasOnlyItsCopy(p *Pair) bool {
	return p.Copy.Ours && p.Original.Verdict.IsLost() && p.Original.Verdict != Leaving
}

// dropCopies plans the end of the copies whose originals have left the selection, and reports whether the round ends with that.
func (d *decision) dropCopies(held sets.Set[object.Key]) bool {
	isObsolete := func(p *Pair) bool {
		return (p.Original.Verdict == Missing || p.Original.Verdict == Stranger || p.Original.Unselected) && !held.HasAny(p.Units()...)
	}
	if d.doAny(Delete, Target, d.keys(func(p *Pair) bool { return isObsolete(p) && p.Copy.Ours && (p.IsMember() || p.Exclusive) })) {
		return true
	}
	d.doAny(DeleteUnused, Target, d.keys(func(p *Pair) bool { return isObsolete(p) && p.Copy.Ours }))
	d.doAny(Lift, Target, d.keys(func(p *Pair) bool { return isObsolete(p) && p.Copy.Held }))
	d.doAny(Forget, Target, d.keys(isObsolete))
	return false
}
