package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// unpause wakes each unit that is whole, and that nothing else drives. It closes the move once no unit is left.
func (d *decision) unpause() {
	var unreleased []Objection
	blocked := sets.New[object.Key]()
	for _, key := range d.keys(isUnreleased) {
		unit := d.head(key).Unit()
		blocked.Insert(unit)
		unreleased = append(unreleased, Objection{Guard: Order, Intent: WakeTarget, Unit: unit, Object: key, Cause: "release has not deleted it from the source"})
	}
	objections := slices.DeleteFunc(append(d.check(WakeTarget), d.doubts()...), func(o Objection) bool { return blocked.Has(o.Unit) })
	for _, objection := range objections {
		blocked.Insert(objection.Unit)
	}
	mayClose := !slices.ContainsFunc(objections, func(o Objection) bool { return !d.accepted.Has(StayPaused, o.Unit) })
	wakesAny := len(d.keys(func(p *Pair) bool { return p.Key.Is(object.Cluster) && !blocked.Has(p.Key) })) > 0

	if isClaimed := d.Phase == Released && (d.Taken || d.IsRestore); !d.HasSource && !isClaimed {
		d.claim(objections, mayClose || (wakesAny && (!d.IsRestore || onlyOutdated(objections))))
		return
	}
	closes := d.Phase == Released && len(unreleased) == 0 && mayClose
	staysPaused := func(p *Pair) bool { return blocked.Has(p.Unit()) && (!p.Shared || !closes) }
	wakes := func(p *Pair) bool {
		return !staysPaused(p) && p.Copy.Verdict != Unfinished && (closes || wakesWithCluster(p))
	}
	if d.Phase == Committed && !wakesAny && len(objections) == 0 {
		d.stop(Objection{Guard: Order})
		return
	}
	d.do(Wake, Target, d.keys(wakes))
	if !closes {
		d.plan.IsLast = true
		d.stop(append(objections, unreleased...)...)
		return
	}
	d.plan.StayPaused = objections
	d.doAny(HandOver, Target, d.keys(func(p *Pair) bool { return !wakes(p) && p.Copy.Held }))
	d.finish(Finish)
}

// wakesWithCluster is false for what Clusters share, which is woken only when the move closes. They cannot do without their classes.
func wakesWithCluster(p *Pair) bool { return !p.Cluster.IsZero() || p.Key.Is(object.ClusterClass) }

// doubts returns the reading's, but for those that are accepted. Whatever still drives a restored Cluster has its spare hosts too.
func (d *decision) doubts() []Objection {
	doubts := d.unaccepted(d.Doubts)
	if at := slices.IndexFunc(doubts, func(o Objection) bool { return o.Guard == OneDriver }); at >= 0 {
		for _, host := range d.keys(func(p *Pair) bool { return p.Exclusive && p.Cluster.IsZero() }) {
			doubts = append(doubts, Doubt(OneDriver, host, host, "whatever drives "+doubts[at].Unit.String()+" may have it too"))
		}
	}
	return doubts
}

// claim is the commit where there is no source: a compare-and-swap on the target, which a rollback has to lose, or win.
// Until then a restore can be run again, and a move undone, so it is made only if that gains something.
func (d *decision) claim(objections []Objection, isWorthIt bool) {
	switch {
	case !isWorthIt && !d.Phase.Reached(Committed):
		d.stop(objections...)
	case d.IsRestore:
		d.save(Deliver)
	default:
		d.save(TakeOver)
	}
}

// onlyOutdated reports whether restoring the same backup again would mend none of the objections.
func onlyOutdated(objections []Objection) bool {
	return !slices.ContainsFunc(objections, func(o Objection) bool { return o.Guard != OutdatedBackup })
}
