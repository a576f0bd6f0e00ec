package move

import (
	"context"
	"fmt"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/protocol"
)

// Uncleared reports whether the target still has the copies of an attempt that the source has left behind.
func (m *Move) Uncleared() bool {
	if m.Target == nil || m.Record == nil {
		return false
	}
	return (m.reading.Verdict == protocol.Stranded && !m.Committed()) || (m.Record.Uncleared && m.Record.Target.ID == m.Target.ID)
}

// UnclearedProblem is the refusal of a move to such a target.
func (m *Move) UnclearedProblem() fault.Problem {
	return fault.Problem{
		Rule: "uncleared", Object: "move " + m.Name, Cause: "an earlier attempt was given up without this target, and its copies are still there",
		Remedy: fmt.Sprintf("clear them with `%s` first", m.commandTo("rollback", m.Name, sideOf(m.Target))),
	}
}

// WithStranded runs work with a stranded mirror as the Record, if the target has one that has to be cleared first.
func (m *Move) WithStranded(ctx context.Context, work func() error) (found bool, err error) {
	isDue := func() bool {
		return m.Target != nil && m.reading.Verdict == protocol.Stranded &&
			protocol.ClearsMirrorFirst(m.Record.State, m.reading.Mirror.State, m.Record.Target.ID == m.Target.ID)
	}
	if !isDue() {
		return false, nil
	}
	if _, err := m.Lock(ctx); err != nil || !isDue() {
		return false, err
	}
	m.stranded = m.reading.Mirror
	m.stranded.State = protocol.Abandoned(m.stranded.State)
	m.Record, m.Selection = m.stranded, m.stranded.Selection
	return true, work()
}
