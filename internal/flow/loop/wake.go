package loop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// liftAfterRelease says what stays on the source, and takes the holds off that.
func (r *run) liftAfterRelease(ctx context.Context, action plan.Action) error {
	r.warnOfStaying()
	for key, entry := range r.Attempt.Record.Entries {
		entry.Stays = r.reading.snapshot.Plan.Items[key] != nil
	}
	r.GitOps.Report(r.Attempt.Record)
	return r.Waker.Lift(ctx, r.Endpoints.Source, r.objects(action))
}

// leaveTarget ends a rollback's work on the target.
func (r *run) leaveTarget(ctx context.Context, action plan.Action) error {
	r.cleared = true
	for _, p := range r.reading.Pairs {
		if p.Copy.Ours {
			r.Out.Warn(r.Attempt.Relocation().Key(p.Key).String() + " stays on the target, where other Clusters have come to use it")
		}
	}
	if err := r.Waker.Unlabel(ctx, r.Endpoints.Target, r.hasNewCluster); err != nil {
		return err
	}
	return r.Waker.Lift(ctx, r.Endpoints.Target, r.objects(action))
}

// hasNewCluster reports whether a Cluster has come to a namespace of the target since a time, as one of another batch may have.
// Its tenants then rely on what this move has brought there.
func (r *run) hasNewCluster(namespace string, since time.Time) bool {
	for key, o := range r.reading.surveyed.Objects {
		if key.Is(object.Cluster) && key.Namespace == namespace && o.Meta.CreationTimestamp.After(since) && !r.Attempt.Record.Mover().Created(o) {
			return true
		}
	}
	return false
}

// freeSource wakes the originals, and resumes the GitOps tools that the move has suspended.
func (r *run) freeSource(ctx context.Context, action plan.Action) error {
	if err := r.Waker.Lift(ctx, r.Endpoints.Source, r.objects(action)); err != nil {
		return err
	}
	return r.GitOps.Resume(ctx, len(r.plan.StayPaused) > 0)
}

// warnOfStaying names the originals that would have left the source, had the target been able to stand in for them.
func (r *run) warnOfStaying() {
	copies := r.reading.snapshot.Transfer
	for _, p := range r.reading.Pairs {
		switch {
		case !p.Original.Verdict.Exists() || (p.Shared && (!p.MayLeave || r.Attempt.Record.IsTakenOver())) || r.protected.Has(p.Key):
		case p.Copy.Verdict.IsLost():
			r.Out.Warn(fmt.Sprintf("%s stays on the source, because its copy %s", p.Key, p.Copy.Verdict))
		case len(copies.StatusOnlyOnSource(copies.Items[p.Key])) > 0:
			r.Out.Warn(fmt.Sprintf("%s stays on the source, because in the target's own %s", p.Key, object.Summarize(copies.StatusOnlyOnSource(copies.Items[p.Key]))))
		case !p.Shared:
			r.Out.Warn(p.Key.String() + " was copied, and also stays on the source, where something needs it")
		}
	}
}

// wake lifts the holds of copies, those of health checks last, and waits until the Clusters among them are at rest.
func (r *run) wake(ctx context.Context, keys []object.Key) error {
	a, sides := r.Attempt, r.reading.sides
	var clusters []*record.Entry
	var checks, others []snapshot.Found
	for _, one := range r.objects(plan.Action{Side: plan.Target, Keys: keys}) {
		isAsleep := func(unit object.Key) bool { return sides.Copies[unit] != nil && a.Mover().Holds(sides.Copies[unit]) }
		if sides.Replaced(a, one.Entry) && slices.ContainsFunc(one.Entry.Units(), isAsleep) {
			r.Out.Warn(one.Entry.String() + " on the target is not the copy that was verified; it was created since, so check its content")
		}
		if one.Is(object.Cluster) {
			clusters = append(clusters, one.Entry)
		}
		if !one.Is(object.HealthCheck) {
			others = append(others, one)
		} else if a.Mover().Holds(one.Object) {
			checks = append(checks, one)
		}
	}
	if a.IsIn(plan.Released) && !slices.ContainsFunc(r.plan.HeldBack, func(o plan.Objection) bool { return o.Guard == plan.Order }) {
		r.GitOps.Report(a.Record)
	}
	if err := r.Fences.OpenTarget(ctx, clusters); err != nil {
		return err
	}
	if err := r.Waker.Lift(ctx, r.Endpoints.Target, others); err != nil {
		return err
	}
	if (a.IsIn(plan.Released) || r.goal == plan.ToRelease) && len(r.plan.HeldBack) == 0 {
		a.Record.NoteWake()
	}
	return r.awaitRest(ctx, clusters, checks)
}

// noteLeftPaused reports why the move ends although some units were not woken.
func (r *run) noteLeftPaused() {
	for _, objection := range r.plan.StayPaused {
		if r.Attempt.IsExclusive(objection.Unit) {
			r.Out.Warn(fmt.Sprintf("%s was not woken, because of %s: %s", objection.Unit, objection.Object, objection.Cause))
		} else {
			r.Out.Warn(fmt.Sprintf("the move ends without %s: %s", objection.Object, objection.Cause))
		}
		r.Attempt.Entry(objection.Unit).LeftPaused = r.goal == plan.ToUnpause
	}
}

// LeftPaused counts the Clusters that a plan leaves paused, and words them. Without any, it words the other units.
func LeftPaused(last plan.Plan) (clusters int, text string) {
	units := sets.New[object.Key]()
	for _, objection := range last.StayPaused {
		if !units.Has(objection.Unit) && objection.Unit.Is(object.Cluster) {
			clusters++
		}
		units.Insert(objection.Unit)
	}
	if clusters == 0 {
		return 0, report.Count(len(units), "object")
	}
	return clusters, report.Count(clusters, "Cluster")
}
