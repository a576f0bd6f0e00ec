// Package unpause wakes the copies, and gives the pause fields back to their owners.
//
// It expects the commit, and wakes only a Cluster that is whole, and whose name is gone from the source. With --source-lost
// it takes the mirror in place of that, and in a restore it first compares each Cluster's Machines with its Nodes.
// It leaves a finished move, whose record is a receipt.
package unpause

import (
	"context"
	"fmt"
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/guard"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
	"github.com/capi-pivot/capi-pivot/internal/wake"
	"github.com/capi-pivot/capi-pivot/internal/write/handover"
)

// Step is the command unpause.
var Step = flow.Step{
	Name: "unpause", Group: flow.Phases, Summary: "Wake the Clusters on the target",
	Shows: flow.OfMove, Flags: []string{"allow", "close", "source-lost"},
	Needs: plan.Committed, Until: plan.Done, Records: plan.Finish, OnRestore: true, WholeSelection: true,
	Wire: func(p flow.Parts) flow.Work {
		clusters := inspector{attempt: p.Attempt, reader: p.Reader, guard: p.Guard}
		if p.Request.Mode == request.Restore {
			clusters.nodes = &nodeCheck{options: p.Request.Options, attempt: p.Attempt, sides: p.Endpoints, out: p.Out, judged: map[object.Key][]fault.Problem{}}
		}
		return step{
			mode: p.Request.Mode, gate: p.Gate, attempt: p.Attempt, sides: p.Endpoints, inspector: clusters, guard: p.Guard, waker: p.Waker,
			outcomes: p.Outcomes, adviser: p.Adviser, out: p.Out, gitOps: p.GitOps, fences: p.Fences,
			rest:     restWaiter{p.Request.Options, p.Attempt, p.Endpoints, p.Reader, p.Waker, p.Journal, p.Adviser, p.Out},
			takeover: takeover{p.Request.Mode, p.Attempt, clusters, p.Guard, p.Loader, p.Journal, p.Adviser, p.Out},
		}.run
	},
}

type step struct {
	mode      request.Mode
	gate      flow.Gate
	takeover  takeover
	attempt   *attempt.Attempt
	sides     *endpoint.Endpoints
	inspector inspector
	guard     *guard.Guard
	waker     *wake.Waker
	rest      restWaiter
	outcomes  *snapshot.Outcomes
	adviser   *advice.Adviser
	out       *report.Observer
	gitOps    *handover.GitOps
	fences    *handover.Fences
}

func (s step) run(ctx context.Context) error {
	begin := s.gate.Begin
	if !s.mode.HasSource() {
		begin = s.takeover.claim
	}
	if proceed, err := begin(ctx); !proceed {
		return err
	}
	s.outcomes.DescribeRecord()
	found, err := s.inspector.inspect(ctx)
	if err != nil {
		return err
	}
	isReleased := s.attempt.IsIn(plan.Released) && len(found.unreleased) == 0
	closes := isReleased && (len(found.objections)+len(found.outdated) == 0 || s.guard.MayStayPaused(plan.WakeTarget))
	free, kept, woken := found.sortOut(s.attempt, closes)
	if s.attempt.IsIn(plan.Committed) && len(woken)+len(found.objections) == 0 {
		return s.adviser.OutOfOrder("release")
	}
	if isReleased {
		s.gitOps.Report(s.attempt.Record)
	}
	for _, key := range found.replaced(s.attempt, woken) {
		s.out.Warn(key.String() + " on the target is not the copy that was verified; it was created since, so check its content")
	}
	if err := s.fences.OpenTarget(ctx, woken); err != nil {
		return err
	}
	if err := s.wake(ctx, woken, free, closes); err != nil {
		return err
	}
	if !closes {
		return s.unfinished(found)
	}
	paused := s.guard.WarnOfPaused(found.objections)
	for cluster, problems := range found.outdated {
		paused.Insert(cluster)
		s.out.Warn(fmt.Sprintf("%s was not woken, because its backup may be out of date: %s", cluster, problems[0]))
	}
	for cluster := range paused {
		s.attempt.Entry(cluster).LeftPaused = true
	}
	if err := s.waker.HandOver(ctx, s.sides.Target, kept); err != nil {
		return err
	}
	if err := s.conclude(ctx, len(woken), len(paused)); err != nil {
		return err
	}
	return s.gate.Advance(ctx)
}

// wake lifts the holds, those of health checks last. isLast says that no Cluster is left for a later run.
func (s step) wake(ctx context.Context, clusters []*record.Entry, objects []snapshot.Found, isLast bool) error {
	var checks, others []snapshot.Found
	for _, found := range objects {
		if !found.Is(object.HealthCheck) {
			others = append(others, found)
		} else if s.attempt.Mover().Holds(found.Object) {
			checks = append(checks, found)
		}
	}
	if err := s.waker.Lift(ctx, s.sides.Target, others); err != nil {
		return err
	}
	if isLast {
		s.attempt.Record.NoteWake()
	}
	return s.rest.await(ctx, slices.Clone(clusters), checks)
}

func (s step) unfinished(found *inspection) error {
	var problems []fault.Problem
	for _, key := range found.unreleased {
		problems = append(problems, fault.Problem{Rule: plan.OneDriver, Object: key.String(), Cause: "release has not deleted it from the source"})
	}
	if s.attempt.IsIn(plan.Committed) {
		problems = append(problems, fault.Problem{Rule: "order", Object: "move " + s.attempt.Move, Cause: "the step release has not finished"})
	}
	if len(found.objections) > 0 {
		return s.guard.Halt(found.objections, append(problems, found.outdatedProblems()...)...)
	}
	if len(found.outdated) > 0 {
		return found.holdBack(s.attempt, s.adviser)
	}
	return fault.WithProblems(fault.CodeFailed, "some copies stay paused on the target; the other Clusters are awake there", problems)
}

// conclude words the result. After a bootstrap pivot it also says whether the source has done its job.
func (s step) conclude(ctx context.Context, woken, paused int) error {
	moved := s.attempt.Record
	if paused > 0 {
		s.out.Sayf("Move %s is closed. It has woken %s, and not %s: see the warnings.", moved.Name, report.Count(woken, "Cluster"), report.Count(paused, "Cluster"))
		return nil
	}
	s.out.Sayf("Moved %s (%s) to %s.", report.Count(moved.ClusterCount, "Cluster"), report.Count(moved.ObjectCount, "object"), moved.Target.Server)
	if s.attempt.Selection.ToCluster == "" || !s.mode.HasSource() {
		return nil
	}
	remaining, err := s.sides.Source.ListMetadata(ctx, object.Cluster, "")
	if len(remaining.Objects) == 0 {
		s.out.Report.Message += " The source manages no Cluster now, so the bootstrap cluster can go."
	} else {
		s.out.Report.Message += fmt.Sprintf(" The source still manages %s, so keep it.", report.Count(len(remaining.Objects), "Cluster"))
	}
	return err
}
