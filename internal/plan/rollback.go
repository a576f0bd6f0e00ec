package plan

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// rollBack deletes the move's copies, and then wakes the source. One objection stops all of it.
func (d *decision) rollBack() {
	clears := d.HasTarget && !d.Cleared
	var objections []Objection
	if clears {
		objections = d.check(DeleteCopies)
	}
	paused := sets.New[object.Key]()
	for _, objection := range d.check(WakeSource) {
		// A Cluster whose last copy of something is given up cannot be whole.
		if d.accepted.Has(StayPaused, objection.Unit) || d.accepted.Has(LastCopy, objection.Object) {
			paused.Insert(objection.Unit)
			d.plan.StayPaused = append(d.plan.StayPaused, objection)
		} else {
			objections = append(objections, objection)
		}
	}
	if d.stop(objections...) {
		return
	}
	if d.Phase.Undoing() {
		d.save(Update) // A target that was lost has still to hear of it.
	} else {
		d.save(TurnBack)
		if !clears { // The source is woken only on a reading from after this.
			return
		}
	}
	if clears {
		d.clearTarget()
		return
	}
	if d.HasSource {
		staysPaused := func(p *Pair) bool { return paused.Has(p.Key) || (!p.Shared && paused.Has(p.Cluster)) }
		d.doAny(HandOver, Source, d.keys(staysPaused))
		d.do(Lift, Source, d.keys(func(p *Pair) bool { return !staysPaused(p) }))
	}
	if d.HasTarget {
		d.finish(RollBack)
	} else {
		d.finish(FreeSource)
	}
}

// clearTarget deletes the Clusters with their members, and then what nothing on the target has come to use.
func (d *decision) clearTarget() {
	goesFirst := func(p *Pair) bool {
		return p.Copy.Ours && p.Copy.OtherHolder == "" && (p.IsMember() || p.Copy.Verdict == Terminating)
	}
	if !d.doAny(Delete, Target, d.keys(goesFirst)) {
		d.doAny(DeleteUnused, Target, d.keys(func(p *Pair) bool { return p.Copy.Ours }))
		d.do(Lift, Target, d.keys(func(p *Pair) bool { return p.Copy.Held }))
	}
}
