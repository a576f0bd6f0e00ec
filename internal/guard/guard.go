// Package guard asks the protocol's guards about a reading of both sides, and stops a command that they object to. It has no I/O.
//
// Turn a reading into Clusters, ask for the Objections to an action, and Halt on them.
package guard

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/advice"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/side/snapshot"
)

// Guard judges for one command.
type Guard struct {
	Request *request.Request
	Attempt *attempt.Attempt
	Adviser *advice.Adviser
	Warn    func(string)
}

// Objections returns the objections to an action, but for those whose risk is accepted.
func (g *Guard) Objections(action plan.Action, clusters []plan.Cluster) []plan.Objection {
	guards := plan.All
	if g.Attempt.Selection.Strict {
		guards = slices.Concat(guards, plan.Doubts)
	}
	return guards.Check(action, g.Request.Accepted(action, g.Attempt.Selection), clusters...)
}

// MayStayPaused reports whether the move may end although the guards keep some Clusters from being woken.
func (g *Guard) MayStayPaused(action plan.Action) bool {
	return slices.Contains(g.Request.Accepted(action, g.Attempt.Selection), plan.StayPaused)
}

// WarnOfPaused reports why Clusters were not woken, and returns them.
func (g *Guard) WarnOfPaused(objections []plan.Objection) sets.Set[object.Key] {
	clusters := sets.New[object.Key]()
	for _, objection := range objections {
		clusters.Insert(objection.Cluster)
		g.Warn(fmt.Sprintf("%s was not woken, because of %s: %s", objection.Cluster, objection.Object, objection.Cause))
	}
	return clusters
}

// RequireOriginals stops a move whose source has lost an essential object before the commit.
func (g *Guard) RequireOriginals(originals map[object.Key]*object.Object) error {
	a := g.Attempt
	if !a.IsOpen() || a.Committed() || a.CopiesStandIn() || g.Request.Mode == request.Restore {
		return nil
	}
	clusters := slices.DeleteFunc(g.Clusters(snapshot.Sides{Originals: originals}), func(cluster plan.Cluster) bool {
		original := originals[cluster.Key]
		return original != nil && a.IsDeletedUnpaused(original)
	})
	objections := plan.All.Check(plan.Proceed, nil, clusters...)
	if len(objections) > 0 && a.IsIn(plan.Pausing) && !a.Record.Mirrored { // There is no copy to choose, so a rollback may follow.
		return fault.Fail("%s: %s, so the move can only be undone", objections[0].Object, objections[0].Cause)
	}
	return g.Halt(objections)
}

var headlines = map[plan.Action]string{
	plan.Proceed:         "the source has lost objects that its Clusters cannot do without; every copy is kept, and nothing was woken",
	plan.WriteCopies:     "a copy has been live and has gone its own way; it was not overwritten, and its original stays paused",
	plan.CreateCopies:    "someone else's Cluster or host is in the place of a copy; it was left alone, and the originals stay on the source, paused",
	plan.DeleteOriginals: "the target lacks objects that a Cluster cannot do without; what the source has of that Cluster stays there, paused",
	plan.DeleteCopies:    "the rollback stopped; the source is still paused, and the target keeps the copies",
	plan.WakeSource:      "the rollback stopped; the source is still paused",
	plan.WakeTarget:      "some copies stay paused on the target; any other Clusters are awake there",
}

// Halt returns the error that stops a command for the objections, or nil if there are none. It names every way on.
func (g *Guard) Halt(objections []plan.Objection, others ...fault.Problem) error {
	if len(objections) == 0 {
		return nil
	}
	var problems []fault.Problem
	named := sets.New[string]()
	for _, objection := range objections {
		problem := fault.Problem{Rule: objection.Guard, Object: objection.Object.String(), Cause: objection.Cause}
		if !named.Has(problem.Object + objection.Guard) {
			named.Insert(problem.Object+objection.Guard, problem.Object+plan.Incomplete) // One lost object is named once.
			problems = append(problems, problem)
		}
	}
	cause := fault.WithProblems(fault.CodeFailed, headlines[objections[0].Action], append(problems, others...))
	return g.Adviser.Halt(cause, g.Adviser.Ways(objections)...)
}
