package loop

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/graph"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/write"
)

// ErrBehind matches the error of a stage that has brought up to date all but what it names.
var ErrBehind = errors.New("the standby is not whole")

// readToStage compares what may have changed. A rule's problem with an object fails the units that need it, and no other.
func (r *run) readToStage(ctx context.Context) (read reading, err error) {
	a := r.Attempt
	if read.snapshot, err = r.Snapshots.Unsettled(ctx, r.Settled); err != nil {
		return read, err
	}
	r.Snapshots.NoteFree(nil) // The copies are about to take those names.
	read.proposal = read.snapshot.Propose(a)
	if read.Pairs = read.proposal.Pairs; !r.Request.Stages { // A standby keeps all that it can.
		deferDependents(read.snapshot, read.Pairs)
	}
	problems, doubts, err := r.Checker.CheckStandby(ctx, read.snapshot)
	for _, problem := range problems {
		at := slices.IndexFunc(read.Pairs, func(p plan.Pair) bool {
			return p.Key.String() == problem.Object && read.snapshot.Plan.Items[p.Key] != nil
		})
		if at < 0 {
			doubts = append(doubts, problem)
			continue
		}
		for _, unit := range read.Pairs[at].Units() {
			r.failed[unit] = cmp.Or(r.failed[unit], fault.Fail("%s", problem))
		}
	}
	read.doubts = doubts
	return read, cmp.Or(err, r.findMovedOn(ctx, read.Pairs))
}

// deferDependents leaves to the pause what has to be created after an object that is not staged. A webhook may look for that one.
func deferDependents(s *snapshot.Snapshot, pairs []plan.Pair) {
	var deferred []object.Key
	for _, p := range pairs {
		if p.Original.Unstoppable && !p.Copy.Verdict.Exists() {
			deferred = append(deferred, p.Key)
		}
	}
	if len(deferred) == 0 {
		return
	}
	var nodes []graph.Node
	for _, item := range s.Items() {
		nodes = append(nodes, graph.Node{Object: item.Object, Cluster: item.Cluster, Referents: item.Referents})
	}
	later := graph.Creation(nodes).Reversed().Ancestry(deferred...)
	for i := range pairs {
		if p := &pairs[i]; later.Has(p.Key) && !p.Copy.Verdict.Exists() {
			p.Original.Unstoppable = true
		}
	}
}

// list also notes why each unit is behind, so that the standby alone can say so.
func (r *run) list(keys []object.Key) {
	a, behind := r.Attempt, map[object.Key]string{}
	if r.reading.proposal.Accept(keys); !a.IsStanding() {
		return
	}
	for _, p := range slices.Backward(r.reading.Pairs) {
		for _, unit := range p.Units() {
			if p.Original.Unstoppable {
				behind[unit] = p.Key.String() + " is not staged, because no pause is known to stop its controller"
			}
		}
	}
	for unit, cause := range behind {
		if r.Request.Stages {
			r.Out.Warn(cause + "; until a profile gives it one, " + unit.String() + " can be moved, and cannot fail over")
		}
	}
	followed := sets.New(keys...)
	for _, p := range r.reading.Pairs {
		if p.Exclusive && p.Key == p.Unit() && !followed.Has(p.Key) && !p.Original.Unselected {
			behind[p.Key] = p.Key.String() + " is being deleted, is held by another move, or has lost something"
		} else if p.Original.Verdict == plan.Terminating && (p.Key.Is(object.MachineDeployment) || p.Key.Is(object.MachinePool)) {
			behind[p.Unit()] = p.Key.String() + " is being deleted, and its copy is not" // No controller would do that again after a failover.
		}
	}
	for unit, err := range r.failed {
		behind[unit] = err.Error()
	}
	for _, objection := range slices.Backward(r.plan.HeldBack) {
		behind[objection.Unit] = objection.Object.String() + ": " + objection.Cause
	}
	var whole []string
	for _, p := range r.reading.Pairs {
		a.Entry(p.Key).Behind = record.Shortened(behind[p.Key])
		if a.Record.Entries[p.Key] == nil && behind[p.Key] != "" { // It has never been staged.
			whole = append(whole, behind[p.Key])
		}
	}
	for _, doubt := range r.reading.doubts {
		whole = append(whole, doubt.String())
	}
	a.Record.Failure = record.Shortened(strings.Join(whole, "; "))
}

func (r *run) forget(keys []object.Key) {
	for _, key := range keys {
		delete(r.Attempt.Record.Entries, key)
	}
	r.Attempt.Count()
}

// stageCopies gives up, for this run, on the units of the objects that the target does not take. A move gives up altogether, before any pause.
func (r *run) stageCopies(ctx context.Context, action plan.Action) (err error) {
	a, s := r.Attempt, r.reading.snapshot
	switch copier := r.Copier.For(s, action.Keys); action.Verb {
	case plan.Create:
		err = copier.Create(ctx)
		s.ListCopies(a, action.Keys) // Also after a failure: the copies made so far are ours.
	case plan.SetOwners:
		err = copier.SetOwners(ctx)
	default:
		if err = r.Journal.Save(ctx); err == nil {
			err = copier.SetFields(ctx)
		}
	}
	failed, isOfObjects := errors.AsType[*write.CreateError](err)
	switch {
	case !a.IsStanding() && errors.Is(err, kube.ErrGone):
		r.lastChange = err
		return errReadAgain
	case !a.IsStanding() || !isOfObjects || ctx.Err() != nil || fault.Code(err) == fault.CodeTemporary:
		return err
	}
	for _, key := range object.SortedKeys(failed.ByObject) {
		if r.lastChange = failed.ByObject[key]; !errors.Is(r.lastChange, kube.ErrGone) {
			r.failed[a.Entry(key).Units()[0]] = fault.Fail("%s could not be copied: %v", key, r.lastChange)
		}
	}
	return errReadAgain
}

// passStaged compares the target's answers to the writes. A source that runs would differ from any later reading.
func (r *run) passStaged(ctx context.Context, keys []object.Key) (err error) {
	s := r.reading.snapshot
	for _, key := range keys {
		s.Transfer.Items[key].Drifted = false
		if differences, isOnlyStatus := s.Compare(key); len(differences) > 0 && !isOnlyStatus {
			r.failed[r.Attempt.Entry(key).Units()[0]], err = fault.Fail("there is no equal copy of %s", r.explain(ctx, key)), errReadAgain
		} else {
			s.NotePass(r.Attempt, key)
		}
	}
	return err
}

// dropsCopies reports whether an action ends copies whose originals have gone while the source ran.
func (r *run) dropsCopies(action plan.Action) bool {
	return r.goal <= plan.ToPause && action.Side == plan.Target && slices.Contains([]plan.Verb{plan.Delete, plan.DeleteUnused, plan.Lift}, action.Verb)
}

// dropStaged deletes such copies so that the source's loss cannot leave it half done, which would bar a failover.
// It looks at the source before the first write, and takes the copies off the list without another look.
func (r *run) dropStaged(ctx context.Context, action plan.Action, objects []snapshot.Found) error {
	changes, err := r.confirmation(action.Side, objects)(ctx)
	if r.lastChange = errors.Join(slices.Collect(maps.Values(changes))...); err != nil || r.lastChange != nil {
		return cmp.Or(err, errReadAgain)
	}
	if err := r.deleteFound(ctx, action, objects, nil); err != nil || r.lastChange != nil {
		return cmp.Or(err, errReadAgain)
	}
	// A Cluster that goes stays listed until its needs have been judged.
	leaving := sets.New(action.Keys...)
	for _, one := range objects {
		if !leaving.Has(one.Entry.Cluster) && !r.Attempt.IsExclusive(one.Entry.Key) {
			delete(r.Attempt.Record.Entries, one.Entry.Key)
		}
	}
	r.Attempt.Count()
	return cmp.Or(r.Journal.Save(ctx), errReadAgain)
}

func (r *run) surveyCopies(ctx context.Context) (err error) {
	r.reading.sides.Originals = r.reading.snapshot.Survey.Objects
	r.reading.surveyed, r.reading.found, err = r.Reader.Touched(ctx, r.Attempt, r.Endpoints.Target)
	return err
}

// stopStaging is stop for ToStage. What a move has left behind, its later steps copy or refuse.
func (r *run) stopStaging(ctx context.Context) error {
	if !r.Attempt.IsStanding() {
		if len(r.failed) > 0 && r.Checker.TargetDryRuns.HasSampled() {
			return fault.Fail("not every object could be staged")
		}
		return nil
	}
	if r.Settled != nil {
		r.Settled.Note(r.Attempt, r.reading.snapshot)
	}
	named := sets.New[object.Key]()
	for _, objection := range r.plan.HeldBack {
		named.Insert(objection.Unit)
	}
	var problems []fault.Problem
	for _, unit := range object.SortedKeys(r.failed) {
		if !named.Has(unit) && !r.accepted().Has(plan.LostOriginal, unit) {
			problems = append(problems, fault.Problem{Rule: "behind", Object: unit.String(), Cause: r.failed[unit].Error()})
		}
	}
	if !r.Attempt.CopiesStandIn() { // What has been lost draws doubts too.
		problems = append(problems, r.reading.doubts...)
	}
	switch {
	case len(r.plan.HeldBack) > 0:
		return behindError{r.halt(ctx, r.plan.HeldBack, problems)}
	case len(problems) > 0:
		return behindError{fault.WithProblems(fault.CodeFailed, "the standby is up to date but for these; the source was not written", problems)}
	}
	return nil
}

type behindError struct{ error }

func (e behindError) Unwrap() []error { return []error{e.error, ErrBehind} }
