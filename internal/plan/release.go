package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// release deletes the originals of a committed move: first the Clusters with their members, then what no Cluster on the source uses.
// An objection holds back only its own unit.
func (d *decision) release() {
	if d.Phase == Released {
		// After a restore of its etcd, the source has the originals again.
		d.plan.IsLast = len(d.keys(isUnreleased)) == 0
		if !d.plan.IsLast {
			d.save(Reopen)
		}
		return
	}
	d.save(Update) // A run that died between the commit's writes must not delete before all are made.
	if d.wakeFirst() {
		return
	}
	d.do(Fence, Source, nil)
	d.findKept()
	held := d.holdBackUnits()
	isDue := func(p *Pair) bool { return !d.Failed.Has(p.Cluster) && !d.Failed.Has(object.Key{}) }
	mends := !d.Restless && len(d.keys(func(p *Pair) bool { return d.isUnequal(p) && isDue(p) })) > 0
	if d.pauseSource(mends || (d.FromStandby && d.Mending)) { // A source that is back after a failover has been running.
		return
	}
	if d.Refused {
		d.stop(Objection{Guard: Rules})
		return
	}
	if mends {
		d.copyAgain()
		return
	}

	// Any Cluster may need what belongs to none.
	holdsAll := d.Failed.Has(object.Key{}) || len(d.keys(func(p *Pair) bool { return d.isUnequal(p) && p.Cluster.IsZero() })) > 0
	mayGo := func(p *Pair) bool { return p.Original.Verdict.Exists() && !holdsAll && isDue(p) && !held.Has(p.Unit()) }
	if d.doAny(Delete, Source, d.keys(func(p *Pair) bool { return p.IsMember() && mayGo(p) })) {
		return
	}
	// This is decided only now, with our Clusters gone, so that of two moves at least one sees itself as the last.
	d.doAny(DeleteUnused, Source, d.keys(func(p *Pair) bool { return mayGo(p) && d.mayLeave(p) }))
	// What follows is reached only in a round that has nothing left to delete.
	d.do(AwaitDependents, Source, nil)
	d.plan.IsLast = true
	if len(held)+len(d.Failed) == 0 {
		// A moved host that stays would be a second driver.
		d.do(Lift, Source, d.keys(func(p *Pair) bool { return p.Original.Verdict.Exists() && (p.Shared || !p.Exclusive) }))
		d.save(Release)
	}
}

// wakeFirst ends the pause of a staged move before its deletions, since the fence keeps the originals paused. It reports whether it does.
func (d *decision) wakeFirst() bool {
	isInDoubt := func(p *Pair) bool {
		return p.Original.Verdict != Present || p.Original.NeedsHold || p.Copy.Verdict != Present || p.Copy.WasLive || p.Comparison != Equal
	}
	if !d.MayWakeFirst || !d.Staged || d.Taken || len(d.keys(isInDoubt)) > 0 {
		return false
	}
	d.save(WakeFirst)
	d.do(Wake, Target, d.keys(wakesWithCluster))
	return true
}

// holdBackUnits holds each unit back for its first reason, so that a cause comes before its effects, and returns them.
func (d *decision) holdBackUnits() sets.Set[object.Key] {
	d.left = sets.New[object.Key]()
	for i := range d.Pairs {
		if p := &d.Pairs[i]; !p.Shared && p.Original.Verdict.Exists() {
			d.left.Insert(p.Unit())
		}
	}
	held := sets.New[object.Key]()
	for _, intents := range [][]Intent{{WriteCopies}, {CreateCopies}, {DeleteOriginals, GiveUpChanges}, {RelyOnCopies}} {
		objections := slices.DeleteFunc(d.check(intents...), func(o Objection) bool { return held.Has(o.Unit) && o.Intent != RelyOnCopies })
		for _, objection := range objections {
			held.Insert(objection.Unit, objection.Home)
		}
		d.plan.HeldBack = append(d.plan.HeldBack, objections...)
	}
	return held
}

// mayLeave reports whether the target can stand in for an original that is no Cluster's member. Otherwise that stays, which loses nothing.
func (d *decision) mayLeave(p *Pair) bool {
	switch {
	case p.Shared && (!p.MayLeave || d.IsTakenOver()):
		return false
	case p.Copy.Verdict.IsLost():
		return !p.Shared && (d.accepted.Has(LastCopy, p.Key) || d.isKeptUnfinished(p.Key, p))
	}
	return !p.Original.HasMore || (d.Taken && !p.Shared) || (p.Exclusive && d.kept.Has(p.Key))
}

func isUnreleased(p *Pair) bool { return p.Exclusive && !p.Shared && p.Original.Verdict.Exists() }
