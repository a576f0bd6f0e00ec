package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/engine"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// v1beta1Settle is the wait for controllers of the v1beta1 contract, most of which do not acknowledge a pause.
const v1beta1Settle = 5 * time.Second

func (r *run) act(ctx context.Context, action plan.Action) error {
	if r.dropsCopies(action) && r.reading.surveyed == nil {
		if err := r.surveyCopies(ctx); err != nil {
			return err
		}
	}
	switch action.Verb {
	case plan.List:
		r.list(action.Keys)
	case plan.Forget:
		r.forget(action.Keys)
	case plan.Save:
		return r.save(ctx, action.Event)
	case plan.Hold:
		return r.hold(ctx, action.Keys)
	case plan.AwaitPause:
		return r.awaitPause(ctx, action.Keys)
	case plan.Settle:
		r.unsettled = false
		r.Out.Doing(fmt.Sprintf("waiting %s for controllers that give no sign", r.settleTime()), 0)
		return kube.Sleep(ctx, r.settleTime())
	case plan.Create, plan.SetOwners, plan.SetFields:
		if r.goal == plan.ToStage {
			return r.stageCopies(ctx, action)
		}
		return r.writeCopies(ctx, action)
	case plan.Pass:
		if r.goal == plan.ToStage {
			return r.passStaged(ctx, action.Keys)
		}
		r.pass(action.Keys)
	case plan.Prepare:
		return r.prepare(ctx)
	case plan.Fence:
		if !r.fenced {
			r.fenced = true
			return r.Fences.CloseSource(ctx)
		}
	case plan.Delete, plan.DeleteUnused:
		return r.delete(ctx, action)
	case plan.AwaitDependents:
		if missed, err := r.late.CatchUp(ctx, r.Request.Options.Wait); missed || err != nil {
			return cmp.Or(err, errReadAgain)
		}
	case plan.Lift:
		switch {
		case r.dropsCopies(action):
			return r.Waker.Lift(ctx, r.Endpoints.Target, r.objects(action))
		case r.goal == plan.ToRelease:
			return r.liftAfterRelease(ctx, action)
		case action.Side == plan.Target:
			return r.leaveTarget(ctx, action)
		}
		return r.freeSource(ctx, action)
	case plan.Wake:
		return r.wake(ctx, action.Keys)
	case plan.HandOver:
		return r.Waker.HandOver(ctx, r.side(action), r.objects(action))
	}
	return nil
}

func (r *run) side(action plan.Action) *kube.Cluster {
	if action.Side == plan.Source {
		return r.Endpoints.Source
	}
	return r.Endpoints.Target
}

// objects returns those of an action's objects that this round has read on its side.
func (r *run) objects(action plan.Action) (objects []snapshot.Found) {
	if r.goal == plan.ToRollBack || r.dropsCopies(action) {
		keys := sets.New(action.Keys...)
		return slices.DeleteFunc(slices.Clone(r.reading.found), func(one snapshot.Found) bool {
			// A hold on what the record does not list is lifted too.
			return (one.Entry == nil && (action.Verb != plan.Lift || r.goal != plan.ToRollBack)) || (one.Entry != nil && !keys.Has(one.Entry.Key))
		})
	}
	for _, key := range action.Keys {
		o := r.reading.sides.Copies[key]
		if action.Side == plan.Source {
			o = r.reading.snapshot.Plan.Items[key].Object
		}
		if o != nil {
			objects = append(objects, snapshot.Found{Object: o, Entry: r.Attempt.Entry(key)})
		}
	}
	return objects
}

func (r *run) save(ctx context.Context, event plan.Event) error {
	stored := r.Attempt.Record
	switch event {
	case plan.Update, plan.StartCopying, plan.Mend, plan.Withdraw, plan.Reopen, plan.WakeFirst:
		return r.Journal.Apply(ctx, event)
	case plan.Commit:
		if err := engine.RequireGoing(ctx, r.Request.Options, r.Endpoints.Log); err != nil {
			return err
		}
		r.proven, r.catchUps = true, 0
		return r.Journal.Commit(ctx)
	case plan.TakeOver:
		care := "keep its Clusters paused, and run `%s` to delete them there"
		if !stored.Phase.Reached(plan.Paused) {
			care = "its Clusters are not paused: keep it away from the cloud until `%s` has paused and deleted them there"
		}
		if stored.Standby && stored.Failure != "" {
			r.Out.Warn("the standby lacks some of its source: " + stored.Failure)
		}
		r.Out.Warn("if the source comes back, " + fmt.Sprintf(care, r.Adviser.Command("move")))
	case plan.Finish, plan.RollBack, plan.FreeSource:
		r.noteLeftPaused()
	case plan.Pause, plan.Copy, plan.Reown, plan.PatchFields, plan.Verify, plan.Release:
		stored.Listed = true
		r.Out.Sayf("Move %s is %s.", stored.Name, event.Leaves())
		// Run again later, a step sets the move back only if it had to mend something.
		if stored.Phase.Reached(event.Leaves()) && !r.Out.Wrote() {
			if event != plan.Verify { // That one's pass is a new one.
				event = plan.Update
			}
			return r.Journal.Apply(ctx, event)
		}
	}
	return r.Journal.Advance(ctx, event)
}

func (r *run) hold(ctx context.Context, keys []object.Key) error {
	items := make([]*selection.Item, len(keys))
	for i, key := range keys {
		items[i] = r.reading.snapshot.Plan.Items[key]
		r.unsettled = r.unsettled || !items[i].PausesLast()
	}
	r.lastChange = fmt.Errorf("something keeps unpausing %s", keys[0])
	return r.Pauser.Hold(ctx, items)
}

func (r *run) mustSettle() bool {
	return r.unsettled && r.Request.Mode.HasSource() && r.settleTime() > 0
}

func (r *run) settleTime() time.Duration {
	if !r.Request.Options.Given("settle") && r.Endpoints.Source.Kinds[object.Cluster].Version == "v1beta1" {
		return v1beta1Settle
	}
	return r.Request.Options.Settle
}

func (r *run) awaitPause(ctx context.Context, keys []object.Key) error {
	r.rounds--
	r.waiter = cmp.Or(r.waiter, kube.NewWaiter(r.Request.Options.Wait, "the source to keep still"))
	r.Out.Doing("waiting for the controller of "+keys[0].String(), 0)
	var pending []fault.Problem
	var silent []*object.Object
	for _, key := range keys {
		item := r.reading.snapshot.Plan.Items[key]
		pending = append(pending, fault.Problem{
			Rule: "still", Object: key.String(), Cause: r.reading.snapshot.Busy(r.Attempt, item), Remedy: "check that the controller runs",
		})
		r.waiter.On(r.Endpoints.Source, item.Object)
		if item.Pause.IsZero() {
			silent = append(silent, item.Object)
		}
	}
	if err := r.Pauser.Nudge(ctx, silent); err != nil {
		return err
	}
	return r.waiter.Wait(ctx, pending)
}

// writeCopies fails at the first error, unless verify or release is catching up: that may go on,
// since its next comparison shows what is left to do.
func (r *run) writeCopies(ctx context.Context, action plan.Action) (err error) {
	s, isCatchUp := r.reading.snapshot, r.goal == plan.ToVerify || r.goal == plan.ToRelease
	copier := r.Copier.For(s, action.Keys)
	switch action.Verb {
	case plan.Create:
		r.catchUps, r.copyErr = r.catchUps+1, nil
		err = copier.Create(ctx)
		s.ListIn(r.Attempt) // Also after a failure: the copies made so far are ours.
		r.Outcomes.Describe(s)
		for key, selected := range s.Plan.Items {
			if err == nil {
				r.Attempt.Entry(key).Copied = selected.Meta.ResourceVersion
			}
		}
	case plan.SetOwners:
		err = copier.SetOwners(ctx)
	default:
		if err = r.Journal.Save(ctx); err == nil {
			err = copier.SetFields(ctx)
		}
	}
	switch {
	case err == nil || !isCatchUp || ctx.Err() != nil:
		return err
	case errors.Is(err, kube.ErrGone):
		return errReadAgain
	case !r.Attempt.Committed() || fault.Code(err) == fault.CodeTemporary:
		return err
	}
	r.Out.Warn(err.Error())
	r.copyErr = err
	if action.Verb != plan.Create {
		return errReadAgain
	}
	copier.DropUnfinished()
	return nil
}

// pass notes the versions that were compared, and reports where these copies are not exactly their originals.
func (r *run) pass(keys []object.Key) {
	s := r.reading.snapshot
	for key := range s.Plan.Items {
		s.NotePass(r.Attempt, key)
	}
	for _, key := range keys {
		r.Out.WarnAll(s.Deviations(key))
	}
}

func (r *run) prepare(ctx context.Context) error {
	a, s := r.Attempt, r.reading.snapshot
	if err := r.requireDeletable(s); err != nil {
		return err
	}
	if r.Request.FollowBackup(a.Selection); r.Request.Options.Backup != "" {
		written, err := r.Backups.Write(ctx, s)
		if err != nil {
			return err
		}
		if _, err := r.Backups.Prune(ctx, written); err != nil { // No reason to undo a move.
			r.Out.Warn(err.Error())
		}
	}
	a.Record.Watched = map[string]string{}
	for _, kind := range s.WatchedKinds(a.ListedKinds()) {
		a.Record.Watched[kind.String()] = s.Survey.Since[kind]
	}
	return r.GitOps.Keep(ctx, s)
}
