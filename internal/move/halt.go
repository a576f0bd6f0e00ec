package move

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
)

// ErrHalted matches every error with which a guard stops a command. Nothing is undone after it.
var ErrHalted = errors.New("a guard has stopped the move")

// WaysOn heads the part of such an error that takes the place of the usual advice.
const WaysOn = "Ways on:"

type halt struct {
	cause error
	ways  []string
}

func (h halt) Error() string {
	return fmt.Sprintf("%v\n%s\n  - %s", h.cause, WaysOn, strings.Join(h.ways, "\n  - "))
}

func (h halt) Unwrap() []error { return []error{h.cause, ErrHalted} }

func (m *Move) halt(cause error, ways ...string) error {
	m.next = cmp.Or(m.next, strings.Join(ways, "; or "))
	return halt{cause, ways}
}

var headlines = map[protocol.Action]string{
	protocol.Proceed:         "the source has lost objects that its Clusters cannot do without; every copy is kept, and nothing was woken",
	protocol.WriteCopies:     "a copy has been live and has gone its own way; it was not overwritten, and its original stays paused",
	protocol.DeleteOriginals: "the target lacks objects that a Cluster cannot do without; what the source has of that Cluster stays there, paused",
	protocol.DeleteCopies:    "the rollback stopped; the source is still paused, and the target keeps the copies",
	protocol.WakeSource:      "the rollback stopped; the source is still paused",
	protocol.WakeTarget:      "some copies stay paused on the target; any other Clusters are awake there",
}

// Halt returns the error that stops a command for the objections, or nil if there are none. It names every way on.
func (m *Move) Halt(objections []protocol.Objection, others ...fault.Problem) error {
	if len(objections) == 0 {
		return nil
	}
	var problems []fault.Problem
	named := sets.New[string]()
	for _, objection := range objections {
		problem := fault.Problem{Rule: objection.Guard, Object: objection.Object.String(), Cause: objection.Cause}
		if !named.Has(problem.Object + objection.Guard) {
			named.Insert(problem.Object+objection.Guard, problem.Object+protocol.Incomplete) // That it is lost need not be said twice.
			problems = append(problems, problem)
		}
	}
	return m.halt(fault.WithProblems(fault.CodeFailed, headlines[objections[0].Action], append(problems, others...)), m.waysOn(objections)...)
}
