package record

import (
	"slices"
	"time"
)

// mostOperators keeps the record small however often a step is retried.
const mostOperators = 20

// Operator is one command that worked on a move: when, who ran it, and why.
type Operator struct {
	Time    time.Time `json:"time"`
	Command string    `json:"command"`
	Version string    `json:"version,omitempty"`
	// SourceUser and TargetUser are the user as each server knows them.
	SourceUser string `json:"sourceUser,omitempty"`
	TargetUser string `json:"targetUser,omitempty"`
	Reason     string `json:"reason,omitempty"`
}

// Operators are the commands that have worked on something, in order.
type Operators []Operator

// With returns them with one more, unless the last one differs only in time. The first, who began it, is always kept.
func (all Operators) With(operator Operator) Operators {
	if len(all) > 0 {
		last := all[len(all)-1]
		last.Time = operator.Time
		if last == operator {
			return all
		}
	}
	all = append(slices.Clone(all), operator)
	if len(all) > mostOperators {
		return slices.Delete(all, 1, 2)
	}
	return all
}

// Reason returns the last --reason that was given.
func (all Operators) Reason() string {
	for _, operator := range slices.Backward(all) {
		if operator.Reason != "" {
			return operator.Reason
		}
	}
	return ""
}

// Sign notes an operator.
func (r *Record) Sign(operator Operator) { r.Operators = r.Operators.With(operator) }

// Reason returns the last --reason that the move was given.
func (r *Record) Reason() string { return r.Operators.Reason() }
