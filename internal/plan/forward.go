package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// forward decides every step before the commit. There, one objection stops the whole move.
func (d *decision) forward(goal Goal) {
	if d.stop(d.check(Proceed)...) || goal == ToCheck {
		d.plan.IsLast = true
		return
	}
	d.findKept()
	unequal, proves := d.keys(d.isUnequal), goal == ToVerify || goal == ToRelease
	if d.pauseSource(!proves || len(unequal) > 0) {
		return
	}
	if goal == ToBackUp {
		d.plan.IsLast = true
		return
	}
	if d.stop(d.check(WriteCopies, CreateCopies)...) {
		d.save(Update) // That a copy has been live must outlast whoever pauses it again.
		return
	}
	if d.Staged && !d.Listed { // Controllers have been at work until this pause.
		if d.findBroken(); d.dropCopies(d.broken) {
			return
		}
	}
	if proves {
		d.prove(goal)
		return
	}
	if d.Refused {
		d.stop(Objection{Guard: Rules})
		return
	}
	d.announceMending(unequal)
	switch goal {
	case ToPause:
		d.finish(Pause)
	case ToCopy:
		d.save(StartCopying) // The mirror comes before the first copy, so that the target alone can undo whatever it holds.
		d.writeCopies(Create)
		d.finish(Copy)
	case ToReown:
		d.writeCopies(SetOwners)
		d.finish(Reown)
	case ToPatchFields:
		d.writeCopies(SetFields)
		d.finish(PatchFields)
	}
}

// pauseSource plans the next step towards a source that keeps still, and reports whether there is one.
// Unless something is about to be copied, it does not wait for controllers.
func (d *decision) pauseSource(copies bool) bool {
	unheld := d.keys(func(p *Pair) bool { return p.Original.NeedsHold })
	mustWait := copies || len(unheld) > 0
	switch {
	case d.doAny(Hold, Source, d.keys(func(p *Pair) bool { return p.Original.NeedsHold && !p.Original.HeldLast })):
	case mustWait && d.doAny(AwaitPause, Source, d.keys(func(p *Pair) bool { return p.Original.Busy })):
	case d.Unsettled:
		d.do(Settle, Source, nil)
	default:
		return d.doAny(Hold, Source, unheld)
	}
	return true
}

// prove passes copies that equal their originals, and copies again what has changed on the source. For ToRelease it then commits.
func (d *decision) prove(goal Goal) {
	unequal := d.check(RelyOnCopies)
	isTampered := len(d.keys(func(p *Pair) bool { return d.isUnequal(p) && p.Comparison == Tampered })) > 0
	switch {
	case d.Refused || (len(unequal) > 0 && (isTampered || d.Restless)):
		// A release whose source only keeps changing is tried again, and needs the pass for that.
		if d.Phase == Verified && (d.Refused || isTampered || goal == ToVerify) {
			d.save(Withdraw)
		}
		if d.Refused {
			d.stop(Objection{Guard: Rules})
		}
		d.stop(unequal...)
	case len(unequal) > 0:
		d.announceMending(d.keys(d.isUnequal))
		d.copyAgain()
	case d.stop(d.check(DeleteOriginals)...):
	case goal == ToVerify:
		d.writeCopies(Pass)
		d.finish(Verify)
	default:
		d.writeCopies(Pass)
		d.do(Prepare, Source, nil)
		d.save(Commit)
	}
}

// announceMending keeps a takeover from relying on a pass whose copies are about to be written.
func (d *decision) announceMending(unequal []object.Key) {
	if d.Phase == Verified && !d.Mending && len(unequal) > 0 {
		d.save(Mend)
	}
}

func (d *decision) copyAgain() {
	d.save(StartCopying)
	d.writeCopies(Create)
	d.writeCopies(SetOwners)
	d.writeCopies(SetFields)
}

func (d *decision) writeCopies(verb Verb) {
	d.do(verb, Target, d.keys(func(p *Pair) bool {
		return !d.kept.Has(p.Key) && (p.Original.Verdict.Exists() || p.Original.Verdict == Remembered)
	}))
}

func (d *decision) isUnequal(p *Pair) bool { return p.Comparison != Equal && !d.kept.Has(p.Key) }

// findKept finds the copies that must not be written: all after a takeover, those of a live unit that has gone its own way,
// and those of a unit whose place someone else has taken, because that one would get them.
func (d *decision) findKept() {
	diverged := sets.New[object.Key]()
	d.displaced = sets.New[object.Key]()
	for i := range d.Pairs {
		p := &d.Pairs[i]
		if p.Copy.Diverged {
			diverged.Insert(slices.DeleteFunc(p.Units(), func(unit object.Key) bool { return !d.head(unit).Copy.WasLive })...)
		}
		if p.Exclusive && p.Copy.Verdict == Stranger {
			d.displaced.Insert(p.Unit())
		}
	}
	d.kept = sets.New(d.keys(func(p *Pair) bool {
		return (d.Taken && !p.Original.IsLate) || (p.Copy.WasLive && p.Copy.Diverged) || d.displaced.Has(p.Unit()) || diverged.Has(p.Unit()) || diverged.HasAny(p.NeededBy...)
	})...)
}
