// Package loop takes a move towards a goal. It reads both sides, asks plan.Decide, and carries out the plan's actions,
// until a plan is the last. It alone tries again, and it alone knows whether a reading is still fresh.
//
// read.go makes the reading for each goal, act.go says what each verb does, and stop.go words what is held back.
package loop

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/check/restored"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow/admit"
	"github.com/capi-pivot/capi-pivot/internal/journal"
	"github.com/capi-pivot/capi-pivot/internal/journal/recovery"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/kube/admission"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/write"
	"github.com/capi-pivot/capi-pivot/internal/write/backups"
	"github.com/capi-pivot/capi-pivot/internal/write/deletion"
	"github.com/capi-pivot/capi-pivot/internal/write/handover"
)

const (
	// mostRounds ends a command whose objects never keep still. Waits do not count.
	mostRounds = 40
	// mostCatchUps is how often what has changed is copied again before its pair counts as restless.
	mostCatchUps = 3
)

// errReadAgain ends a round early, because an action has found or made its reading out of date.
var errReadAgain = errors.New("the reading is out of date")

// Loop is the parts of one command that read and write.
type Loop struct {
	Request   *request.Request
	Attempt   *attempt.Attempt
	Endpoints *endpoint.Endpoints
	Adviser   *advice.Adviser
	Out       *report.Observer

	Reader    *snapshot.Reader
	Snapshots *snapshot.Cache
	Outcomes  *snapshot.Outcomes
	Recoverer *recovery.Recoverer
	Checker   *admit.Checker
	Restored  *restored.Checker
	Mutators  *admission.Mutators

	Loader  *journal.Loader
	Journal *journal.Journal
	Pauser  *write.Pauser
	Copier  write.Copier
	Deleter *deletion.Deleter
	Waker   *write.Waker
	GitOps  *handover.GitOps
	Fences  *handover.Fences
	Backups backups.Writer

	// IsWholeMove is set by a command that runs every step. Only that stages by itself, and may wake before it deletes.
	IsWholeMove bool
	// Settled is set by a command that stages again and again.
	Settled *snapshot.Settled
}

// run is one way to a goal, and what it remembers from round to round.
type run struct {
	*Loop
	goal plan.Goal
	// reading and plan are this round's.
	reading reading
	plan    plan.Plan

	rounds, catchUps int
	// lastChange is why a round last had to be repeated, and copyErr why copying again has failed.
	lastChange, copyErr error
	// failed has why a unit could not be copied again or deleted. The zero key stands for what belongs to no Cluster.
	failed map[object.Key]error
	// protected are the shared objects that the source will not let go.
	protected                  sets.Set[object.Key]
	unsettled, cleared, fenced bool
	// proven says that the last round has committed, and has written no object since it compared them.
	proven bool

	waiter *kube.Waiter
	late   *deletion.LateDependents
	// requireDeletable finishes the check that the source will let the originals go.
	requireDeletable func(*snapshot.Snapshot) error
}

// Run returns once the goal is reached, with the last plan, or with the error that says why it is not.
func (l *Loop) Run(ctx context.Context, goal plan.Goal) (plan.Plan, error) {
	r := &run{Loop: l, goal: goal, unsettled: l.Attempt.IsIn(plan.Pausing)}
	err := r.run(ctx)
	return r.plan, err
}

// Abandon rolls back an attempt that has not got past its pause.
func (l *Loop) Abandon(ctx context.Context) error {
	return (&run{Loop: l, goal: plan.ToRollBack, cleared: !l.Attempt.Record.Staged}).run(ctx)
}

func (r *run) run(ctx context.Context) (err error) {
	r.failed, r.protected = map[object.Key]error{}, sets.New[object.Key]()
	if r.goal == plan.ToRelease {
		defer r.beginRelease(ctx)()
	}
	for ; r.rounds < mostRounds; r.rounds++ {
		if r.reading, err = r.read(ctx); err != nil {
			return err
		}
		r.plan = plan.Decide(r.goal, r.Attempt.Record.State, r.reading.Reading, r.accepted())
		r.noteDecision(ctx)
		for _, action := range r.plan.Actions {
			if err = r.act(ctx, action); err != nil {
				break
			}
		}
		switch {
		case errors.Is(err, errReadAgain):
		case err != nil:
			return err
		case r.plan.IsLast:
			return r.stop(ctx)
		}
		if !r.proven {
			r.Snapshots.Invalidate()
			r.reading = reading{} // Two at once would double the memory.
		}
	}
	return fault.Temporary("objects keep changing (%v); stop whatever writes to them, or give --ignore-field", r.lastChange)
}

// beginRelease starts what runs beside a release's rounds, and returns the way to end it.
func (r *run) beginRelease(ctx context.Context) (end func()) {
	if !r.Attempt.Committed() {
		r.requireDeletable = r.Checker.BeforeCommit(ctx)
	}
	r.late = deletion.NewLateDependents(r.Endpoints.Source, r.Attempt, r.Out.Warn)
	r.Snapshots.Remembered = r.late.AddTo
	return func() {
		r.late.Stop()
		r.Snapshots.Remembered = nil
	}
}

func (r *run) accepted() plan.Risks {
	if r.goal == plan.ToRollBack {
		return r.Request.AcceptedInRollback(r.Attempt.Record)
	}
	return r.Request.Accepted(r.Attempt.Record)
}

// noteDecision keeps what later rounds and later commands must know of a plan.
func (r *run) noteDecision(ctx context.Context) {
	for _, objection := range r.plan.Accepted {
		switch risk := objection.Guard; {
		case risk == plan.OutdatedBackup:
			r.Out.Warn(objection.Object.String() + ": " + objection.Cause)
		case objection.Intent == plan.FollowDeletions && objection.Object == objection.Unit: // It may take its time to go.
			r.Attempt.Entry(objection.Unit).TornDown = r.Attempt.IsExclusive(objection.Unit)
		case risk != plan.LastCopy && r.goal != plan.ToRollBack: // Each command that deletes a last copy has to be told so.
			r.Attempt.Entry(objection.Subject(risk)).Accept(risk)
		}
	}
	if stored := r.Attempt.Record; stored.Staged && r.Attempt.CopiesStandIn() && r.goal < plan.ToRollBack && !stored.Phase.Reached(plan.Copied) {
		stored.Unproven = true
	}
	if r.Attempt.Committed() && r.reading.Restless {
		r.noteUnequal(ctx)
	}
}
