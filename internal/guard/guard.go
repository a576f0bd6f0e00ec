// Package guard asks the protocol's guards about a reading of both sides, and stops a command that they object to. It has no I/O.
//
// Turn a reading into Clusters, ask for the Objections to an action, and Halt on them.
package guard

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/advice"
	"github.com/capi-pivot/capi-pivot/internal/attempt"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
	"github.com/capi-pivot/capi-pivot/internal/request"
	"github.com/capi-pivot/capi-pivot/internal/snapshot"
)

// Guard judges for one command.
type Guard struct {
	Request *request.Request
	Attempt *attempt.Attempt
	Adviser *advice.Adviser
	Warn    func(string)
}

// Objections returns the objections to an action, but for those whose risk is accepted.
func (g *Guard) Objections(action protocol.Action, clusters []protocol.Cluster) []protocol.Objection {
	guards := protocol.All
	if g.Attempt.Selection.Strict {
		guards = slices.Concat(guards, protocol.Doubts)
	}
	return guards.Check(action, g.Request.Accepted(action, g.Attempt.Selection), clusters...)
}

// MayStayPaused reports whether the move may end although the guards keep some Clusters from being woken.
func (g *Guard) MayStayPaused(action protocol.Action) bool {
	return slices.Contains(g.Request.Accepted(action, g.Attempt.Selection), protocol.StayPaused)
}

// WarnOfPaused reports why Clusters were not woken, and returns them.
func (g *Guard) WarnOfPaused(objections []protocol.Objection) sets.Set[object.Key] {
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
	clusters := slices.DeleteFunc(g.Clusters(snapshot.Sides{Originals: originals}), func(cluster protocol.Cluster) bool {
		original := originals[cluster.Key]
		return original != nil && a.IsDeletedUnpaused(original)
	})
	objections := protocol.All.Check(protocol.Proceed, nil, clusters...)
	if len(objections) > 0 && a.IsIn(protocol.Pausing) && !a.Record.Mirrored { // There is no copy to choose, so a rollback may follow.
		return fault.Fail("%s: %s, so the move can only be undone", objections[0].Object, objections[0].Cause)
	}
	return g.Halt(objections)
}

var headlines = map[protocol.Action]string{
	protocol.Proceed:         "the source has lost objects that its Clusters cannot do without; every copy is kept, and nothing was woken",
	protocol.WriteCopies:     "a copy has been live and has gone its own way; it was not overwritten, and its original stays paused",
	protocol.CreateCopies:    "someone else's Cluster or host is in the place of a copy; it was left alone, and the originals stay on the source, paused",
	protocol.DeleteOriginals: "the target lacks objects that a Cluster cannot do without; what the source has of that Cluster stays there, paused",
	protocol.DeleteCopies:    "the rollback stopped; the source is still paused, and the target keeps the copies",
	protocol.WakeSource:      "the rollback stopped; the source is still paused",
	protocol.WakeTarget:      "some copies stay paused on the target; any other Clusters are awake there",
}

// Halt returns the error that stops a command for the objections, or nil if there are none. It names every way on.
func (g *Guard) Halt(objections []protocol.Objection, others ...fault.Problem) error {
	if len(objections) == 0 {
		return nil
	}
	var problems []fault.Problem
	named := sets.New[string]()
	for _, objection := range objections {
		problem := fault.Problem{Rule: objection.Guard, Object: objection.Object.String(), Cause: objection.Cause}
		if !named.Has(problem.Object + objection.Guard) {
			named.Insert(problem.Object+objection.Guard, problem.Object+protocol.Incomplete) // One lost object is named once.
			problems = append(problems, problem)
		}
	}
	cause := fault.WithProblems(fault.CodeFailed, headlines[objections[0].Action], append(problems, others...))
	return g.Adviser.Halt(cause, g.Adviser.Ways(objections)...)
}
